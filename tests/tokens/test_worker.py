"""The process that counts for the window."""

import multiprocessing
import os
import shutil
import subprocess
import sys
import sysconfig

import pytest

from inspector.errors import InspectorError
from inspector.tokens import worker
from inspector.tokens.vocabulary import CL100K, O200K, count_tokens
from inspector.tokens.worker import count_texts, counting_elsewhere
from tests.support import ROOT, SAMPLES

TEXTS = ["hello world", "", "half \ud83d", "<|endoftext|>", "\x1f", "é→中\n" * 40_000]
HOLDER = """
import multiprocessing, sys
from inspector.tokens.worker import count_texts, counting_elsewhere
with counting_elsewhere():
    sizes = count_texts(["hello world"], "o200k_base")
    print(sizes, len(multiprocessing.active_children()), flush=True)
    sys.stdin.read()
"""


def sizes(vocabulary=O200K):
    return [count_tokens(text, vocabulary) for text in TEXTS]


def refuse(*arguments):
    raise InspectorError("counted here")


def test_it_counts_as_this_process_would_and_ends_with_its_block(monkeypatch):
    monkeypatch.setattr(worker, "count_each", refuse)
    environment = dict(os.environ)
    with counting_elsewhere():
        assert os.environ == environment
        for vocabulary in (O200K, CL100K):
            assert count_texts(TEXTS, vocabulary) == sizes(vocabulary)
        assert count_texts([], O200K) == []
        # What fails there is tried here, for the real error.
        with pytest.raises(InspectorError, match="counted here"):
            count_texts(TEXTS, "no such vocabulary")
        assert count_texts(TEXTS, O200K) == sizes()
    assert not multiprocessing.active_children()


def test_counting_goes_on_when_it_is_killed():
    with counting_elsewhere():
        [process] = multiprocessing.active_children()
        process.kill()
        assert [count_texts(TEXTS[:1], O200K) for _ in range(10)] == [sizes()[:1]] * 10


def test_counting_goes_on_when_it_cannot_start(monkeypatch):
    def no_room(process):
        raise BlockingIOError

    monkeypatch.setattr(multiprocessing.get_context("spawn").Process, "start", no_room)
    with counting_elsewhere():
        assert count_texts(TEXTS, O200K) == sizes()


def test_it_ends_when_its_parent_is_killed():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", HOLDER], cwd=ROOT, text=True, **pipes) as parent:
        assert parent.stdout.readline() == "[2] 1\n"
        parent.kill()
        # The worker has the same pipes, so they close only once it has ended too.
        assert parent.communicate(timeout=60) == ("", "")


def test_no_worker_runs_a_module_of_the_current_folder(tmp_path):
    for module in ("multiprocessing", "signal", "pickle"):
        (tmp_path / f"{module}.py").write_text("open('ran', 'w')")
    files = [tmp_path / f"{number}.jsonl" for number in range(2)]
    for file in files:
        shutil.copy(SAMPLES / "pi-incident.jsonl", file)
        with file.open("ab") as padded:
            padded.write(b" " * 2_000_000)
    program = shutil.which("session-inspector", path=sysconfig.get_path("scripts"))
    done = subprocess.run([program, "check", *files], cwd=tmp_path, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
    assert not (tmp_path / "ran").exists()
