"""Structural faults: what makes a provider refuse a history."""

from collections.abc import Iterator

from inspector.model.faults import Fault, FaultKind
from inspector.model.part import OUTPUT_KINDS, Kind, Part, Presence, Purpose
from inspector.model.session import Session

_DESCRIPTIONS = {
    FaultKind.ORPHAN_RESULT: "is a tool result without its call",
    FaultKind.UNANSWERED_CALL: "is a tool call without a result",
    FaultKind.SEPARATED_RESULT: "is a tool result that does not follow its call",
    FaultKind.REASONING_ALONE: "is reasoning that leads to nothing",
    FaultKind.STARTS_WITH_ASSISTANT: "opens the conversation but is not from the user",
}


def find_faults(session: Session) -> list[Fault]:
    """The faults in how the parts pair up and follow each other, in the order of the parts."""
    found = sorted(
        [*_pairing_faults(session), *_sequence_faults(session)], key=lambda f: f[1].index
    )
    return [fault_in(part, kind, _DESCRIPTIONS[kind]) for kind, part in found]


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
    open_response = None
    # What an agent silently leaves out is lost to the model, so it is a fault too.
    for part in (p for p in session.parts if p.live or p.presence is Presence.NOT_SENT):
        if part.response is not None:
            open_response = part.response
        elif (
            part is session.note
            or part.purpose is Purpose.TRAIL
            or (session.is_sent_as_it_is and part.tool is None)
        ):
            open_response = None
        if part.kind is Kind.TOOL_CALL:
            may_be_open = is_running and part.live and part.response == last_response
            if len(session.pair_of(part)) == 1 and not may_be_open:
                yield FaultKind.UNANSWERED_CALL, part
        elif part.kind in OUTPUT_KINDS and part.tool:
            if part.call is None:
                yield FaultKind.ORPHAN_RESULT, part
            elif part.tool.call_id and session.parts[part.call].response != open_response:
                yield FaultKind.SEPARATED_RESULT, part


def _sequence_faults(session: Session) -> Iterator[tuple[FaultKind, Part]]:
    for response in session.responses:
        if all(part.kind is Kind.REASONING for part in response):
            yield from ((FaultKind.REASONING_ALONE, part) for part in response)
        elif response[-1].tied_to_next:
            yield FaultKind.REASONING_ALONE, response[-1]
    first = next((part for part in session.live if part.kind is not Kind.SYSTEM), None)
    if first and first.response is not None and not session.omits_prompts:
        yield FaultKind.STARTS_WITH_ASSISTANT, first
