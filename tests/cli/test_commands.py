import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from inspector import api
from inspector.cli.main import main
from inspector.engine.opened_file import weigh_file
from inspector.pruning.presets import MODERATE
from inspector.pruning.session_choices import Budget
from tests.builders import ClaudeLog, assistant, call, user
from tests.store.support import choices_path, save_choices
from tests.support import LONG_RUN, MIDWAY_RULE, SAMPLES, corpus_files

CHAT = SAMPLES / "openai-chat-data-analysis.json"


def test_stats_gives_one_object_a_file_and_a_bad_file_stops_nothing(run):
    Path("notes.txt").write_text("milk, eggs")
    status, (first, bad, missing, last), err = run(
        "stats", LONG_RUN, "notes.txt", "absent", CHAT, "--json"
    )
    assert status == 1
    assert (first["file"], first["format"], first["window"], first["warnings"]) == (
        str(LONG_RUN),
        "claude-code",
        200_000,
        [],
    )
    assert (
        first["tokens"]
        == sum(first["tokens_by_kind"].values())
        == pytest.approx(first["recorded_tokens"], rel=0.01)
    )
    assert (bad["file"], missing["file"], last["format"]) == ("notes.txt", "absent", "openai-chat")
    assert err.splitlines() == [
        "error: Cannot open notes.txt: it is not JSON, so it is not a session.",
        "error: Cannot open absent: there is no such file, and no listed session's id starts so."
        " `list` shows the ids.",
    ]


def test_usage_is_priced_by_the_providers_arithmetic_and_an_unknown_model_is_not(run, tmp_path):
    usage = {
        "input_tokens": 1000,
        "cache_read_input_tokens": 90_000,
        "cache_creation_input_tokens": 9000,
        "output_tokens": 2000,
    }
    log = ClaudeLog().user("u").assistant("a", usage=usage, model="claude-sonnet-4-5").user("v")
    path = log.assistant("b", usage=110_000, model="home-made").saved(tmp_path)
    _, [stats], _ = run("stats", path, "--json")
    priced, unpriced = stats["requests"]
    # List prices for each million: $3 in, $0.30 read from the cache, $3.75 written to it, $15 out.
    assert priced["cost"] == pytest.approx(
        (1000 * 3 + 90_000 * 0.3 + 9000 * 3.75 + 2000 * 15) / 1e6
    )
    assert (priced["total_tokens"], priced["remaining_tokens"], priced["percent_used"]) == (
        102_000,
        98_000,
        51,
    )
    assert unpriced["cost"] is None
    assert (stats["usage"]["input_tokens"], stats["usage"]["unpriced_requests"]) == (210_000, 1)
    assert "no price" in run("stats", path, "--requests")[1]


def test_prune_halves_by_default_and_never_replaces_a_file(run):
    reports = [run("prune", CHAT, "--json")[1][0] for _ in range(2)]
    assert [r["output"] for r in reports] == [
        f"{CHAT.stem}.pruned.json",
        f"{CHAT.stem}.pruned-2.json",
    ]
    report = reports[0]
    assert report["met"]
    assert report["met"]
    assert 0.45 < report["tokens_after"] / report["tokens_before"] < 0.6
    assert api.stats(report["output"]).tokens == report["tokens_after"]
    status, _, err = run("prune", CHAT, "--budget", "30%", "-o", report["output"])
    assert (status, "in the way. Add --overwrite" in err) == (1, True)
    assert Path(report["output"]).read_bytes() == Path(reports[1]["output"]).read_bytes()
    assert run("prune", CHAT, "--budget", "30%", "-o", report["output"], "--overwrite")[0] == 0


def test_an_unreachable_budget_is_written_and_explained(run):
    status, [report], _ = run(
        "prune",
        LONG_RUN,
        "--budget",
        "1k",
        "--pin-text",
        "Never edit the files",
        "--out-dir",
        "a b",
        "--json",
    )
    assert (status, report["met"], report["pinned_messages"]) == (3, False, 1)
    assert next(iter(report["floor"])) == "overhead"
    output = Path(report["output"])
    session = weigh_file(output).session
    assert any(MIDWAY_RULE in part.text and part is not session.note for part in session.live)
    assert json.loads(output.read_text().splitlines()[0])["sessionId"] == output.stem
    assert report["resume_command"] == f"claude --resume '{output.resolve()}'"


def test_a_dry_run_writes_nothing(run):
    status, out, _ = run("prune", CHAT, "--preset", "fresh", "--dry-run")
    assert (status, "nothing was written" in out, list(Path().iterdir())) == (0, True, [])


@pytest.mark.parametrize(
    ("budget", "tokens"),
    [("20000", 20_000), ("20k", 20_000), ("20,000", 20_000), ("0.02M", 20_000)],
)
def test_a_budget_has_several_spellings(budget, tokens):
    assert api.prune(CHAT, budget=budget, dry_run=True).budget == tokens


