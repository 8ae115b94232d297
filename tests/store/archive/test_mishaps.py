"""Whatever befalls an export, the source is intact and the copy is whole or absent."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from inspector import api
from inspector.errors import InspectorError
from inspector.store.archive.folder import archives_folder
from inspector.store.versioned import data_folder
from tests.store.archive.sessions import chat, pruned
from tests.support import ROOT, SAMPLES

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs fork, links and pipes")


@pytest.fixture
def source(tmp_path):
    return chat(tmp_path / "source.json", "apple")


@pytest.mark.parametrize(
    ("mishap", "least_rounds"),
    [("killed", 60), ("killed_in_a_write", 6), ("out_of_room", 6), ("racing", 6)],
)
def test_in_real_processes(mishap, least_rounds, tmp_path):
    done = subprocess.run(
        [sys.executable, "-m", "tests.store.archive.mishaps", mishap],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": str(ROOT)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert int(done.stdout) >= least_rounds


def test_no_other_name_for_the_source_is_written(source, tmp_path):
    before = source.read_bytes()
    (tmp_path / "hard.json").hardlink_to(source)
    (tmp_path / "folder").symlink_to(tmp_path)
    for name in ("hard.json", "folder/source.json", "new/../source.json"):
        with pytest.raises(InspectorError, match="it is the source"):
            api.prune(source, output=tmp_path / name, overwrite=True)
    assert source.read_bytes() == before


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: path.touch(0o400), "read-only"),
        (os.mkfifo, "not an ordinary file"),
        (Path.mkdir, "a folder"),
    ],
)
def test_only_a_writable_file_is_replaced(make, cause, source, tmp_path):
    make(target := tmp_path / "copy.json")
    before = target.stat()
    with pytest.raises(InspectorError, match=cause):
        pruned(source, overwrite=True)
    assert target.stat() == before
    assert not data_folder().exists()


def test_no_copy_is_written_when_the_archive_cannot_be(source, tmp_path):
    data_folder().mkdir(parents=True)
    archives_folder().touch()
    with pytest.raises(InspectorError, match="do without an archive"):
        pruned(source)
    assert list(tmp_path.iterdir()) == [source]
    assert pruned(source, archive=False).exists()


def _with_hostile_names(value, hostile):
    if isinstance(value, list):
        return [_with_hostile_names(item, hostile) for item in value]
    if not isinstance(value, dict):
        return value
    names = {"sessionId", "session_id", "cwd", "projectHash", "startTime", "slug"}
    if value.get("type") == "session" or "cli_version" in value:
        names |= {"id", "timestamp"}
    return {k: hostile if k in names else _with_hostile_names(v, hostile) for k, v in value.items()}


@pytest.mark.parametrize("hostile", ["../../../../../escaped", "/x'; echo $(escaped)\n\x1b[2J"])
@pytest.mark.parametrize(
    "sample", ["claude-code-long-run", "codex-incident", "gemini-cli-incident", "pi-incident"]
)
def test_ids_steer_no_path_and_no_command(sample, hostile, tmp_path, monkeypatch):
    lines = (SAMPLES / f"{sample}.jsonl").read_text(encoding="utf-8").splitlines()[:60]
    records = (_with_hostile_names(json.loads(line), hostile) for line in lines)
    source = tmp_path / "source.jsonl"
    source.write_text("".join(json.dumps(record) + "\n" for record in records))
    home, folder = tmp_path / "a/b/c/d/e/home", tmp_path / "a/b/c/d/e/out"
    monkeypatch.setenv("HOME", str(home))
    for where, within in (({"out_dir": folder}, folder), ({"install": True}, home)):
        report = api.prune(source, **where)
        assert Path(report.output).resolve().is_relative_to(within)
        command = report.resume_command or ""
        assert command.isprintable()
        assert all(word == report.output or "escaped" not in word for word in shlex.split(command))
    written = (path for path in tmp_path.rglob("*") if path.is_file() and path != source)
    assert all(path.is_relative_to(home) or path.parent == folder for path in written)
