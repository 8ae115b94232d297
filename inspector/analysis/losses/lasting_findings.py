"""Picks the findings that still say something when they are quoted alone, later on."""

import re
from collections.abc import Iterator

from inspector.model.part import Action, Kind
from inspector.model.session import Session
from inspector.pruning.choices.anchors import Passage
from inspector.pruning.note.findings import Finding, Topic, findings_of
from inspector.pruning.text.cache import per_session
from inspector.pruning.text.cues import STANDING, gives_reason, rule_strength
from inspector.pruning.text.prose import sentences_in

_FOR_THE_MOMENT = re.compile(
    r"\b(?:for now|yet|this time|right now|at the moment)\b"
    r"|\b(?:make|change|edit|do|write|implement) (?:any )?(?:code )?"
    r"(?:changes?|edits|anything|code|files)\W*\Z",
    re.IGNORECASE,
)
_POINTS_ELSEWHERE = re.compile(
    r"\A\W*(?:(?:and|but|so|ok|okay|no|yes|hm+)\W+)?(?:this|that|these|those|it|they)"
    r" (?:is|are|was|should|shouldn't|must|needs?|has|gives|\w+s)\b"
    r"|\b(?:option|approach|alternative|variant) #?(?:\d|[A-D])\b"
    r"|\bwith (?-i:[A-D]|\d)\W*\Z"
    r"|\b(?:the|your) (?:first|second|third|last|latter|former|recommend\w+|suggest\w+)"
    r"(?: (?:one|option|approach))?\W*\Z"
    r"|\bthat should never happen\b"
    r"|\Alet me\b|\b(?:what|everything|design|plan) we(?:'ve)? agreed\b|\A\w+ failed: "
    r"|\A(?:can|could) you \w+ this:|\Ado(?: not|n't) \w+ (?:this|that|it)(?: in| up)?\W*\Z"
    r"|\b(?:that|which) (?:i|we) (?:deliberately|intentionally)\b"
    r"|\b(?:deliberately|intentionally) \w+ (?:this|that|it) (?:for|to|as|in|out)\b",
    re.IGNORECASE,
)
_EXHORTATION = re.compile(
    r"\A\W*(?:do not|don't|never) (?:hall?ucinate|make mistakes|be lazy|(?:skip|forget)\W*\Z)",
    re.IGNORECASE,
)
_ERRAND_OR_ASIDE = re.compile(
    r"\b(?:make|be) sure to (?!.*\b(?:always|never|not|only|every|each|before|after|when\w*)\b)"
    r"|\([^()]{1,30}\)",
    re.IGNORECASE,
)
_LEADS_A_HEADING = re.compile(r"[\s#*_|>\d.)-]*")
_ENDS_A_HEADING = re.compile(r"[*_]*\s?(?:[:\u2014\u2013(]|- |$)", re.MULTILINE)
_NUMBER_IN_TOOLS = re.compile(r"/(?:pull|pulls|issues|merge_requests)/(\d+)")
_NUMBER_IN_COMMAND = re.compile(r"\b(?:pr|mr|issue) [a-z]+ #?(\d+)")
_KEY = re.compile(r"\b[A-Z]{2,10}-\d+")
_VERSION_CONTROL = re.compile(r"\b(?:git|gh|glab|jira)\b")
# A title about errors, or a wrapper's word that something within it failed.
_NAMES_NO_CAUSE = re.compile(
    r"[A-Za-z] (?:Errors|Failures)(?:\x1b\[[\d;]*m)*\Z|See above for|Command failed with exit code"
)
_BARE_ANNOUNCEMENT = re.compile(r"\W*going with\b", re.IGNORECASE)
_PADDED_NUMBER = re.compile(r"-0\d")
_DOCUMENT_CHARS = 1200
_PUNCTUATION = " .!*\"'"
_SEARCHED_CHARS = 600


@per_session
def lasting_findings(session: Session) -> tuple[Finding, ...]:
    findings = findings_of(session)
    tickets = [finding for finding in findings if finding.topic is Topic.TICKET]
    others = (f for f in findings if f.topic is not Topic.TICKET and _stands_alone(f))
    newest = {f.passage.text.casefold().strip(_PUNCTUATION): f for f in others}
    return (*newest.values(), *_real_tickets(session, tickets))


def _stands_alone(finding: Finding) -> bool:
    text = finding.passage.text
    if finding.topic is Topic.ERROR:
        return not _NAMES_NO_CAUSE.search(text)
    if _POINTS_ELSEWHERE.search(text) or _EXHORTATION.search(text):
        return False
    if finding.topic is Topic.DECISION:
        return gives_reason(text) or not _BARE_ANNOUNCEMENT.match(text)
    return not (_is_passing(text, finding.strength) or _is_boilerplate(finding))


def _is_boilerplate(rule: Finding) -> bool:
    """Whether it is a line of a stored prompt or a pasted document, and no rule in itself."""
    text, message = rule.passage.text, rule.passage.part.text
    is_standing = any(rule_strength(s.words, "") == STANDING for s in sentences_in(text))
    return not is_standing and (len(message) > _DOCUMENT_CHARS or "the user" in text.lower())


def _is_passing(rule: str, strength: int) -> bool:
    """Whether it holds for one request only, or reads as a rule only by an errand or an aside."""
    rest = rule if strength == STANDING else _ERRAND_OR_ASIDE.sub("", rule)
    is_request = rest != rule and not any(rule_strength(s.words, "") for s in sentences_in(rest))
    return is_request or bool(_FOR_THE_MOMENT.search(rule))


def _real_tickets(session: Session, tickets: list[Finding]) -> list[Finding]:
    """All that the user named, and the newest one that the agent both named and worked on.

    A review numbers its own points "Issue #1" and "Bug #2", and no tracker knows those.
    """
    tracked = set(_tracked_in(session)) if tickets else set()
    named: dict[str, Finding] = {}
    worked_on: dict[str, Finding] = {}
    for finding in reversed(tickets):
        passage = finding.passage
        key = passage.text.rpartition("#")[2]
        if passage.part.is_users_words and (key in tracked or not _is_heading(passage)):
            named.setdefault(key, finding)
        elif key in tracked and not _PADDED_NUMBER.search(key):
            worked_on.setdefault(key, finding)
    others = [finding for key, finding in worked_on.items() if key not in named]
    return [*named.values(), *others[:1]]


def _is_heading(passage: Passage) -> bool:
    """Whether a ticket's number heads a section, as in `### Issue #2: the cache`.

    A key such as OPS-12 is a tracker's wherever it stands.
    """
    text = passage.part.text
    line_start = text.rfind("\n", 0, passage.start) + 1
    leads = _LEADS_A_HEADING.fullmatch(text, line_start, passage.start)
    return "#" in passage.text and bool(leads and _ENDS_A_HEADING.match(text, passage.end))


def _tracked_in(session: Session) -> Iterator[str]:
    """The numbers and keys of the tickets that commands and trackers' tools dealt with."""
    for part in session.parts:
        if part.tool and part.tool.action in (Action.RUN, Action.OTHER):
            opening = part.text[:_SEARCHED_CHARS]
            yield from _NUMBER_IN_TOOLS.findall(opening)
            if part.kind is Kind.TOOL_CALL:
                yield from _NUMBER_IN_COMMAND.findall(opening)
                if part.tool.action is Action.OTHER or _VERSION_CONTROL.search(opening):
                    yield from _KEY.findall(opening)
