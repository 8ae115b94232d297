"""Gives a copy its own task list, subagents and stored outputs, so that it outlives the original.

The agent looks for these under the session's id, and the copy has a new one.
"""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

from inspector.engine.export.carried_files import CarriedFiles
from inspector.engine.export.carried_rows import CarriedRows
from inspector.model.belongings import Belonging, Destination, Folder
from inspector.model.labels import counted
from inspector.model.overlay import Replace, Rewrite
from inspector.model.part import OUTPUT_KINDS, Kind
from inspector.pruning.choices.redactions import Scrubber
from inspector.pruning.plan import Plan
from inspector.pruning.user_cuts import is_deletion

_NAME = re.compile(r"[\w-]{6,}")


def belongings_of(plan: Plan, source: Path, target: Path | None, new_id: str) -> list[Belonging]:
    if plan.session.is_subagent_run:
        return []
    # A link to a log has none of the log's folders beside it.
    source, target = Path(os.path.realpath(source)), target and Path(os.path.realpath(target))
    return list(plan.session.source.belongings(Destination(source, target, new_id, os.environ)))


class Carrying:
    """Reads what is to be carried. Nothing is written ahead of `written`."""

    def __init__(
        self,
        plan: Plan,
        belongings: Sequence[Belonging],
        redacted: Sequence[str],
        *,
        installs: bool,
    ) -> None:
        self._plan, self._scrubber = plan, Scrubber(redacted)
        deleted = _names_deleted_by_hand(plan) if belongings else set()
        self._carried: list[CarriedFiles | CarriedRows] = []
        self._kept: list[str] = []
        self._behind: list[str] = []
        self._incomplete: list[str] = []
        for belonging in belongings:
            found = (
                CarriedFiles(belonging, deleted, self._scrubber)
                if isinstance(belonging, Folder)
                else CarriedRows(belonging, deleted, self._scrubber)
            )
            if belonging.needs_installing and not installs:
                self._behind += [belonging.what] if found else []
                continue
            if found:
                self._carried.append(found)
                self._kept.append(belonging.what)
            if found.left_out:
                self._incomplete.append(belonging.what)
        self.repointed: dict[int, str] = {}
        """By index, the results that name what is carried, as the copy words them."""
        self._still_pointing_back = 0
        if self._carried:
            self._repoint()

    def _repoint(self) -> None:
        plan = self._plan
        kept = [(p, text) for p in plan.session.live if (text := plan.text_of(p)) is not None]
        binds = plan.cascade.weights.scales.profile.binds_reasoning
        signed = (p.index for p, _ in kept if binds and p.kind is Kind.REASONING and p.sealed_chars)
        last_signed = max(signed, default=-1)
        for part, text in kept:
            if part.kind not in OUTPUT_KINDS:
                continue
            new = text
            for carried in self._carried:
                new = carried.repointed(new)
            if new == text:
                continue
            is_held = not part.editable or part.index in plan.cascade.pinned
            if is_held or part.index < last_signed or self._scrubber.holds(new):
                self._still_pointing_back += 1
            else:
                self.repointed[part.index] = new

    def applied_to(self, rewrite: Rewrite) -> Rewrite:
        if not self._carried:
            return rewrite
        changes = {index: Replace(text) for index, text in self.repointed.items()}
        rows = (carried.rows for carried in self._carried if isinstance(carried, CarriedRows))
        renamed = {each.cited_id: each.rename(each.cited_id) for each in rows if each.cited_id}
        return replace(rewrite, overlay={**rewrite.overlay, **changes}, renamed=renamed)

    @contextmanager
    def written(self, *, overwrite: bool = False) -> Iterator[None]:
        """Writes what is carried, around the writing of the copy. If that fails, nothing stays."""
        finish = ExitStack()
        with ExitStack() as undo:
            for carried in self._carried:
                carried.write(undo, finish, overwrite=overwrite)
            yield
            undo.pop_all()
        finish.close()

    def remarks(self) -> Iterator[str]:
        if self._kept:
            yield f"The copy has its own {_listed(self._kept)}, and outlives the original."
        if self._still_pointing_back:
            results = counted(self._still_pointing_back, "result")
            yield (
                f"In {results}, a path or an id still leads to the original's, because a pin, "
                "a signature or a redaction allows no change."
            )
        if self._incomplete:
            yield (
                f"Some of the {_listed(self._incomplete)} could not be read, or be freed of a "
                "redacted value, and stayed with the original."
            )
        if self._behind:
            yield f"Install the copy if it is to keep the session's {_listed(self._behind)}."


def _names_deleted_by_hand(plan: Plan) -> set[str]:
    """The names of files and subagents that only deleted messages mention."""
    session = plan.session
    deleted = {cut.part for cut in plan.cuts if is_deletion(cut)}
    if not deleted:
        return set()
    names = _names_in(session.parts[index].text for index in deleted)
    for run in (run for run in session.subagent_runs if run.started_by in deleted):
        names.update(Path(file).stem.removeprefix("agent-") for file in run.files)
        names.update(run.export_arguments)
    # What the cascade cut can be retrieved, so it still counts.
    others = (plan.text_of(p) or "" if p.index in deleted else p.text for p in session.live)
    return names - _names_in(others)


def _names_in(texts: Iterable[str]) -> set[str]:
    return {name for text in texts for name in _NAME.findall(text)}


def _listed(names: Sequence[str]) -> str:
    *others, last = dict.fromkeys(names)
    return f"{', '.join(others)} and {last}" if others else last
