"""A copy does not inherit usage from history that its source lacks."""

import pytest

from inspector import api
from tests.agents.harness.resume import resume
from tests.builders import ClaudeLog, call, log_lines, result

pytestmark = pytest.mark.agent


def test_claude_code_compacts_the_source_and_not_its_copy(tmp_path):
    log = ClaudeLog().user("carry on", parent="gone")
    for n in range(12):
        log.assistant(f"c{n}", call(f"t{n}")).user(f"r{n}", result(f"t{n}", log_lines(60, f"s{n}")))
    source = log.assistant("done", usage=196_000).saved(tmp_path)
    copy = api.prune(source, out_dir=tmp_path).output
    assert len(resume("claude", tmp_path, session=source, model=log.model)) > 1
    assert len(resume("claude", tmp_path, session=copy, model=log.model)) == 1
