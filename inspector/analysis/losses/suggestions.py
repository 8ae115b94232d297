"""The rules, decisions, open errors, pitfalls and tickets that a copy would lose without a pin."""

from inspector.analysis.losses.lasting_findings import lasting_findings
from inspector.analysis.losses.lost_item import LossKind, Lost
from inspector.analysis.losses.pitfalls import is_retold, pitfalls_in
from inspector.analysis.losses.remains import Remains
from inspector.pruning.choices.pins import Pin
from inspector.pruning.note.findings import Finding, Topic
from inspector.pruning.plan import Plan
from inspector.pruning.text.cues import STANDING, gives_reason

_SORTS = {
    Topic.RULE: (LossKind.CONSTRAINT, "Your rule"),
    Topic.DECISION: (LossKind.DECISION, "A decision"),
    Topic.ERROR: (LossKind.ERROR, "A failure that nothing mended"),
    Topic.TICKET: (LossKind.IDENTIFIER, "A ticket"),
}
"""In the order in which those that are equally sure are offered."""


def suggested_pins(plan: Plan) -> list[Lost]:
    """Nothing that the copy holds anyway, whether through the choices or through a pin."""
    return lost_findings(Remains(plan))


def lost_findings(remains: Remains) -> list[Lost]:
    return [lost for lost in possible_pins(remains) if not _is_kept(lost, remains)]


def _is_kept(lost: Lost, remains: Remains) -> bool:
    is_held = remains.is_whole(lost.part) or any(map(remains.hold, _wordings_of(lost)))
    return is_held or is_retold(lost, remains)


def _wordings_of(lost: Lost) -> list[str]:
    """A copy that has a ticket's number or address still leads to the ticket."""
    if lost.loss is not LossKind.IDENTIFIER or "#" not in lost.text:
        return [lost.text]
    number = lost.text.rpartition("#")[2]
    return [lead + number for lead in ("#", "/issues/", "/pull/", "/merge_requests/")]


def possible_pins(remains: Remains) -> list[Lost]:
    """The sure findings, the pitfalls, then the other findings; each by topic, newest first."""
    topics = list(_SORTS)
    findings = sorted(
        lasting_findings(remains.session),
        key=lambda f: (not _is_sure(f), topics.index(f.topic), -f.strength, -f.passage.part.index),
    )
    found, sure = list(map(_as_lost, findings)), sum(map(_is_sure, findings))
    found[sure:sure] = pitfalls_in(remains.session)
    return [lost for lost in found if lost.part.index not in remains.deleted]


def _is_sure(finding: Finding) -> bool:
    """A standing rule, a rule or decision with its reason, the user's ticket or a fresh failure."""
    if finding.topic in (Topic.ERROR, Topic.TICKET):
        return finding.strength > 1
    is_standing = finding.topic is Topic.RULE and finding.strength == STANDING
    return is_standing or gives_reason(finding.passage.text)


def _as_lost(finding: Finding) -> Lost:
    (loss, what), passage = _SORTS[finding.topic], finding.passage
    return Lost(loss, passage.text, passage.part, what, start=passage.start)


def pins_in_order(suggestions: list[Lost]) -> list[Pin]:
    """In the session's order, so that in the note a later rule follows the one that it amends."""
    return [lost.pin() for lost in sorted(suggestions, key=lambda s: (s.part.index, s.start))]
