"""Every fault of a session, each with the fix that puts it right."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain

from msgspec import structs

from inspector.analysis.faults.items import Flaw, item_flaws
from inspector.analysis.faults.request_limits import request_flaws
from inspector.analysis.faults.structure import (
    fault_in,
    messages_ahead_of,
    part_near,
    structural_faults,
)
from inspector.model.faults import Fault, FaultKind
from inspector.model.labels import counted, is_unicode, one_line
from inspector.model.overlay import DROP, INTERRUPTED, Change, Correction, Insertion, Replace
from inspector.model.part import Kind, Part, Placement, Presence
from inspector.model.session import Session
from inspector.pruning.text.cache import per_session
from inspector.tokens.weights import Weights

_LONE_SURROGATE = re.compile("[\ud800-\udfff]")
# In a call's JSON a lone half is spelt as an escape, which follows an even run of backslashes.
_ESCAPED_HALF = re.compile(
    r"\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\ud[89a-f][0-9a-f]{2})", re.IGNORECASE
)

_CAME_LATE = "Interrupted: other messages came before this result was recorded. It was:"
_MENDED_BY_WRITING = {
    FaultKind.BAD_RECORD,
    FaultKind.DANGLING_CITATION,
    FaultKind.EMPTY_BLOCK,
    FaultKind.STALE_USAGE,
    FaultKind.TORN_LINE,
}
_FILE_FIXES = {
    FaultKind.BROKEN_LINK: "Link it to the record before it, if there is one",
    FaultKind.DANGLING_CITATION: "Remove the citation, and keep the text",
    FaultKind.EMPTY_BLOCK: "Remove the empty block",
    FaultKind.TORN_LINE: "Keep its whole records, each on a line of its own",
}


@dataclass(frozen=True, slots=True)
class Fix:
    """A fault, and how to put it right. One without changes comes about by writing a copy."""

    fault: Fault
    key: str
    """Names it by content, so that a saved choice never fixes something else."""
    words: str
    """What it does, such as "Remove the result"."""
    part: Part | None = None
    """The part to show for it."""
    changes: dict[int, Change] = field(default_factory=dict)
    insertion: Insertion | None = field(default=None, kw_only=True)
    answers: dict[int, str] = field(default_factory=dict)
    """By the index of a call, the failed result to add for it."""
    corrections: Mapping[int, Correction] = field(default_factory=dict)

    @property
    def is_automatic(self) -> bool:
        """Whether every export mends the fault, asked to or not."""
        return self.fault.kind in _MENDED_BY_WRITING

    @property
    def is_needed_to_resume(self) -> bool:
        """Whether a copy may be refused without it. A broken link only shortens the history."""
        return not self.is_automatic and self.fault.kind is not FaultKind.BROKEN_LINK


def needed_fixes(weights: Weights) -> list[Fix]:
    """A fix for each fault that the session has, in the order of its parts."""
    session = weights.session
    fixes = [
        *(_file_fix(weights, fault) for fault in session.file_faults),
        *(_structural_fix(session, f) for f in _faults(session) if _is_refused(weights, f)),
        *_lone_surrogates(session),
        *map(_flaw_fix, (*item_flaws(session), *request_flaws(weights))),
        *_stale_usage(weights),
    ]
    return sorted(fixes, key=lambda fix: fix.part.index if fix.part else -1)


def offered_fixes(session: Session) -> list[Fix]:
    """Fixes for trouble that no file reveals, which are never applied unasked."""
    sealed = [
        p for p in session.live if p.sealed_chars and p.kind in (Kind.REASONING, Kind.SUMMARY)
    ]
    if not sealed:
        return []
    description = (
        f"Encrypted content in {counted(len(sealed), 'message')} can stop a session "
        "from resuming after a change of account or provider"
    )
    words = "Remove those messages whole"
    if any(part.kind is Kind.SUMMARY for part in sealed):
        words += ", although one may be the only summary of the earlier work"
    bound = [call for part in sealed for call in session.bound_to_reasoning.get(part.index, ())]
    if bound:
        words += f", with {counted(len(bound), 'call')} that would be refused without them"
    pairs = session.pairs_of(session.parts[call] for call in bound)
    changes: dict[int, Change] = {part.index: DROP for part in chain(sealed, *pairs)}
    fault = Fault(FaultKind.ENCRYPTED, description, near=sealed[0].index)
    return [Fix(fault, fault.kind, words, sealed[0], changes)]


def _fix(part: Part, fault: Fault, words: str, changes: dict[int, Change]) -> Fix:
    return Fix(fault, f"{fault.kind}:{part.digest}", words, part, changes)


def _file_fix(weights: Weights, fault: Fault) -> Fix:
    session = weights.session
    near = None if fault.near is None else part_near(session, fault)
    key = f"{fault.kind}:{fault.line or (near.digest if near else '')}"
    words = _FILE_FIXES.get(fault.kind, "Mend the record, or leave it out")
    if fault.kind is FaultKind.BROKEN_LINK:
        stranded = (part for part in session.parts if part.presence is Presence.STRANDED)
        if tokens := sum(
            weights.price(structs.replace(part, presence=Presence.LIVE)) for part in stranded
        ):
            words = f"Link it to the record before it, which brings back about {tokens:,} tokens"
    return Fix(fault, key, words, near)


def _faults(session: Session) -> Iterable[Fault]:
    """The structural faults, with only one for a result of several parts."""
    faults: dict[object, Fault] = {}
    for fault in structural_faults(session):
        is_result = fault.kind in (FaultKind.ORPHAN_RESULT, FaultKind.SEPARATED_RESULT)
        key = _result_key(part_near(session, fault)) if is_result else fault.near
        faults.setdefault((fault.kind, key), fault)
    return faults.values()


def _result_key(part: Part) -> object:
    """A key that the parts of one result share.

    Without a call, only the message that holds it tells one result from another.
    """
    return (part.message_id, part.tool) if part.call is None else part.call


@per_session
def _orphans(session: Session) -> dict[object, list[Part]]:
    orphans: dict[object, list[Part]] = {}
    for part in session.parts:
        if part.tool and part.call is None:
            orphans.setdefault(_result_key(part), []).append(part)
    return orphans


def _is_refused(weights: Weights, fault: Fault) -> bool:
    """Whether the session's provider refuses this fault.

    Other providers let an assistant open the conversation after a system prompt.
    """
    if fault.kind is not FaultKind.STARTS_WITH_ASSISTANT:
        return True
    return weights.scales.profile.is_claude or fault.near == weights.session.live[0].index


def _structural_fix(session: Session, fault: Fault) -> Fix:
    part = part_near(session, fault)
    dropped: tuple[Part, ...] = ()
    if fault.kind is FaultKind.UNANSWERED_CALL and part.placement is Placement.AHEAD_OF_FALLBACK:
        words, dropped = "Remove the call, since another model took over before it ran", (part,)
    elif fault.kind is FaultKind.UNANSWERED_CALL and not _can_be_answered(session, part):
        words, dropped = "Remove the call, since no result could name it", (part,)
    elif fault.kind is FaultKind.UNANSWERED_CALL:
        fix = _fix(part, fault, "Add a result that marks it as interrupted", {})
        return replace(fix, answers={part.index: INTERRUPTED})
    elif fault.kind is FaultKind.STARTS_WITH_ASSISTANT:
        words = "Open with a note that says the start is missing"
    elif fault.kind is FaultKind.SEPARATED_RESULT:
        return _late_result(session, fault)
    elif fault.kind is FaultKind.MISPLACED_SUMMARY:
        words = "Remove the messages ahead of it, which it stands for"
        dropped = tuple(messages_ahead_of(session, part))
    elif fault.kind is FaultKind.MISPLACED_SYSTEM:
        fix = _fix(part, fault, "Put its text on the user's side", {part.index: DROP})
        return replace(fix, insertion=Insertion(part.text, part.index))
    elif fault.kind is FaultKind.REPEATED_ID:
        words, dropped = "Remove it and its result", session.pair_of(part)
    elif fault.kind is FaultKind.MISSING_REFERENCE:
        words, dropped = "Remove the call and its result", session.pair_of(part)
    elif fault.kind is FaultKind.ORPHAN_RESULT:
        words = "Remove the result"
        dropped = tuple(_orphans(session)[_result_key(part)])
    else:
        words, dropped = "Remove the reasoning", (part,)
    return _fix(part, fault, words, {p.index: DROP for p in dropped})


def _late_result(session: Session, fault: Fault) -> Fix:
    part = part_near(session, fault)
    call, *result = session.pair_of(part)
    if not _can_be_answered(session, call):
        changes: dict[int, Change] = {p.index: DROP for p in (call, *result)}
        return _fix(part, fault, "Remove the call and its result", changes)
    words = "Put its text right after the call, marked as interrupted"
    fix = _fix(part, fault, words, {p.index: DROP for p in result})
    return replace(fix, answers={call.index: "\n".join([_CAME_LATE, *(p.text for p in result)])})


def _can_be_answered(session: Session, call: Part) -> bool:
    """Whether a result can be added for a call: it needs an id of its own, and a tool whose results
    not only the provider writes.
    """
    # An agent leaves out a call whose id it has sent before.
    call_id, uses = call.tool.call_id if call.tool else "", _live_call_ids(session)
    is_own = uses[call_id, call.response] <= 1 if call.live else not uses[call_id,]
    return bool(call_id) and is_own and (call.editable or call.sealed_chars > 0)


@per_session
def _live_call_ids(session: Session) -> Counter[tuple[object, ...]]:
    """How often each call id is used: in all, and in each response."""
    uses: Counter[tuple[object, ...]] = Counter()
    uses.update((tool.call_id,) for _, tool in session.calls)
    uses.update((tool.call_id, call.response) for call, tool in session.calls)
    return uses


def _lone_surrogates(session: Session) -> Iterator[Fix]:
    for part in session.live:
        text = part.text
        if not is_unicode(text):
            text = _LONE_SURROGATE.sub("\ufffd", text)
        if part.kind is Kind.TOOL_CALL and "\\u" in text:
            text = _ESCAPED_HALF.sub(lambda found: "\ufffd" if found[1] else found[0], text)
        if text != part.text and (part.editable or not part.fixed):
            what = "holds half of a surrogate pair"
            if part.editable:
                yield _fix(
                    part,
                    fault_in(part, FaultKind.LONE_SURROGATE, what),
                    "Replace it by U+FFFD",
                    {part.index: Replace(text)},
                )
            else:
                changes: dict[int, Change] = {p.index: DROP for p in session.pair_of(part)}
                yield _fix(
                    part,
                    fault_in(part, FaultKind.LONE_SURROGATE, what),
                    "Remove it: it cannot be edited",
                    changes,
                )


def _flaw_fix(flaw: Flaw) -> Fix:
    fix = _fix(flaw.part, fault_in(flaw.part, flaw.kind, flaw.what), flaw.remedy, flaw.changes)
    return replace(fix, answers=flaw.answers, corrections=flaw.corrections)


def closing_error_warning(session: Session) -> list[str]:
    """Quotes the error that the log ends in, if it does."""
    if not (error := session.closing_error):
        return []
    named = "" if error.near is None else f" It points at #{session.parts[error.near].number}."
    return [f'The last request failed: "{one_line(error.text, 400)}"{named}']


def lost_history_warning(weights: Weights) -> str | None:
    """Says that the size is not the recorded one, and what it rests on."""
    if (description := _lost_history(weights)) is None:
        return None
    overhead = weights.recorded_overhead
    basis = "as is usual" if overhead.is_usual else "going by an earlier request"
    allowance = f"about {overhead.tokens:,}, {basis}" if overhead.tokens else "nothing"
    return (
        f"{description}. A resume does not send that history, so it is not counted or written "
        f"into a copy. The size is an estimate, in which the fixed overhead adds {allowance}."
    )


def _lost_history(weights: Weights) -> str | None:
    if not (overhead := weights.recorded_overhead).lost_tokens:
        return None
    return (
        f"The last recorded request, {weights.session.usage[-1].prompt_tokens:,} tokens, counts "
        f"about {overhead.lost_tokens:,} of history that is no longer there ({overhead.evidence}), "
        "so an agent may compact needlessly"
    )


def _stale_usage(weights: Weights) -> Iterator[Fix]:
    if description := _lost_history(weights):
        parts, kind = weights.session.parts, FaultKind.STALE_USAGE
        part = parts[min(weights.session.usage[-1].before, len(parts) - 1)]
        yield Fix(
            Fault(kind, description, near=part.index), kind, "Replace it by an estimate", part
        )
