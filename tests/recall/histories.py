"""Plain histories: lists of `(role, block)` in Anthropic's block shapes."""

import gzip
import json
from functools import cache

from inspector.tokens.vocabulary import count_tokens

count = cache(count_tokens)


def histories_in(folder):
    """The project, the name and the blocks of each `PROJECT/NAME.json.gz`."""
    for path in sorted(folder.glob("*/*.json.gz")):
        blocks = [tuple(pair) for pair in json.loads(gzip.decompress(path.read_bytes()))]
        yield path.parent.name, path.name.removesuffix(".json.gz"), blocks


def strings(value):
    """Every string inside a JSON value, one to a line."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return "\n".join(map(strings, value))
    return value if isinstance(value, str) else ""


def readable(block):
    if block["type"] == "tool_use":
        return strings(block["input"])
    content = block.get("content", block.get("text", ""))
    return content if isinstance(content, str) else "\n".join(b.get("text", "") for b in content)


def weight(block):
    if block["type"] == "tool_use":
        return count(block["name"] + json.dumps(block["input"], ensure_ascii=False))
    return count(readable(block))


def as_messages(blocks):
    messages = []
    for role, block in blocks:
        if not messages or messages[-1]["role"] != role:
            messages.append({"role": role, "content": []})
        messages[-1]["content"].append(block)
    return messages


def as_blocks(messages):
    return [(message["role"], block) for message in messages for block in message["content"]]
