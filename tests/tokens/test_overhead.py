"""Usage that counts history which the file lacks is told from what the agent really sends."""

import json

import pytest

from inspector import api
from inspector.engine.opened_file import weigh_file
from inspector.formats.kit.usage import estimate_mark
from inspector.tokens.weights import weigh
from tests.builders import ClaudeLog, assistant, call, image, log_lines, result, user
from tests.support import SAMPLES, as_lines, corpus_files, session_of

LOST = "history that is no longer there"


def warm(tokens):
    return {"input_tokens": 10, "cache_read_input_tokens": tokens - 10, "output_tokens": 5}


def cold(tokens):
    return {"input_tokens": 10, "cache_creation_input_tokens": tokens - 10, "output_tokens": 5}


def worked(log, remainders, usage=warm):
    """One call for each, whose request holds that much beyond the log's live messages."""
    for remainder in remainders:
        n, held = len(log.records), sum(weigh(log.session()).tokens)
        log.assistant(f"c{n}", call(f"t{n}"), usage=usage(held + remainder))
        log.user(f"r{n}", result(f"t{n}", log_lines(150, f"s{n}")))
    return log


def begun(parent=None):
    return ClaudeLog().user("task", "Ship it.", parent=parent)


def stamped(remainder):
    def usage(tokens):
        return {"input_tokens": tokens, "output_tokens": 5, **estimate_mark(1.13)}

    return worked(begun(), [remainder], usage)


CASES = {
    "many tools": (lambda: worked(begun(), [44_000] * 9), 44_000, False),
    "very many tools, in a cold first request": (
        lambda: worked(worked(begun(), [125_000], cold), [125_000] * 8),
        125_000,
        False,
    ),
    "tools added, which breaks the cache": (
        lambda: worked(worked(worked(begun(), [18_000] * 4), [60_000], cold), [60_000] * 4),
        60_000,
        False,
    ),
    "resumed since the loss": (
        lambda: worked(begun("gone"), [160_000] * 4 + [47_000] * 5),
        47_000,
        False,
    ),
    "a copy that was resumed": (lambda: worked(stamped(20_000), [48_000] * 8), 48_000, False),
    "a broken first link": (lambda: worked(begun("gone"), [60_000] * 9), 20_000, True),
    "a start cut off cleanly": (lambda: worked(begun(), [500_000] * 9), 20_000, True),
    "the same, with an image that cannot be read": (
        lambda: worked(begun().user("shot", image(0, 0)), [500_000] * 9),
        20_000,
        True,
    ),
    "a cleanly cut start, from the cache": (lambda: worked(begun(), [125_000] * 9), 20_000, True),
    "a gap in the middle": (lambda: worked(begun(), [31_000] * 4 + [90_000] * 5), 31_000, True),
    "a gap between two requests": (
        lambda: worked(worked(worked(begun(), [31_000]), [0] * 7, lambda _: None), [75_000]),
        31_000,
        True,
    ),
    "results emptied one by one": (
        lambda: worked(begun(), range(31_000, 120_000, 10_000)),
        31_000,
        True,
    ),
    "stranded history, which shows the overhead": (
        lambda: worked(worked(begun(), [37_000] * 3).user("on", parent="gone"), [99_000] * 9),
        37_000,
        True,
    ),
    "a bad figure in an older copy": (
        lambda: worked(stamped(500_000), [0] * 8, lambda _: None),
        20_000,
        True,
    ),
}


@pytest.mark.parametrize(("make", "overhead", "is_lost"), CASES.values(), ids=CASES)
def test_the_overhead_is_what_a_resume_sends_in_every_round(make, overhead, is_lost, tmp_path):
    source = make().saved(tmp_path)
    stats = api.stats(source)
    assert stats.tokens_by_kind["overhead"] == pytest.approx(overhead, abs=500)
    assert stats.scale == pytest.approx(1.13, abs=0.02)
    assert any(LOST in warning and "estimate" in warning for warning in stats.warnings) == is_lost
    assert ("stale_usage" in [fault.kind for fault in api.check(source).faults]) == is_lost
    for round_ in (1, 2):
        budget = api.stats(source).tokens - 3000
        report = api.prune(source, budget=budget, output=tmp_path / f"{round_}.jsonl")
        assert any(LOST in warning for warning in report.warnings) == (is_lost and round_ == 1)
        source = report.output
        copy = weigh_file(tmp_path / f"{round_}.jsonl")
        assert copy.overhead == pytest.approx(overhead, abs=500)
        assert copy.session.usage[-1].prompt_tokens <= report.tokens_after == copy.total


def test_a_repair_and_a_redaction_stamp_no_lost_history(tmp_path):
    source = worked(begun("gone"), [170_000] * 9).saved(tmp_path)
    repaired = api.repair(source, tmp_path / "repaired.jsonl")
    redacted = api.prune(source, budget="10m", redact="Ship", output=tmp_path / "redacted.jsonl")
    assert repaired.tokens_before == repaired.tokens_after < 50_000
    for name in ("repaired", "redacted"):
        assert weigh_file(tmp_path / f"{name}.jsonl").session.usage[-1].prompt_tokens < 50_000
    assert any(LOST in warning for warning in redacted.warnings)


@pytest.mark.parametrize("name", ["codex", "gemini-cli", "pi"])
def test_other_agents_logs_with_a_stretch_deleted(name, tmp_path):
    whole = SAMPLES / f"{name}-incident.jsonl"
    lines = [json.loads(line) for line in whole.read_text().splitlines()]
    start, end = len(lines) // 8, len(lines) * 7 // 8
    if "parentId" in lines[end]:
        lines[end]["parentId"] = lines[start - 1]["id"]
    (path := tmp_path / whole.name).write_bytes(as_lines(lines[:start] + lines[end:]))
    stats = api.stats(path)
    assert stats.tokens_by_kind["overhead"] == pytest.approx(weigh_file(whole).overhead, abs=1000)
    assert any(LOST in warning for warning in stats.warnings)


def test_turns_on_the_server_and_a_file_of_unknown_size_are_sent_again():
    usage = {"input_tokens": 300_000, "output_tokens": 5}
    reply = {
        "type": "message",
        "role": "assistant",
        "content": [{"type": "output_text", "text": "a"}],
    }
    response = {"object": "response", "previous_response_id": "resp_1", "output": [reply]}
    document = {"type": "document", "source": {"type": "file", "file_id": "file_1"}}
    messages = [user(document, "Read it."), assistant("Done.") | {"usage": usage}]
    for value in (response | {"usage": usage}, messages):
        assert weigh(session_of(value)).total == pytest.approx(300_000, abs=100)


@pytest.mark.parametrize(
    "path", corpus_files("claude-code", "codex", "gemini-cli", "opencode", "pi")
)
def test_a_real_session_keeps_its_recorded_size_unless_its_start_is_missing(path):
    weights = weigh_file(path)
    is_broken = any(fault.kind == "broken_link" for fault in weights.session.file_faults)
    assert bool(weights.recorded_overhead.lost_tokens) == is_broken
