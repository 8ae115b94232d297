"""A log that is left on disk gives what one in memory gives."""

import gzip
import io
import json
import sys
import tempfile
import tracemalloc
from codecs import BOM_UTF8
from dataclasses import fields

import pytest

from inspector import api, limits
from inspector.engine.export import copy_file, export_plan, new_session_id
from inspector.engine.export.verification import verify_copy
from inspector.engine.opened_file import open_file, read_again
from inspector.errors import InspectorError
from inspector.formats.registry import read_session
from inspector.jsonfile import input
from inspector.jsonfile.document import ReadOptions
from inspector.model.overlay import Replace
from inspector.model.part import Kind
from inspector.model.progress import no_progress
from inspector.pruning.presets import AGGRESSIVE
from tests.builders import ClaudeLog, call, image, result, text
from tests.formats.rewrites import written
from tests.support import LONG_RUN, as_lines, corpus_files, planned, sample_files, unpruned


@pytest.fixture(autouse=True)
def every_file_is_large(monkeypatch):
    monkeypatch.setattr(limits, "ON_DISK_BYTES", 1)
    monkeypatch.setattr(copy_file, "_HELD_BYTES", 1)
    monkeypatch.setattr(input, "_BLOCK_BYTES", 50_001)


@pytest.fixture
def log(tmp_path):
    path = tmp_path / "log.jsonl"
    path.write_bytes(LONG_RUN.read_bytes())
    return path


def in_utf16(data):
    return data.decode().encode("utf-16")


def pictures(session):
    return [part.media.base64 for part in session.parts if part.media]


def assert_reads_alike(path):
    left = open_file(path).weights.session
    held = read_session(path.read_bytes(), ReadOptions(path=path))
    for name in {field.name for field in fields(held)} - {"source", "limits"}:
        assert getattr(left, name) == getattr(held, name), name
    return left, held


