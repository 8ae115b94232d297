"""The commands that read and manage the archives of cut text."""

from typing import Annotated

import typer
from typer import Argument, Option

from inspector.api import archive as api
from inspector.cli import options
from inspector.cli.terminal import print_json, say, warn
from inspector.errors import InspectorError, UsageError
from inspector.model.labels import one_line
from inspector.store.archive.answers import ref_in
from inspector.store.archive.reports import local_time

app = typer.Typer()
_manage = typer.Typer(help="List, purge or switch off the archives of cut text.")
app.add_typer(_manage, name="archive")


# A query may start with a dash, as in "--no-verify" or "-rf".
@app.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
def retrieve(
    query: Annotated[list[str], Argument(metavar="QUERY-OR-REF", help="A ref, or any words.")],
    archive: Annotated[
        str | None,
        Option(metavar="ID", help="The archive to ask. Default: this folder's project's latest."),
    ] = None,
    page: Annotated[int, Option(min=1, metavar="N", help="Which page of a long answer.")] = 1,
    as_json: options.AsJson = False,
) -> None:
    """Get back text that an export cut: exactly by its ref, or the best matches for words."""
    found = api.retrieve(options.typed_text(" ".join(query)), archive=archive, page=page)
    if ref_in(found.query) and found.text is None and not found.matches:
        raise InspectorError(f"Archive {found.archive} does not hold {found.query}. Try words.")
    if as_json:
        print_json(found)
    else:
        # Not through rich, which would turn tabs into spaces.
        print(found.as_text("--page"), flush=True)
    if not found.logged:
        warn(["The archive is read-only from here, so this query was not logged."])


@_manage.command("list")
def list_(as_json: options.AsJson = False) -> None:
    """List the archives, the latest export first."""
    reports = api.list_archives()
    for report in reports:
        if as_json:
            print_json(report)
        elif report.error:
            say(f"{report.id}  {report.error}", "red")
        else:
            say(f"{report.id}  {local_time(report.exported)}  {report.title}", "bold")
            say(f"  {report.contents}; {one_line(report.project or report.source or '', 200)}")
    if not reports:
        say("There are no archives.", stderr=True)
    if not api.is_archiving():
        warn(["Archiving is switched off."])


@_manage.command()
def log(archive: Annotated[str, Argument(metavar="ID")], as_json: options.AsJson = False) -> None:
    """Show each query that an archive answered, newest first."""
    queries = api.archive_log(archive)
    for query in queries:
        if as_json:
            print_json(query)
        else:
            say(f"{local_time(query.time)}  {one_line(query.query, 100)}", "bold")
            say(f"  {query.returned}")
    if not queries:
        say("Nothing has been retrieved from it.", stderr=True)


@_manage.command()
def purge(
    archives: Annotated[list[str] | None, Argument(metavar="[ID]...")] = None,
    everything: Annotated[bool, Option("--all", help="Purge every archive.")] = False,
    as_json: options.AsJson = False,
) -> None:
    """Delete archives. The refs in their copies then no longer resolve."""
    if bool(archives) == everything:
        raise UsageError("Name the archives to purge, or give --all.")
    ids = dict.fromkeys(archives or (report.id for report in api.list_archives()))
    for report in map(api.purge_archive, ids):
        if as_json:
            print_json(report)
        else:
            say(f"Purged {report.id}, with {report.contents}.")


@_manage.command()
def on() -> None:
    """Archive what exports cut. This is the default."""
    api.set_archiving(True)
    say("Exports will archive what they cut.")


@_manage.command()
def off() -> None:
    """Stop archiving, for all sessions."""
    api.set_archiving(False)
    say("Exports will archive nothing. What is archived stays until you purge it.")
