"""Writes a file whole or not at all, and names folders and failures."""

import os
import stat
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from inspector.errors import InspectorError, NameTakenError

OWNER_ONLY = 0o600


def make_private_folder(folder: Path) -> None:
    """Makes a folder and its parents for the owner alone. `mkdir` restricts only the last."""
    if not folder.is_dir():
        if folder.parent != folder:
            make_private_folder(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)


def check_target(path: Path, *, replace: bool) -> None:
    """Refuses a read-only file, a pipe or a device, which a rename would readily replace."""
    try:
        mode = path.stat().st_mode
    except OSError:
        return
    if not stat.S_ISREG(mode):
        what = "a folder" if stat.S_ISDIR(mode) else "not an ordinary file"
        raise InspectorError(f"Cannot write {path}: it is {what}.")
    if not mode & stat.S_IWUSR:
        raise InspectorError(f"Cannot write {path}: it is read-only.")
    if not replace:
        raise NameTakenError(f"Cannot write {path}: {reason_for(FileExistsError())}.")


def write_atomically(
    path: Path, data: bytes | Iterable[bytes], *, replace: bool, mode: int = OWNER_ONLY
) -> None:
    check_target(path, replace=replace)
    temporary: Path | None = None
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=".inspector-", suffix=".tmp")
        temporary = Path(name)
        with os.fdopen(descriptor, "wb") as file:
            file.writelines([data] if isinstance(data, bytes) else data)
            file.flush()
            os.fsync(file.fileno())
        temporary.chmod(mode)
        if replace:
            temporary.replace(path)
        else:
            _claim(temporary, path)
    except OSError as error:
        kind = (
            NameTakenError
            if isinstance(error, FileExistsError) and path.is_file()
            else InspectorError
        )
        raise kind(f"Cannot write {path}: {reason_for(error)}.") from error
    finally:
        if temporary:
            with suppress(OSError):
                temporary.unlink()


def _claim(temporary: Path, path: Path) -> None:
    """Names the file by a link, which fails if the name is taken, unlike a rename."""
    try:
        path.hardlink_to(temporary)
    except FileExistsError:
        raise
    except OSError:
        # Some file systems have no hard links.
        if os.path.lexists(path):
            raise FileExistsError from None
        temporary.rename(path)


def project_of(working_folder: str) -> str:
    """One spelling for a folder, whatever link or trailing slash it was reached by."""
    with suppress(OSError, ValueError):
        if Path(working_folder).is_absolute():
            return os.path.realpath(working_folder)
    return working_folder


def reason_for(error: OSError) -> str:
    if isinstance(error, FileExistsError):
        return "a file of that name is in the way"
    return (error.strerror or str(error)).lower()
