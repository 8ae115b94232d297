"""A folder of sessions on the command line."""

import multiprocessing
import os
import shutil
from pathlib import Path

import pytest

from inspector.cli import workers
from inspector.cli.workers import Failure, outcomes
from tests.support import SAMPLES


@pytest.fixture
def in_parallel(monkeypatch):
    monkeypatch.setattr(workers, "_LEAST_BYTES", 0)
    monkeypatch.setattr(os, "cpu_count", lambda: 2)


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "sessions"
    folder.mkdir()
    for name in ("a.jsonl", "c.jsonl", ".hidden.jsonl", "notes.txt"):
        shutil.copy(SAMPLES / "pi-incident.jsonl", folder / name)
    (folder / "b.json").write_text("{")
    return folder


def test_workers_report_what_one_process_does(run, folder, request):
    alone = run("prune", folder, "--dry-run", "--json")
    assert [Path(report["file"]).stem for report in alone[1]] == ["a", "b", "c"]
    assert (alone[0], ["error" in report for report in alone[1]]) == (1, [False, True, False])
    request.getfixturevalue("in_parallel")
    assert run("prune", folder, "--dry-run", "--json") == alone
    assert not multiprocessing.active_children()


def test_wrong_usage_stops_the_workers_too(run, folder, in_parallel):
    status, _, said = run("prune", folder, "--budget", "lots")
    assert (status, said.count("error:")) == (2, 1)
    assert not multiprocessing.active_children()


def test_one_output_cannot_serve_a_folder(run, folder):
    assert run("prune", folder, "-o", "copy.jsonl")[0] == 2


def test_a_folder_without_sessions_fails(run, tmp_path):
    status, _, said = run("stats", tmp_path)
    assert status == 1
    assert "folder" in said


def process_unless_b(file):
    if file.stem == "b":
        os._exit(9)
    return os.getpid()


def test_a_killed_worker_costs_only_its_own_file(tmp_path, in_parallel):
    first, killed, *rest = outcomes([tmp_path / name for name in "abcd"], process_unless_b)
    assert isinstance(killed, Failure)
    assert "killed" in killed.message
    assert all(isinstance(pid, int) and pid != os.getpid() for pid in (first, *rest))


def test_a_terminal_gets_a_bar_and_the_reports_stay_clean(run, folder, monkeypatch):
    assert "Sessions" not in run("check", folder, "--json")[2]
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("TERM", "xterm")
    _, reports, said = run("check", folder, "--json")
    assert len(reports) == 3
    assert "2/3" in said
