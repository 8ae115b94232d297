"""Starts the window, or says what this machine lacks for it."""

import os
from enum import StrEnum
from pathlib import Path

from inspector.errors import InspectorError, UsageError
from inspector.formats.registry import format_named
from inspector.jsonfile.document import ReadOptions
from inspector.jsonfile.input import STANDARD_INPUT
from inspector.qt_support import missing_library_advice
from inspector.store.session_names import listed_session
from inspector.tokens.worker import counting_elsewhere


class Theme(StrEnum):
    LIGHT = "light"
    DARK = "dark"


def open_window(
    files: list[Path],
    screenshot: Path | None,
    theme: Theme | None,
    format_name: str | None,
    conversation: int,
) -> int:
    if STANDARD_INPUT in files:
        raise UsageError("The window opens files, not standard input; save it to a file first.")
    options = ReadOptions(
        format=format_named(format_name).NAME if format_name else None,
        conversation=conversation - 1,
    )
    named = [(file, listed_session(file, os.environ)) for file in files]
    sessions = [found.stored if found else file for file, found in named]
    with counting_elsewhere():
        try:
            from inspector.gui.shell.launch import launch
        except ImportError as error:
            raise InspectorError(missing_library_advice(str(error))) from error
        return launch(sessions, options, screenshot, theme.value if theme else None)
