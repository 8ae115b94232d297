import json
import shutil
from pathlib import Path

import pytest

from inspector import api
from inspector.engine.opened_file import open_file
from inspector.errors import InspectorError, UsageError
from inspector.pruning.choices.edits import EditKind
from inspector.pruning.choices.pins import Pin
from inspector.pruning.presets import AGGRESSIVE
from inspector.pruning.session_choices import Budget, Choices
from inspector.store.saved_choices import read_choices, write_choices
from inspector.store.saved_presets import delete_preset, find_preset, presets_path, save_preset
from tests.builders import assistant, user
from tests.engine.decisions.support import SECRET, Desk, desk_of
from tests.support import SAMPLES

FIXTURES = Path(__file__).parent / "fixtures"
SAMPLE = SAMPLES / "openai-chat-data-analysis.json"


def test_a_version_1_file_with_every_field_still_does_what_it_did():
    path = FIXTURES / "version-1/choices.json"
    choices = read_choices(path)
    stored = json.loads(path.read_bytes())["choices"]
    assert all(getattr(choices, name) != getattr(Choices(), name) for name in stored)
    desk = Desk(open_file(FIXTURES / "version-1/session.json"), choices)
    assert desk.derived.warnings() == []
    assert desk.derived.redacted == ("t0psy-Turvy",)
    assert len(desk.derived.repaired.fixed) == 1
    assert {str(cut.reason) for cut in desk.plan.cuts} >= {
        "dropped by you",
        "you dropped its content",
        "shortened by you",
        "rewritten by you",
        "replaced by your summary",
        "after the point where you ended the session",
    }
    assert desk.part("Pinned whole").index in desk.cascade.pinned
    assert "\na passage\n" in desk.plan.note.text


def test_prune_warns_of_a_stale_edit_and_refuses_a_stale_redaction(tmp_path):
    def session(word):
        return [user(f"{word} {SECRET}"), assistant(f"{word} reply"), user("on"), assistant("end")]

    desk, file = desk_of(tmp_path, *session("First")), tmp_path / "choices.json"
    desk.edit(EditKind.DROP, desk.part("First reply"))
    edited, redacted = desk.choices, desk.redact(SECRET).choices
    source = desk_of(tmp_path, *session("Other")).opened.path
    write_choices(file, edited)
    report = api.prune(source, choices=file, output=tmp_path / "copy.json")
    assert any("1 edited message changed" in warning for warning in report.warnings)
    assert "Other reply" in Path(report.output).read_text()
    write_choices(file, redacted)
    with pytest.raises(InspectorError, match="1 redaction"):
        api.prune(source, choices=file, output=tmp_path / "leak.json")
    assert not (tmp_path / "leak.json").exists()


def test_choices_never_replace_another_kind_of_file(tmp_path):
    session = Path(shutil.copy(SAMPLE, tmp_path))
    with pytest.raises(InspectorError):
        write_choices(session, Choices())
    assert session.read_bytes() == SAMPLE.read_bytes()


def test_a_saved_preset_holds_settings_alone_and_prune_finds_it():
    settings = AGGRESSIVE.choices.but(budget=Budget(tokens=9000)).with_stage_moved("clear", "trim")
    save_preset(" My  Own ", settings.but(pins=(Pin(note="private"),)))
    assert find_preset("MY OWN").choices == settings
    assert api.prune(SAMPLE, preset="my own", dry_run=True).budget == 9000
    delete_preset("my own")
    with pytest.raises(UsageError, match="no preset"):
        find_preset("my own")


@pytest.mark.parametrize("name", ["", "Moderate", "fresh start", "x" * 41, "a\x1bb"])
def test_a_bad_name_is_refused(name):
    with pytest.raises(UsageError):
        save_preset(name, Choices())


def test_a_newer_store_is_kept_and_built_in_presets_still_work():
    presets_path().parent.mkdir(parents=True)
    presets_path().write_text('{"version": 3}')
    with pytest.raises(InspectorError, match="newer"):
        save_preset("mine", Choices())
    assert presets_path().read_text() == '{"version": 3}'
    assert find_preset("aggressive") is AGGRESSIVE
