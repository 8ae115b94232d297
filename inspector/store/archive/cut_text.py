"""What an export hands to the archive."""

import hashlib
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from msgspec import structs

from inspector.model.part import Part
from inspector.pruning.plan import Plan
from inspector.pruning.user_cuts import is_deletion


@dataclass(frozen=True, slots=True)
class CutText:
    parts: tuple[Part, ...] = ()
    """Whole, however little of one was cut."""
    spans: Mapping[str, Sequence[Part]] = field(default_factory=dict)
    """By the digest that names them, those that left together, as for a trail line."""
    working_folder: str | None = None
    redacted: Sequence[str] = ()
    """The values that the texts are already free of, but a document may still hold."""
    marks: frozenset[str] = frozenset()
    """What the export was made from, which tells whether a later one may share the archive."""
    check_marks: Callable[[Collection[str]], None] | None = None
    """Is shown the archive's marks while other writers wait, and raises to refuse it."""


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
    """The parts that a plan cuts, without those that the user deleted by hand."""
    deleted = {cut.part for cut in plan.cuts if is_deletion(cut)}
    touched = (plan.session.parts[index] for index in sorted(plan.overlay.keys() - deleted))
    cut = (part for part in touched if (plan.text_of(part) or "") != part.text)
    return tuple(_without_target(part) if part.call in deleted else part for part in cut)


def _without_target(result: Part) -> Part:
    """Clears a result's target, with which its label would quote a call that was rewritten."""
    return structs.replace(result, tool=result.tool and structs.replace(result.tool, target=""))


def cut_text_of(plan: Plan) -> CutText:
    worded = (part for part in plan.session.live if part.text or plan.text_of(part))
    runs = groupby(worded, key=lambda part: plan.text_of(part) is None)
    dropped = (tuple(run) for is_dropped, run in runs if is_dropped)
    spans = {_digest_of(run): run for run in dropped if len(run) > 1}
    spans |= {digest: run for digest, run in plan.trail_spans.items() if len(run) > 1}
    return CutText(parts_cut_by(plan), spans, plan.session.working_folder)


def _digest_of(run: Sequence[Part]) -> str:
    members = "".join(part.digest for part in run)
    return hashlib.blake2b(members.encode(), digest_size=8).hexdigest()
