"""The window, the command line, the API, the loop and replay are one engine."""

import json
from pathlib import Path

from inspector import api
from inspector.live.replay.rolling import RollingContext
from inspector.pruning.choices.pin_rules import Rule
from inspector.pruning.choices.pins import Pin
from inspector.pruning.session_choices import Budget
from tests.builders import assistant, exchange, log_lines, user
from tests.support import session_of

PINNED = "job2\\b"


def content(session):
    return [(part.role, part.text) for part in session.live]


def content_of(path):
    return content(session_of(Path(path).read_bytes()))


def test_all_five_give_the_same_content(open_file, window, qtbot, run, tmp_path, monkeypatch):
    messages = [user("Fix the build.")]
    for n in range(24):
        messages += exchange(f"c{n}", log_lines(40, f"job{n}"))
    source, recorded = tmp_path / "so-far.json", tmp_path / "recorded.json"
    source.write_text(json.dumps(messages))
    recorded.write_text(json.dumps([*messages, assistant("Done.")]))
    # Only the last request passes this window, and its batch aims at half of it.
    limit = api.stats(source).tokens // 2 * 2 - 2
    budget, pins = limit // 2, [api.Keep(pattern=PINNED)]
    policy = {"window": limit, "threshold": 1, "preserve_recent": 6, "pins": pins}
    found = {}

    settings = {"preset": "moderate", "budget": budget, "archive": False}
    found["api"] = content_of(api.prune(source, pins=pins, output="api.json", **settings).output)

    flags = ("--preset", "moderate", "--budget", str(budget), "--no-archive", "--pin-text", PINNED)
    run("prune", source, *flags, "-o", "cli.json")
    found["command line"] = content_of("cli.json")

    found["loop"] = content(session_of(api.AutoPruner(**policy).prune(messages).messages))

    prune = RollingContext.prune

    def watched(context, plan):
        prune(context, plan)
        found["replay"] = content(context.weighed(0).session)

    monkeypatch.setattr(RollingContext, "prune", watched)
    assert api.replay(recorded, **policy).pruned.compactions == 1

    workspace = open_file(source).workspace
    rule = Pin(rule=Rule(by="pattern", value=PINNED))
    choices = workspace.choices.but(budget=Budget(tokens=budget), archive=False, pins=(rule,))
    workspace.choose(choices, "test")
    dialog = window.export()
    dialog.export_button.click()
    qtbot.waitUntil(lambda: dialog.exported is not None, timeout=30_000)
    found["window"] = content_of(dialog.exported.path)
    dialog.close()

    assert found == dict.fromkeys(("api", "command line", "loop", "replay", "window"), found["api"])
    texts = [text for _, text in found["api"]]
    assert [log_lines(40, f"job{n}") in texts for n in (2, 3, 23)] == [True, False, True]


def test_an_open_export_dialog_takes_up_a_pin_from_the_command_line(page, window, qtbot, run):
    dialog = window.export()
    run("pin", page.workspace.path, "--note", "Mind the quillfeather.")
    page.workspace.take_outside_changes()
    dialog.to_file.setChecked(True)
    dialog.export_button.click()
    qtbot.waitUntil(lambda: dialog.exported is not None, timeout=30_000)
    assert "Mind the quillfeather." in dialog.exported.path.read_text()
    dialog.close()