@pytest.mark.parametrize(
    "arguments",
    [
        ["--budget", "lots"],
        ["--budget", "0"],
        ["--budget", "150%"],
        ["--budget", "0.5"],
        ["--preset", "wild"],
        ["--pin-text", "("],
        ["-o", "a", "--out-dir", "b"],
        ["-o", "a", CHAT],
        ["--install", "--to", "markdown"],
        ["--to", "pdf"],
        ["--format", "csv"],
        ["--unknown"],
    ],
    ids=str,
)
def test_wrong_usage_is_status_2_and_writes_nothing(run, arguments):
    status, out, err = run("prune", CHAT, *arguments)
    assert (status, out, list(Path().iterdir())) == (2, "", [])
    assert "Traceback" not in err


def test_a_mistyped_command_opens_no_window(run):
    status, _, err = run("prnue", CHAT)
    assert (status, "no command (archive, check, connect" in err) == (2, True)


def test_the_report_lists_the_passes_in_order_and_ends_at_the_stop(run):
    lines = [
        line.strip()
        for line in run("prune", LONG_RUN, "--budget", "14%", "--dry-run")[1].splitlines()
    ]
    assert lines.index("Old tool output") < lines.index("Recent tool output")
    [stop] = [number for number, line in enumerate(lines) if "stopped here" in line]
    assert lines[stop + 1].startswith("Context note")


def test_a_choices_file_gives_the_same_plan(run):
    save_choices(
        CHAT,
        MODERATE.choices.but(budget=Budget(tokens=17_000)).with_setting("trim", "enabled", False),
    )
    _, [report], _ = run("prune", CHAT, "--choices", choices_path(CHAT), "--dry-run", "--json")
    trim = next(stage for stage in report["stages"] if stage["name"] == "trim")
    assert (report["budget"], trim["enabled"], trim["tokens_saved"]) == (17_000, False, 0)


def test_conversion_names_its_file_and_its_losses(run):
    _, [report], _ = run("prune", LONG_RUN, "--to", "openai-chat", "--json")
    assert api.stats(report["output"]).format == "openai-chat"
    assert report["resume_command"] is None
    assert any(warning.startswith("Not carried over") for warning in report["warnings"])


def test_an_installed_copy_is_listed_under_the_agents_own_variable(run, tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "config"))
    assert run("list", "--json")[1] == []
    reports = [run("prune", LONG_RUN, "--install", "--json")[1][0] for _ in range(2)]
    listed = run("list", "--json")[1]
    assert sorted(entry["file"] for entry in listed) == sorted(
        report["output"] for report in reports
    )
    assert all(
        entry["title"].startswith("[pruned] ") and entry["agent"] == "claude-code"
        for entry in listed
    )
    assert reports[0]["resume_command"] == f"claude --resume {Path(reports[0]['output']).stem}"
    assert run("prune", CHAT, "--install")[0] == 1


def test_check_exits_3_until_repaired(run):
    Path("a.json").write_text(json.dumps([user("Go"), assistant(call("x")), user("go on")]))
    status, [clean, faulty], _ = run("check", CHAT, "a.json", "--json")
    assert (status, clean["faults"], faulty["faults"][0]["message"]) == (3, [], 2)
    assert run("repair", "a.json", "-o", "b.json")[0] == 0
    assert run("check", "b.json")[:2] == (0, "b.json: no faults\n")


def test_session_text_cannot_drive_the_terminal(run):
    Path("a.json").write_text(
        json.dumps({"model": "[red]\x1b]0;x\x07\ud83d", "messages": [user("Go")]})
    )
    status, out, _ = run("stats", "a.json")
    assert (status, "[red]" in out, "\x1b" in out or "\x07" in out) == (0, True, False)


def test_a_bug_is_one_sentence(run, monkeypatch):
    monkeypatch.setattr(api.files, "stats_report", lambda *arguments: 1 / 0)
    status, _, err = run("stats", CHAT)
    assert (status, len(err.splitlines()), "ZeroDivisionError" in err) == (1, 1, True)


def test_the_commands_import_no_qt(tmp_path):
    script = (
        "import sys; from inspector.cli.main import main\n"
        "try: main()\nfinally: assert 'PySide6' not in sys.modules"
    )
    shutil.copy(CHAT, tmp_path / "é x.json")
    done = subprocess.run(
        [sys.executable, "-c", script, "prune", "é x.json"],
        cwd=tmp_path,
        capture_output=True,
        env={**os.environ, "PYTHONIOENCODING": "ascii"},
    )
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.parametrize("path", corpus_files())
def test_a_real_file_halves_or_its_floor_is_explained(path):
    report = api.prune(path, budget="50%", dry_run=True)
    prunable = (report.floor or {}).get("remainder", 0) + (report.floor or {}).get("user_words", 0)
    assert report.met or prunable < max(1500, report.tokens_before * 0.05)


def test_running_out_of_memory_is_said_plainly(run, monkeypatch):
    def exhaust(*arguments, **options):
        raise MemoryError

    monkeypatch.setattr("inspector.engine.derived.run_cascade", exhaust)
    status, _, messages = run("prune", LONG_RUN, "--dry-run")
    assert (status, "not enough memory" in messages, "bug" in messages) == (1, True, False)


def test_the_list_names_an_agent_and_not_its_format(throw_away_home, capsys):
    (folder := throw_away_home / ".rovodev/sessions/one").mkdir(parents=True)
    (folder / "session_context.json").write_text('{"id": "one", "message_history": []}')
    with pytest.raises(SystemExit):
        main(["list"])
    assert "  Rovo Dev  " in capsys.readouterr().out
