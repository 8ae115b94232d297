"""The command that replays a session under a pruning policy."""

from functools import partial
from typing import Annotated

import typer
from rich.console import Console

from inspector.api.keep import Keep
from inspector.api.replay_file import replay
from inspector.cli import options, terminal
from inspector.cli.outcomes import Status, for_each, with_folders_opened
from inspector.errors import UsageError
from inspector.live.replay import (
    AGGRESSIVENESS,
    ASSUMPTIONS,
    PRESERVE_RECENT,
    ReplayReport,
    comparison_rows,
)
from inspector.model.labels import counted
from inspector.pruning.session_choices import parse_budget
from inspector.tokens.window import THRESHOLD

app = typer.Typer()

_MOST_BATCHES_LISTED = 12
_Window = Annotated[
    str | None, typer.Option(metavar="200000|200k", help="Default: the session's own window.")
]
_Threshold = Annotated[
    str, typer.Option(metavar="SHARE", help="Prune past this share of the window.")
]
_Aggressiveness = Annotated[
    str, typer.Option(metavar="SHARE", help="The share of the threshold that a batch frees.")
]
_PreserveRecent = Annotated[
    int, typer.Option(min=1, metavar="N", help="The newest responses, which are never cut.")
]


@app.command("replay")
def replay_files(
    files: options.Files,
    window: _Window = None,
    threshold: _Threshold = f"{THRESHOLD:.0%}",
    aggressiveness: _Aggressiveness = f"{AGGRESSIVENESS:.0%}",
    preserve_recent: _PreserveRecent = PRESERVE_RECENT,
    pin_text: options.PinText = None,
    format: options.Format = None,
    conversation: options.Conversation = 1,
    as_json: options.AsJson = False,
) -> None:
    """Show what automatic pruning would have done, request by request."""

    work = partial(
        replay,
        window=None if window is None else _tokens(window),
        threshold=_share(threshold),
        preserve_recent=preserve_recent,
        aggressiveness=_share(aggressiveness),
        pins=[Keep(pattern=pattern) for pattern in pin_text or ()],
        format=format,
        conversation=conversation,
    )

    def show(report: ReplayReport) -> Status:
        (terminal.print_json if as_json else _print_replayed)(report)
        return Status.DONE

    for_each(with_folders_opened(files), work, show, as_json=as_json)


def _tokens(text: str) -> int:
    try:
        tokens = parse_budget(text).tokens
    except UsageError:
        tokens = None
    if tokens is None:
        raise UsageError(f"{text!r} is not a window; give tokens, as 200000 or 200k.")
    return tokens


def _share(text: str) -> float:
    try:
        return float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        raise UsageError(f"{text!r} is not a share; give it as 80% or 0.8.") from None


def _print_replayed(report: ReplayReport) -> None:
    terminal.say(report.file, "bold")
    terminal.say(
        f"{counted(len(report.requests), 'request')}, pruned past {report.threshold:.0%} of "
        f"{report.window:,} tokens, by {report.aggressiveness:.0%} each time"
    )
    table = terminal.plain_table("left", "right", "right", "right")
    table.add_row("", "Recorded", "Pruned", style="dim")
    for cells in comparison_rows(report):
        table.add_row(*cells)
    Console().print(table)
    batches = [(n, request) for n, request in enumerate(report.requests, 1) if request.tokens_cut]
    for number, request in batches[:_MOST_BATCHES_LISTED]:
        before = request.pruned_tokens + request.tokens_cut
        terminal.say(f"Before request {number}: {before:,} -> {request.pruned_tokens:,} tokens")
    if len(batches) > _MOST_BATCHES_LISTED:
        terminal.say(f"... and {len(batches) - _MOST_BATCHES_LISTED:,} more; --json has them all.")
    terminal.say(ASSUMPTIONS, "dim")
    terminal.warn(report.warnings)
