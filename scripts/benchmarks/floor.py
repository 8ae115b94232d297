"""The least that any pruner with real counts must do: floor.py LOG

Loads the vocabulary, parses every record, and passes the live text through tiktoken once.
It uses none of our code, so that tuning that does not move it.
"""

import gzip
import sys
from binascii import a2b_base64
from pathlib import Path

import orjson
import tiktoken
from tiktoken_ext import openai_public

_VOCABULARY = Path(__file__).resolve().parents[2] / "resources/vocab/o200k_base.tiktoken.gz"


def bundled_ranks(url: str, expected_hash: str) -> dict[bytes, int]:
    lines = gzip.decompress(_VOCABULARY.read_bytes()).splitlines()
    return {a2b_base64(token): int(rank) for token, rank in map(bytes.split, lines)}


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
    openai_public.load_tiktoken_bpe = bundled_ranks
    encode = tiktoken.Encoding(**openai_public.o200k_base()).encode_ordinary
    print(sum(len(encode(text)) for text in live_texts(Path(sys.argv[1]))))
