"""What SWE-agent, mini-swe-agent and OpenHands keep around their list of messages.

Observed: SWE-agent 0.x and 1.x, mini-swe-agent 1.15, and the OpenHands SDK's completion logs.

Traps: all three repeat the conversation for display, SWE-agent once for every step; SWE-agent may
shorten old output on the way to the model, and its `history` does not show that.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from inspector.formats.kit.list_source import ListSource
from inspector.formats.kit.message_list import MessageList
from inspector.formats.kit.text_copies import Follower, assigned, mirrored, removed, scrubbed
from inspector.jsonfile.patcher import Patch
from inspector.jsonfile.values import (
    JsonObject,
    JsonPath,
    as_count,
    as_list,
    as_object,
    as_text,
    dig,
    parse,
    strings_in,
)
from inspector.model.overlay import Replace, Rewrite
from inspector.model.part import Kind, Part, Shortened

COPY_KEYS = frozenset({"content_parts", "thought", "action", "extra"})
"""A message without these has no copies."""
# The conversation before OpenHands turned its calls into text.
_SECOND_LISTS = ("raw_messages", "fncall_messages")
_PROMPT_COPIES = ("messages", "query")
# "Old environment output: (12 lines omitted)"
_OMITTED = Shortened("", 9)


def answers_are_output(body: JsonObject, reply: JsonObject) -> bool:
    """Whether the user message after a reply is the harness's, whatever it says."""
    return "action" in reply or bool(
        as_text(body.get("trajectory_format")).startswith("mini-swe")
        or dig(body, ("info", "mini_version"))
    )


def describes_tools_in_text(found: MessageList) -> bool:
    """Whether the system prompt describes the tools itself.

    OpenHands then logs `tools` without sending them.
    """
    first = as_object(found.messages[0])
    return first.get("role") == "system" and any("<function=" in s for s in strings_in(first))


def bookkeeping_for(found: MessageList) -> JsonObject:
    """The keys without which SWE-agent leaves out, or fails on, a message."""
    agent = next((m["agent"] for m in reversed(found.objects) if as_text(m.get("agent"))), None)
    if not agent:
        return {}
    rule = _omission_rule(found.body)
    tags = {"tags": sorted(_keeping_tags(rule))} if rule else {}
    return {"agent": agent, "message_type": "observation", **tags}


def agent_settings(body: JsonObject) -> JsonObject:
    settings = body.get("replay_config")
    with suppress(ValueError):
        settings = parse(settings) if isinstance(settings, str) else settings
    return as_object(dig(settings, ("agent",)))


def _omission_rule(body: JsonObject) -> JsonObject:
    processors = map(as_object, as_list(agent_settings(body).get("history_processors")))
    return next((rule for rule in processors if rule.get("type") == "last_n_observations"), {})


def _tags(holder: JsonObject, key: str, usual: str = "") -> set[str]:
    return set(filter(None, map(as_text, as_list(holder.get(key, [usual])))))


def _keeping_tags(rule: JsonObject) -> set[str]:
    return _tags(rule, "always_keep_output_for_tags", "keep_output")


def omit_old_output(source: ListSource) -> None:
    """Marks the output that SWE-agent replaces by a line: all but the first and the last few."""
    rule = _omission_rule(source.found.body)
    if not (count := as_count(rule.get("n"))):
        return
    observations = {
        position: message
        for position, message in enumerate(map(as_object, source.found.messages))
        if message.get("message_type") == "observation" and not message.get("is_demo")
    }
    polling = as_count(rule.get("polling")) or 1
    old = set(list(observations)[1 : max(0, len(observations) // polling * polling - count)])
    keeping = _keeping_tags(rule)
    removing = _tags(rule, "always_remove_output_for_tags", "remove_output")
    for part in source.builder.parts:
        position = source.position_of(part.index)
        # A stub is about as short as the agent's line.
        if position in observations and not part.media and not part.text.startswith("[pruned:"):
            tags = _tags(observations[position], "tags")
            if tags & removing or (position in old and not tags & keeping):
                source.builder.revise(part.index, shortened=_OMITTED)


def copies_in_message(message: JsonObject, path: JsonPath, part: Part) -> Iterator[Follower]:
    if message.get("content_parts"):
        yield removed((*path, "content_parts"))
    if part.kind is not Kind.REASONING and as_text(message.get("thought")):
        if message["thought"] == part.text:
            yield mirrored((*path, "thought"))
        elif message["thought"] in part.text:
            yield assigned((*path, "thought"), "")
    if part.kind is Kind.TOOL_CALL and "action" in message:
        yield assigned((*path, "action"), "")
    if extra := as_object(message.get("extra")):
        yield scrubbed(extra, (*path, "extra"), part.text)
        yield removed((*path, "extra", "raw_output"))
        yield removed((*path, "extra", "response", "choices"))
        if part.kind is Kind.TOOL_CALL:
            yield removed((*path, "extra", "actions"))


def cut_copies_in_body(source: ListSource, patch: Patch, rewrite: Rewrite) -> None:
    found = source.found
    if not rewrite.overlay or not found.body:
        return
    for key in _SECOND_LISTS:
        patch.delete((*found.body_path, key))
    if found.path[-1] != "history":
        return
    parts_at: dict[int, list[Part]] = {}
    for part in source.builder.parts:
        parts_at.setdefault(source.position_of(part.index), []).append(part)
    steps = as_list(found.body.get("trajectory"))
    for number in range(len(steps)):
        for key in _PROMPT_COPIES:
            patch.delete((*found.body_path, "trajectory", number, key))
    for number, position in _replies_of(steps, found.messages):
        step = patch.at((*found.body_path, "trajectory", number))
        step.deleted = patch.at(source.path_of(position)).deleted
        _cut_step(step, parts_at.get(position, []), parts_at.get(position + 1, []), rewrite)


def _replies_of(steps: list[Any], messages: list[Any]) -> Iterator[tuple[int, int]]:
    """Pairs each step with the reply that made it. Demonstrations and retries have no partner."""
    actions = [
        (position, as_text(message["action"]).strip())
        for position, message in enumerate(map(as_object, messages))
        if "action" in message and not message.get("is_demo")
    ]
    start = 0
    for number, step in enumerate(map(as_object, steps)):
        action = as_text(step.get("action")).strip()
        match = next((n for n in range(start, len(actions)) if actions[n][1] == action), None)
        if match is not None:
            start = match + 1
            yield number, actions[match][0]


def _cut_step(step: Patch, reply: Sequence[Part], answer: Sequence[Part], rewrite: Rewrite) -> None:
    for part in (*reply, *(part for part in answer if part.call is not None)):
        if (change := rewrite.overlay.get(part.index)) is None:
            continue
        text = change.text if isinstance(change, Replace) else ""
        if part.response is None:
            step.set(("observation",), text)
        elif part.kind is Kind.TOOL_CALL:
            step.set(("action",), "")
        elif part.kind is Kind.ASSISTANT:
            step.set(("response",), text)
            step.set(("thought",), text)
