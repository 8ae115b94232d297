"""Several processes change one session's choices, and none erases another's change."""

import subprocess
import sys

import pytest

from inspector import api
from inspector.engine import OpenSession
from inspector.errors import InspectorError
from inspector.pruning.choices.edits import Edit, EditKind, place_of
from inspector.pruning.choices.pins import Pin
from inspector.pruning.choices.protection import Protection
from inspector.pruning.presets import MODERATE
from inspector.store import versioned
from inspector.store.identity import identity_by_id
from inspector.store.saved_choices import SavedChoices
from tests.store.archive.sessions import agent_session, chat
from tests.support import ROOT

# Each opens the session before any has saved, so each starts from choices that go stale.
WRITER = """
import sys
from pathlib import Path
from inspector.engine import OpenSession
from inspector.pruning.choices.pins import Pin

session = OpenSession.of_file(Path(sys.argv[1]))
origins = ["session", "project"] if session.session.working_folder else ["session"]
print(flush=True)
sys.stdin.readline()
for n in range(12):
    pins = [Pin(note=f"{origin} {sys.argv[2]} {n}", origin=origin) for origin in origins]
    session.change_pins(pins, earlier if n % 2 else [])
    session.save()
    earlier = pins
"""


@pytest.fixture
def source(tmp_path):
    return agent_session(tmp_path, "/home/dev/app", "apple")


def notes(session):
    return [pin.note for pin in session.choices.pins]


def add(session, note):
    session.change_pins([Pin(note=note)], [])


@pytest.mark.parametrize("origins", [["session", "project"], ["session"]])
def test_every_addition_and_removal_of_three_processes_holds(origins, source, tmp_path):
    path = source if "project" in origins else chat(tmp_path / "list.json", "apple")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "cwd": ROOT}
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, path, w], **pipes) for w in "abc"]
    for writer in writers:
        writer.stdout.readline()
    for writer in writers:
        writer.stdin.close()
    for writer in writers:
        with writer:
            assert writer.wait() == 0
    expected = [f"{origin} {w} {n}" for origin in origins for w in "abc" for n in range(1, 12, 2)]
    assert sorted(pin.text for pin in api.pin(path).pins) == sorted(expected)


def test_settings_merge_one_by_one_and_the_later_edit_of_a_message_wins(source):
    one, other = OpenSession.of_file(source), OpenSession.of_file(source)
    place = place_of(one.session, one.session.live[2])
    for session, kind, setting, edge in (
        (one, EditKind.STUB, ("keep_tokens", 77), {"opening_responses": 2}),
        (other, EditKind.DROP, ("enabled", False), {"recent_responses": 9}),
    ):
        protection = Protection(**dict(session.choices.protection) | edge)
        changed = session.choices.with_setting("trim", *setting)
        session.choose(
            changed.but(edits=[Edit(kind=kind, anchor=place)], protection=protection), ""
        )
        session.save()
    both = OpenSession.of_file(source).choices
    assert both.stages["trim"] == {"keep_tokens": 77, "enabled": False}
    assert both.protection == Protection(opening_responses=2, recent_responses=9)
    assert [edit.kind for edit in both.edits] == [EditKind.DROP]


@pytest.mark.parametrize("noticed_by", ["take_outside_changes", "save"])
def test_an_outside_change_keeps_what_is_unsaved_and_no_undo_takes_it_back(noticed_by, source):
    session = OpenSession.of_file(source)
    add(session, "Doomed.")
    session.save()
    add(session, "Unsaved.")
    api.pin(source, pins=[api.Keep(note="Outside.")], remove=[api.pin(source).pins[0].id])
    getattr(session, noticed_by)()
    assert sorted(notes(session)) == ["Outside.", "Unsaved."]
    session.undo()
    assert (notes(session), session.undo_history.undo_name) == (["Outside."], None)
    session.redo()
    session.save()
    assert sorted(notes(OpenSession.of_file(source))) == ["Outside.", "Unsaved."]
    assert not session.take_outside_changes()


def test_a_lock_that_is_never_let_go_is_reported_and_stops_no_reader(source, monkeypatch):
    api.pin(source, pins=[api.Keep(note="First.")])
    monkeypatch.setattr(versioned, "_LOCK_WAIT_SECONDS", 0)
    with versioned.locked():
        assert len(api.pin(source).pins) == 1
        with pytest.raises(InspectorError, match="another process"):
            api.pin(source, pins=[api.Keep(note="Second.")])


def test_amending_starts_from_the_default_preset_and_then_from_what_is_saved():
    saved, pins = SavedChoices(identity_by_id("pi", "a")), (Pin(note="One"), Pin(note="Two"))
    for pin in pins:
        saved.amend(lambda choices, pin=pin: choices.but(pins=(*choices.pins, pin)))
    assert saved.load() == MODERATE.choices.but(pins=pins)
