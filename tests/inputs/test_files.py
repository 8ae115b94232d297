"""Files as people have them give what the clean file gives."""

import gzip
import io
import json
import lzma
import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from inspector import api
from inspector.errors import InspectorError
from inspector.model.part import Kind
from inspector.pruning.note.pin_entries import carried_pins
from tests.builders import assistant, exchange, log_lines, user
from tests.support import ROOT, SAMPLES, as_lines, sample_files, session_of

MESSAGES = [user("Zoë's task"), assistant("First"), user("Next"), assistant("Second")]
TEXTS = ["Zoë's task", "First", "Next", "Second"]
LINES = as_lines(MESSAGES)
PRETTY = json.dumps(MESSAGES, indent=2, ensure_ascii=False)
PI = SAMPLES / "pi-incident.jsonl"
BOM = b"\xef\xbb\xbf"

FORMS = {
    "powershell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 without a mark": lambda text: text.encode("utf-16-be"),
    "packed with a mark": lambda text: gzip.compress(BOM + text.encode(), 1),
    "blank lines": lambda text: ("\n \n" + text.replace("\n", "\n\n")).rstrip().encode(),
}


def texts(data):
    return [part.text for part in session_of(data).live]


@pytest.mark.parametrize("path", sample_files(), ids=lambda path: path.name)
def test_each_sample_reads_alike_however_it_was_saved(path):
    clean = session_of(path.read_bytes())
    for save in FORMS.values():
        session = session_of(save(path.read_text(encoding="utf-8")))
        assert (session.parts, session.usage, session.warnings) == (clean.parts, clean.usage, ())


@pytest.mark.parametrize(
    ("data", "warning"),
    [
        (f"```json\n{PRETTY}\n```\n".encode(), "ahead of the JSON"),
        (f"Exporting session: ses_1\n{PRETTY}".encode(), "ahead of the JSON"),
        (LINES.replace(b"\n", b"\n" + BOM, 1), "Line 2 has stray bytes"),
        (LINES.replace(b"\n", b"\n" + bytes(4096), 1), "Line 2 has stray bytes"),
        (bytes(4096) + LINES, None),
        ("".join(json.dumps(m, indent=1) for m in MESSAGES).encode() + b'{\n "ro', "cut off"),
    ],
    ids=["fence", "banner", "joined", "zeros", "leading zeros", "torn run"],
)
def test_what_surrounds_the_records_is_skipped(data, warning):
    assert texts(data) == TEXTS
    assert [warning in said for said in session_of(data).warnings] == [True] * bool(warning)


def test_a_break_in_the_middle_of_pretty_records_does_not_lose_the_rest_quietly():
    records = [json.dumps(message, indent=1) for message in MESSAGES]
    records[2] = records[2].replace(":", "", 1)
    with pytest.raises(InspectorError, match="broken at line"):
        session_of("\n".join(records).encode())


ENCODINGS = ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]


@pytest.mark.parametrize("mark", ["", "\ufeff"], ids=["bare", "marked"])
@pytest.mark.parametrize("encoding", ENCODINGS)
def test_every_encoding_gives_the_same_copy(encoding, mark, tmp_path):
    log = "".join(f"{json.dumps(m, ensure_ascii=False)}\n" for m in [*MESSAGES, user("→ 😀")])
    (file := tmp_path / "log").write_bytes((mark + log.replace("\n", "\r\n")).encode(encoding))
    api.prune(file, output=tmp_path / "copy")
    assert (tmp_path / "copy").read_bytes() == log.encode()


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_torn_last_line_is_named_in_every_encoding(encoding):
    session = session_of(f'\ufeff{LINES.decode()}{{"role":"us'.encode(encoding))
    assert [part.text for part in session.live] == TEXTS
    assert [said.startswith("Line 5 is cut off") for said in session.warnings] == [True]


@pytest.mark.parametrize("mark", [b"", BOM], ids=["bare", "marked"])
def test_a_stray_byte_in_utf_8_is_named_with_its_line(mark):
    session = session_of(mark + LINES.replace(b"First", b"Fi\xffrst"))
    assert session.live[1].text == "Fi\ufffdrst"
    assert session.warnings == ("Line 2 has bytes that are not UTF-8; they were replaced.",)


@pytest.mark.parametrize("at", [200, None], ids=["middle", "end"])
@pytest.mark.parametrize("encoding", ENCODINGS[1:])
def test_a_stray_byte_in_a_wide_encoding_is_refused(encoding, at):
    data = LINES.decode().encode(encoding)
    with pytest.raises(InspectorError, match=f"its {encoding.upper()} breaks off at byte"):
        session_of(data[:at] + b"{" + (data[at:] if at else b""))


def test_a_lone_surrogate_survives_utf_16():
    text = json.dumps([user("half \ud83d pair"), assistant("ok")], ensure_ascii=False)
    assert texts(text.encode("utf-16", "surrogatepass"))[0] == "half \ud83d pair"


