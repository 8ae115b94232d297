"""How Codex shortens long texts as it loads them. It takes four bytes for a token."""

from typing import Any

from inspector.jsonfile.values import JsonObject, as_count, as_object, as_text, dig

LIMIT_PATH = ("metadata", "fallback_token_limit_override")
USUAL_OUTPUT_TOKENS = 12_000
# The limit for a model that the agent does not know, as a retired one becomes.
_LEAST_OUTPUT_TOKENS = 3_000
_BYTES_PER_TOKEN = 4
_ALLOWANCE = 1.2


def rough_tokens(text: str) -> int:
    size = len(text) if text.isascii() else len(text.encode(errors="replace"))
    return -(-size // _BYTES_PER_TOKEN)


def clipped_pieces(text: str, tokens: int) -> list[str]:
    """Clips a text to its start, a mark and its end, or gives the text alone if it fits."""
    if (excess := rough_tokens(text) - tokens) <= 0:
        return [text]
    half = tokens * _BYTES_PER_TOKEN // 2
    start = text[:half].encode(errors="replace")[:half].decode(errors="ignore")
    end = text[-half:].encode(errors="replace")[-half:].decode(errors="ignore")
    return [start, f"…{excess} tokens truncated…", end]


def output_limit(turn_context: JsonObject) -> int:
    policy = as_object(turn_context.get("truncation_policy"))
    unit = _BYTES_PER_TOKEN if policy.get("mode") == "bytes" else 1
    return round(as_count(policy.get("limit")) * _ALLOWANCE / unit) or USUAL_OUTPUT_TOKENS


def depends_on_model(record: JsonObject) -> bool:
    """Whether a tool's output states no limit of its own, and is long enough to meet one."""
    return not dig(record, LIMIT_PATH) and output_as_sent(record, _LEAST_OUTPUT_TOKENS) is not None


def output_as_sent(record: JsonObject, model_limit: int) -> Any:
    """A tool's output once it is cut to the limit; None when it fits."""
    output = dig(record, ("payload", "output"))
    limit = as_count(dig(record, LIMIT_PATH)) or model_limit
    sent = output
    if isinstance(output, str):
        sent = "".join(clipped_pieces(output, limit))
    elif isinstance(output, list):
        sent = _clipped_blocks(output, limit)
    return None if sent == output else sent


def _clipped_blocks(blocks: list[Any], remaining: int) -> list[Any]:
    sent, omitted = [], 0
    for block in blocks:
        text = as_text(as_object(block).get("text"))
        if not text:
            sent.append(block)
        elif remaining > 0:
            sent.append(block | {"text": "".join(clipped_pieces(text, remaining))})
            remaining -= rough_tokens(text)
        else:
            omitted += 1
    if omitted:
        sent.append({"type": "input_text", "text": f"[omitted {omitted} text items ...]"})
    return sent
