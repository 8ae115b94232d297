"""Which archive answers a query that names none.

An agent may drop the option that scopes its command, so this never reaches further than the asker
has shown a right to: a ref, which only a copy's own marks reveal, or the project that it is in.
"""

from contextlib import suppress
from pathlib import Path

from inspector.errors import InspectorError, UsageError
from inspector.store import projects
from inspector.store.archive.answers import ref_in
from inspector.store.archive.archive import Archive
from inspector.store.archive.cut_text import Copy
from inspector.store.archive.folder import all_copies

_ADVICE = "Add the --archive option from the session's context note."


def archive_for(query: str, folder: Path) -> Archive:
    copies = sorted(all_copies(), key=lambda pair: pair[1].time, reverse=True)
    nearness = [_nearness(copy, folder) for _, copy in copies]
    nearest = max(nearness, default=0)
    here = [pair for pair, near in zip(copies, nearness, strict=True) if near and near == nearest]
    if ref := ref_in(query):
        for archive in dict.fromkeys(archive for archive, _ in (*here, *copies)):
            with suppress(InspectorError):
                if archive.holds(ref):
                    return archive
    if not here:
        missing = f"No archive holds ref {ref}" if ref else f"No archive belongs to {folder}"
        raise InspectorError(f"{missing}. {_ADVICE}")
    # A session that names no project is one by itself, with all that was pruned from it.
    owners = {archive: copy.project or copy.source or copy.output for archive, copy in here}
    if len(set(owners.values())) > 1:
        raise UsageError(f"Several projects were exported in {folder}. {_ADVICE}")
    return here[0][0]


def _nearness(copy: Copy, folder: Path) -> int:
    """How near a copy's project is to a folder: 0 for another's, and most for the innermost."""
    project = Path(copy.project)
    with suppress(OSError, ValueError):
        if project.is_absolute() and project.is_dir():
            return projects.nearness(copy.project, folder)
    beside = (Path(copy.run_in), Path(copy.source).parent, Path(copy.output).parent)
    return int(folder in beside)
