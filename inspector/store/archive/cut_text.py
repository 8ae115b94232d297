"""What an export hands to the archive."""

from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from inspector.model.part import Part
from inspector.pruning.plan import Plan


@dataclass(frozen=True, slots=True)
class CutText:
    parts: tuple[Part, ...] = ()
    """Whole, however little of one was cut."""
    spans: tuple[tuple[Part, ...], ...] = ()
    """Runs of those that left the conversation together, as for a summary."""
    working_folder: str | None = None


class Copy(NamedTuple):
    """An export that points at the archive."""

    time: str
    seal: str
    """Tells the copy, and what grows from it, from a file that only names the archive."""
    title: str
    project: str
    source: str
    output: str
    run_in: str


def parts_cut_by(plan: Plan) -> tuple[Part, ...]:
    touched = (plan.session.parts[index] for index in sorted(plan.overlay))
    return tuple(part for part in touched if (plan.text_of(part) or "") != part.text)


def cut_text_of(plan: Plan) -> CutText:
    worded = (part for part in plan.session.live if part.text or plan.text_of(part))
    runs = groupby(worded, key=lambda part: plan.text_of(part) is None)
    dropped = (tuple(run) for is_dropped, run in runs if is_dropped)
    return CutText(
        parts=parts_cut_by(plan),
        spans=tuple(run for run in dropped if len(run) > 1),
        working_folder=plan.session.working_folder,
    )
