"""The findings that no pin holds yet."""

from collections.abc import Sequence

from inspector.model.session import Session
from inspector.pruning.findings import Finding, Topic, findings_of
from inspector.pruning.pin_carrying import as_quoted, quoted_entries
from inspector.pruning.pins import Pin, PinKind, held_parts, pin_on_passage

_PIN_KINDS = {
    Topic.RULE: PinKind.CONSTRAINT,
    Topic.DECISION: PinKind.DECISION,
    Topic.ERROR: PinKind.TASK,
    Topic.TICKET: PinKind.IDENTIFIER,
}
"""In the order in which they are offered. An open error is work still to do."""


def suggested_pins(session: Session, pins: Sequence[Pin]) -> list[Finding]:
    """By topic, and within one the surest and then the newest first."""
    held = held_parts(session, pins)
    quoted = "\n".join(e.quote or "" for e in quoted_entries(session, pins, len(session.parts)))
    return [
        finding
        for finding in ranked_findings(session)
        if finding.passage.part.index not in held
        and not (quoted and appears_in(quoted, as_quoted(finding.passage.text)))
    ]


def ranked_findings(session: Session) -> list[Finding]:
    topics = list(_PIN_KINDS)
    return sorted(
        findings_of(session),
        key=lambda f: (topics.index(f.topic), -f.strength, -f.passage.part.index),
    )


def pin_for(finding: Finding) -> Pin:
    return pin_on_passage(finding.passage, _PIN_KINDS[finding.topic])


def appears_in(text: str, wanted: str) -> bool:
    """A longer number is another number: OPS-12 does not appear in OPS-123."""
    position = text.find(wanted)
    while position >= 0 and wanted[-1:].isdigit():
        end = position + len(wanted)
        if not text[end : end + 1].isdigit():
            break
        position = text.find(wanted, position + 1)
    return position >= 0
