"""Takes a file through the commands, as far as each will have it."""

from inspector import api
from inspector.cli import terminal
from inspector.formats.registry import read_session


def read_whole(data):
    """Raises InspectorError, and must raise nothing else."""
    session = read_session(data)
    for part in session.parts[:: len(session.parts) // 5 + 1]:
        session.source.raw(part.index)
    return session


def run_commands(file, random):
    """Returns the refusals. Any other exception is a bug."""
    out = {"output": file.with_name("copy"), "overwrite": True}
    options = random.choice(
        (
            {"preset": "moderate", "html": file.with_name("report.html")},
            {"preset": "aggressive", "pin_suggested": True},
            {"preset": "fresh"},
            {"budget": "60%", "pin_text": ["pair"], "redact": [r"Zoë 中文|\d{4}ms"]},
            {"strategy": random.choice(("trim_oldest", "summarise", "retrieve", "drop_calls_1"))},
            {"to": random.choice(("openai-chat", "anthropic-messages", "markdown"))},
        )
    )
    commands = (
        (terminal.print_stats, api.stats, {"csv": file.with_name("usage.csv"), "overwrite": True}),
        (terminal.print_checked, api.check, {}),
        (terminal.print_repaired, api.repair, out),
        (terminal.print_pruned, api.prune, out | options),
        (terminal.print_json, api.replay, {"window": 4000}),
    )
    refusals = []
    for show, command, arguments in commands:
        try:
            report = command(file, **arguments)
        except api.InspectorError as error:
            refusals.append(f"{command.__name__}: {error}")
        else:
            show(report)
            terminal.print_json(report)
    return refusals
