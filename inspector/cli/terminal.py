"""Prints results to standard output and messages to standard error, as plain text."""

import json
from collections import Counter
from contextlib import suppress
from datetime import datetime
from itertools import groupby
from pathlib import Path

from pydantic import BaseModel
from rich.console import Console
from rich.table import Table
from rich.text import Text

from inspector.analysis.losses.forgotten_report import forgotten_lines
from inspector.analysis.usage.composition import CATEGORY_NAMES, OVERHEAD
from inspector.analysis.usage.cost import (
    PRICE_NOTE,
    REQUEST_HEADINGS,
    describe_totals,
    request_cells,
)
from inspector.analysis.usage.fixed_overhead import named_split
from inspector.api import CheckReport, ListedSession, PruneReport, RepairReport, Stats
from inspector.formats.registry import AGENTS, agent_title
from inspector.model.labels import counted, one_line, printable
from inspector.model.part import Kind
from inspector.pruning.session_choices import Strategy
from inspector.pruning.stages.stage import PASS_TITLES, Pass
from inspector.tokens.window import PointSource, Window, WindowSource, describe_point

_BAR_CELLS = 30
_MOST_CONVERSATIONS = 10


def say(text: str, style: str = "", *, stderr: bool = False) -> None:
    with suppress(UnicodeError):  # A UTF-8 path in a locale that cannot read it.
        text = text.encode(errors="surrogateescape").decode()
    Console(stderr=stderr, soft_wrap=True).print(Text(printable(text), style))


def plain_table(*justifications: str) -> Table:
    table = Table(box=None, show_header=False, padding=(0, 0, 0, 2))
    for justification in justifications:
        table.add_column(justify="right" if justification == "right" else "left")
    return table


def warn(warnings: list[str]) -> None:
    for warning in warnings:
        say(f"note: {warning}", "yellow", stderr=True)


def print_json(report: BaseModel) -> None:
    print(json.dumps(report.model_dump()), flush=True)


def print_failure(message: str, json_file: Path | None = None) -> None:
    say(f"error: {message}", "red", stderr=True)
    if json_file:
        print(json.dumps({"file": str(json_file), "error": message}), flush=True)


def print_stats(stats: Stats) -> None:
    window = Window(stats.window, WindowSource(stats.window_source))
    model = one_line(stats.model or "model not stated", 60)
    fullness = f"{stats.tokens / stats.window:.0%} of {stats.window:,}"
    say(stats.file, "bold")
    say(f"{stats.format}, {model}, {counted(stats.responses, 'response')}")
    say(f"About {stats.tokens:,} tokens: {fullness} ({window.explanation})")
    point = f"{stats.compacts_at:,}" if stats.compacts_at else None
    way = f": {stats.tokens / stats.compacts_at:.0%} of the way there" if stats.compacts_at else ""
    say(describe_point("The agent", point, PointSource(stats.compacts_at_source)) + way)
    table = plain_table("left", "right", "right", "left")
    console = Console()
    cell = "█" if console.encoding.startswith("utf") else "#"
    for category, tokens in sorted(_by_category(stats).items(), key=lambda item: -item[1]):
        share = tokens / stats.tokens
        bar = Text(cell * round(share * _BAR_CELLS), "cyan")
        table.add_row(CATEGORY_NAMES[category], f"{tokens:,}", f"{share:.0%}", bar)
        if category == OVERHEAD:
            for name, size in named_split(stats.fixed_overhead).items():
                table.add_row(f"  {name}", f"{size:,}", style="dim")
    console.print(table)
    say(stats.counting, "dim")
    if stats.requests or stats.usage.unread_subagent_runs:
        say(describe_totals(stats.usage))
    for number, about in enumerate(stats.conversations[:_MOST_CONVERSATIONS], 1):
        say(f"  conversation {number}: {one_line(about, 70)}", "dim")
    warn(stats.warnings)


def _by_category(stats: Stats) -> Counter[str]:
    """Gathers the fixed overhead, whose parts the report counts under their kinds."""
    sizes, fixed = Counter(stats.tokens_by_kind), sum(stats.fixed_overhead.values())
    sizes[Kind.INJECTED] -= fixed - sizes[OVERHEAD] - sizes.pop(Kind.SYSTEM, 0)
    sizes[OVERHEAD] = fixed
    return +sizes