@pytest.mark.parametrize("path", [*sample_files(), *corpus_files("claude-code", "codex", "pi")])
def test_it_reads_alike(path):
    left, held = assert_reads_alike(path)
    assert pictures(left) == pictures(held)
    assert left.source.raw(len(left.parts) // 2) == held.source.raw(len(held.parts) // 2)


def test_what_lies_in_records_that_were_read_earlier_is_still_found(tmp_path):
    declined = {"type": "message", "model": "claude-fable-5", "input_tokens": 900}
    usage = {"iterations": [declined, {"type": "fallback_message", "input_tokens": 900}]}
    mark = {"type": "fallback", "from": {"model": "claude-fable-5"}, "trigger": {"category": "bio"}}
    log = ClaudeLog().user("u").assistant("mark", mark, response="a")
    log.assistant("a", call("c1", "Task", prompt="Look"), usage=usage, requestedModel="opus[1m]")
    log.user("side", "Look", parent=None, isSidechain=True)
    log.user("r", result("c1", "Done"), parent="a")
    log.assistant("e", "API Error: 400 Bad", model="<synthetic>", isApiErrorMessage=True)
    session, _ = assert_reads_alike(log.saved(tmp_path))
    assert [step.model for step in session.usage[0].other_iterations] == ["claude-fable-5"]
    assert [run.conversation for run in session.subagent_runs] == [1]
    assert (session.window, session.working_folder) == (1_000_000, "/home/dev/app")
    assert "Bad" in session.closing_error.text


def test_a_line_that_is_both_a_reply_and_a_parallel_result_is_read_once(tmp_path):
    log = ClaudeLog().user("u").assistant("a", call("c1", "Bash"))
    log.assistant("both", result("c1", "Done"), response="b")
    log.assistant("b", parent="a")
    session, _ = assert_reads_alike(log.saved(tmp_path))
    assert [part.text for part in session.live].count("Done") == 1


def test_what_a_copy_adds_to_a_qwen_log_has_the_envelope_of_its_neighbours(tmp_path):
    (sample,) = (path for path in sample_files() if "qwen" in path.name)
    records = [json.loads(line) | {"gitBranch": "main"} for line in sample.read_text().splitlines()]
    (path := tmp_path / "log.jsonl").write_bytes(as_lines(records))
    plan = planned(open_file(path).weights, AGGRESSIVE.choices)
    copy = map(json.loads, plan.session.source.write(plan.rewrite("id")).data.splitlines())
    added = [record for record in copy if record.get("subtype") == "notification"]
    assert {(r["gitBranch"], r["version"]) for r in added} == {("main", records[0]["version"])}


def test_a_text_that_recurs_is_held_once(tmp_path):
    log = ClaudeLog().user("u").assistant("a", call("c1", "Read"), call("c2", "Read"))
    log.user("r", result("c1", "The same lines"), result("c2", "The same lines"))
    *_, first, second = open_file(log.saved(tmp_path)).weights.session.parts
    assert first.text is second.text


def test_it_writes_alike_even_when_the_source_is_gone(log):
    weights = open_file(log).weights
    log.unlink()
    rewrite = planned(weights, AGGRESSIVE.choices).rewrite(new_session_id())
    held = read_session(LONG_RUN.read_bytes())
    assert weights.session.source.write(rewrite) == held.source.write(rewrite)


def test_a_source_that_is_rewritten_is_never_mixed_in(log):
    plan = unpruned(open_file(log).weights)
    log.write_bytes(log.read_bytes().replace(b"migrations", b"MIGRATIONS"))
    with pytest.raises(InspectorError, match="has been rewritten"):
        plan.session.source.write(plan.rewrite(new_session_id()))


def test_a_line_that_is_being_written_is_waited_for(log):
    opened = open_file(log)
    with log.open("ab") as file:
        file.write(b'{"type": "us')
    assert not read_again(opened).weights.session.warnings
    assert "cut off" in open_file(log).weights.session.warnings[0]


@pytest.mark.parametrize(
    "saved",
    [
        gzip.compress,
        lambda data: b"  " + data.replace(b"\n", b"\r\n\t"),
        lambda data: gzip.compress(in_utf16(data)),
        BOM_UTF8.__add__,
    ],
    ids=["gz", "crlf", "utf16-gz", "bom"],
)
def test_other_forms_still_export(log, saved):
    log.write_bytes(saved(log.read_bytes()))
    assert api.prune(log, budget="50%", out_dir=log.parent / "out").met


def test_a_broken_link_is_still_repaired(tmp_path):
    log = ClaudeLog()
    log.user("task", text("The task"))
    log.assistant("first", text("First"))
    log.user("next", text("Next"), parent="missing")
    log.assistant("second", text("Second"))
    report = api.repair(log.saved(tmp_path), tmp_path / "fixed.jsonl")
    assert (len(report.fixed), report.faults) == (1, [])


SHOWN = image(800, 600, padding=60_000)
PICTURE = SHOWN["source"]["data"]
CODEX_PICTURE = {"type": "input_image", "image_url": f"data:image/png;base64,{PICTURE}"}


def claude_with_pictures(count):
    log = ClaudeLog()
    log.user("task", text("The task"))
    for number in map(str, range(count)):
        log.assistant(f"call{number}", call(number))
        log.user(f"result{number}", result(number, [SHOWN]), toolUseResult=SHOWN)
    return log.records


def codex_with_pictures(count, beside=()):
    def record(kind, **payload):
        return {"timestamp": "2026-01-01T10:00:00.000Z", "type": kind, "payload": payload}

    task = {"type": "message", "role": "user", "content": [{"type": "input_text", "text": "Task"}]}
    records = [record("session_meta", id="s"), record("response_item", **task)]
    for number in map(str, range(count)):
        asked = {"type": "function_call", "name": "look", "arguments": "{}", "call_id": number}
        output = {
            "type": "function_call_output",
            "call_id": number,
            "output": [CODEX_PICTURE, *beside],
        }
        records += [
            record("response_item", **asked),
            record("event_msg", type="view_image_tool_call", call_id=number, image=PICTURE),
            record("response_item", **output),
        ]
    return records


def pi_with_pictures(count):
    message = {"role": "user", "content": [{"type": "image", "data": PICTURE}]}
    entries = (
        {
            "type": "message",
            "id": f"e{n}",
            "parentId": f"e{n - 1}" if n else None,
            "message": message,
        }
        for n in range(count)
    )
    return [{"type": "session", "version": 3, "id": "s"}, *entries]


@pytest.mark.parametrize(
    ("records", "saved"),
    [
        (claude_with_pictures, bytes),
        (claude_with_pictures, gzip.compress),
        (codex_with_pictures, bytes),
        (pi_with_pictures, bytes),
    ],
    ids=["claude", "claude-gz", "codex", "pi"],
)
def test_images_and_their_repeats_stay_on_disk_and_reach_the_copy(records, saved, tmp_path):
    (path := tmp_path / "log.jsonl").write_bytes(saved(plain := as_lines(records(120))))
    export_plan(unpruned(open_file(path).weights), path, tmp_path / "warm", new_session_id())
    tracemalloc.start()
    weights = open_file(path).weights
    export_plan(unpruned(weights), path, tmp_path / "copy", new_session_id())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(plain) / 2
    copy = read_session((tmp_path / "copy").read_bytes())
    assert pictures(weights.session) == pictures(copy) == [PICTURE] * 120
    assert PICTURE in weights.session.source.raw(len(weights.session.parts) - 1)


def test_an_image_beside_an_output_that_codex_clips_is_written_whole(tmp_path):
    long = {"type": "input_text", "text": "A line of the log\n" * 9000}
    (path := tmp_path / "log.jsonl").write_bytes(as_lines(codex_with_pictures(1, [long])))
    session = open_file(path).weights.session
    copy = read_session(written(session, {len(session.parts) - 1: Replace("short")}))
    assert (pictures(copy), copy.parts[-1].text) == ([PICTURE], "short")


@pytest.mark.parametrize("path", sample_files())
def test_a_copy_that_waited_on_disk_is_the_one_written_in_memory(path, tmp_path):
    plan, new_id = planned(open_file(path).weights, AGGRESSIVE.choices), new_session_id()
    export_plan(plan, path, target := tmp_path / "new" / "copy", new_id)
    held = read_session(plan.session.source.write(plan.rewrite(new_id)).data)
    assert [p.text for p in open_file(target).weights.session.live] == [p.text for p in held.live]
    assert [file for file in tmp_path.rglob("*") if file.is_file()] == [target]


def test_reading_a_copy_back_does_not_hold_its_text_twice(log, monkeypatch):
    monkeypatch.setattr(limits, "ON_DISK_BYTES", limits.GIB)
    plan = unpruned(open_file(log).weights)
    rewrite = plan.rewrite(new_session_id())
    with copy_file.copy_file(plan.session.source, rewrite, log, in_memory=False) as file:
        copy, _ = verify_copy(plan, file, no_progress, {})
    originals = {id(part.text) for part in plan.session.live}
    outputs = [part.text for part in copy.live if part.kind is Kind.TOOL_RESULT]
    assert outputs
    assert originals.issuperset(map(id, outputs))


@pytest.fixture
def no_room(monkeypatch):
    def full(**options):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(tempfile, "TemporaryFile", full)


def test_a_packed_log_that_finds_no_room_is_read_in_memory(log, no_room):
    log.write_bytes(gzip.compress(plain := log.read_bytes()))
    assert open_file(log).weights.session.parts == read_session(plain).parts


def test_a_packed_log_that_is_cut_off_names_the_cause(log):
    log.write_bytes(gzip.compress(log.read_bytes())[:-100])
    with pytest.raises(InspectorError, match="damaged gzip file"):
        open_file(log)


def test_a_waiting_copy_that_finds_no_room_names_the_cause(log, no_room):
    with pytest.raises(InspectorError, match=r"Cannot write .*copy: no space left on device"):
        api.prune(log, budget="50%", output=log.with_name("copy"))
    assert list(log.parent.iterdir()) == [log]
    assert api.list_archives() == []


def piped(data, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
    return open_file(input.STANDARD_INPUT)


def test_a_pipe_is_not_held_in_memory(monkeypatch):
    data = as_lines(claude_with_pictures(120))
    piped(data, monkeypatch)
    tracemalloc.start()
    opened = piped(data, monkeypatch)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(data) / 4
    assert (pictures(opened.weights.session), opened.as_read()) == ([PICTURE] * 120, data)


@pytest.mark.parametrize("room", [0, 70_000, 100_002])
def test_a_pipe_loses_nothing_when_the_disk_fills(room, tmp_path, monkeypatch):
    class Filling(io.FileIO):
        def write(self, block):
            if self.tell() >= room:
                raise OSError(28, "No space left on device")
            return super().write(block[: room - self.tell()])

    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **_: Filling(tmp_path / "kept", "w+"))
    data = LONG_RUN.read_bytes()
    assert len(data) > 4 * 50_001
    assert piped(data, monkeypatch).as_read() == data


def test_a_file_that_is_packed_twice_is_refused(log):
    log.write_bytes(gzip.compress(gzip.compress(log.read_bytes())))
    with pytest.raises(InspectorError, match="not JSON"):
        open_file(log)
