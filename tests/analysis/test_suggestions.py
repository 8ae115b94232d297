import json

import pytest

from inspector.analysis.losses.remains import Remains
from inspector.analysis.losses.suggestions import possible_pins, suggested_pins
from inspector.api import prune
from inspector.pruning.choices.pins import Pin, pin_on
from inspector.pruning.note.open_errors import open_errors
from inspector.pruning.presets import AGGRESSIVE, MODERATE
from inspector.pruning.session_choices import Budget, Strategy
from tests.builders import assistant, call, exchange, log_lines, messages_weighed, result, user
from tests.support import planned, unpruned

RULE = "Never push to main."
FAILED = "FAILED tests/test_db.py::test_retry - assert 1 == 2"
TRIMMING = MODERATE.choices.but(strategy=Strategy.TRIM_OLDEST, budget=Budget(share=0.3))


def work(name, count):
    return [m for n in range(count) for m in exchange(f"{name}{n}", log_lines(60, f"{name}{n}"))]


def suggested(weights, choices):
    return [lost.text for lost in suggested_pins(planned(weights, choices))]


def possible(*messages):
    return [lost.text for lost in possible_pins(Remains(unpruned(messages_weighed(*messages))))]


def errors(*messages):
    return [found.text for found in open_errors(messages_weighed(user("Go"), *messages).session)]


def test_only_what_the_choices_would_lose_is_suggested():
    opening = user("Port the job. Always run the linter."), assistant("Yes")
    weights = messages_weighed(*opening, user(f"{RULE} See OPS-12."), *work("a", 30))
    assert suggested(weights, MODERATE.choices) == []
    assert suggested(weights, TRIMMING) == [RULE, "OPS-12"]
    rule, _ = suggested_pins(planned(weights, TRIMMING))
    assert suggested(weights, TRIMMING.but(pins=(rule.pin(), Pin(note="OPS-123")))) == ["OPS-12"]
    assert suggested(weights, TRIMMING.but(pins=(Pin(note="It is OPS-12"),))) == [RULE]
    assert suggested(weights, TRIMMING.but(pins=(pin_on([rule.part]),))) == []


@pytest.mark.parametrize(("ticket", "is_lost"), [("issue #46", False), ("issue #4", True)])
def test_a_ticket_whose_address_stays_is_not_suggested(ticket, is_lost):
    opening = user("Fix https://example.com/o/r/issues/46"), assistant("Yes")
    weights = messages_weighed(*opening, user(f"Close {ticket}."), *work("a", 30))
    assert suggested(weights, TRIMMING) == [ticket] * is_lost


def test_accepted_pins_push_no_other_rule_out(tmp_path):
    rules = [f"Never touch the table called ledger_{n} in any of the schemas." for n in range(60)]
    turns = (m for rule in rules for m in (user(rule), assistant(log_lines(6, rule[28:38]))))
    source, copy = tmp_path / "chat.json", tmp_path / "copy.json"
    source.write_text(json.dumps([user("Port the job."), assistant("Yes"), *turns]))
    report = prune(source, budget="60%", strategy="trim_oldest", pin_suggested=True, output=copy)
    assert report.met
    assert [rule for rule in rules if rule not in copy.read_text()] == []


@pytest.mark.parametrize(
    "said",
    [
        "Let's go with option 2.",
        "let's go with the recommendations",
        "Don't commit yet.",
        "Review the diff. Do not make changes.",
        "CI is red, make sure to fix it!",
        "Let me write up what we agreed on.",
        "Login failed: the token must start with abc",
        "Nice, make sure to update the plan and push.",
        "The log is in out.txt (don't read it all).",
        "DO NOT HALLUCINATE",
        "don't check this in",
        "yes, let's go with A",
        "this shouldn't need a lock",
        "Don't show the border.",
        "Make sure the page loads.",
        "The footer should not have a shadow.",
        "Find the cause, do not guess.",
        "Let's use the script to fill the table.",
        "let's switch to tabs",
        "In the header, use the short name instead of the id.",
        "This report must fit on one page.",
        "Do 2, don't post a comment.",
        "It hangs no matter what I try.",
        "A customer saw the dialog come up twice in one morning without touching the keyboard.",
        "Is that part of OPS-12?",
        "Leave a comment and mention OPS-12.",
    ],
)
def test_words_that_mean_nothing_alone_or_later_are_not_suggested(said):
    assert possible(user(said), assistant("Yes")) == []


