"""Times AutoPruner beside LangChain's trim_messages, with one tokenizer, in CPU milliseconds.

scripts/bench loop FILE...

Each session becomes a list of OpenAI Chat messages, and each pruner is asked to halve it. The
next steps then add the last messages one request at a time, passing the full history.
"""

import json
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from langchain_core.messages import BaseMessage, convert_to_messages, trim_messages

from inspector import api
from inspector.tokens.vocabulary import count_tokens

STEPS = 10
RUNS = 5
Prune = Callable[[list[Any]], object]


def chat_messages(path: Path) -> list[dict[str, Any]]:
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "chat.json")
        api.prune(path, budget="100%", to="openai-chat", output=copy, archive=False)
        return json.loads(copy.read_text())["messages"]


def auto_pruner(tokens: int) -> Prune:
    """The stages remember texts too, which would flatter every run but the first."""
    modules = (m for name, m in sys.modules.items() if name.startswith("inspector.pruning"))
    for function in (value for module in modules for value in vars(module).values()):
        if hasattr(function, "cache_clear"):
            function.cache_clear()
    return api.AutoPruner(window=tokens, threshold=0.99).prune


def trimmer(tokens: int, count: Callable[[str], int]) -> Prune:
    def size(message: BaseMessage) -> int:
        calls = getattr(message, "tool_calls", ())
        return count(message.text) + sum(count(json.dumps(call["args"])) for call in calls)

    return lambda messages: trim_messages(
        messages,
        max_tokens=tokens // 2,
        token_counter=lambda some: sum(map(size, some)),
        include_system=True,
    )


def timings(prune: Prune, messages: list[Any], ends: list[int]) -> Iterator[float]:
    for end in ends:
        request, start = messages[:end], time.process_time()
        prune(request)
        yield (time.process_time() - start) * 1000


def measure(path: Path) -> None:
    dicts = chat_messages(path)
    objects = convert_to_messages(dicts)
    ends = [n for n, message in enumerate(dicts) if message["role"] == "assistant"][-STEPS - 1 :]
    tokens = api.AutoPruner(window=10**9).prune(dicts[: ends[0]]).report.tokens_after
    print(f"{path.name}: {ends[0]:,} messages, {tokens:,} tokens")
    contenders: dict[str, tuple[Callable[[], Prune], list[Any]]] = {
        "AutoPruner, dicts": (lambda: auto_pruner(tokens), dicts),
        "AutoPruner, LangChain objects": (lambda: auto_pruner(tokens), objects),
        "trim_messages": (lambda: trimmer(tokens, count_tokens), objects),
        "trim_messages, counts cached": (lambda: trimmer(tokens, cache(count_tokens)), objects),
    }
    for name, (make, messages) in contenders.items():
        runs = [list(timings(make(), messages, ends)) for _ in range(RUNS)]
        first = statistics.median(run[0] for run in runs)
        later = statistics.median(step for run in runs for step in run[1:])
        print(f"  {name:<30} first call {first:7.1f}   next step {later:6.2f}")


if __name__ == "__main__":
    for argument in sys.argv[1:] or sys.exit(__doc__):
        measure(Path(argument))
