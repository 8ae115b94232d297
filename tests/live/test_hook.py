"""The program that plug-ins start."""

import json
import subprocess
import sys

import pytest

from inspector.live.connected.plugin import hook_command
from inspector.store.connected.log import log_path, write_to_log
from inspector.store.connected.records import all_records, record_path, running_among


def call(verb, job, **options):
    text = job if isinstance(job, str) else json.dumps(job)
    command = [*hook_command("claude-code"), verb]
    return subprocess.run(command, input=text, capture_output=True, text=True, **options)


def test_it_finds_the_data_folder_without_the_variable_and_runs_no_code_of_the_project(tmp_path):
    (tmp_path / "inspector.py").write_text("raise SystemExit('the project ran')")
    (tmp_path / "msgspec.py").write_text("raise SystemExit('the project ran')")
    environment = {"HOME": str(tmp_path), "PYTHONPATH": str(tmp_path)}

    done = call(
        "check", {"session": "a", "point": 100, "tokens": 95}, cwd=tmp_path, env=environment
    )

    assert json.loads(done.stdout)["is_due"], done.stderr
    assert [record.id for record in all_records()] == ["a"]


def test_a_check_loads_no_engine():
    script = (
        "import sys; from inspector.live.hook import answer;"
        "answer('claude-code', 'check', {'session': 'a', 'point': 100});"
        "print({'numpy', 'tiktoken', 'inspector.engine', 'typer'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


@pytest.mark.parametrize(
    ("verb", "job", "cause"),
    [
        ("check", {"session": ""}, "makes no sense"),
        ("pin", {"session": "a", "text": " "}, "Say what to pin"),
        ("dance", {"session": "a"}, "another version"),
        ("check", "{", "makes no sense"),
    ],
)
def test_a_bad_call_has_status_1_and_is_logged(verb, job, cause):
    done = call(verb, job)

    assert (done.returncode, done.stdout) == (1, "")
    assert cause in done.stderr
    assert cause in log_path().read_text()


def test_no_session_id_names_a_file_outside_the_records():
    assert record_path("pi", "../../x").parent == record_path("pi", "x").parent


def test_a_process_runs_only_the_session_that_it_last_worked_on():
    for session in ("cleared", "current"):
        call("check", {"session": session})
    [current, cleared] = all_records()
    ended = current.process.model_copy(update={"started": current.process.started - 60})

    assert running_among([current, cleared]) == [current]
    assert running_among([current.model_copy(update={"process": ended})]) == []


def test_the_log_stays_small():
    for number in range(700):
        write_to_log("pi", "a", f"{number} " + "x" * 1000)

    assert sum(path.stat().st_size for path in log_path().parent.glob("connected.log*")) < 400_000
    assert " 699 x" in log_path().read_text()
