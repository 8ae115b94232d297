"""Judges a request's messages as its provider would, by the SDK's types and on the raw JSON.

Nothing here uses the product, whose own rules the tests apply as well.
"""

from itertools import groupby, pairwise

from anthropic.types.beta import BetaMessageParam
from google.genai.types import Content
from openai.types.chat import ChatCompletionMessageParam
from openai.types.responses import ResponseInputItemParam

from tests.providers.scenes import blocks_within
from tests.providers.sdk_types import fits


def _blocks(message):
    content = message["content"]
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def judge_claude(messages):
    assert [m for m in messages if not fits(m, BetaMessageParam) or not m["content"]] == []
    # The provider merges neighbours of one role.
    turns = [
        (role, [block for message in run for block in _blocks(message)])
        for role, run in groupby(messages, key=lambda message: message["role"])
    ]
    assert turns[0][0] == "user" or turns[0][1][0]["type"] == "compaction"
    awaited, running, on_server = set(), set(), set()
    for position, (role, blocks) in enumerate(turns):
        if role == "system":
            assert turns[position - 1][0] == "user"
            assert position + 1 == len(turns) or turns[position + 1][0] == "assistant"
        kinds = [block["type"] == "tool_result" for block in blocks]
        assert kinds == sorted(kinds, reverse=True), "results lead their message"
        results = [block for block in blocks if block["type"] == "tool_result"]
        answered = {block["tool_use_id"] for block in results}
        assert awaited <= answered <= awaited | running
        assert len(answered) == len(results)
        running -= answered
        running |= {block["tool_use_id"] for block in results if block.get("status") == "running"}
        awaited = {block["id"] for block in blocks if block["type"] == "tool_use"}
        assert any("thinking" not in b["type"] and b["type"] != "fallback" for b in blocks)
        for block in blocks:
            assert "caller" not in block or block["caller"]["tool_id"] in on_server
            assert (
                not block.get("signature")
                or block["type"] != "compaction"
                or (block is turns[0][1][0])
            )
            if block["type"] in ("server_tool_use", "mcp_tool_use"):
                on_server.add(block["id"])
            elif block["type"].endswith("_tool_result"):
                on_server.remove(block["tool_use_id"])
    assert not on_server | awaited
    _judge_citations(messages)


def _judge_citations(messages):
    titles = {"document": [], "search_result": [], "web_search_result": []}
    for block in blocks_within(messages):
        assert block.get("citations") != []
        if block.get("type") in titles:
            titles[block["type"]].append(block.get("title"))
        elif "document_index" in block:
            assert titles["document"][block["document_index"]] == block["document_title"]
        elif "search_result_index" in block:
            assert titles["search_result"][block["search_result_index"]] == block["title"]
        elif "encrypted_index" in block:
            assert block["title"] in titles["web_search_result"]


def judge_responses(items, source):
    """An item's id ends as that of the reasoning which led to it, if any did."""
    assert [item for item in items if not fits(item, ResponseInputItemParam)] == []
    reasoned = {item["id"][3:] for item in source if item.get("type") == "reasoning"}
    awaited, ids, approved = set(), set(), set()
    for item, following in pairwise([*items, {}]):
        kind, suffix = item.get("type", ""), item.get("id", "").rpartition("_")[2]
        if kind == "reasoning":
            assert following.get("id", "").endswith(item["id"][2:])
        elif (
            kind.endswith("_call") or kind in ("message", "program", "mcp_approval_request")
        ) and suffix in reasoned:
            assert f"rs_{suffix}" in ids
        ids.add(item.get("id"))
        assert "caller" not in item or item["caller"]["caller_id"] in awaited
        assert "approval_request_id" not in item or item["approval_request_id"] in ids
        if kind.endswith("_output"):
            awaited.remove(item.get("call_id") or item["id"])
        elif "call_id" in item:
            awaited.add(item["call_id"])
        elif kind == "mcp_approval_response" and item["approve"]:
            approved.add(item["approval_request_id"])
        elif kind == "mcp_call":
            approved.remove(item["approval_request_id"])
    assert not awaited | approved


def judge_chat(messages):
    assert [message for message in messages if not fits(message, ChatCompletionMessageParam)] == []
    awaited = set()
    for message in messages:
        if message["role"] in ("tool", "function"):
            awaited.remove(message.get("tool_call_id") or message["name"])
            continue
        assert not awaited
        awaited = {call["id"] for call in message.get("tool_calls", ())}
        awaited |= {message["function_call"]["name"]} if "function_call" in message else set()
        assert message.get("content") or awaited
        assert message.get("tool_calls") != []


def judge_gemini(contents):
    turns = [Content.model_validate(content) for content in contents]
    assert turns[0].role == "user"
    for earlier, turn in pairwise([*turns, Content(role="user", parts=[{"text": "On."}])]):
        assert turn.parts
        asked = [
            (p.function_call.id, p.function_call.name) for p in earlier.parts if p.function_call
        ]
        answers = [part.function_response for part in turn.parts if part.function_response]
        assert asked == [(answer.id, answer.name) for answer in answers]
        if calls := [part for part in turn.parts if part.function_call]:
            assert earlier.role == "user"
            assert calls[0].thought_signature
        for pair in (("executable_code", "code_execution_result"), ("tool_call", "tool_response")):
            assert len({sum(bool(getattr(p, key)) for p in turn.parts) for key in pair}) == 1
