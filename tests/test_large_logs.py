"""A log that is left on disk gives what one in memory gives."""

import gzip
import tempfile
import tracemalloc

import pytest

from inspector import api, limits
from inspector.errors import InspectorError
from inspector.export import copy_file, export_plan, new_session_id
from inspector.export.verification import verify_copy
from inspector.formats.common.document import ReadOptions
from inspector.formats.registry import read_session
from inspector.model.part import Kind
from inspector.model.progress import no_progress
from inspector.opening import open_file, read_again
from inspector.pruning.presets import AGGRESSIVE
from tests.builders import ClaudeLog, call, image, result, text
from tests.support import LONG_RUN, corpus_files, planned, sample_files, unpruned


@pytest.fixture(autouse=True)
def every_file_is_large(monkeypatch):
    monkeypatch.setattr(limits, "ON_DISK_BYTES", 1)
    monkeypatch.setattr(copy_file, "_HELD_BYTES", 1)


@pytest.fixture
def log(tmp_path):
    path = tmp_path / "log.jsonl"
    path.write_bytes(LONG_RUN.read_bytes())
    return path


def pictures(session):
    return [part.media.base64 for part in session.parts if part.media]


@pytest.mark.parametrize("path", [*sample_files(), *corpus_files("claude-code", "codex", "pi")])
def test_it_reads_alike(path):
    left = open_file(path).weights.session
    held = read_session(path.read_bytes(), ReadOptions(path=path))
    for name in ("parts", "usage", "warnings", "damage", "subagent_runs", "title"):
        assert getattr(left, name) == getattr(held, name)
    assert pictures(left) == pictures(held)
    assert left.source.raw(len(left.parts) // 2) == held.source.raw(len(held.parts) // 2)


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
    [gzip.compress, lambda data: b"  " + data.replace(b"\n", b"\r\n\t")],
    ids=["gz", "crlf"],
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


def test_images_and_display_copies_stay_on_disk(tmp_path):
    log, shown = ClaudeLog(), image(800, 600, padding=60_000)
    log.user("task", text("The task"))
    for number in map(str, range(80)):
        log.assistant(f"call{number}", call(number))
        log.user(f"result{number}", result(number, [shown]), toolUseResult=shown)
    path = log.saved(tmp_path)
    open_file(LONG_RUN)
    tracemalloc.start()
    session = open_file(path).weights.session
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < path.stat().st_size / 2
    assert pictures(session) == [shown["source"]["data"]] * 80


@pytest.mark.parametrize("path", sample_files())
def test_a_copy_that_waited_on_disk_is_the_one_written_in_memory(path, tmp_path):
    plan, new_id = planned(open_file(path).weights, AGGRESSIVE.choices), new_session_id()
    export_plan(plan, path, target := tmp_path / "new" / "copy", new_id)
    held = read_session(plan.session.source.write(plan.rewrite(new_id)).data)
    assert [p.text for p in open_file(target).weights.session.live] == [p.text for p in held.live]
    assert [file for file in tmp_path.rglob("*") if file.is_file()] == [target]


def test_reading_a_copy_back_does_not_hold_its_text_twice(log):
    plan = unpruned(open_file(log).weights)
    rewrite = plan.rewrite(new_session_id())
    with copy_file.copy_file(plan.session.source, rewrite, log, in_memory=False) as file:
        copy, _ = verify_copy(plan, file, no_progress)
    originals = {id(part.text) for part in plan.session.live}
    outputs = [part.text for part in copy.live if part.kind is Kind.TOOL_RESULT]
    assert outputs
    assert originals.issuperset(map(id, outputs))


def test_a_waiting_copy_that_finds_no_room_names_the_cause(log, monkeypatch):
    def full(**options):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(tempfile, "TemporaryFile", full)
    with pytest.raises(InspectorError, match=r"Cannot write .*copy: no space left on device"):
        api.prune(log, budget="50%", output=log.with_name("copy"))
    assert list(log.parent.iterdir()) == [log]
    assert api.list_archives() == []
