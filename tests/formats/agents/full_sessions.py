"""Synthetic sessions of a given size for each agent, and the user's settings for them."""

import json

from tests.builders import ClaudeLog, call, log_lines, result
from tests.formats.agents import codex_records, copilot_events
from tests.support import SAMPLES, as_lines

OPENING_TOKENS = 15_000
COPILOT_PREAMBLE = 10_400


def put(path, settings):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(settings if isinstance(settings, str) else json.dumps(settings))
    return path


def claude_log(tokens, requested, **fields):
    """One long prompt makes up the size, since the agent tells history from its own overhead."""
    log = ClaudeLog(requested.removesuffix("[1m]")).user("task", **fields)
    log.assistant("first", usage=OPENING_TOKENS)
    log.user("long", "word " * int((tokens - OPENING_TOKENS) * 0.85))
    return log.assistant("last", usage=tokens, requestedModel=requested)


def working_claude_log(calls, model="claude-opus-5-6", prompt="task", output=None):
    """Each call adds about 10,000 tokens. Its size is counted, since it records no usage."""
    log = ClaudeLog(model).user("task", prompt)
    for n in range(calls):
        text = output or log_lines(390, f"job{n}")
        log.assistant(f"c{n}", call(f"t{n}")).user(f"r{n}", result(f"t{n}", text))
    for n in range(7):
        log.assistant(f"a{n}").user(f"u{n}")
    return log.assistant("done")


def codex_rollout(tokens, folder="/project"):
    context = codex_records.record("turn_context", model="gpt-5.5", cwd=str(folder))
    turn = codex_records.turn(1)
    return [
        codex_records.header(cwd=str(folder)),
        context,
        *turn,
        codex_records.token_count(tokens),
    ]


def gemini_chat(tokens):
    """The agent goes by the text on a resume, at four characters to a token."""
    time = "2026-03-03T09:12:00.000Z"
    header = json.loads((SAMPLES / "gemini-cli-incident.jsonl").read_bytes().partition(b"\n")[0])
    messages = []
    for n in range(20):
        prompt = {"type": "user", "content": [{"text": "abc " * (tokens // 20)}]}
        reply = {"type": "gemini", "content": "ok", "model": "gemini-2.5-pro"}
        messages += [{"id": f"u{n}", **prompt}, {"id": f"a{n}", **reply}]
    return as_lines([header, *(message | {"timestamp": time} for message in messages)])


def copilot_log(words, window, folder="/work"):
    """The agent counts the text itself, and a word is a token."""
    figures = {"model": "mock", "inputTokens": words + COPILOT_PREAMBLE, "maxPromptTokens": window}
    usage = copilot_events.event("session.usage_record", usage=figures)
    prompt, reply = copilot_events.prompt, copilot_events.reply
    events = (prompt("a"), reply("b"), prompt("word " * words), reply("c"), prompt("d"), usage)
    return copilot_events.log(*events, reply("e"), cwd=str(folder))


def qwen_log(tokens, window, folder):
    lines = (SAMPLES / "qwen-code-incident.jsonl").read_bytes().splitlines()
    records = [json.loads(line) | {"cwd": str(folder)} for line in lines]
    last = [record for record in records if record["type"] == "assistant"][-1]
    last["usageMetadata"] = {"promptTokenCount": tokens, "totalTokenCount": tokens}
    last["contextWindowSize"] = window
    return as_lines(records)


def pi_log(tokens, folder, model="claude-haiku-4-5", provider="anthropic", agent="pi"):
    entries = list(map(json.loads, (SAMPLES / f"{agent}-incident.jsonl").read_bytes().splitlines()))
    entries[0]["cwd"] = str(folder)
    replies = [e["message"] for e in entries if e.get("message", {}).get("role") == "assistant"]
    for reply in replies:
        reply |= {"model": model, "provider": provider}
    counts = {"input": tokens, "output": 0, "cacheRead": 0, "cacheWrite": 0, "totalTokens": tokens}
    replies[-1]["usage"] |= counts
    return as_lines(entries)


def opencode_export(tokens, folder, model="claude-sonnet-4-5", provider="anthropic"):
    export = json.loads((SAMPLES / "opencode-incident.json").read_bytes())
    export["info"]["directory"] = str(folder)
    replies = [m["info"] for m in export["messages"] if m["info"]["role"] == "assistant"]
    for reply in replies:
        reply |= {"modelID": model, "providerID": provider}
    cache = {"read": 0, "write": 0}
    replies[-1]["tokens"] = {"input": tokens, "output": 0, "reasoning": 0, "cache": cache}
    return export
