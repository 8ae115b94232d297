"""The last lines of a summary, which say where the agent is to carry on."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

from inspector.model.labels import is_shell_line
from inspector.model.layers import Layer
from inspector.model.part import Kind, Part, Purpose, Work
from inspector.pruning.note.entries import NoteEntry, Section
from inspector.pruning.note.summary.facts import Lead, Stretch
from inspector.pruning.note.summary.quotations import asks

_OPEN_WORK = {
    Work.PLAN: "the newest plan",
    Work.TODO: "the to-do list, which has open items",
    Work.TASK: "a task that may still be running",
}


def next_step(stretch: Stretch, *, carries_a_prompt: bool) -> Iterator[NoteEntry]:
    """The entries that say where to carry on, once the whole stretch has been collapsed."""
    layers = stretch.session.layers
    staying = [part for part in stretch.live if part.index in stretch.in_place]
    open_work = (part for part in staying if layers[part.index] is Layer.OPEN_WORK)
    steps = (step for part in open_work for step in part.steps)
    if names := dict.fromkeys(_OPEN_WORK[step.work] for step in steps):
        yield NoteEntry(Section.OPEN, f"{Lead.IN_PLACE} outside this note: {'; '.join(names)}.")
    yield NoteEntry(Section.OPEN, f"{Lead.NEXT}: {_how_it_stands(stretch, carries_a_prompt)}")


def _how_it_stands(stretch: Stretch, carries_a_prompt: bool) -> str:
    moves = [
        part
        for part in stretch.live
        if part.is_users_words or _is_stop(part) or part.kind in (Kind.TOOL_CALL, Kind.ASSISTANT)
        if not is_shell_line(part.text)
    ]
    if moves and _is_stop(moves[-1]):
        return "the user stopped the assistant last of all. Go by what they say after that."
    if moves and stretch.is_answer(moves[-1]) and moves[-1].index in stretch.in_place:
        request = _request(
            stretch, [p for p in moves if p.kind is Kind.USER][-1:], carries_a_prompt
        )
        question = " It ends on a question to the user." if asks(moves[-1].text) else ""
        return f"the reply below answered {request}.{question} Go by what the user says after it."
    unanswered = takewhile(lambda part: not stretch.is_answer(part), reversed(moves))
    prompts = [part for part in unanswered if part.kind is Kind.USER][::-1]
    request = _request(stretch, prompts, carries_a_prompt)
    return f"no answer had been given to {request}. Carry on from the messages below."


def _is_stop(part: Part) -> bool:
    return part.purpose is Purpose.INTERRUPTION or (part.refused and not part.quotes_user)


def _request(stretch: Stretch, prompts: Sequence[Part], carries_a_prompt: bool) -> str:
    """Says where some prompts stand, which are the newest."""
    later = ", and what the user said after it" if len(prompts) > 1 else ""
    if prompts and prompts[0] in stretch:
        if later:
            return f"the user's last {len(prompts)} messages"
        return f"the user's last request in the summary above{stretch.ref(prompts[0])}"
    if prompts and prompts[0].index > stretch.first:
        place = " below" if prompts[0].index in stretch.in_place else ", which they removed"
        return f"the user's message{place}{later}"
    if carries_a_prompt and not later:
        return "the user's last request in the summary above"
    return f"the task that stands ahead of this note{later}"
