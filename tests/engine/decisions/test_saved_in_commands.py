"""The commands honour what is saved for a session."""

import json
from pathlib import Path

import pytest

from inspector import api
from inspector.engine.opened_file import open_file, weigh_file
from inspector.pruning.choices.edits import EditKind
from inspector.pruning.choices.pins import pin_on
from inspector.pruning.choices.protection import Protection
from inspector.pruning.presets import MODERATE
from inspector.pruning.session_choices import Budget
from inspector.pruning.summary_span import with_summary
from inspector.store.saved_choices import write_choices
from inspector.store.versioned import data_folder
from tests.builders import ClaudeLog, call, result, think
from tests.engine.decisions.support import SECRET, Desk
from tests.store.archive.sessions import output
from tests.store.support import choices_path, save_choices
from tests.summariser_stand_in import stand_in
from tests.support import as_lines

RULE = "Never tell anyone about quillfeather."


def session(folder):
    log = ClaudeLog().user("task", f"Deploy with {SECRET}.")
    for n in range(20):
        log.assistant(f"c{n}", call(f"t{n}", command=f"curl -H {SECRET} /v{n}"))
        log.user(f"r{n}", result(f"t{n}", f"KEY={SECRET}\n{output('apple', n)}."))
        if n == 4:
            log.assistant("pause", "Shall I go on?").user("aside", f"Yes. {RULE}")
    folder.mkdir(exist_ok=True)
    return log.assistant("end", "Done.").saved(folder)


def saved(desk):
    save_choices(desk.opened.path, desk.choices)
    return desk.opened.path


@pytest.fixture
def desk(tmp_path):
    return Desk(open_file(session(tmp_path / "in")), MODERATE.choices)


@pytest.fixture
def source(desk):
    """With a redaction, and a pin and a deletion whose anchors name redacted text."""
    desk.redact(SECRET).choose(pins=(pin_on([desk.part("found apple1\n")]),))
    desk.edit(EditKind.DROP, desk.part(RULE))
    return saved(desk)


def written(*folders):
    files = (path for folder in folders for path in folder.rglob("*") if path.is_file())
    return b"".join(path.read_bytes() for path in files).decode("latin-1")


def texts(report):
    return "\n".join(part.text for part in weigh_file(Path(report.output)).session.live)


@pytest.mark.parametrize(
    "flags",
    [
        ("--out-dir", "out"),
        ("--out-dir", "out", "--preset", "fresh", "--pin-suggested"),
        ("--out-dir", "out", "--to", "markdown"),
        ("--out-dir", "out", "--to", "openai-chat"),
        ("--install",),
    ],
    ids=" ".join,
)
def test_nothing_that_is_written_holds_what_was_taken_out(
    flags, source, run, tmp_path, throw_away_home
):
    status, out, _ = run("prune", source, *flags)
    everything = written(tmp_path / "out", throw_away_home)
    assert (status, SECRET in everything, "quillfeather" in everything) == (0, False, False)
    assert "USER-REDACTED" in everything
    assert "is saved: 1 pin, 1 edit, 1 redaction" in out
    assert f"Archived the cut text in {api.list_archives()[0].file}" in out


def test_a_dry_run_reports_them_and_its_html_is_clean(source, run, tmp_path):
    _, [report], _ = run("prune", source, "--dry-run", "--html", "r.html", "--json")
    assert [report[f"saved_{name}"] for name in ("pins", "edits", "redactions")] == [1, 1, 1]
    assert (report["archive"], report["warnings"]) == (None, [])
    assert SECRET[:14] not in (tmp_path / "r.html").read_text() + json.dumps(report)


def test_a_model_is_sent_none_of_it(source, tmp_path):
    with stand_in() as server:
        endpoint = api.Endpoint(url=server.url, model="any", window=100_000)
        api.prune(source, preset="fresh", summariser=endpoint, out_dir=tmp_path / "out")
    [sent] = server.sent
    assert ("USER-REDACTED" in sent, SECRET in sent, RULE in sent) == (True, False, False)


def test_each_of_several_files_gets_its_own_and_ignore_saved_none(source, run, tmp_path):
    other = session(tmp_path / "other")
    other.write_text(other.read_text().replace(other.stem, "another-session"))
    for flags, expected in (((), [1, 0]), (("--ignore-saved",), [0, 0])):
        _, reports, _ = run("prune", source, other, "--json", *flags)
        assert [report["saved_redactions"] for report in reports] == expected
        assert [int(SECRET not in Path(r["output"]).read_text()) for r in reports] == expected


