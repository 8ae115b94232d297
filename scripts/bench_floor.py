"""The least that any pruner with real counts must do: bench_floor.py LOG

Loads the vocabulary, parses every record, and passes the live text through tiktoken once.
"""

import sys
from pathlib import Path

import orjson
from tiktoken_ext import openai_public

from inspector.tokens.vocabulary import O200K, VOCABULARIES, load_encoding


def live_texts(path: Path) -> list[str]:
    texts: list[str] = []
    with path.open("rb") as file:
        for record in map(orjson.loads, file):
            if record.get("subtype") == "compact_boundary":
                texts.clear()
            elif isinstance(content := record["message"]["content"], str):
                texts.append(content)
            else:
                for block in content:
                    value = block.get("text") or block.get("content") or block["input"]
                    texts.append(value if isinstance(value, str) else orjson.dumps(value).decode())
    return texts


if __name__ == "__main__":
    # With tiktoken's own pattern, so that tuning ours does not move the floor.
    openai_public.load_tiktoken_bpe = lambda url, expected_hash: {}
    VOCABULARIES[O200K] = VOCABULARIES[O200K]._replace(
        pattern=openai_public.o200k_base()["pat_str"]
    )
    encode = load_encoding(O200K).encode_ordinary
    print(sum(len(encode(text)) for text in live_texts(Path(sys.argv[1]))))
