"""Replaying a recorded session under a policy."""

import json

import pytest

from inspector.analysis.usage.list_prices import list_price
from inspector.api import replay
from inspector.cli.main import main
from inspector.model.session import Usage
from tests.builders import ClaudeLog, call, log_lines, result
from tests.support import LONG_RUN, sample_files, weighed

MODEL = "claude-opus-4-6"
OVERHEAD, STEP = 3000, 900


def log_of(steps, first=0, log=None, start=OVERHEAD):
    log = log or ClaudeLog(MODEL).user("task")
    for n in range(first, first + steps):
        log.assistant(f"a{n}", call(f"c{n}"), usage=start + STEP * (n - first))
        log.user(f"r{n}", result(f"c{n}", log_lines(48, f"job{n}")))
    return log


def test_the_recorded_curve_climbs_and_the_pruned_one_levels_off(tmp_path):
    report = replay(log_of(40).saved(tmp_path), window=20_000)
    recorded = [request.recorded_tokens for request in report.requests]
    pruned = [request.pruned_tokens for request in report.requests]
    batches = [n for n, request in enumerate(report.requests) if request.tokens_cut]
    assert recorded == [OVERHEAD + STEP * n for n in range(40)]
    assert pruned[: batches[0]] == recorded[: batches[0]] == [n for n in recorded if n <= 16_000]
    assert report.pruned.compactions == len(batches) >= 2
    assert all(pruned[n] <= 8000 for n in batches)
    assert report.pruned.peak_tokens == max(pruned) <= 16_000
    assert report.pruned.input_tokens == sum(pruned)


def test_the_cost_includes_each_break_of_the_cache(tmp_path):
    report = replay(log_of(40).saved(tmp_path), window=20_000)
    cost, earlier = 0, 0
    for request in report.requests:
        size = request.pruned_tokens
        cached = OVERHEAD if request.tokens_cut else earlier
        cost += list_price(Usage(0, size, 5, None, cached, size - cached), MODEL)
        earlier = size
    assert report.pruned.cost == pytest.approx(cost, rel=0.01)


def test_it_runs_on_through_the_agents_own_compaction(tmp_path):
    log = log_of(12).boundary("edge").user("summary", "All went well.", isCompactSummary=True)
    report = replay(log_of(12, 12, log).saved(tmp_path))
    assert [n for n, r in enumerate(report.requests) if r.recorded_compaction] == [12]
    assert report.requests[12].recorded_tokens == OVERHEAD
    assert report.requests[-1].pruned_tokens == pytest.approx(OVERHEAD + 23 * STEP, rel=0.03)
    assert (report.recorded.compactions, report.pruned.compactions) == (1, 0)


def test_history_that_the_file_lacks_is_not_claimed_as_saved(tmp_path):
    report = replay(log_of(20, start=50_000).saved(tmp_path), window=70_000)
    assert min(request.pruned_tokens for request in report.requests) >= 50_000
    assert any("fixed overhead" in warning for warning in report.warnings)


def test_a_session_that_stays_small_is_told_a_window_that_shows_something(tmp_path):
    path = log_of(40).saved(tmp_path)
    report = replay(path)
    assert report.pruned == report.recorded
    window = int(report.warnings[-1].rpartition(" ")[2].strip(".").replace(",", ""))
    assert replay(path, window=window).pruned.compactions


def test_a_session_without_a_response_has_nothing_to_replay(tmp_path):
    report = replay(log_of(0).saved(tmp_path))
    assert report.requests == []
    assert "no request to replay" in report.warnings[-1]


@pytest.mark.parametrize("path", sample_files(), ids=lambda path: path.name)
def test_every_format_replays(path):
    weights = weighed(path)
    report = replay(path, window=weights.overhead + sum(weights.tokens) * 2 // 3)
    assert len(report.requests) >= len(weights.session.responses)
    assert report.pruned.compactions
    assert report.pruned.input_tokens < report.recorded.input_tokens


def command(capsys, *arguments):
    with pytest.raises(SystemExit) as exit_:
        main(["replay", *map(str, arguments)])
    return exit_.value.code, *capsys.readouterr()


def test_the_command_gives_the_report_of_the_function(capsys):
    flags = ["--window", "90k", "--threshold", "70%", "--aggressiveness", "0.4"]
    report = replay(LONG_RUN, window=90_000, threshold=0.7, aggressiveness=0.4)
    status, out, _ = command(capsys, LONG_RUN, *flags, "--json")
    assert (status, json.loads(out)) == (0, report.model_dump())
    assert command(capsys, LONG_RUN, *flags)[1].count("Before request") == report.pruned.compactions


@pytest.mark.parametrize(
    "flags",
    ["--window=5%", "--threshold=80", "--threshold=nan", "--aggressiveness=x", "--pin-text=("],
)
def test_a_wrong_flag_is_wrong_usage(flags, capsys):
    status, out, err = command(capsys, LONG_RUN, flags)
    assert (status, out, err[:7]) == (2, "", "error: ")
