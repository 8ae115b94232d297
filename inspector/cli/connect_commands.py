"""The commands that connect agents, disconnect them, and serve them the retrieval tool."""

from typing import Annotated

import typer
from typer import Argument

from inspector import api
from inspector.cli import options
from inspector.cli.outcomes import Status
from inspector.cli.terminal import print_failure, print_json, say
from inspector.live.agents import AGENTS, checked_name
from inspector.model.labels import counted
from inspector.store.archive import local_time
from inspector.store.connected.log import log_path

app = typer.Typer()

_HELP = f"One of: {', '.join(AGENTS)}."


@app.command()
def connect(
    agents: Annotated[list[str] | None, Argument(metavar="[AGENT...]", help=_HELP)] = None,
    as_json: options.AsJson = False,
) -> None:
    """Prune and keep pins inside a running agent. With no agent, show how each one stands."""
    if not agents:
        for connection in api.connections():
            (print_json if as_json else _print)(connection)
        if not as_json:
            say(f"What ran, and why, is logged in {log_path()}", stderr=True)
        return
    status = Status.DONE
    for agent in list(map(checked_name, agents)):
        try:
            connection = api.connect(agent)
        except api.InspectorError as error:
            print_failure(str(error))
            status = Status.FILE_FAILED
            continue
        if as_json:
            print_json(connection)
        else:
            _print(connection)
            if not connection.awaiting_approval:
                say(f"  {connection.next_step}")
    raise typer.Exit(status)


@app.command()
def disconnect(agents: Annotated[list[str], Argument(metavar="AGENT...", help=_HELP)]) -> None:
    """Take our plug-in out of an agent. Its sessions keep their pins and their archives."""
    status = Status.DONE
    for agent in list(map(checked_name, agents)):
        try:
            say(f"{api.disconnect(agent).title} is disconnected.")
        except api.InspectorError as error:
            print_failure(str(error))
            status = Status.FILE_FAILED
    raise typer.Exit(status)


@app.command()
def mcp() -> None:
    """Serve the retrieve tool to an agent, as an MCP server on standard input and output."""
    from inspector.live.mcp_server import serve

    serve(None)


def _print(connection: api.Connection) -> None:
    facts = [connection.state]
    if connection.connected:
        ran = connection.last_ran
        facts.append(f"last ran {local_time(ran)}" if ran else "has not run yet")
    if connection.running:
        facts.append(f"{counted(len(connection.running), 'session')} running")
    say(f"{connection.agent}: {', '.join(facts)}", "bold")
    say(f"  {connection.gives}")
    if connection.connected and connection.last_batch:
        say(f"  Last batch: {connection.last_batch}")
    if connection.awaiting_approval:
        say(f"  {connection.next_step}", "yellow")
    if connection.problem:
        say(f"  {connection.problem}", "red")
