"""The examples in docs/examples run as they are, against a scripted model."""

import asyncio
import json
import re
import runpy
from types import SimpleNamespace

import pytest
from openai.types.chat import ChatCompletion
from pydantic_ai import ModelMessagesTypeAdapter, ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel
from pydantic_ai.usage import RequestUsage

from inspector.analysis.faults.structure import find_faults
from inspector.tokens.weights import weigh
from tests.builders import log_lines
from tests.support import ROOT, session_of

WINDOW = 6000
LOGS = 16
SECRET = "the crash code is ZX-4417"


@pytest.fixture(autouse=True)
def logs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for n in range(LOGS):
        middle = SECRET if n == 0 else "all quiet"
        text = f"{log_lines(25, f'early{n}')}\n{middle}\n{log_lines(25, f'late{n}')}"
        (tmp_path / f"{n}.log").write_text(text)


def example(name):
    return runpy.run_path(str(ROOT / "docs" / "examples" / name))


class Script:
    """Reads every log, finds the first one pruned, gets it back, and answers from it."""

    def __init__(self, tool, argument):
        self.tool, self.argument, self.sizes = tool, argument, []

    def reply_to(self, request):
        session = session_of(request)
        assert not find_faults(session)
        self.sizes.append(sum(weigh(session).tokens))
        step = len(self.sizes) - 1
        if step < LOGS:
            return self.tool, {self.argument: f"{step}.log"}
        if step == LOGS:
            assert SECRET not in "".join(part.text for part in session.live)
            assert "retrieve_pruned" in session.note.text
            return "retrieve_pruned", {"query": "crash code"}
        return None, re.search(r"ZX-\d+", session.live[-1].text)[0]


def test_the_plain_loop_stays_in_its_window_and_gets_cut_text_back(capsys):
    script = Script("read_file", "path")

    def create(model, messages, tools):
        assert [tool["function"]["name"] for tool in tools] == ["read_file", "retrieve_pruned"]
        name, said = script.reply_to([m if isinstance(m, dict) else m.to_dict() for m in messages])
        function = {"name": name, "arguments": json.dumps(said)}
        call = {"id": f"call_{len(script.sizes)}", "type": "function", "function": function}
        message = {"role": "assistant", **({"tool_calls": [call]} if name else {"content": said})}
        choice = {"index": 0, "finish_reason": "stop", "message": message}
        return ChatCompletion(
            id="r", created=0, model=model, object="chat.completion", choices=[choice]
        )

    client = SimpleNamespace(chat=SimpleNamespace(completions=SimpleNamespace(create=create)))
    assert example("plain_loop.py")["run"](client, "Find the crash.", WINDOW) == "ZX-4417"
    assert max(script.sizes) <= WINDOW
    assert "Pruned" in capsys.readouterr().out


def test_the_history_processor_stays_in_its_window_and_gets_cut_text_back():
    script = Script("read_log", "name")

    def respond(messages, info):
        assert "retrieve_pruned" in [tool.name for tool in info.function_tools]
        name, said = script.reply_to(ModelMessagesTypeAdapter.dump_json(messages))
        usage = RequestUsage(input_tokens=script.sizes[-1])
        return ModelResponse([ToolCallPart(name, said) if name else TextPart(said)], usage=usage)

    agent = example("pydantic_ai_history.py")["make_agent"](FunctionModel(respond), WINDOW)
    assert asyncio.run(agent.run("Find the crash.")).output == "ZX-4417"
    assert max(script.sizes) <= WINDOW
