"""Rollouts among their neighbours: forks, rewinds, the list and installation."""

import pytest

from inspector.engine.opened_file import weigh_file
from inspector.errors import InspectorError
from inspector.formats.agents.codex import stored_sessions
from tests.formats.agents.codex_records import THREAD, header, numbered, turn
from tests.formats.rewrites import NEW_ID, live_texts, written
from tests.support import as_lines, session_of

REWIND = "22222222-2222-4222-8222-222222222222"
FORK = "33333333-3333-4333-8333-333333333333"


def save(folder, name, records):
    path = folder / f"rollout-2026-03-03T09-12-00-{name}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(as_lines(records))
    return path


def parent():
    return numbered([header(history_mode="paginated"), *turn(1), *turn(2)])


def child(thread_id, parent_id, end, number):
    base = {"thread_id": parent_id, "end_ordinal_exclusive": end, "end_byte_offset": 1}
    records = [header(id=thread_id, history_mode="paginated", history_base=base), *turn(number)]
    return numbered(records, range(end, end + len(records)))


def test_a_fork_of_a_rewind_is_joined_across_days_and_flattened(tmp_path):
    save(tmp_path / "archived_sessions", THREAD, parent())
    save(tmp_path / "sessions/2026/03/04", f"{THREAD}_{REWIND}", child(THREAD, THREAD, 7, 3))
    fork = save(tmp_path / "sessions/2026/03/05", FORK, child(FORK, REWIND, 14, 4))
    session = weigh_file(fork).session
    assert (live_texts(session), session.file_faults) == (["u1", "a1", "u3", "a3", "u4", "a4"], ())
    assert live_texts(session_of(written(session))) == live_texts(session)


def test_a_renamed_parent_is_found_beside_the_file(tmp_path):
    save(tmp_path, "renamed", parent())
    fork = save(tmp_path, FORK, child(FORK, THREAD, 7, 3))
    assert live_texts(weigh_file(fork).session) == ["u1", "a1", "u3", "a3"]


@pytest.mark.parametrize("parent_id", [THREAD, FORK, "*", f"../rollout-x-{THREAD}"])
def test_a_missing_parent_is_named(tmp_path, parent_id):
    save(tmp_path, THREAD, parent())
    fork = save(tmp_path / "apart", FORK, child(FORK, parent_id, 7, 3))
    with pytest.raises(InspectorError) as raised:
        weigh_file(fork)
    assert f"needs the file rollout-*{parent_id}.jsonl" in str(raised.value)


def test_parents_that_point_at_each_other_are_refused(tmp_path):
    save(tmp_path, THREAD, child(THREAD, FORK, 7, 1))
    with pytest.raises(InspectorError, match="needs the file"):
        weigh_file(save(tmp_path, FORK, child(FORK, THREAD, 7, 3)))


def test_a_parent_that_was_cut_short_is_refused(tmp_path):
    save(tmp_path, THREAD, parent()[:4])
    with pytest.raises(InspectorError, match="past that file's end"):
        weigh_file(save(tmp_path, FORK, child(FORK, THREAD, 7, 3)))


def test_the_list_has_each_thread_once_under_its_name(tmp_path):
    day = tmp_path / "sessions/2026/03/03"
    save(day, THREAD, parent())
    rewind = save(day, f"{THREAD}_{REWIND}", child(THREAD, THREAD, 7, 3))
    other = save(day, FORK, [header(id=FORK), *turn(5)])
    save(day, "subagent", [header(id=REWIND, source={"subagent": "review"}), *turn(6)])
    save(day, "broken", [[1]])
    (tmp_path / "session_index.jsonl").write_bytes(as_lines([{"id": THREAD, "thread_name": "N"}]))
    found = list(stored_sessions({"CODEX_HOME": str(tmp_path)}))[::-1]
    assert {(s.id, s.path, s.title, s.project) for s in found} == {
        (THREAD, rewind, "N", "/project"),
        (FORK, other, "u5", "/project"),
    }
    assert weigh_file(rewind).session.title == "N"
    assert list(stored_sessions({"HOME": str(tmp_path)})) == []


@pytest.mark.parametrize(
    ("timestamp", "day"), [("2026-03-03T09:12:00Z", "2026/03/03"), ("../../../x", "2025/01/01")]
)
def test_a_copy_is_installed_inside_the_agents_folder(tmp_path, timestamp, day):
    session = session_of(as_lines([header(id="../x", timestamp=timestamp), *turn(1)]))
    installation = session.source.installation(NEW_ID, {"CODEX_HOME": str(tmp_path)})
    assert installation.path == tmp_path / "sessions" / day / session.source.required_name(NEW_ID)
    assert installation.resume_arguments == ("codex", "resume", NEW_ID)
