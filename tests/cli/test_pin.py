"""The `pin` command, and the standing pins of a project."""

from pathlib import Path

import pytest

from inspector import api
from inspector.engine import OpenSession
from inspector.store.versioned import data_folder
from tests.builders import SESSION_ID
from tests.store.archive.sessions import agent_session, chat, pruned
from tests.store.test_agent_sessions import put
from tests.support import as_lines

NOTE = "Staging is read-only."


def session_in(folder, project, name):
    path = agent_session(folder / name, project, "apple")
    path.write_text(path.read_text().replace(SESSION_ID, name))
    return path


@pytest.fixture
def source(tmp_path):
    return session_in(tmp_path, "/home/dev/app", "first")


def listed(path):
    return [(pin.origin, pin.text) for pin in api.pin(path).pins]


def test_several_flags_add_pins_whose_ids_stay_and_remove_them(run, source):
    flags = (
        "--note",
        NOTE,
        "--note",
        "Ask.",
        "--text",
        "apple1",
        "--tool",
        "No*",
        "--path",
        "a.py",
    )
    status, [report], _ = run("pin", source, *flags, "--json")
    ids = [pin["id"] for pin in report["pins"]]
    assert (status, report["added"], len(set(ids))) == (0, ids, 5)
    assert [pin["holds"] for pin in report["pins"]] == ["note", "note", "pattern", "tool", "path"]
    assert (report["pins"][2]["messages"], len(report["warnings"])) == ([4, 5], 2)
    assert run("pin", source, *flags, "--json")[1][0]["added"] == []

    _, out, err = run("pin", source, "--remove", ids[1], "--remove", ids[3])
    assert [line[:8] for line in out.splitlines()[::2]] == ids[::2]
    assert "command line" in out
    assert ids[1] in err
    text = pruned(source, preset="fresh").read_text()
    assert (NOTE in text, "found apple1" in text, "Ask." in text) == (True, True, False)


@pytest.mark.parametrize("bad", [("--remove", "00000000"), ("--text", "("), ("--note", "")])
def test_a_bad_argument_changes_nothing(bad, run, source):
    assert run("pin", source, "--note", NOTE, "--project", *bad)[0] == 2
    assert not data_folder().exists()


def test_standing_pins_hold_for_the_project_alone_unless_ignored(run, source, tmp_path):
    _, [report], _ = run("pin", source, "--project", "--note", NOTE, "--text", "apple1", "--json")
    sibling = session_in(tmp_path, "/home/dev/app/", "second")
    assert listed(sibling) == [("project", NOTE), ("project", "apple1")]
    assert listed(session_in(tmp_path, "/home/dev/other", "third")) == []
    copy = pruned(sibling, preset="fresh")
    assert NOTE in copy.read_text()
    assert "found apple1" in copy.read_text()
    assert listed(copy) == listed(sibling)
    assert NOTE not in pruned(sibling, "bare", ignore_saved=True).read_text()

    run("pin", sibling, "--remove", report["added"][0])
    assert listed(source) == [("project", "apple1")]
    assert ("carried", NOTE) in listed(copy)


def test_a_session_without_a_working_folder_has_no_project(run, tmp_path):
    status, _, err = run("pin", chat(tmp_path / "a.json", "apple"), "--project", "--note", NOTE)
    assert (status, "no working folder" in err) == (1, True)


def test_a_chat_that_states_no_folder_has_the_one_that_lists_it(source, throw_away_home):
    api.pin(source, pins=[api.Keep(note=NOTE)], project=True)
    put(throw_away_home / ".gemini/projects.json", b'{"projects": {"/home/dev/app": "app"}}')
    records = [
        {"sessionId": "chat", "projectHash": "0"},
        {"id": "a", "type": "user", "content": "Hello."},
        {"id": "b", "type": "gemini", "content": "Hello."},
    ]
    path = put(throw_away_home / ".gemini/tmp/app/chats/session-a.jsonl", as_lines(records))
    assert listed(path) == [("project", NOTE)]


def test_a_choices_file_sets_no_standing_pin(source, tmp_path):
    api.pin(source, pins=[api.Keep(note=NOTE)], project=True)
    OpenSession.of_file(source).write_choices(file := tmp_path / "choices.json")
    other = OpenSession.of_file(path := session_in(tmp_path, "/home/dev/other", "second"))
    other.choose(other.choices_in(file), "load")
    other.save()
    assert listed(path) == [("session", NOTE)]


def test_a_redaction_reaches_a_standing_note_in_the_copy_but_not_in_the_project(source):
    api.pin(source, pins=[api.Keep(note="Mind found apple1.")], project=True)
    session = OpenSession.of_file(source)
    session.redact_matches(["found apple1"])
    session.save()
    api.pin(source, pins=[api.Keep(note="Also found apple1.")])
    assert "found apple1" not in pruned(source).read_text()
    assert listed(source) == [
        ("project", "Mind found apple1."),
        ("command_line", "Also [USER-REDACTED]."),
    ]


def test_damaged_standing_pins_stop_an_export_and_are_kept(run, source):
    api.pin(source, pins=[api.Keep(note=NOTE)], project=True)
    [file] = (data_folder() / "projects").iterdir()
    file.write_text("{oops")
    for command in (("prune", source), ("pin", source, "--project", "--note", "More.")):
        status, _, err = run(*command)
        assert (status, "standing pins" in err) == (1, True)
    assert file.read_text() == "{oops"
    assert Path(api.prune(source, ignore_saved=True).output).exists()
