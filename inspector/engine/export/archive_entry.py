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
from inspector.store.archive.folder import all_copies, archive_path, is_archiving, stored_archive
from inspector.store.retrieval import inherited_id, named_ids, seal_of

_TITLE_CHARS = 80


def title_of(plan: Plan) -> str:
    task = plan.cascade.outline.task
    title = plan.session.title or (describe(task) if task else "session")
    return one_line(title.removeprefix("[pruned] "), _TITLE_CHARS)


class Archiving:
    """Another core indexes the cut text while the copy is checked. Only `finish` keeps any."""

    def __init__(self, plan: Plan, redacted: Sequence[str]) -> None:
        self._plan, self._redacted, self._open = plan, redacted, ExitStack()
        self._retrieval = plan.cascade.retrieval if plan.note else None
        # Nothing may reach the disk until the redacted values are known to be gone.
        self._note_copy = None if redacted else self._begin()

    def _begin(self) -> Callable[[Copy], None] | None:
        if self._retrieval is None:
            return None
        archive = Archive(archive_path(self._retrieval.archive_id))
        cut = replace(cut_text_of(self._plan), redacted=self._redacted)
        with _with_advice():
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
        if note_copy := self._note_copy or self._begin():
            with _with_advice(), self._open:
                note_copy(record)
            done.append(
                f"All cut text is archived{_exception(plan)}, and the copy says how to retrieve it."
            )
        elif plan.note and (earlier := inherited_id(plan.session, source)):
            # No text is stored, but a later export must still know this copy for its earlier refs.
            with suppress(InspectorError):
                Archive(archive_path(earlier)).store(CutText(), record)
        if redacted and (scrubbed := sum(a.scrub(redacted) for a in _related(plan, record.source))):
            done.append(f"The redacted values were taken out of {counted(scrubbed, 'archive')}.")
        return done


def _exception(plan: Plan) -> str:
    return " but for what you deleted" if any(map(is_deletion, plan.cuts)) else ""


@contextmanager
def _with_advice() -> Iterator[None]:
    try:
        yield
    except InspectorError as error:
        advice = "Nothing was exported; mend that, or export without an archive."
        raise InspectorError(f"{error} {advice}") from error


def archiving_remarks() -> list[str]:
    try:
        is_archiving()
    except InspectorError as error:
        return [f"{error} Until that is mended, nothing is archived."]
    return []


def _related(plan: Plan, source: str) -> list[Archive]:
    """This session's archives. Others' must stay exact, whatever they hold."""
    ids = named_ids(plan.session)
    ids |= {
        a.id for a, copy in all_copies() if a.id and source and source in (copy.source, copy.output)
    }
    return list(filter(None, map(stored_archive, sorted(ids))))


def _current_folder() -> str:
    try:
        return str(Path.cwd())
    except OSError:
        return ""
