"""The least that any pruner with real counts must do: floor.py LOG

Loads the vocabulary, parses every record, and passes the live text through tiktoken once.
It uses none of our code, so that tuning that does not move it.
"""

import gzip
import sys
from binascii import a2b_base64
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import orjson
import tiktoken
from tiktoken_ext import openai_public

_VOCABULARY = Path(__file__).resolve().parents[2] / "resources/vocab/o200k_base.tiktoken.gz"


def bundled_ranks(url: str, expected_hash: str) -> dict[bytes, int]:
    lines = gzip.decompress(_VOCABULARY.read_bytes()).splitlines()
    return {a2b_base64(token): int(rank) for token, rank in map(bytes.split, lines)}


def texts_in(content: Any) -> Iterator[str]:
    """What the model is sent as text. Images and signatures are not counted by a tokenizer."""
    if isinstance(content, str):
        yield content
        return
    for block in content:
        if "input" in block:
            yield orjson.dumps(block["input"]).decode()
        else:
            yield from texts_in(
                block.get("text") or block.get("thinking") or block.get("content", "")
            )


def live_texts(path: Path) -> list[str]:
    texts: list[str] = []
    with path.open("rb") as file:
        for record in map(orjson.loads, file):
            if record.get("subtype") == "compact_boundary":
                texts.clear()
            elif "message" in record:
                texts += texts_in(record["message"]["content"])
            elif isinstance(injected := record.get("attachment", {}).get("content"), str):
                texts.append(injected)
    return texts


if __name__ == "__main__":
    openai_public.load_tiktoken_bpe = bundled_ranks
    encode = tiktoken.Encoding(**openai_public.o200k_base()).encode_ordinary
    print(sum(len(encode(text)) for text in live_texts(Path(sys.argv[1]))))
