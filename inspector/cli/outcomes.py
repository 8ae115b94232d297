"""Runs a command on each of its files, and settles the exit status."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from enum import IntEnum
from pathlib import Path

import typer
from rich.console import Console

from inspector.cli import terminal
from inspector.cli.workers import Failure, ReportT, outcomes

_SESSION_SUFFIXES = (".json", ".jsonl", ".ndjson", ".traj", ".gz", ".zst")


class Status(IntEnum):
    DONE = 0
    FILE_FAILED = 1
    WRONG_USAGE = 2
    FELL_SHORT = 3
    """Written but over budget, or faults were found."""


def with_folders_opened(paths: Sequence[Path]) -> list[Path]:
    """Replaces each folder by the sessions in it.

    A folder with no session stays as it is, and so fails like any other bad file.
    """
    return [file for path in paths for file in _sessions_in(path) or [path]]


def _sessions_in(path: Path) -> list[Path]:
    try:
        named = (file for file in sorted(path.iterdir()) if file.suffix in _SESSION_SUFFIXES)
        return [file for file in named if file.is_file() and not file.name.startswith(".")]
    except OSError:
        return []


def _with_bar(done: Iterator[ReportT], total: int) -> Iterator[ReportT]:
    """Passes the outcomes on, with a progress bar only while it waits for the next."""
    console = Console(stderr=True)
    if total < 2 or not console.is_terminal:
        yield from done
        return
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    bar = Progress(*columns, console=console, transient=True, redirect_stdout=False)
    task = bar.add_task("Sessions", total=total)
    for _ in range(total):
        with bar:
            outcome = next(done)
        bar.advance(task)
        yield outcome


def for_each(
    files: Sequence[Path],
    work: Callable[[Path], ReportT],
    show: Callable[[ReportT], Status],
    *,
    as_json: bool,
) -> None:
    """Runs the work on each file, shows its report and exits. A bad file stops no other."""
    statuses = set()
    with closing(outcomes(files, work)) as done:
        for file, outcome in zip(files, _with_bar(done, len(files)), strict=True):
            if isinstance(outcome, Failure):
                terminal.print_failure(outcome.message, file if as_json else None)
                statuses.add(Status.FILE_FAILED)
            else:
                statuses.add(show(outcome))
    raise typer.Exit(Status.FILE_FAILED if Status.FILE_FAILED in statuses else max(statuses))