@pytest.mark.parametrize(
    "rule",
    [
        "Do not touch the billing module.",
        "Make sure to run the linter before each commit.",
        "Don't edit the generated files (they are rebuilt).",
        "The API must stay compatible with version 2.",
        "Don't push without asking.",
        "Do not add new dependencies.",
        "Make sure you don't edit the lock file.",
        "Make sure it builds, and don't touch the schema.",
        "Don't print the token, because the logs are public.",
        "When you change the generated client under the api folder, do not reformat it.",
        "Move the nightly export and its report over to the new queue, but do not touch billing.",
        "Carry on, only stop if a test fails.",
        "Do separate commits for each module.",
        "Keep backwards compatibility with the old files.",
        "I'd rather we vendor the parser.",
        "I'm fine breaking the old flags.",
    ],
)
def test_a_plain_rule_or_choice_is_suggested(rule):
    assert possible(user(rule), assistant("Yes")) == [rule]


def test_a_rule_that_was_given_twice_is_suggested_once():
    said = user("never push to main"), assistant("Yes"), user(RULE), assistant("Yes")
    assert possible(*said) == [RULE]


def test_a_stored_prompt_gives_no_rules_but_a_long_brief_does():
    body = f"{'The job reads rows. ' * 90}\n## Rules\n- {RULE}\n"
    assert possible(user(f"# Port the job\n## Background\n{body}")) == [RULE]
    assert possible(user(f"# Review\n## Usage\n{body}## Output format\nA table.")) == []


def test_the_agents_listed_decision_needs_a_reason():
    reasoned = "Rows go in batches because the link is slow."
    listed = assistant(f"## Design decisions\n- The worker is one binary.\n- {reasoned}")
    assert possible(user("Plan it"), listed) == [reasoned]


def test_the_surest_suggestions_lead():
    said = user(f"Avoid tabs. See OPS-12. {RULE}"), assistant("Yes")
    assert possible(*said) == [RULE, "OPS-12", "Avoid tabs."]


def test_a_numbered_point_is_no_ticket():
    review = "### Issue #1: stale cache\n**Bug #2**: a race\nI will mend bug #2 and open PR #14."
    opened = exchange("a", "https://example.com/o/r/pull/14", command="gh pr create")
    pasted = user("Fix issue #31 too.\n\n## Issue #3: a leak\n1. Bug #4 - a typo")
    assert possible(user("Review it"), *opened, assistant(review), pasted) == [
        "issue #31",
        "PR #14",
    ]


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("ffprobe a.mp4", "zsh:1: command not found: ffprobe"),
        ("npm run gen", 'error: Script not found "gen"'),
        ("tar --fast x", "tar: error: unrecognized option '--fast'"),
        ("git rev-parse @{u}", "fatal: no upstream configured for branch 'x'"),
        ("python /tmp/try.py", "ValueError: bad row"),
        ("python -c 'import x; x.go()'", "ValueError: bad row"),
        ('grep -n "type\\|func" a.go', "error: something odd"),
        ("npm test", "Failed: 0"),
        ("open a.html", "error: no application can open it"),
        ("bun verify", "core:test: 0 fail"),
    ],
)
def test_a_slip_is_no_open_error(command, output):
    assert errors(*exchange("a", output, failed=True, command=command)) == []


@pytest.mark.parametrize(
    ("later", "is_open"),
    [("make test", False), ("npm run check", False), ("make lint", True), ("git add tests", True)],
)
def test_a_check_is_settled_by_another_way_of_running_it(later, is_open):
    failing = exchange("a", FAILED, failed=True, command="pytest -x")
    assert errors(*failing, *exchange("b", "ok", command=later)) == [FAILED] * is_open


def test_an_option_called_format_settles_no_lint():
    failing = exchange("a", FAILED, failed=True, command="make lint")
    assert errors(*failing, *exchange("b", "ok", command="sips -s format png a.svg")) == [FAILED]


def test_a_run_that_never_started_settles_nothing():
    failing = exchange("a", FAILED, failed=True, command="pytest -x")
    slip = exchange("b", "sh: pytest: command not found", failed=True, command="pytest")
    assert errors(*failing, *slip) == [FAILED]


@pytest.mark.parametrize(("command", "is_open"), [("git merge x", False), ("git push", True)])
def test_a_commit_settles_a_merge_but_not_a_push(command, is_open):
    line = "error: could not finish the step"
    failing = exchange("a", line, failed=True, command=command)
    assert errors(*failing, *exchange("b", "ok", command="git commit")) == [line] * is_open


@pytest.mark.parametrize(("command", "is_open"), [("curl example.com", False), ("pytest", True)])
def test_much_later_work_leaves_all_but_a_failed_check_behind(command, is_open):
    edits = [exchange(f"e{n}", "ok", "Write", file_path=f"{n}.py", content="x") for n in range(25)]
    failing = exchange("a", FAILED, failed=True, command=command)
    assert errors(*failing, *(m for edit in edits for m in edit)) == [FAILED] * is_open


