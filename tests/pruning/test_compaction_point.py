"""No preset leaves a copy where its agent would compact it, and a report says when one is."""

import pytest

from inspector import api
from inspector.engine import OpenSession
from tests.builders import log_lines
from tests.formats.agents.full_sessions import put, working_claude_log


@pytest.fixture
def compacting_at_67k(throw_away_home):
    put(throw_away_home / ".claude/settings.json", {"autoCompactWindow": 100_000})


def pruned(log, folder, **options):
    return api.prune(log.saved(folder), dry_run=True, **options)


@pytest.mark.parametrize(("preset", "calls"), [("moderate", 14), ("aggressive", 34)])
def test_a_preset_cuts_on_to_leave_room_below_the_point(preset, calls, tmp_path, throw_away_home):
    log = working_claude_log(calls)
    assert pruned(log, tmp_path, preset=preset).tokens_after > 67_000
    put(throw_away_home / ".claude/settings.json", {"autoCompactWindow": 100_000})
    report = pruned(log, tmp_path, preset=preset)
    assert 50_000 < report.tokens_after <= 60_300
    assert (report.met, report.compacts_at, report.compacts_at_once) == (True, 67_000, False)


def test_a_budget_past_the_point_is_met_with_a_warning(compacting_at_67k, tmp_path):
    log = working_claude_log(14)
    report = pruned(log, tmp_path, budget=80_000)
    assert (report.met, report.compacts_at_once) == (True, True)
    assert "Claude Code will compact this copy at once" in report.warnings[-1]
    converted = pruned(log, tmp_path, budget=80_000, to="openai-chat")
    assert (converted.compacts_at_once, converted.warnings) == (False, [])


def test_nothing_more_is_cut_for_a_point_out_of_reach(tmp_path, throw_away_home):
    log = working_claude_log(6, prompt=log_lines(3000))
    usual = pruned(log, tmp_path)
    put(throw_away_home / ".claude/settings.json", {"autoCompactWindow": 100_000})
    report = pruned(log, tmp_path)
    assert (report.tokens_after, report.compacts_at_once) == (usual.tokens_after, True)


@pytest.mark.parametrize("preset", ["light", "moderate"])
def test_a_preset_stops_short_where_only_a_smaller_copy_would_be_compacted(preset, tmp_path):
    log = working_claude_log(5, prompt="word " * 236_000, output=log_lines(390))
    report = pruned(log, tmp_path, preset=preset)
    assert report.tokens_before > report.tokens_after > 400_000
    assert (report.met, report.compacts_at_once) == (True, False)


def test_a_window_set_by_the_user_moves_the_presets_target(tmp_path):
    session = OpenSession.of_file(working_claude_log(14).saved(tmp_path))
    assert session.settle().tokens_after > 67_000
    session.choose(session.choices.but(window=100_000), "window")
    assert session.settle().tokens_after <= 60_300
