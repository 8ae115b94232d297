"""Finds the parts that hold the plan, the open to-do items and the tasks that still run."""

from collections.abc import Iterator, Sequence
from itertools import chain

from inspector.model.part import Kind, Move, Part, Work

# Not every task's end is recorded, and open work is never cut. So a task is taken to have ended
# after some prompts without a sign of it, and the sooner the more room it takes.
_MOST_SILENT_PROMPTS_BY_CHARS = {2000: 10, 8000: 2}
_MOST_TASKS = 12


def open_work_in(live: Sequence[Part], parts: Sequence[Part]) -> Iterator[Part]:
    """The parts that hold work which is still open.

    A result among these stands for its call too, which lies in `parts`.
    """
    held: dict[Work, dict[str, list[Part]]] = {work: {} for work in Work}
    prompts = 0
    last_seen: dict[str, int] = {}
    for part in live:
        prompts += part.kind is Kind.USER
        for step in part.steps:
            items = held[step.work]
            if step.move is Move.CLOSES and not step.item:
                items.clear()
            elif step.move in (Move.CLOSES, Move.OPENS):
                items.pop(step.item, None)
            if step.move is Move.SHOWS:
                items.setdefault(step.item, [part])
            elif step.move is not Move.CLOSES:
                items.setdefault(step.item, []).append(part)
            if step.work is Work.TASK:
                last_seen[step.item] = prompts
    tasks = [
        holders
        for task, holders in held[Work.TASK].items()
        if prompts - last_seen[task] <= _most_silent_prompts(holders[0], parts)
    ]
    return chain(*held[Work.PLAN].values(), *held[Work.TODO].values(), *tasks[-_MOST_TASKS:])


def _most_silent_prompts(start: Part, parts: Sequence[Part]) -> int:
    chars = len(start.text) + (0 if start.call is None else len(parts[start.call].text))
    return next((most for size, most in _MOST_SILENT_PROMPTS_BY_CHARS.items() if chars <= size), 0)


def closed_work_in(live: Sequence[Part]) -> Iterator[tuple[Part, list[Part]]]:
    """Each part that ends some work, with the parts that would show it as open without that."""
    held: dict[Work, dict[str, list[Part]]] = {work: {} for work in Work}
    for part in live:
        for step in part.steps:
            items = held[step.work]
            if step.move is not Move.CLOSES:
                items.setdefault(step.item, []).append(part)
            else:
                ended = [step.item] if step.item else list(items)
                yield part, [holder for item in ended for holder in items.pop(item, ())]