@pytest.mark.parametrize(
    "said",
    [
        [assistant("Going with the hard switch then."), user("Fine")],
        [assistant("Hm"), user("Do not ask the user what to do in any case.")],
        exchange("a", "ELIFECYCLE Test failed. See above for more details.", failed=True),
        exchange("a", "\x1b[33mSuite 7: Compatibility Errors\x1b[0m", failed=True),
    ],
)
def test_what_says_nothing_alone_or_is_not_the_users_own_is_not_suggested(said):
    assert possible(user("Go"), *said, assistant("End")) == []


def test_of_a_long_pasted_document_only_the_standing_rules_are_suggested():
    document = f"Do not look for bugs in any file.\n\n{'The job is slow. ' * 90}\n\n{RULE}"
    assert possible(user("Go"), assistant("Hm"), user(document), assistant("End")) == [RULE]


def test_a_rule_is_quoted_without_the_go_ahead_before_it():
    assert possible(user("ok, let's add it, never push to main")) == ["never push to main"]


def chat(turns):
    return [m for n in range(turns) for m in (user(f"Now step {n}"), assistant("Yes"))]


@pytest.mark.parametrize(
    ("rule", "lasts"),
    [
        ("The label must wrap at the edge.", False),
        ("Each label must wrap at the edge.", True),
        ("The API must stay compatible.", True),
        ("Do not touch the billing module.", True),
        ("No toques la base de datos.", True),
    ],
)
def test_a_requirement_of_one_request_lapses_and_a_rule_does_not(rule, lasts):
    assert possible(user(rule), assistant("Yes"), *chat(1)) == [rule]
    assert possible(user(rule), assistant("Yes"), *chat(9)) == [rule] * lasts


def test_only_the_newest_ticket_that_was_given_as_work_is_suggested():
    said = user("Fix OPS-11."), assistant("Yes"), user("Now work on OPS-12, which OPS-13 blocks.")
    viewed = exchange("a", "ok", command="gh issue view 63")
    assert possible(*said, *viewed, assistant("It is much like issue #63.")) == ["OPS-12"]


OLD_FAILURE = "The failure in `test_upload` is pre-existing, since it needs a bucket."


@pytest.mark.parametrize(
    ("remark", "is_pitfall"),
    [
        (OLD_FAILURE, True),
        ("The `sync` test is flaky and fails one time in ten.", True),
        ("The replica does not support `VACUUM`, so I skip it there.", True),
        ("I'll finish, then mention the pre-existing `sync` failure.", False),
        ("Those failures are pre-existing.", False),
        ("Let me check whether the `sync` failure is pre-existing.", False),
        ("There are 0 errors, and the `any` warnings are pre-existing.", False),
        ("I fixed the pre-existing `sync` failure too.", False),
        ("The `load` helper does not accept a path. I will add that.", False),
        ("It does not support `VACUUM`.", False),
    ],
)
def test_what_the_agent_learnt_the_hard_way_is_suggested(remark, is_pitfall):
    assert possible(user("Go"), assistant(remark)) == [remark] * is_pitfall


@pytest.mark.parametrize(
    ("answer", "is_lost"), [("Done.", True), ("Done, but for one pre-existing failure.", False)]
)
def test_a_pitfall_is_suggested_once_and_only_if_no_answer_retells_it(answer, is_lost):
    def remark(name, text):
        return assistant(text, call(name, command="ls")), user(result(name))

    remarks = *remark("x", "The `upload` errors are pre-existing."), *remark("y", OLD_FAILURE)
    weights = messages_weighed(user("Go"), *remarks, *work("a", 30), assistant(answer))
    choices = AGGRESSIVE.choices.but(budget=Budget(share=0.15))
    found = suggested_pins(planned(weights, choices))
    assert [lost.text for lost in found] == [OLD_FAILURE] * is_lost
    assert suggested(weights, choices.but(pins=tuple(lost.pin() for lost in found))) == []


@pytest.mark.parametrize(
    ("tool", "command", "is_suggested"),
    [("Bash", "pytest", True), ("Bash", "git merge x", False), ("mcp__db__query", "x", False)],
)
def test_a_failure_that_was_worked_around_is_not_suggested(tool, command, is_suggested):
    failing = exchange("a", FAILED, tool, failed=True, command=command)
    edit = exchange("e", "ok", "Write", file_path="a.py", content="x")
    assert possible(user("Go"), *failing, *edit) == [FAILED] * is_suggested
