"""What the agent had in hand and had done: plans, instructions and changed files."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from inspector.analysis.losses.lost_item import LossKind, Lost
from inspector.analysis.losses.remains import MOST_OF_IT, Remains
from inspector.analysis.losses.titles import about_call, in_part, title_of
from inspector.model.labels import short_path
from inspector.model.layers import Layer
from inspector.model.part import Action, Kind, Part, Purpose

_LEAST_INSTRUCTIONS_CHARS = 500
_MOST_TURNS_OF_A_SKILL = 2
_LEAST_CHANGE_CHARS, _LEAST_SHARE_OF_CHANGES = 1500, 0.03
"""For a smaller change, a mention of the file is enough."""
_BULK = re.compile(r"(?:\b|_)(?:test|spec)s?(?:\b|_)|\.(?:svg|lock|snap)\Z", re.IGNORECASE)
_BULK_DISCOUNT = 4
_REMOVAL = re.compile(r"\brm ([^;&|\n]+)")
_SCRIPT_RUN = re.compile(
    r"\b(?:python[\d.]*|node|bash|sh|pytest)(?: -\w+)* (?:\./)?([\w.-]+)(?!\S)"
)
_COMMAND_CHARS = 20_000
_SCRATCH = re.compile(
    r"(?:/private)?/(?:tmp|var/folders|var/tmp|dev)/|\$|.*\\Temp\\"
    r"|(?i:(?:.*/)?\.?(?:pr|commit)[-_](?:body|description|message|msg|editmsg)(?:\.md|\.txt)?\Z)"
)


def lost_guidance(remains: Remains) -> Iterator[Lost]:
    """Open work, the agent's own summary, and instructions; the latest first.

    A skill guides one piece of work, so only the newest is missed, and not for long.
    """
    session = remains.session
    lately = (part for turn in session.turns[-_MOST_TURNS_OF_A_SKILL:] for part in turn.parts)
    loaded = [part.lead for part in lately if _is_skill(part)]
    guiding = (
        part
        for part in reversed(remains.cut_parts)
        if session.layers[part.index] in (Layer.OPEN_WORK, Layer.INSTRUCTIONS)
        and part is not session.note
    )
    for group in session.pairs_of(guiding):
        body = max(group, key=lambda part: len(part.text))
        loss, what = _sort_of(group[0], session.layers[body.index])
        is_slight = loss is LossKind.INSTRUCTIONS and (
            body.kind is Kind.TOOL_CALL
            or len(body.text) < _LEAST_INSTRUCTIONS_CHARS
            or (_is_skill(body) and body.lead not in loaded[-1:])
        )
        if not is_slight and (share := remains.share_of([body])) < MOST_OF_IT:
            about = (
                about_call(group[0], session)
                if body.tool
                else title_of(_skill_in(body) or body.text)
            )
            yield Lost(loss, about, body, in_part(what, share), group)


def _is_skill(part: Part) -> bool:
    return part.tool.action is Action.SKILL if part.tool else bool(_skill_in(part))


def _skill_in(part: Part) -> str:
    """The name of the skill that an injected text loads, if it loads one."""
    kind, _, name = part.topic.partition(" ")
    return name.rpartition("/")[2] if kind == "skill" else ""


def _sort_of(part: Part, layer: Layer) -> tuple[LossKind, str]:
    action = part.tool.action if part.tool else None
    if part.kind is Kind.SUMMARY:
        return LossKind.SUMMARY, "The agent's summary of earlier work"
    if layer is Layer.INSTRUCTIONS:
        return LossKind.INSTRUCTIONS, "A loaded skill" if _is_skill(part) else "Loaded instructions"
    if action in (Action.PLAN, Action.WRITE) or part.purpose is Purpose.PLAN:
        return LossKind.OPEN_WORK, "The plan"
    if action is Action.TODO or part.purpose is Purpose.TODO:
        return LossKind.OPEN_WORK, "The to-do list"
    return LossKind.OPEN_WORK, "A task that is still running"


@dataclass(slots=True)
class _Changes:
    """What was done to one file since it was last written whole."""

    calls: list[Part] = field(default_factory=list)
    chars: float = 0
    is_shown: bool = False
    is_trial: bool = False
    """A script that a command wrote into the top folder, and that was then run."""


def lost_changes(remains: Remains) -> list[Lost]:
    """Files of which the copy shows neither a change nor a later view; the most changed first."""
    files = _changes_in(remains)
    # Where nothing else was changed, the scripts are the work itself.
    work = {path: file for path, file in files.items() if not file.is_trial} or files
    unseen = {path: file for path, file in work.items() if not file.is_shown}
    named = remains.index.held(unseen)
    weights = {path: _weight_of(path, file) for path, file in work.items()}
    least = max(_LEAST_CHANGE_CHARS, sum(weights.values()) * _LEAST_SHARE_OF_CHANGES)
    return [
        Lost(LossKind.CHANGE, path, file.calls[-1], _change_called(file), (*file.calls,))
        for path, file in sorted(
            unseen.items(), key=lambda item: (bool(_BULK.search(item[0])), -weights[item[0]])
        )
        if weights[path] >= least or path not in named
    ]


def _weight_of(path: str, file: _Changes) -> float:
    """How much the loss of a file's changes matters.

    A test, a drawing or a lock file is long, and says less than the code.
    """
    return file.chars / (_BULK_DISCOUNT if _BULK.search(path) else 1)


def _change_called(file: _Changes) -> str:
    first = file.calls[0].tool
    if first and first.replaces_files:
        return "A file that was written"
    return f"A file that was changed{'' if len(file.calls) == 1 else f' {len(file.calls)} times'}"


def _changes_in(remains: Remains) -> dict[str, _Changes]:
    session = remains.session
    files: dict[str, _Changes] = {}
    for call, tool in session.calls:
        pair = session.pair_of(call)
        has_failed = call.index in session.failed_calls or any(part.refused for part in pair)
        for path in () if has_failed else tool.changed_files:
            # What lies in the working folder is no scratch file, wherever that folder is.
            if _SCRATCH.match(path := short_path(path, session.working_folder)):
                continue
            if tool.replaces_files or path not in files:
                files[path] = _Changes()
            files[path].calls.append(call)
            files[path].chars += len(call.text) / len(tool.changed_files)
            files[path].is_shown |= remains.is_whole(call)
        if tool.action is Action.RUN:
            _follow_command(files, tool.target[-_COMMAND_CHARS:], session.working_folder)
        if tool.action is not Action.WRITE and not has_failed:
            for path in tool.paths:
                file = files.get(short_path(path, session.working_folder))
                if file and not file.is_shown:
                    file.is_shown = remains.share_of(pair[1:]) >= MOST_OF_IT
    return files


def _follow_command(files: dict[str, _Changes], command: str, folder: str | None) -> None:
    """Forgets the files that it removes, and marks the trial scripts that it runs."""
    removed = (word.strip("'\"") for words in _REMOVAL.findall(command) for word in words.split())
    for path in removed:
        files.pop(short_path(path, folder), None)
    for path in _SCRIPT_RUN.findall(command):
        if (file := files.get(path)) and _is_written_by_command(file.calls[0]):
            file.is_trial = True


def _is_written_by_command(call: Part) -> bool:
    return call.tool is not None and call.tool.action is Action.RUN and "<<" in call.tool.target
