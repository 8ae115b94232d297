"""Adds, removes and lists the pins that are saved for a session or its project."""

from collections.abc import Iterable
from pathlib import Path

from inspector.api.files import FilePath, read_options
from inspector.api.keep import Keep, pins_for
from inspector.engine import OpenSession
from inspector.errors import UsageError
from inspector.model.labels import describe_all
from inspector.model.report import Report
from inspector.model.session import Session
from inspector.pruning.choices.pin_rules import parts_matching
from inspector.pruning.choices.pins import (
    Pin,
    PinOrigin,
    anchored_parts,
    held_parts,
    lost_pins_warning,
    passage_of,
)

_TEXT_CHARS = 200


class ListedPin(Report):
    id: str
    """It stays the same for as long as the pin holds the same thing."""
    kind: str
    origin: str
    """`session`, `project`, `carried` or `command_line`."""
    holds: str
    """`note`, `pattern`, `tool`, `path`, `passage` or `messages`."""
    text: str
    """The note, the rule's value, the passage, or a description of the first message."""
    messages: list[int]
    """The numbers of the messages that it holds now."""


class PinReport(Report):
    file: str
    format: str
    project: str | None
    pins: list[ListedPin]
    added: list[str]
    removed: list[str]
    warnings: list[str]


def pin(
    file: FilePath,
    *,
    pins: Iterable[Keep] = (),
    project: bool = False,
    remove: Iterable[str] = (),
    format: str | None = None,
    conversation: int = 1,
) -> PinReport:
    """Saves pins for the session in `file`, removes others by their ids, and lists them all.

    With `project`, the new pins stand for every session of its project.
    """
    origin = PinOrigin.PROJECT if project else PinOrigin.COMMAND_LINE
    wanted = [each.from_(origin) for each in pins_for(pins)]
    session = OpenSession.for_pinning(Path(file), read_options(format, conversation))
    before = {each.id: each for each in session.choices.pins}
    unwanted = [remove] if isinstance(remove, str) else list(remove)
    if unknown := [name for name in unwanted if name not in before]:
        raise UsageError(f"The session has no pin {unknown[0]!r}. `pin` alone lists their ids.")
    warnings = [
        f"Nothing matches {each.rule.value!r} yet."
        for each in wanted
        if each.rule and not parts_matching(session.session, each.rule.value, each.rule.by)
    ]
    kept = before.keys() - unwanted
    removed = [each for each in session.choices.pins if each.id in unwanted]
    session.change_pins([each for each in wanted if each.id not in kept], removed)
    asked = {each.id for each in (wanted if project else session.choices.pins)}
    session.save()
    after = {each.id: each for each in session.choices.pins}
    lost = lost_pins_warning(session.session, after.values())
    return PinReport(
        file=str(session.path),
        format=session.session.format,
        project=session.project,
        pins=[_listed(session.session, each, session.origin_of(each)) for each in after.values()],
        # Not by comparing the lists, which would count what other processes did meanwhile.
        added=[name for name in after if name not in before and name in asked],
        removed=[name for name in before if name not in after and name in unwanted],
        warnings=[*warnings, *filter(None, [lost])],
    )


def _listed(session: Session, each: Pin, origin: PinOrigin) -> ListedPin:
    parts = [session.parts[index] for index in sorted(held_parts(session, [each]))]
    if each.note is not None:
        holds, text = "note", each.note
    elif each.rule:
        holds, text = each.rule.by, each.rule.value
    elif each.passage:
        passage = passage_of(session, each)
        holds, text = "passage", passage.text if passage else ""
        parts = [passage.part] if passage else []
    else:
        anchored = anchored_parts(session, each)
        holds = "messages"
        text = describe_all(anchored, session.working_folder, _TEXT_CHARS) if anchored else ""
    numbers = list(dict.fromkeys(part.number for part in parts))
    return ListedPin(
        id=each.id, kind=each.kind, origin=origin, holds=holds, text=text, messages=numbers
    )
