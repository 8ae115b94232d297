"""The fixed overhead has one name and one size everywhere, and is split as the file tells."""

import re

import pytest

from inspector.analysis.usage import (
    Composition,
    Grouping,
    fixed_overhead,
    groups_of,
    present_context,
)
from inspector.tokens.weights import weigh
from tests.builders import ClaudeLog, log_lines
from tests.support import session_of


def attach(log, kind, **payload):
    return log.add(kind, "attachment", attachment={"type": kind, **payload})


@pytest.fixture
def log():
    """Parts 1 to 3 are the tools, the skills and the memory."""
    log = ClaudeLog().user("p", "Mend the build")
    attach(log, "deferred_tools_delta", addedLines=[log_lines(30, "tool")])
    attach(log, "skill_listing", content=log_lines(20, "skill"))
    attach(log, "nested_memory", content=log_lines(10, "rule"))
    attach(log, "diagnostics", content="One warning")
    return log.assistant("a", log_lines(40), usage=30_000)


def test_claude_codes_listings_are_split_out_and_a_notice_is_not(log):
    weights = weigh(log.session())
    _, tools, skills, memory, notice, _ = weights.tokens
    sections = {"tools": tools, "skills": skills, "memory": memory, "unrecorded": weights.overhead}
    assert fixed_overhead(weights).sections == sections
    now = Composition(weights).now
    assert (now["overhead"], now["injected"]) == (sum(sections.values()), notice)
    groups = groups_of(present_context(weights), Grouping.KIND)
    assert {g.name: g.tokens for g in groups if g.category == "overhead"} == {
        "Fixed overhead: tools": tools,
        "Fixed overhead: skills": skills,
        "Fixed overhead: memory": memory,
        "Fixed overhead: not itemised": weights.overhead,
    }


def test_codexs_instructions_are_split_by_their_wrapping():
    def message(role, text):
        content = [{"type": "input_text", "text": text}]
        payload = {"type": "message", "role": role, "content": content}
        return {"type": "response_item", "payload": payload}

    meta = {"id": "s", "cwd": "/w", "base_instructions": {"text": "Be brief."}}
    session = session_of(
        [
            {"type": "session_meta", "payload": meta},
            message("developer", "<apps_instructions>None</apps_instructions>"),
            message("developer", "<skills_instructions>One</skills_instructions>"),
            message("user", "# AGENTS.md instructions for /w\n\n<INSTRUCTIONS>Tabs</INSTRUCTIONS>"),
            message("user", "<skills_instructions> is a tag that I would like to parse"),
        ]
    )
    assert session.preamble == {0: "system_prompt", 1: "tools", 2: "skills", 3: "memory"}


def test_stats_prints_the_split_and_its_json_keeps_the_kinds(log, run, tmp_path):
    path = log.saved(tmp_path)
    [report] = run("stats", path, "--json")[1]
    rows = re.findall(r"^ +([A-Z][a-z ]+?) +([\d,]+)(?: |$)", run("stats", path)[1], re.MULTILINE)
    printed = {name: int(size.replace(",", "")) for name, size in rows}
    split = [printed.pop(name) for name in ("Tools", "Skills", "Memory", "Not itemised")]
    assert split == list(report["fixed_overhead"].values())
    assert printed["Fixed overhead"] == sum(split)
    assert sum(printed.values()) == sum(report["tokens_by_kind"].values()) == report["tokens"]
    assert report["tokens_by_kind"]["overhead"] == split[-1]
