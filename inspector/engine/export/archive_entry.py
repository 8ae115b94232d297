"""What an export does to the archives. It comes first, so no copy points at missing text."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from inspector.errors import InspectorError
from inspector.jsonfile.input import STANDARD_INPUT
from inspector.model.labels import counted, describe, one_line
from inspector.model.session import Session
from inspector.pruning.plan import Plan
from inspector.pruning.user_cuts import is_deletion
from inspector.store.archive import Archive, Copy, CutText, cut_text_of
from inspector.store.archive.archive import now
from inspector.store.archive.folder import archive_path, file_under, is_archiving, stored_archive
from inspector.store.identity import family_of
from inspector.store.retrieval import (
    ArchiveRetrieval,
    family_mark,
    inherited_id,
    named_ids,
    own_archives,
    seal_of,
)

_TITLE_CHARS = 80


def title_of(plan: Plan) -> str:
    task = plan.cascade.outline.task
    title = plan.session.title or (describe(task) if task else "session")
    return one_line(title.removeprefix("[pruned] "), _TITLE_CHARS)


class Archiving:
    """Another core indexes the cut text while the copy is checked. Only `finish` keeps any."""

    def __init__(self, plan: Plan, redacted: Sequence[str], cut: CutText | None = None) -> None:
        """Takes `cut` where the agent's own summary is what cuts, and not the plan."""
        self._plan, self._redacted, self._cut, self._open = plan, redacted, cut, ExitStack()
        retrieval = plan.cascade.retrieval if plan.note or cut else None
        self._retrieval = retrieval if isinstance(retrieval, ArchiveRetrieval) else None
        # Nothing may reach the disk until the redacted values are known to be gone.
        waits = redacted or (self._retrieval and self._retrieval.starts_from)
        self._note_copy = None if waits else self._begin()

    def _begin(self) -> Callable[[Copy], None] | None:
        if (retrieval := self._retrieval) is None:
            return None
        archive = Archive(archive_path(retrieval.archive_id))
        cut = replace(
            self._cut or cut_text_of(self._plan),
            redacted=self._redacted,
            marks=retrieval.marks,
            check_marks=retrieval.check_marks,
        )
        with _with_advice():
            if retrieval.starts_from:
                earlier = Archive(archive_path(retrieval.starts_from))
                archive.take_over(earlier, _with_partners(self._plan.session, retrieval.deleted))
            return self._open.enter_context(archive.storing(cut))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *raised: Any) -> None:
        self._open.__exit__(*raised)

    def finish(self, copy: Session, source: Path, target: Path | None) -> list[str]:
        """Returns a sentence for each thing that it did."""
        plan, redacted, done = self._plan, self._redacted, []
        record = Copy(
            time=now(),
            seal=seal_of(copy),
            title=title_of(plan),
            project=plan.session.working_folder or "",
            source="" if source == STANDARD_INPUT else os.path.realpath(source),
            output=os.path.realpath(target) if target else "",
            run_in=_current_folder(),
        )
        if self._retrieval and (note_copy := self._note_copy or self._begin()):
            with _with_advice(), self._open:
                note_copy(record)
            file_under(self._retrieval.family, self._retrieval.archive_id)
            done.append(
                f"All cut text is archived{_exception(plan)}, and the copy says how to retrieve it."
            )
        elif plan.note and (earlier := inherited_id(plan.session, source)):
            # No text is stored, but a later export must still know this copy for its earlier refs.
            cut = CutText(marks=frozenset([family_mark(family_of(plan.session))]))
            with suppress(InspectorError):
                Archive(archive_path(earlier)).store(cut, record)
        if redacted and (scrubbed := sum(a.scrub(redacted) for a in _related(plan, source))):
            done.append(f"The redacted values were taken out of {counted(scrubbed, 'archive')}.")
        return done


def _with_partners(session: Session, digests: set[str]) -> set[str]:
    """Adds the calls and results that go with these parts, since a label quotes its call."""
    parts = (part for part in session.live if part.digest in digests)
    return {member.digest for pair in session.pairs_of(parts) for member in pair}


def _exception(plan: Plan) -> str:
    return " but for what you deleted" if any(map(is_deletion, plan.cuts)) else ""


@contextmanager
def _with_advice() -> Iterator[None]:
    try:
        yield
    except InspectorError as error:
        advice = "Nothing was written; mend that, or do without an archive."
        raise InspectorError(f"{error} {advice}") from error


def archiving_remarks() -> list[str]:
    try:
        is_archiving()
    except InspectorError as error:
        return [f"{error} Until that is mended, nothing is archived."]
    return []


def _related(plan: Plan, source: Path) -> list[Archive]:
    """This session's archives. Others' must stay exact, whatever they hold."""
    ids = named_ids(plan.session)
    ids |= {archive.id for archive in own_archives(plan.session, source) if archive.id}
    return list(filter(None, map(stored_archive, sorted(ids))))


def _current_folder() -> str:
    try:
        return str(Path.cwd())
    except OSError:
        return ""
