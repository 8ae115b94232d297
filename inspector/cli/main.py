"""The commands. Each reads its arguments, calls the API and prints."""

import io
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import typer

from inspector import __version__, api
from inspector.cli import (
    archive_commands,
    connect_commands,
    options,
    pin_command,
    prune_command,
    replay_command,
    terminal,
)
from inspector.cli.outcomes import Status, for_each, with_folders_opened
from inspector.cli.window import open_window
from inspector.store.session_names import LATEST

app = typer.Typer(
    help="See what fills an AI agent's context, and export a smaller session that it resumes.\n\n"
    "Without a command, opens the window: session-inspector [SESSION...] [--screenshot PNG] "
    "[--theme light|dark]",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


@app.command("open")
def open_(
    files: options.OptionalFiles = None,
    screenshot: options.Screenshot = None,
    theme: options.ThemeName = None,
    format: options.Format = None,
    conversation: options.Conversation = 1,
) -> None:
    """Open the window. This is what runs when no command is named."""
    raise typer.Exit(open_window(files or [], screenshot, theme, format, conversation))


@app.command()
def stats(
    files: options.Files,
    window: options.Window = None,
    requests: options.Requests = False,
    csv: options.Csv = None,
    overwrite: options.Overwrite = False,
    format: options.Format = None,
    conversation: options.Conversation = 1,
    as_json: options.AsJson = False,
) -> None:
    """Show what fills each session's context, and what its requests cost."""
    files = with_folders_opened(files)
    if csv and len(files) > 1:
        raise api.UsageError("--csv names one file; give one session at a time with it.")

    work = partial(
        api.stats,
        window=window,
        csv=csv,
        overwrite=overwrite,
        format=format,
        conversation=conversation,
    )

    def show(report: api.Stats) -> Status:
        (terminal.print_json if as_json else terminal.print_stats)(report)
        if requests and not as_json:
            terminal.print_requests(report)
        return Status.DONE

    for_each(files, work, show, as_json=as_json)


@app.command()
def check(
    files: options.Files,
    format: options.Format = None,
    conversation: options.Conversation = 1,
    as_json: options.AsJson = False,
) -> None:
    """Find what could keep each session from resuming whole."""

    work = partial(api.check, format=format, conversation=conversation)

    def show(report: api.CheckReport) -> Status:
        (terminal.print_json if as_json else terminal.print_checked)(report)
        return Status.FELL_SHORT if report.faults else Status.DONE

    for_each(with_folders_opened(files), work, show, as_json=as_json)


@app.command()
def repair(
    file: options.File,
    output: options.RequiredOutput,
    drop_encrypted: options.DropEncrypted = False,
    ignore_saved: options.IgnoreSaved = False,
    overwrite: options.Overwrite = False,
    format: options.Format = None,
    conversation: options.Conversation = 1,
    as_json: options.AsJson = False,
) -> None:
    """Write a copy with the faults fixed and nothing pruned."""

    work = partial(
        api.repair,
        output=output,
        drop_encrypted=drop_encrypted,
        ignore_saved=ignore_saved,
        overwrite=overwrite,
        format=format,
        conversation=conversation,
    )

    def show(report: api.RepairReport) -> Status:
        (terminal.print_json if as_json else terminal.print_repaired)(report)
        return Status.FELL_SHORT if report.faults else Status.DONE

    for_each([file], work, show, as_json=as_json)


@app.command("list")
def list_(as_json: options.AsJson = False) -> None:
    """List the sessions of the installed agents, newest first."""
    sessions = api.list_sessions()
    if not as_json:
        terminal.print_listed(sessions)
        return
    for session in sessions:
        terminal.print_json(session)


app.add_typer(prune_command.app)
app.add_typer(pin_command.app)
app.add_typer(connect_commands.app)
app.add_typer(replay_command.app)
app.add_typer(archive_commands.app)


def _is_mistyped_command(word: str) -> bool:
    """Whether a first argument is a word that names neither a file nor a session."""
    if not word.isalpha() or word == LATEST or Path(word).exists():
        return False
    return not any(session.id.startswith(word) for session in api.list_sessions())


def main(arguments: Sequence[str] | None = None) -> None:
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows gives a pipe its legacy code page, which would garble retrieved text.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    if arguments == ["--version"]:
        print(f"session-inspector {__version__}")
        sys.exit(Status.DONE)
    commands = typer.main.get_group(app).commands
    if not arguments or arguments[0] not in (*commands, "-h", "--help"):
        if arguments and _is_mistyped_command(arguments[0]):
            terminal.print_failure(
                f"{arguments[0]!r} is no file, and no command ({', '.join(sorted(commands))})."
            )
            sys.exit(Status.WRONG_USAGE)
        arguments.insert(0, "open")
    try:
        app(arguments, prog_name="session-inspector")
    except api.InspectorError as error:
        terminal.print_failure(str(error))
        sys.exit(Status.WRONG_USAGE if isinstance(error, api.UsageError) else Status.FILE_FAILED)
