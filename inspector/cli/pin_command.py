"""The command that adds, removes and lists saved pins."""

from functools import partial
from typing import Annotated

import typer
from typer import Option

from inspector import api
from inspector.cli import options
from inspector.cli.outcomes import Status, for_each
from inspector.cli.terminal import print_json, say, warn
from inspector.model.labels import counted, one_line
from inspector.pruning.choices.pins import ORIGIN_NAMES, PinOrigin

app = typer.Typer()

_TEXT_CHARS = 100


@app.command()
def pin(
    file: options.File,
    note: options.PinNote = None,
    text: options.PinText = None,
    tool: options.PinTool = None,
    path: options.PinPath = None,
    project: Annotated[
        bool, Option("--project", help="Make the new pins stand for every session of its project.")
    ] = False,
    remove: Annotated[
        list[str] | None, Option(metavar="ID", help="Remove the pin with this id.")
    ] = None,
    format: options.Format = None,
    conversation: options.Conversation = 1,
    as_json: options.AsJson = False,
) -> None:
    """Save what must survive in a session, word for word. With no flag, list its pins."""
    pins = [
        *(api.Keep(note=each) for each in note or ()),
        *(api.Keep(pattern=each) for each in text or ()),
        *(api.Keep(tool=each) for each in tool or ()),
        *(api.Keep(path=each) for each in path or ()),
    ]
    work = partial(
        api.pin,
        pins=pins,
        project=project,
        remove=remove or (),
        format=format,
        conversation=conversation,
    )

    def show(report: api.PinReport) -> Status:
        (print_json if as_json else _print_pins)(report)
        return Status.DONE

    for_each([file], work, show, as_json=as_json)


def _print_pins(report: api.PinReport) -> None:
    for each in report.pins:
        held = "" if each.holds == "note" else f"; holds {counted(len(each.messages), 'message')}"
        style = "bold" if each.id in report.added else ""
        say(f"{each.id}  {each.holds}: {one_line(each.text, _TEXT_CHARS)}", style)
        say(f"{'':{len(each.id)}}  {each.kind}, {ORIGIN_NAMES[PinOrigin(each.origin)]}{held}")
    changes = (("Added", report.added), ("Removed", report.removed))
    for verb, ids in changes:
        if ids:
            say(f"{verb} {', '.join(ids)}.", stderr=True)
    if not report.pins:
        say("The session has no pins.", stderr=True)
    warn(report.warnings)
