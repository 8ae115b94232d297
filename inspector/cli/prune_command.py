"""The command that writes a smaller copy."""

from functools import partial
from typing import Any

import typer
from typer.core import TyperCommand, TyperOption

from inspector import api
from inspector.cli import options, terminal
from inspector.cli.outcomes import Status, for_each, with_folders_opened
from inspector.formats.registry import CONVERSIONS

app = typer.Typer()


class _Prune(TyperCommand):
    def format_help(self, *arguments: Any) -> None:
        """Names the conversions only now, since that imports every format."""
        *others, last = CONVERSIONS
        [to] = (each for each in self.params if isinstance(each, TyperOption) and each.name == "to")
        to.help = (to.help or "").format(conversions=f"{', '.join(others)} or {last}")
        super().format_help(*arguments)


@app.command(cls=_Prune)
def prune(
    files: options.Files,
    budget: options.Budget = None,
    preset: options.Preset = None,
    strategy: options.Strategy = None,
    pin_text: options.PinText = None,
    pin_tool: options.PinTool = None,
    pin_path: options.PinPath = None,
    pin_note: options.PinNote = None,
    pin_suggested: options.PinSuggested = False,
    redact: options.Redact = None,
    summarise_with: options.SummariseWith = None,
    summarise_at: options.SummariseAt = None,
    summary_model: options.SummaryModel = None,
    summary_window: options.SummaryWindow = None,
    summary_key_env: options.SummaryKeyEnv = None,
    choices: options.ChoicesFile = None,
    ignore_saved: options.IgnoreSaved = False,
    output: options.Output = None,
    out_dir: options.OutDir = None,
    install: options.Install = False,
    to: options.To = None,
    html: options.Html = None,
    archive: options.Archive = True,
    ledger: options.Ledger = True,
    overwrite: options.Overwrite = False,
    dry_run: options.DryRun = False,
    format: options.Format = None,
    conversation: options.Conversation = 1,
    as_json: options.AsJson = False,
) -> None:
    """Write a smaller copy of each session. The source is never changed."""
    files = with_folders_opened(files)
    if output and len(files) > 1:
        raise api.UsageError("-o names one file; use --out-dir for several.")
    if html and len(files) > 1:
        raise api.UsageError("--html names one file; prune one session at a time with it.")
    summariser = _endpoint(summarise_at, summary_model, summary_window, summary_key_env)
    pins = [
        *(api.Keep(tool=name) for name in pin_tool or ()),
        *(api.Keep(path=path) for path in pin_path or ()),
        *(api.Keep(note=text) for text in pin_note or ()),
    ]

    work = partial(
        api.prune,
        budget=budget,
        preset=preset,
        strategy=strategy,
        pin_text=pin_text or (),
        pins=pins,
        pin_suggested=pin_suggested,
        redact=redact or (),
        summariser=summariser,
        summarise_with=summarise_with,
        choices=choices,
        ignore_saved=ignore_saved,
        output=output,
        out_dir=out_dir,
        install=install,
        to=to,
        html=html,
        archive=archive,
        ledger=ledger,
        overwrite=overwrite,
        dry_run=dry_run,
        format=format,
        conversation=conversation,
    )

    def show(report: api.PruneReport) -> Status:
        (terminal.print_json if as_json else terminal.print_pruned)(report)
        return Status.DONE if report.met else Status.FELL_SHORT

    for_each(files, work, show, as_json=as_json)


def _endpoint(
    url: str | None, model: str | None, window: int | None, key_variable: str | None
) -> api.Endpoint | None:
    if url and model:
        sizes = {"window": window} if window else {}
        return api.Endpoint(url=url, model=model, key_variable=key_variable, **sizes)
    if url or model or window or key_variable:
        raise api.UsageError("A model's summary needs both --summarise-at and --summary-model.")
    return None