def test_the_pin_holds_and_the_saved_settings_do_not(desk, source, tmp_path):
    saved(desk.choose(budget=Budget(share=1), stages={"summary": {"enabled": False}}))
    report = api.prune(source, budget="20%", out_dir=tmp_path / "out")
    assert report.budget == int(report.tokens_before * 0.2)
    assert output("apple", 1) in texts(report)
    assert output("apple", 2) not in texts(report)


def test_a_choices_file_with_other_redactions_is_joined_with_them(source, tmp_path):
    other = Desk(open_file(source), MODERATE.choices.but(budget=Budget(share=1))).redact("compiled")
    other.edit(EditKind.REWRITE, other.part("found apple3\n"), text="Rewritten.")
    write_choices(tmp_path / "c.json", other.choices)
    report = api.prune(source, choices=tmp_path / "c.json", out_dir=tmp_path / "out")
    held = [word in texts(report) for word in (SECRET, "compiled", RULE, "Rewritten.")]
    assert (held, report.pinned_messages, report.warnings) == ([False] * 3 + [True], 2, [])


def test_a_summary_a_cut_off_and_an_edit_behind_a_moved_edge(desk, tmp_path):
    span = desk.session.pair_of(desk.part("found apple2\n"))
    desk.choose(with_summary(desk.session, desk.choices, span, "It went well.", None))
    desk.end_after(desk.part("found apple15\n")).choose(protection=Protection(recent_responses=1))
    desk.edit(EditKind.DROP, desk.part("found apple12\n"))
    report = api.prune(saved(desk), preset="moderate", budget="10m", out_dir=tmp_path / "out")
    kept = [n for n in range(20) if f"found apple{n}\n" in texts(report)]
    assert kept == [n for n in range(16) if n not in (2, 12)]
    assert ("It went well." in texts(report), report.saved_edits) == (True, 3)
    assert ["Fewer responses are protected" in warning for warning in report.warnings] == [True]


def test_a_choice_against_archiving_holds(desk, run):
    _, out, err = run("prune", saved(desk.choose(archive=False)))
    assert (api.list_archives(), "not archived" in out, "as you chose" in err) == ([], True, True)


def test_a_redaction_covers_the_other_conversations_of_its_file(tmp_path):
    chats = [{"messages": [{"role": "user", "content": f"{word} {SECRET}"}]} for word in "ab"]
    (path := tmp_path / "chats.jsonl").write_bytes(as_lines(chats))
    saved(Desk(open_file(path)).redact(SECRET))
    report = api.prune(path, conversation=2, output=tmp_path / "out.jsonl")
    assert SECRET not in Path(report.output).read_text()


@pytest.mark.parametrize("command", ["prune", "repair"])
@pytest.mark.parametrize("mishap", ["broken", "newer", "source changed"])
def test_what_cannot_be_applied_stops_the_export(command, mishap, source, run, tmp_path):
    if mishap == "source changed":
        source.write_text(source.read_text().replace("KEY=", "K=").replace("curl", "wget"))
    else:
        choices_path(source).write_text("{" if mishap == "broken" else '{"version": 99}')
    status, _, err = run(command, source, "-o", "out.jsonl")
    assert (status, "Nothing was written" in err) == (1, True)
    assert not (tmp_path / "out.jsonl").exists()
    assert run(command, source, "-o", "out.jsonl", "--ignore-saved")[0] == 0


def test_repair_redacts_drops_what_that_voids_and_prunes_nothing(tmp_path, run):
    log = ClaudeLog().user("task").assistant("a", think(f"I see {SECRET}"), call("x"), call("open"))
    log.user("r", result("x", f"KEY={SECRET}")).user("aside", RULE).assistant("b").user("c")
    desk = Desk(open_file(log.assistant("end").saved(tmp_path))).redact(SECRET)
    desk.edit(EditKind.DROP, desk.part(RULE))
    status, out, err = run("repair", saved(desk), "-o", "out.jsonl")
    copy = (tmp_path / "out.jsonl").read_text()
    assert (status, SECRET in copy, "I see" in copy, RULE in copy) == (0, False, False, True)
    assert ("1 redaction" in out, "edits that you saved" in err) == (True, True)
    assert not (data_folder() / "archives").exists()
