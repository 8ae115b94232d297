"""How often one prune parses a whole document, and how often it runs the cascade."""

import json
from collections import Counter
from copy import deepcopy
from pathlib import Path

import pytest

from inspector import api
from inspector.engine import OpenSession
from inspector.formats.registry import read_document
from inspector.jsonfile import document
from inspector.jsonfile.document import ReadOptions, load_document
from inspector.pruning import runner
from tests.builders import ClaudeLog, call, log_lines, result
from tests.engine.decisions.support import SECRET
from tests.support import corpus_files, sample_files

OTHER_SECRET = "hunter2-quillfeather"


@pytest.fixture
def source(tmp_path):
    """It holds two secrets, and a call that was never answered."""
    log = ClaudeLog().user("task", f"Deploy with {SECRET}.")
    for n in range(16):
        log.assistant(f"a{n}", call(f"c{n}", command=f"login {OTHER_SECRET} {n}"))
        log.user(f"r{n}", "Go on." if n == 3 else result(f"c{n}", log_lines(30, f"job{n}")))
    return log.assistant("end", "Done.").saved(tmp_path)


def save(path, *, repairs, redactions):
    session = OpenSession.of_file(path)
    session.settle()
    if repairs:
        keys = tuple(problem.key for problem in session.derived.repaired.remaining)
        session.choose(session.choices.but(repairs=keys), "repair")
        session.settle()
    if redactions:
        session.choose(session.redacting(lambda _: [SECRET])(lambda *_: None), "redaction")
    session.save()


def count_work(monkeypatch):
    """Counts at the bottom, where every way of importing the callers leads."""
    counts = Counter()
    for name, owner, attribute in (("loads", document, "as_utf8"), ("runs", runner._Runner, "run")):

        def counted(*arguments, name=name, real=getattr(owner, attribute)):  # noqa: B008
            counts[name] += 1
            return real(*arguments)

        monkeypatch.setattr(owner, attribute, counted)
    return counts


@pytest.mark.parametrize("patterns", [(), (OTHER_SECRET,)], ids=["", "--redact"])
@pytest.mark.parametrize("redactions", [False, True], ids=["", "redactions"])
@pytest.mark.parametrize("repairs", [False, True], ids=["", "repairs"])
def test_a_prune_loads_the_source_the_copy_and_any_repair_and_runs_one_cascade(
    source, tmp_path, monkeypatch, repairs, redactions, patterns
):
    save(source, repairs=repairs, redactions=redactions)
    counts = count_work(monkeypatch)
    report = api.prune(source, redact=patterns, out_dir=tmp_path / "out")
    assert counts == {"loads": 2 + repairs, "runs": 1}
    written = Path(report.output).read_text()
    assert (SECRET not in written, OTHER_SECRET not in written) == (redactions, bool(patterns))
    assert report.tokens_after < report.tokens_before
    assert not repairs or api.check(report.output).faults == []


def test_the_commands_that_cut_nothing_run_no_cascade(source, tmp_path, monkeypatch):
    counts = count_work(monkeypatch)
    api.stats(source), api.check(source)
    assert counts == {"loads": 2}
    api.repair(source, tmp_path / "repaired.jsonl")
    assert counts == {"loads": 5}


@pytest.mark.parametrize(
    "path", [*(pytest.param(p, id=p.name) for p in sample_files()), *corpus_files()]
)
def test_no_reader_changes_the_records_that_redaction_reads_again(path):
    loaded = load_document(path.read_bytes())
    before = deepcopy((list(loaded.records), loaded.values, loaded.warnings, loaded.file_faults))
    read_document(loaded, ReadOptions(path=path))
    after = list(loaded.records), loaded.values, loaded.warnings, loaded.file_faults
    assert json.dumps(after, default=repr) == json.dumps(before, default=repr)
