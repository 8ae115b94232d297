"""A small log of what ran for connected agents, and why."""

import logging
from contextlib import closing, suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path

from inspector.store.files import make_private_folder
from inspector.store.versioned import data_folder

_MOST_BYTES = 200_000


def log_path() -> Path:
    return data_folder() / "connected.log"


def read_log() -> str:
    """The log, after the older half that it has set aside."""
    halves = []
    for path in (Path(f"{log_path()}.1"), log_path()):
        with suppress(OSError):
            halves.append(path.read_text(encoding="utf-8", errors="replace"))
    return "".join(halves)


def write_to_log(agent: str, session_id: str, text: str) -> None:
    """Adds a line. A log that cannot be written stops nothing."""
    with suppress(OSError):
        make_private_folder(data_folder())
        handler = RotatingFileHandler(
            log_path(), "a", _MOST_BYTES, 1, encoding="utf-8", errors="replace"
        )
        with closing(handler):
            handler.setFormatter(logging.Formatter("%(asctime)s %(message)s", "%Y-%m-%d %H:%M:%S"))
            handler.emit(logging.makeLogRecord({"msg": f"{agent} {session_id or '-'} {text}"}))
