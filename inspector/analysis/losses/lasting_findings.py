"""Picks the findings that still say something when they are quoted alone, later on."""

import re
from collections.abc import Iterator

from inspector.analysis.losses.remains import turns_since
from inspector.model.part import Action, Kind, Part
from inspector.model.session import Session
from inspector.pruning.choices.anchors import Passage
from inspector.pruning.note.findings import Finding, Topic, findings_of
from inspector.pruning.note.open_errors import checks_of
from inspector.pruning.text.cache import per_session
from inspector.pruning.text.cues import STANDING, gives_reason, rule_strength
from inspector.pruning.text.prose import is_template, sentences_in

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
    r"|\bthat should never happen\b|\A\W*(?:this|that) \w+ (?:must|should|has to)\b"
    r"|\Alet me\b|\b(?:what|everything|design|plan) we(?:'ve)? agreed\b|\A\w+ failed: "
    r"|\A(?:can|could) you \w+ this:|\Ado(?: not|n't) \w+ (?:this|that|it)(?: in| up)?\W*\Z"
    r"|\w (?:i|we) (?:deliberately|intentionally)\b|\bdo \d\b|\bmade the (?:fix|change)\b"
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
_NUMBER_IN_TOOLS = re.compile(r"/(?:pull|pulls|issues|merge_requests)/(\d+)")
_NUMBER_IN_COMMAND = re.compile(r"\b(?:pr|mr|issue) [a-z]+ #?(\d+)")
_KEY = re.compile(r"\b[A-Z]{2,10}-\d+")
_VERSION_CONTROL = re.compile(r"\b(?:git|gh|glab|jira)\b")
# A title about errors, or a wrapper's word that something within it failed.
_NAMES_NO_CAUSE = re.compile(
    r"[A-Za-z] (?:Errors|Failures)(?:\x1b\[[\d;]*m)*\Z|See above for|Command failed with exit code"
)
_BARE_ANNOUNCEMENT = re.compile(r"\b(?:go|going|stick|sticking) with\b", re.IGNORECASE)
_EDIT_REQUEST = re.compile(
    r"(?:in|on|at) th(?:e|is|at) [^,]{1,60}, |.{0,20}\bswitch to \S+\Z", re.IGNORECASE
)
_CONDITION = re.compile(
    r"\A(?:if|when\w*|before|after|while|for|in|since|because)\b[^,]+, ", re.IGNORECASE
)
_GO_AHEAD = re.compile(
    r"(?:(?:ok|okay|yes|yeah|(?:just )?keep going|go ahead|let'?s [^,]{1,25}), )+", re.IGNORECASE
)
_PROVISO = re.compile(r"(?:[,;]| but| and) (?:please )?(?:do not|don['\u2019]?t) ", re.IGNORECASE)
_OPENING_WORDS = 9
_REQUIREMENT = re.compile(
    r"(?<!\bwe )(?<!\byou )\b(?:must|should)\b(?! (?:stay|remain))|\w{5}, (?:do not|don't) .*,",
    re.IGNORECASE,
)
_EVERY = re.compile(r"\b(?:every|each|all)\b", re.IGNORECASE)
_TURNS_OF_A_REQUEST = 5
"""After so many, a "must" or a "don't" within a request has been met, and binds no longer."""
_DOCUMENT_CHARS = 1200
_PUNCTUATION = " .!*\"'"
_SEARCHED_CHARS = 600


@per_session
def lasting_findings(session: Session) -> tuple[Finding, ...]:
    findings = findings_of(session)
    tickets = [finding for finding in findings if finding.topic is Topic.TICKET]
    others = (
        _without_go_ahead(f) for f in findings if f.topic is not Topic.TICKET and _lasts(f, session)
    )
    newest = {f.passage.text.casefold().strip(_PUNCTUATION): f for f in others}
    return (*newest.values(), *_real_tickets(session, tickets))


