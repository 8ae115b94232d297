"""Compares an Anthropic Messages request with a preview."""

import json

from inspector.model.part import Kind


def _blocks(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content or []


def sent_blocks(request):
    return [block for message in request["messages"] for block in _blocks(message["content"])]


def assert_request_holds_preview(request, plan):
    """Calls, results and thinking are exactly the preview's, and all its texts arrive in order."""
    blocks = sent_blocks(request)
    kept = [(part, plan.text_of(part)) for part in plan.session.live]
    kept = [(part, text) for part, text in kept if text is not None]

    calls = {b["id"]: b["input"] for b in blocks if b["type"] == "tool_use"}
    assert list(calls) == [p.tool.call_id for p, _ in kept if p.kind is Kind.TOOL_CALL]
    results = {
        b["tool_use_id"]: "\n".join(inner.get("text", "") for inner in _blocks(b.get("content")))
        for b in blocks
        if b["type"] == "tool_result"
    }
    for part, text in kept:
        if part.kind is Kind.TOOL_CALL and text != part.text:
            assert calls[part.tool.call_id] == json.loads(text)
        elif part.kind in (Kind.TOOL_RESULT, Kind.ERROR):
            assert text.strip() in results[part.tool.call_id], f"#{part.number}"

    thinking = [b["thinking"] for b in blocks if b["type"] == "thinking"]
    assert thinking == [text for part, text in kept if part.kind is Kind.REASONING]

    # The agent folds some user-side text into the result ahead of it.
    sent = "\n".join(b.get("text") or results.get(b.get("tool_use_id"), "") for b in blocks)
    spoken = (Kind.USER, Kind.ASSISTANT, Kind.SUMMARY)
    texts = [(part.index, text) for part, text in kept if part.kind in spoken]
    texts += [(added.before - 0.5, added.text) for added in plan.rewrite("").insertions]
    # It sends a prompt that was typed in mid-turn as a system message, after all user-side text.
    apart = [
        b["text"]
        for m in request["messages"]
        if m["role"] == "system"
        for b in _blocks(m["content"])
    ]
    position = 0
    for index, text in sorted(texts, key=lambda entry: entry[0]):
        found = sent.find(text.strip(), position)
        assert found >= 0, f"#{index + 1} was not sent in its place"
        position = position if any(text.strip() in each for each in apart) else found