def test_a_role_that_no_provider_has_is_named():
    session = session_of([*MESSAGES, {"role": "User ", "content": "Shout"}])
    assert session.warnings == (
        "#5 has the role 'User ', which is not known; its text shows as Other.",
    )


@pytest.mark.parametrize("entry", [{"speaker": "me"}, "loose text"], ids=["object", "text"])
@pytest.mark.parametrize("sample", sorted(SAMPLES.glob("*.json")), ids=lambda path: path.stem)
def test_an_entry_that_is_no_message_is_reported(sample, entry):
    body = json.loads(sample.read_bytes())
    lists = [body] if isinstance(body, list) else [v for v in body.values() if isinstance(v, list)]
    max(lists, key=len).insert(3, entry)
    session = session_of(body)
    if session.format == "opencode":
        assert ["malformed" in fault.description for fault in session.file_faults] == [True]
    else:
        (other,) = (part for part in session.parts if part.kind is Kind.UNKNOWN)
        assert session.warnings == (
            f"#{other.number} is no {session.format_title} message, so it is kept whole as Other.",
        )


@pytest.mark.parametrize(
    ("data", "cause"),
    [(lzma.compress(LINES), "with xz; unpack it"), (b"SQLite format 3\0", "a database")],
    ids=["xz", "sqlite"],
)
def test_a_container_is_named(data, cause):
    with pytest.raises(InspectorError, match=cause):
        session_of(data)


@pytest.fixture
def pipe_in(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    return lambda data: monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))


@pytest.mark.parametrize("command", [api.stats, api.check, api.replay])
def test_standard_input_reports_as_the_file_does(command, pipe_in):
    pipe_in(gzip.compress(PI.read_bytes()))
    assert command("-") == command(PI).model_copy(update={"file": "-"})


def test_standard_input_is_pruned_and_redacted_under_a_name_that_its_agent_takes(pipe_in):
    pipe_in(PI.read_bytes())
    report = api.prune("-", redact=["checkout"])
    assert (report.output, report.met) == ("session.pruned.jsonl", True)
    assert b"checkout" in PI.read_bytes()
    assert b"checkout" not in Path(report.output).read_bytes()


def test_redacting_one_piped_session_leaves_the_archive_of_another_alone(pipe_in):
    def piped(task):
        runs = [m for n in range(12) for m in exchange(f"{task}{n}", log_lines(80, f"{task}{n}"))]
        pipe_in(as_lines([user(task), *runs, assistant("Done")]))

    piped("first")
    api.prune("-", preset="aggressive")
    piped("second")
    report = api.prune("-", preset="aggressive", redact=["compiled"], archive=False)
    assert not [check for check in report.checks if "taken out of" in check]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_named_pipe_is_read_once(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=(PI.read_bytes(),), daemon=True).start()
    assert api.prune(pipe, redact=["checkout"], output=tmp_path / "copy").met


def test_the_command_line_needs_no_utf_8_locale(tmp_path):
    source = tmp_path / "Zoë's sessions" / "会话 1.txt"
    source.parent.mkdir()
    source.write_bytes(PI.read_bytes().replace(b"checkout", "caissé".encode()))
    script = """if True:
        import sys
        from inspector.cli.main import main
        file, folder, word = sys.argv[1:]
        for arguments in (
            ["stats", file],
            ["prune", file, "--out-dir", folder, "--pin-note", word, "--html", folder + ".html"],
            ["retrieve", word],
            ["prune", file, "-o", folder + ".jsonl", "--redact", word],
            ["archive", "list"],
        ):
            try:
                main(arguments)
            except SystemExit as exit:
                assert not exit.code, arguments
    """
    plain = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "PYTHONPATH": str(ROOT)}
    strict = ("-X", "warn_default_encoding", "-W", "error::EncodingWarning")
    python = (sys.executable, *strict, "-W", "ignore:UTF-8 Mode affects")
    folder = tmp_path / "légers"
    ran = subprocess.run(
        [*python, "-c", script, source, folder, "caissé"],
        env=os.environ | plain,
        capture_output=True,
        check=False,
    )
    assert ran.returncode == 0, ran.stderr
    [pin] = carried_pins(session_of((folder / source.name).read_bytes()))
    assert pin.note == "caissé"
    assert "caissé".encode() not in folder.with_suffix(".jsonl").read_bytes()
    assert os.fsencode(folder / source.name) in ran.stdout
    assert "caissé".encode() in ran.stdout.partition(b"messages found")[2]


def test_a_pattern_in_an_unknown_encoding_is_refused_and_not_left_to_match_nothing(run):
    status, _, said = run("prune", PI, "--redact", b"caiss\xe9".decode(errors="surrogateescape"))
    assert (status, "neither UTF-8" in said, list(Path().iterdir())) == (2, True, [])
