"""Our own JSON files. Each states its version, and one that we cannot read is never replaced."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

import orjson
from platformdirs import user_data_path
from pydantic import BaseModel, ValidationError

from inspector.errors import InspectorError
from inspector.store.files import OWNER_ONLY, make_private_folder, reason_for, write_atomically

ModelT = TypeVar("ModelT", bound=BaseModel)

_LOCK_WAIT_SECONDS = 10


class DamagedFileError(InspectorError):
    """No release could read the file. That is not so if it is newer, or merely out of reach."""


def data_folder() -> Path:
    return user_data_path("session-inspector", appauthor=False)


def is_usual_data_folder() -> bool:
    """Whether no variable moves the data folder, so that any shell finds it."""
    if sys.platform == "win32":
        return True
    import pwd

    try:
        home = Path(pwd.getpwuid(os.getuid()).pw_dir)
    except KeyError:
        return False
    return data_folder().parent in (home / ".local/share", home / "Library/Application Support")


@contextmanager
def locked() -> Iterator[None]:
    """Holds other processes off between reading a file and writing it back. Readers never wait."""
    # It brings asyncio along, which would slow every start.
    from filelock import FileLock, Timeout

    path = data_folder() / "lock"
    lock = FileLock(path, timeout=_LOCK_WAIT_SECONDS, mode=OWNER_ONLY)
    try:
        make_private_folder(path.parent)
        lock.acquire(poll_interval=0.01)
    except Timeout:
        raise InspectorError(f"Cannot save: another process has not let go of {path}.") from None
    except OSError as error:
        raise InspectorError(f"Cannot write {path}: {reason_for(error)}.") from error
    try:
        yield
    finally:
        lock.release()


def read_versioned(path: Path, model: type[ModelT], what: str) -> ModelT:
    newest = model.model_fields["version"].default
    failure: type[InspectorError] = DamagedFileError
    try:
        data = path.read_bytes()
        fields = orjson.loads(data.decode(json.detect_encoding(data)))
        version = fields.get("version") if isinstance(fields, dict) else None
        if isinstance(version, int) and version > newest:
            failure, problem = InspectorError, "a newer Session Inspector wrote it"
        elif version is None:
            problem = "it states no version"
        else:
            return model.model_validate(fields)
    except OSError as error:
        failure, problem = InspectorError, reason_for(error)
    except UnicodeDecodeError as error:
        problem = f"its {error.encoding.upper()} is broken at byte {error.start:,}"
    except orjson.JSONDecodeError as error:
        problem = f"its JSON is broken at line {error.lineno}"
    except ValidationError as error:
        first = error.errors()[0]
        problem = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
    raise failure(f"Cannot read the {what} in {path}: {problem}.")


def write_versioned(path: Path, value: BaseModel, what: str) -> None:
    if path.exists():
        read_versioned(path, type(value), what)
    # The write that follows names the cause.
    with suppress(OSError):
        make_private_folder(path.parent)
    write_atomically(path, value.model_dump_json(indent=1).encode() + b"\n", replace=True)
