"""Settings that a release has stored still open whole. These fixtures never change."""

import json
import shutil

import pytest

from inspector.pruning.session_choices import Budget
from inspector.store.saved_choices import read_choices
from inspector.store.saved_presets import find_preset
from inspector.store.versioned import data_folder
from inspector.store.window_settings import Layout, Preferences, load_settings
from inspector.summarising.last_endpoint import remembered_endpoint
from tests.support import ROOT


@pytest.fixture(autouse=True)
def stored_by_version_1():
    shutil.copytree(ROOT / "tests" / "stored_v1", data_folder())


def test_preferences():
    preferences = load_settings(Preferences)
    assert (preferences.recent_files, preferences.theme) == (("a.jsonl", "b.json"), "dark")


def test_layout():
    layout = load_settings(Layout)
    assert (layout.geometry, layout.splitters) == ("01d9d0cb", {"side": (1100, 340)})


def test_presets():
    choices = find_preset("gentle").choices
    assert (choices.budget, choices.stage_order) == (Budget(share=0.7), ("repeats", "tidy"))
    assert (choices.protection.recent_responses, choices.settings("trim").keep_tokens) == (9, 900)
    assert not choices.settings("summary").enabled


def test_summary_endpoint():
    endpoint = remembered_endpoint()
    assert (endpoint.url, endpoint.model) == ("http://localhost:11434/v1", "small")
    assert (endpoint.window, endpoint.key_variable) == (4096, "MY_KEY")


@pytest.mark.parametrize(
    ("thin", "trail", "instructions"),
    [({}, True, True), ({"enabled": False}, False, False), ({"injected": False}, True, False)],
)
def test_what_thin_was_kept_from_cutting_stays_uncut(thin, trail, instructions, tmp_path):
    path = tmp_path / "choices.json"
    path.write_text(json.dumps({"version": 1, "choices": {"stages": {"thin": thin}}}))
    choices = read_choices(path)
    assert choices.settings("trail").enabled is trail
    assert choices.settings("instructions").enabled is instructions
