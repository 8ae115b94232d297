"""Writes a file that was made from a session, with the care that an export takes."""

from contextlib import suppress
from pathlib import Path

from inspector.errors import InspectorError
from inspector.store.files import write_atomically


def save_shared(content: str | bytes, target: Path, source: Path, *, overwrite: bool) -> None:
    """Writes a file made from a session, which only its owner can read."""
    with suppress(OSError):
        if target.samefile(source):
            raise InspectorError(
                f"Cannot write {target}: it is the source, which is never changed."
            )
    data = content.encode() if isinstance(content, str) else content
    write_atomically(target, data, replace=overwrite)