def _without_go_ahead(finding: Finding) -> Finding:
    """Leaves out a go-ahead that leads a rule, which a pin would give again and again."""
    passage = finding.passage
    if finding.topic is Topic.RULE and (lead := _GO_AHEAD.match(passage.text)):
        rest = Passage(passage.part, passage.start + lead.end(), passage.end)
        return finding._replace(passage=rest) if _is_a_rule(rest.text) else finding
    return finding


def _is_a_rule(text: str) -> bool:
    return any(rule_strength(sentence.words, "") for sentence in sentences_in(text))


def _lasts(finding: Finding, session: Session) -> bool:
    text = finding.passage.text
    if finding.topic is Topic.ERROR:
        return not _NAMES_NO_CAUSE.search(text) and _holds_up_work(finding.passage.part, session)
    if _POINTS_ELSEWHERE.search(text) or _EXHORTATION.search(text):
        return False
    if finding.topic is Topic.DECISION:
        return _is_a_choice(finding.passage)
    if _is_passing(text, finding.strength) or _is_boilerplate(finding):
        return False
    if finding.strength == STANDING:
        return True
    if not _leads_its_sentence(text):
        return False
    if _EVERY.search(text) or not _REQUIREMENT.search(text):
        return True
    return turns_since(finding.passage.part, session) <= _TURNS_OF_A_REQUEST


def _leads_its_sentence(rule: str) -> bool:
    """Whether the sentence is there to limit. Late in a story, the same words only tell of it."""
    words = _CONDITION.sub("", rule).split()
    if len(words) <= _OPENING_WORDS or _PROVISO.search(rule):
        return True
    return _is_a_rule(" ".join(words[:_OPENING_WORDS]))


def _holds_up_work(failure: Part, session: Session) -> bool:
    """Whether a check failed, or a command that nothing has followed up.

    The agent works around the rest.
    """
    tool = failure.tool
    if tool is None or tool.action is not Action.RUN:
        return False
    later = session.parts[failure.index + 1 :]
    is_followed_up = (p.kind is Kind.USER or (p.tool and p.tool.changed_files) for p in later)
    return bool(checks_of(tool)) or not any(is_followed_up)


def _is_a_choice(decision: Passage) -> bool:
    """Whether it chooses a way, where the same words may ask for an edit or announce a step."""
    text = decision.text
    if not decision.part.is_users_words:
        return gives_reason(text) or not _BARE_ANNOUNCEMENT.search(text)
    return not _EDIT_REQUEST.match(text)


def _is_boilerplate(rule: Finding) -> bool:
    """Whether it is a line of a stored prompt or a pasted document, and no rule in itself."""
    text, message = rule.passage.text, rule.passage.part.text
    is_standing = any(rule_strength(s.words, "") == STANDING for s in sentences_in(text))
    if len(message) > _DOCUMENT_CHARS:
        return not is_standing or is_template(message, least_signs=1)
    return not is_standing and "the user" in text.lower()


def _is_passing(rule: str, strength: int) -> bool:
    """Whether it holds for one request only, or reads as a rule only by an errand or an aside."""
    rest = rule if strength == STANDING else _ERRAND_OR_ASIDE.sub("", rule)
    is_request = rest != rule and not _is_a_rule(rest)
    return is_request or bool(_FOR_THE_MOMENT.search(rule))


def _real_tickets(session: Session, tickets: list[Finding]) -> list[Finding]:
    """The newest ticket that the user gave as work, and the newest that the agent delivered to.

    A review numbers its own points "Issue #1" and "Bug #2", and no tracker knows those.
    """
    tracked = set(_tracked_in(session)) if tickets else set()
    given = [
        f for f in tickets if f.passage.part.is_users_words and f.passage.start < _DOCUMENT_CHARS
    ]
    delivered = [f for f in tickets if not f.passage.part.is_users_words and _key_of(f) in tracked]
    return list({_key_of(f): f for f in (*delivered[-1:], *given[-1:])}.values())


def _key_of(ticket: Finding) -> str:
    return ticket.passage.text.rpartition("#")[2]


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
