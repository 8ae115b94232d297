"""Structural faults: what makes a provider refuse a history."""

from collections.abc import Iterator
from dataclasses import dataclass

from inspector.model.faults import FaultKind
from inspector.model.part import OUTPUT_KINDS, Kind, Part, Presence, Purpose
from inspector.model.session import Session

_DESCRIPTIONS = {
    FaultKind.ORPHAN_RESULT: "is a tool result without its call",
    FaultKind.UNANSWERED_CALL: "is a tool call without a result",
    FaultKind.SEPARATED_RESULT: "is a tool result that does not follow its call",
    FaultKind.REASONING_ALONE: "is reasoning that leads to nothing",
    FaultKind.STARTS_WITH_ASSISTANT: "opens the conversation but is not from the user",
}


@dataclass(frozen=True, slots=True)
class Fault:
    kind: FaultKind
    part: Part

    @property
    def what(self) -> str:
        return _DESCRIPTIONS[self.kind]

    def __str__(self) -> str:
        return f"#{self.part.number} {self.what}"


def find_faults(session: Session) -> list[Fault]:
    faults = [*_pairing_faults(session), *_sequence_faults(session)]
    return sorted(faults, key=lambda fault: fault.part.index)


def _pairing_faults(session: Session) -> Iterator[Fault]:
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
                yield Fault(FaultKind.UNANSWERED_CALL, part)
        elif part.kind in OUTPUT_KINDS and part.tool:
            if part.call is None:
                yield Fault(FaultKind.ORPHAN_RESULT, part)
            elif part.tool.call_id and session.parts[part.call].response != open_response:
                yield Fault(FaultKind.SEPARATED_RESULT, part)


def _sequence_faults(session: Session) -> Iterator[Fault]:
    for response in session.responses:
        if all(part.kind is Kind.REASONING for part in response):
            yield from (Fault(FaultKind.REASONING_ALONE, part) for part in response)
        elif response[-1].tied_to_next:
            yield Fault(FaultKind.REASONING_ALONE, response[-1])
    first = next((part for part in session.live if part.kind is not Kind.SYSTEM), None)
    if first and first.response is not None:
        yield Fault(FaultKind.STARTS_WITH_ASSISTANT, first)
