"""Rollouts that Codex has packed with zstd."""

import os
from pathlib import Path

import pytest

from inspector import api, limits
from inspector.engine.opened_file import weigh_file
from inspector.errors import InspectorError
from inspector.formats.agents.codex import stored_sessions
from inspector.jsonfile.packed import zstd
from tests.support import SAMPLES, as_lines, session_of

PLAIN = (SAMPLES / "codex-incident.jsonl").read_bytes()
NAME = "rollout-2026-03-02T10-00-00-a.jsonl"


@pytest.fixture
def day(throw_away_home):
    (folder := throw_away_home / ".codex/sessions/2026/03/02").mkdir(parents=True)
    return folder


def listed():
    return [(s.id, s.title, s.project, s.last_request) for s in stored_sessions(os.environ)]


@pytest.mark.parametrize("on_disk_bytes", [limits.ON_DISK_BYTES, 1000], ids=["small", "large"])
def test_its_frames_read_as_the_plain_file_and_its_copy_is_plain(on_disk_bytes, day, monkeypatch):
    monkeypatch.setattr(limits, "ON_DISK_BYTES", on_disk_bytes)
    (file := day / f"{NAME}.zst").write_bytes(zstd.compress(PLAIN[:99]) + zstd.compress(PLAIN[99:]))
    assert weigh_file(file).session.parts == session_of(PLAIN).parts
    copy = Path(api.prune(file, out_dir=day / "out").output)
    assert (copy.suffix, copy.read_bytes()[:1]) == (".jsonl", b"{")


def test_it_is_listed_as_the_plain_file_which_wins_over_it(day):
    (packed := day / f"{NAME}.zst").write_bytes(zstd.compress(PLAIN))
    [entry] = listed()
    assert all(entry)
    (day / NAME).write_bytes(PLAIN)
    packed.with_name("rollout-2026-03-02T11-00-00-b.jsonl.zst").write_bytes(b"\x28\xb5\x2f\xfdno")
    assert listed() == [entry]
    assert [stored.path for stored in stored_sessions(os.environ)] == [day / NAME]


def test_a_fork_finds_its_packed_parent(day):
    def rollout(said, first, **header):
        content = [{"type": "input_text", "text": said}]
        item = {"type": "message", "role": "user", "content": content}
        meta = {"type": "session_meta", "payload": header | {"history_mode": "paginated"}}
        records = (meta, {"type": "response_item", "payload": item})
        return as_lines(record | {"ordinal": n} for n, record in enumerate(records, first))

    (day / f"{NAME}.zst").write_bytes(zstd.compress(rollout("Early", 0, id="a")))
    base = {"thread_id": "a", "end_ordinal_exclusive": 2}
    (fork := day / "fork.jsonl").write_bytes(rollout("Late", 2, id="b", history_base=base))
    assert [part.text for part in weigh_file(fork).session.live] == ["Early", "Late"]


def test_one_that_is_cut_off_is_refused():
    with pytest.raises(InspectorError, match="damaged zstd file"):
        session_of(zstd.compress(PLAIN)[:-20])


def test_it_has_the_limit_of_gzip():
    with pytest.raises(InspectorError, match="unpacks to over its limit of 256 MiB"):
        session_of(zstd.compress(b" " * limits.MIB) * 1024)
