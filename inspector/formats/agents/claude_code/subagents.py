"""Finds the runs that a session's calls started.

Version 1 mixes them into the log as sidechains, which only their prompt ties to a call. Later
versions give each a file, and name it in the call's result or in its progress records.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from glob import escape
from pathlib import Path
from typing import NamedTuple

from inspector.errors import InspectorError
from inspector.formats.agents.claude_code.chain import Chain
from inspector.formats.agents.claude_code.envelope import blocks_of, is_linked
from inspector.formats.kit.agent_folders import is_plain_id
from inspector.jsonfile.document import Document
from inspector.jsonfile.records import Records
from inspector.jsonfile.values import JsonObject, as_object, as_text, dig
from inspector.model.part import Kind, Part, Presence
from inspector.model.session import SubagentRun

RUN_FILES = "**/agent-*.jsonl"


def chosen_run(document: Document) -> Document:
    """The records of the conversation that was asked for.

    Conversation 0 is the session itself, and the others are its sidechains.
    """
    number = document.options.conversation
    records = [as_object(value) for value in document.values] if number else []
    # A repair reads its own output, which holds the run alone, with the same options.
    if all(record.get("isSidechain") for record in records if is_linked(record)):
        return document
    roots = _roots(records)
    if number > len(roots):
        raise InspectorError(f"it has no conversation {number + 1}")
    members = {roots[number - 1]["uuid"]}
    run = replace(document, records=Records(), values=[], lines=[])
    for raw, record, line in zip(document.records, records, document.lines, strict=True):
        if is_linked(record) and members & {record["uuid"], as_text(record.get("parentUuid"))}:
            members.add(record["uuid"])
            run.add(raw, record, line)
    return run


class RunLinks(NamedTuple):
    """Each run with the id of the call that started it."""

    sidechains: list[tuple[str, int]]
    """With the number of the conversation."""
    agents: list[tuple[str, str]]
    """With the id that names the run's file."""


def run_links(chain: Chain) -> RunLinks:
    has_sidechains = any(envelope.is_sidechain for envelope in chain.envelopes)
    sidechains = list(_sidechains_by_call(chain.records)) if has_sidechains else []
    return RunLinks(sidechains, list(_agents(chain)))


def subagent_runs(
    links: RunLinks, parts: Sequence[Part], path: Path | None
) -> tuple[SubagentRun, ...]:
    sidechains, agents = links
    if not (sidechains or agents):
        return ()
    calls = {
        part.tool.call_id: part.index
        for part in parts
        if part.tool and part.kind is Kind.TOOL_CALL and part.presence is not Presence.SUBAGENT
    }
    runs = {
        call: SubagentRun(calls[call], conversation=number)
        for call, number in sidechains
        if call in calls
    }
    for call, agent in agents:
        if path and call in calls and is_plain_id(agent):
            name = f"agent-{agent}.jsonl"
            # A fork or a pruned copy has a new name, while the runs stay with the original.
            files = (f"{escape(path.stem)}/subagents/{name}", name, f"*/subagents/{name}")
            runs.setdefault(call, SubagentRun(calls[call], path.parent, files))
    return tuple(sorted(runs.values(), key=lambda run: run.started_by))


def subagent_folder(path: Path | None) -> Path | None:
    """It also holds the runs that no result names, such as interrupted ones."""
    return path.parent / path.stem / "subagents" if path else None


def _roots(records: Sequence[JsonObject]) -> list[JsonObject]:
    return [r for r in records if r.get("isSidechain") and is_linked(r) and not r.get("parentUuid")]


def _sidechains_by_call(records: Sequence[JsonObject]) -> Iterator[tuple[str, int]]:
    """Pairs each sidechain with the call that started it.

    A run belongs to the latest call before it that has its prompt and no run yet.
    """
    numbers = {root["uuid"]: number for number, root in enumerate(_roots(records), 1)}
    waiting: dict[str, list[str]] = {}
    for record in records if numbers else ():
        if number := numbers.get(as_text(record.get("uuid"))):
            content = dig(record, ("message", "content"))
            if calls := waiting.get(as_text(content) or as_text(dig(content, (0, "text")))):
                yield calls.pop(), number
        for block in blocks_of(record):
            if prompt := as_text(dig(block, ("input", "prompt"))):
                waiting.setdefault(prompt, []).append(as_text(block.get("id")))


def _agents(chain: Chain) -> Iterator[tuple[str, str]]:
    for record, envelope in zip(chain.records, chain.envelopes, strict=True):
        if not envelope.display_copies and envelope.type != "progress":
            continue
        if agent := as_text(dig(record, ("toolUseResult", "agentId"))):
            yield from ((as_text(block.get("tool_use_id")), agent) for block in blocks_of(record))
        elif agent := as_text(dig(record, ("data", "agentId"))):
            yield as_text(record.get("parentToolUseID")), agent
