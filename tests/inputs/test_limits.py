"""Past a limit comes a clear refusal, under a cap on memory and time. Below it nothing hangs."""

import gzip
import io
import itertools
import json
import subprocess
import sys

import pytest

from inspector import api, limits
from inspector.errors import InspectorError, UsageError
from inspector.pruning.choices import pin_rules
from tests.builders import ClaudeLog, assistant, exchange, image, log_lines, user
from tests.support import ROOT, as_lines, session_of

LINE = as_lines([user("Go")])
CAPPED = """if True:
    import resource
    from inspector.cli.main import main
    with open("/proc/self/statm") as sizes:
        at_start = int(sizes.read().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (at_start + (600 << 20),) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
    main()
"""


def nested(levels):
    """A message is one level itself."""
    return LINE.replace(b"{", b'{"x":' + b"[" * (levels - 1) + b"]" * (levels - 1) + b",", 1)


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's caps and sparse files")
def test_each_refusal_comes_under_a_cap_on_memory_and_time(tmp_path):
    cases = {
        "over the limit of 8 GiB": (LINE, limits.FILE_BYTES + 1),
        "not enough memory": (LINE * 99, limits.FILE_BYTES),
        "not a text file": (b"\0\1\2", limits.FILE_BYTES),
        "unpacks to over its limit": (gzip.compress(b" " * limits.MIB) * 1024, None),
        "nested too deeply": (b"[" * 10_000_000, None),
        "line 2 is nested too deeply": (LINE + nested(limits.NESTING + 1), None),
        "100,000 of its lines are broken": (LINE + b"x\n" * 1_000_000, None),
    }
    files = [tmp_path / str(number) for number in range(len(cases))]
    for file, (data, size) in zip(files, cases.values(), strict=True):
        with file.open("wb") as opened:
            opened.write(data)
            opened.truncate(size)
    command = [sys.executable, "-c", CAPPED, "stats", "--json", *files]
    ran = subprocess.run(command, cwd=ROOT, capture_output=True, check=False)
    errors = [json.loads(line)["error"] for line in ran.stdout.splitlines()]
    assert ran.returncode == 1, ran.stderr
    assert [error for cause, error in zip(cases, errors, strict=True) if cause not in error] == []


def test_an_endless_pipe_is_refused_at_the_limit(monkeypatch):
    class Endless(io.RawIOBase):
        def readable(self):
            return True

        def read(self, size):
            return b" " * size

    monkeypatch.setattr(limits, "FILE_BYTES", 4 * limits.MIB)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(Endless()))
    with pytest.raises(InspectorError, match="over the limit of 4 MiB"):
        api.stats("-")


@pytest.mark.parametrize(
    ("ahead", "indent", "cause"),
    [(b"", None, "its first line"), (LINE, None, "line 2"), (b"", 1, "not one record to a line")],
)
def test_a_record_over_the_limit_is_named(ahead, indent, cause, monkeypatch):
    monkeypatch.setattr(limits, "RECORD_BYTES", limits.MIB)
    with pytest.raises(InspectorError, match=f"{cause}.* over the limit of 1 MiB"):
        session_of(ahead + json.dumps(user("x" * limits.MIB), indent=indent).encode())


def test_nesting_at_the_limit_is_pruned_and_redacted(tmp_path):
    (file := tmp_path / "deep").write_bytes(
        nested(limits.NESTING) + as_lines([assistant("hunter2")])
    )
    api.prune(file, redact=["hunter2"], output=tmp_path / "copy")
    assert (tmp_path / "copy").read_bytes().startswith(nested(limits.NESTING))


def test_an_image_that_claims_a_huge_size_is_never_decoded():
    [part] = session_of([user(image(limits.IMAGE_SIDE_PX + 1, 2**31))]).live
    assert "too large to measure" in part.text
    assert (part.media.width_px, part.media.base64) == (0, "")


def _chat(*middle):
    later = (m for n in range(6) for m in (*exchange(f"c{n}", log_lines(20)), user("Go on")))
    return [user("Task"), *middle, *later, assistant("Done")]


def _cycle():
    log = ClaudeLog()
    for n in range(300):
        (log.assistant if n % 2 else log.user)(f"m{n}", parent=f"m{(n - 1) % 300}")
    return log.records


@pytest.mark.parametrize(
    ("records", "messages"),
    [
        pytest.param(lambda: _chat(*exchange("a", "word " * 300_000)), 22, id="long line"),
        # The tokenizer itself fails on a megabyte of them.
        pytest.param(lambda: _chat(*exchange("a", " " * 1_100_000)), 22, id="spaces"),
        pytest.param(lambda: _chat(assistant(*map(str, range(3000)))), 3020, id="parts"),
        pytest.param(_cycle, 300, id="parent cycle"),
    ],
)
def test_an_extreme_shape_is_counted_and_pruned(records, messages, tmp_path):
    (file := tmp_path / "extreme").write_bytes(as_lines(records()))
    report = api.prune(file, budget="50%", output=tmp_path / "copy")
    assert len(session_of(file.read_bytes()).live) == messages
    # A talk that is shorter than the note's own words cannot be halved, so it is left alone.
    assert (report.tokens_after < report.tokens_before) == (report.tokens_before > 1000)


def _many_steps(count):
    step = [{"type": "step-start"}, {"type": "text", "text": "a"}]
    return [{"role": "assistant", "parts": step * count}]


def _many_results(count):
    calls = [{"tool_call_id": f"c{n}", "function_name": "ls"} for n in range(count)]
    results = {"results": [{"source_call_id": f"c{n}", "content": "a"} for n in range(count)]}
    return [{"step_id": 1, "source": "agent", "tool_calls": calls, "observation": results}]


def _many_responses(count):
    calls = [{"functionCall": {"name": "ls"}}] * count
    results = [{"functionResponse": {"name": "ls", "response": {"output": "a"}}}] * count
    return [{"role": "model", "parts": calls}, {"role": "user", "parts": results}]


@pytest.mark.parametrize("message", [_many_steps, _many_results, _many_responses])
def test_reading_is_linear_in_the_parts_of_one_message(message):
    def lines_run(count):
        data, events, earlier = as_lines(message(count)), itertools.count(), sys.gettrace()

        def trace(*_):
            next(events)
            return trace

        sys.settrace(trace)
        try:
            assert len(session_of(data).live) >= count
        finally:
            sys.settrace(earlier)
        return next(events)

    assert lines_run(400) < 4.5 * lines_run(100)


@pytest.mark.parametrize("option", ["pin_text", "redact"])
@pytest.mark.parametrize(
    ("pattern", "cause"),
    [("^(a|aa)+$", "takes too long"), ("((a{999}){999}){999}", "repeats too often")],
)
def test_a_runaway_pattern_is_refused(option, pattern, cause, monkeypatch, tmp_path):
    """No one of these texts is slow; all of them together are."""
    monkeypatch.setattr(pin_rules, "_MATCH_SECONDS", 0.05)
    texts = (f"{'a' * 22}!{n}" for n in range(500))
    (file := tmp_path / "chat").write_bytes(as_lines([user("Go"), assistant(*texts)]))
    with pytest.raises(UsageError, match=cause) as refusal:
        api.prune(file, dry_run=True, **{option: [pattern]})
    assert (pattern in str(refusal.value)) == (option == "pin_text")