def print_requests(stats: Stats) -> None:
    table = Table(box=None, caption=PRICE_NOTE, caption_justify="left")
    for heading in REQUEST_HEADINGS:
        table.add_column(heading, justify="right")
    for request in stats.requests:
        table.add_row(*request_cells(request), style="" if request.live else "dim")
    Console().print(table)


def print_pruned(report: PruneReport) -> None:
    budget = "" if report.budget is None else f" (budget {report.budget:,})"
    say(report.file, "bold")
    say(f"About {report.tokens_before:,} -> {report.tokens_after:,} tokens{budget}")
    table = plain_table("left", "right", "left")
    if report.edit_tokens_saved:
        table.add_row("Your edits", f"{-report.edit_tokens_saved:+,}")
    is_cascade = report.strategy == Strategy.CASCADE
    for in_pass, stages in groupby(
        (s for s in report.stages if s.tokens_saved), lambda s: s.in_pass
    ):
        if is_cascade:
            table.add_row(PASS_TITLES[Pass(in_pass)], style="dim")
        for stage in stages:
            stop = "stopped here" if stage.name == report.stopped_at else ""
            table.add_row(f"  {stage.title}", f"-{stage.tokens_saved:,}", stop)
    if report.note_tokens:
        table.add_row("Context note", f"+{report.note_tokens:,}", "tells the model what was cut")
        Console().print(table)
        for line in forgotten_lines(report.forgotten):
            say(line)
    _say_saved(pin=report.saved_pins, edit=report.saved_edits, redaction=report.saved_redactions)
    if report.redacted_values:
        say(f"Redacted {counted(report.redacted_values, 'value')}.")
    if report.archive:
        say(f"Archived the cut text in {report.archive_file}")
    elif report.checks and report.note_tokens:
        say("The cut text was not archived.")
    if report.output:
        say(f"Wrote {report.output}")
    else:
        say("Installed the copy." if report.checks else "Dry run: nothing was written.")
    _say_resume(report.resume_command)
    warn(report.warnings)
    if report.floor_explanation:
        say(f"over budget: {report.floor_explanation}", "yellow", stderr=True)


def _say_saved(**counts: int) -> None:
    if applied := [counted(count, noun) for noun, count in counts.items() if count]:
        say(f"Applied what is saved: {', '.join(applied)}. --ignore-saved does not.")


def _say_resume(command: str | None) -> None:
    if command:
        say(f"Resume it from the project's folder with: {command}")


def print_checked(report: CheckReport) -> None:
    say(
        f"{report.file}: {counted(len(report.faults), 'fault') if report.faults else 'no faults'}",
        "bold",
    )
    for fault in report.faults:
        say(f"  {fault.description}.")
        say(f"    repair: {fault.fix}.", "dim")
    warn(report.warnings)


def print_repaired(report: RepairReport) -> None:
    say(f"{report.file}: {counted(len(report.fixed), 'fault')} fixed", "bold")
    for fault in report.fixed:
        say(f"  {fault.description}. {fault.fix}.")
    for fault in report.faults:
        say(f"  Not fixed: {fault.description}.", "yellow")
    say(f"About {report.tokens_before:,} -> {report.tokens_after:,} tokens")
    _say_saved(redaction=report.saved_redactions)
    say(f"Wrote {report.output}")
    _say_resume(report.resume_command)
    warn(report.warnings)


def print_listed(sessions: list[ListedSession]) -> None:
    if not sessions:
        say("No sessions were found in the agents' folders.", stderr=True)
    for session in sessions:
        when = datetime.fromisoformat(session.modified).astimezone().strftime("%Y-%m-%d %H:%M")
        tokens, window = session.context_tokens, session.window
        full = f"{tokens / window:.0%} full  " if tokens and window else ""
        if tokens and session.compacts_at:
            full = f"{full.rstrip()}, {tokens / session.compacts_at:.0%} of the way to compaction  "
        agent = agent_title(AGENTS[session.agent])
        say(f"{when}  {agent}  {full}{one_line(session.title or session.id, 80)}", "bold")
        say(f"  {session.file or f'{session.export_command} > session.json'}")
