"""Structural faults: what makes a provider refuse a history."""

from collections.abc import Iterable, Iterator, Sequence

from inspector.analysis.faults.items import item_flaws
from inspector.model.faults import Fault, FaultKind
from inspector.model.part import OUTPUT_KINDS, Kind, Part, Placement, Presence, Purpose
from inspector.model.session import Session
from inspector.tokens.profiles import profile_for

_DESCRIPTIONS = {
    FaultKind.ORPHAN_RESULT: "is a tool result without its call",
    FaultKind.UNANSWERED_CALL: "is a tool call without a result",
    FaultKind.SEPARATED_RESULT: "is a tool result that does not follow its call",
    FaultKind.REPEATED_ID: "has the id of an earlier call",
    FaultKind.UNSIGNED_REASONING: "is reasoning without its signature",
    FaultKind.REASONING_ALONE: "is reasoning that leads to nothing",
    FaultKind.STARTS_WITH_ASSISTANT: "opens the conversation but is not from the user",
    FaultKind.MISPLACED_SUMMARY: "is a signed summary, which no message may precede",
    FaultKind.MISPLACED_SYSTEM: "is a system message that does not lie between a user's message "
    "and a response",
    FaultKind.MISSING_REFERENCE: "names {part.names_missing}, which is not in the session",
}


def find_faults(session: Session) -> list[Fault]:
    """The faults of the structure, and those of single items."""
    flaws = (fault_in(flaw.part, flaw.kind, flaw.what) for flaw in item_flaws(session))
    return [*structural_faults(session), *flaws]


def structural_faults(session: Session) -> list[Fault]:
    """The faults in how the parts pair up and follow each other, in the order of the parts."""
    found = sorted(
        [
            *_pairing_faults(session),
            *_script_faults(session),
            *_sequence_faults(session),
            *_placement_faults(session),
            *_repeated_ids(session),
            *_unsigned_reasoning(session),
        ],
        key=lambda f: f[1].index,
    )
    return [fault_in(part, kind, _DESCRIPTIONS[kind].format(part=part)) for kind, part in found]


def fault_in(part: Part, kind: FaultKind, what: str) -> Fault:
    """A fault of one part. `what` is a clause that can follow the part's number."""
    return Fault(kind, f"#{part.number} {what}", near=part.index)


def part_near(session: Session, fault: Fault) -> Part:
    """The part that has a fault, or the one to show for a fault in the file."""
    return session.parts[min(fault.near or 0, len(session.parts) - 1)]


def _pairing_faults(session: Session) -> Iterator[tuple[FaultKind, Part]]:
    last_response = session.responses[-1][0].response if session.responses else None
    # An open call at the very end is only a session that is still running.
    is_running = session.live[-1].response is not None or session.live[-1].kind is not Kind.USER
    open_response, note = None, session.note
    call, trail, not_sent = Kind.TOOL_CALL, Purpose.TRAIL, Presence.NOT_SENT
    # What an agent silently leaves out is lost to the model, so it is a fault too.
    for part in (p for p in session.parts if p.live or p.presence is not_sent):
        if part.response is not None:
            open_response = part.response
        elif (
            part is note
            or part.purpose is trail
            or (session.is_sent_as_it_is and part.tool is None)
        ):
            open_response = None
        if part.kind is call:
            if len(session.pair_of(part)) == 1:
                may_be_open = is_running and part.live and part.response == last_response
                if part.placement is Placement.AHEAD_OF_FALLBACK or not may_be_open:
                    yield FaultKind.UNANSWERED_CALL, part
        elif part.kind in OUTPUT_KINDS and part.tool:
            if part.call is None:
                # The first results of such a request answer calls that the provider has kept.
                if open_response is not None or not session.continues_on_server:
                    yield FaultKind.ORPHAN_RESULT, part
            elif (
                part.tool.call_id
                and session.parts[part.call].response != open_response
                and part.placement is not Placement.LATE_RESULT
            ):
                yield FaultKind.SEPARATED_RESULT, part


def _repeated_ids(session: Session) -> Iterator[tuple[FaultKind, Part]]:
    """The calls that reuse an id. Only Claude refuses one again once it has been answered."""
    if not session.is_sent_as_it_is:
        return
    is_claude, seen = profile_for(session.model).is_claude, set()
    for part, tool in session.calls:
        if tool.call_id:
            key = (tool.call_id, None if is_claude else part.response)
            if key in seen:
                yield FaultKind.REPEATED_ID, part
            seen.add(key)


def _unsigned_reasoning(session: Session) -> Iterator[tuple[FaultKind, Part]]:
    blocks = [part for part in session.live if part.kind is Kind.REASONING]
    # A proxy may sign nothing and want nothing signed, so it takes a signature or an error to tell.
    is_refused = session.closing_error and "signature" in session.closing_error.text
    if profile_for(session.model).is_claude and (is_refused or any(p.sealed_chars for p in blocks)):
        yield from ((FaultKind.UNSIGNED_REASONING, p) for p in blocks if not p.sealed_chars)


def _script_faults(session: Session) -> Iterator[tuple[FaultKind, Part]]:
    """The calls that a script made pair up too, although the model sees none of them."""
    in_script, last = Presence.IN_SCRIPT, session.live[-1]
    for part in (part for part in session.parts if part.presence is in_script):
        if part.kind is not Kind.TOOL_CALL:
            if part.call is None:
                yield FaultKind.ORPHAN_RESULT, part
        elif len(session.pair_of(part)) == 1 and part.index < last.index:
            is_still_running = last.kind is Kind.TOOL_CALL and last.response == part.response
            if not is_still_running:
                yield FaultKind.UNANSWERED_CALL, part


def _placement_faults(session: Session) -> Iterator[tuple[FaultKind, Part]]:
    live = session.live
    for position, part in enumerate(live):
        if part.names_missing and not session.continues_on_server:
            yield FaultKind.MISSING_REFERENCE, part
        if part.placement is None:
            continue
        if part.placement is Placement.FIRST and messages_ahead_of(session, part):
            yield FaultKind.MISPLACED_SUMMARY, part
        elif part.placement is Placement.AHEAD_OF_RESPONSE:
            earlier = _first_spoken(live, reversed(range(position)))
            later = _first_spoken(live, range(position + 1, len(live)))
            # A response that ends in the result of the provider's own tool has only paused.
            follows_reply = earlier and earlier.response is not None and not earlier.tool
            if follows_reply or (later and later.response is None):
                yield FaultKind.MISPLACED_SYSTEM, part


def _first_spoken(live: Sequence[Part], positions: Iterable[int]) -> Part | None:
    return next((live[at] for at in positions if live[at].kind is not Kind.SYSTEM), None)


def messages_ahead_of(session: Session, summary: Part) -> list[Part]:
    """What the request holds ahead of a provider's summary, apart from the system prompt."""
    earlier = session.parts[: summary.index]
    return [part for part in earlier if part.presence is Presence.COMPACTED]


def _sequence_faults(session: Session) -> Iterator[tuple[FaultKind, Part]]:
    for response in session.responses:
        if all(part.kind is Kind.REASONING for part in response):
            yield from ((FaultKind.REASONING_ALONE, part) for part in response)
        elif response[-1].tied_to_next:
            yield FaultKind.REASONING_ALONE, response[-1]
    first = next((part for part in session.live if part.kind is not Kind.SYSTEM), None)
    is_reply = first and first.response is not None and first.kind is not Kind.SUMMARY
    if first and is_reply and not session.omits_prompts:
        yield FaultKind.STARTS_WITH_ASSISTANT, first
