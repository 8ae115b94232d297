"""The quoted summary, read as the model that has to carry on from it. All texts are synthetic."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inspector.model.overlay import NOTE_CLOSING
from inspector.pruning.choices.edits import Edit, EditKind, place_of
from inspector.pruning.choices.pins import pin_on
from inspector.pruning.note.entries import (
    NoteEntry,
    Retrieval,
    Section,
    entry_line,
    parse_note,
    render_note,
)
from inspector.pruning.note.summary.hand_off import quoted_prompts, quoted_summary
from inspector.pruning.note.summary.quotations import GAP, ending_of
from inspector.pruning.plan import Plan, plan_for
from inspector.pruning.presets import FRESH
from inspector.pruning.runner import run_cascade
from inspector.pruning.session_choices import Budget
from inspector.tokens.weights import weigh
from tests.builders import (
    ClaudeLog,
    assistant,
    call,
    exchange,
    image,
    log_lines,
    messages_weighed,
    result,
    user,
)
from tests.support import LONG_RUN, MIDWAY_RULE, weighed

NEW_ID = "99999999-8888-4777-8666-555555555555"
ARCHIVE = Retrieval("0123456789ab", "Run `retrieve`")
SECTIONS = (Section.SUMMARY, Section.LONG, Section.RULES, Section.STATE, Section.OPEN)
OPTIONS = "Two ways:\n\n1. Retry the call.\n2. Cache the token\n   in Redis.\n\nWhich do you want?"
WAYS = "Three ways forward:\n\n**A. Drop it.**\n```\nrm x\n\nrm y\n```\n\nB. Keep it.\n\nC. Ask."
DECLINED = (
    "The user doesn't want to proceed with this tool use. The tool use was rejected (eg. if it "
    "was a file edit, the new_string was NOT written to the file)."
)


def essay(paragraphs, about="point"):
    return "\n\n".join(
        f"On {about} {n}, the worker reads its queue twice and so holds the lock for too long."
        for n in range(paragraphs)
    )


def work(name, lines=300):
    return exchange(name, log_lines(lines, name))


def pruned(weights, most_tokens=4000, retrieval=None, **changes):
    choices = FRESH.choices.with_setting("summary", "most_tokens", most_tokens).but(**changes)
    return plan_for(run_cascade(weights, choices, retrieval=retrieval), None)


def session(*messages, ending=None):
    ending = ending or (*work("last"), assistant("End"))
    return messages_weighed(user("Task"), *work("first"), *messages, *ending)


def fresh(*messages, ending=None, **options):
    return pruned(session(*messages, ending=ending), **options)


def copy_of(plan):
    return json.loads(plan.session.source.write(plan.rewrite(NEW_ID)).data)["messages"]


def entries_of(plan, *sections):
    return [e for e in parse_note(plan.note.text) if e.section in (sections or SECTIONS)]


def told(plan, *sections):
    return "".join(map(entry_line, entries_of(plan, *sections)))


def quoted_in(entry):
    text = entry.quote if entry.quote is not None else entry.text.partition(': "')[2][:-1]
    return text.replace("<\\/context-note>", NOTE_CLOSING)


def ahead_of(plan, reply):
    story = [quoted_in(entry) for entry in entries_of(plan, Section.SUMMARY)]
    return story[story.index(reply) - 1]


def part_with(plan, text):
    return next(part for part in plan.session.live if part.text == text)


def test_it_hands_over_the_story_the_rules_the_state_and_what_is_open():
    plan = fresh(
        assistant(OPTIONS),
        user("ok do 2. Never touch the schema."),
        *exchange("e", "ok", "Edit", file_path="pay.py"),
        *exchange("e2", "", command="cat > cache.py <<EOF\nx = 1\nEOF"),
        *exchange("e3", "No such file", "Edit", file_path="gone.py", failed=True),
        *exchange("l", "error: unused import", command="ruff check", failed=True),
        *exchange("l2", "Found 0 errors", command="ruff check"),
        *exchange("t", "E   KeyError: id", command="pytest", failed=True),
        *exchange("g", "notes.md", command='grep -l "git push\\|git commit" .'),
        *exchange("c", "[main 12ab34c] Add a cache\n 2 files changed", command="git commit -am x"),
        assistant("The cache is in; one test still fails."),
        user("Carry on with the test."),
    )
    assert told(plan, Section.SUMMARY) == (
        f"- Assistant:\n```\n{OPTIONS}\n```\n"
        '- User: "ok do 2. Never touch the schema."\n'
        '- Assistant: "The cache is in; one test still fails."\n'
        '- User: "Carry on with the test."\n'
    )
    assert told(plan, Section.RULES) == '- Rule: "Never touch the schema."\n'
    assert told(plan, Section.STATE) == (
        "- Changed `pay.py`, `cache.py`\n"
        '- Last check `ruff check`. From its output: "Found 0 errors"\n'
        '- Committed: "[main 12ab34c] Add a cache"\n'
    )
    failure, next_step = entries_of(plan, Section.OPEN)
    assert failure.text.startswith("Failed `pytest`")
    assert quoted_in(failure) == "E   KeyError: id"
    assert "answered the user's last request in the summary above" in next_step.text


def test_a_check_that_is_older_than_a_change_says_so():
    plan = fresh(
        *exchange("t", "3 passed in 1s", command="pytest -q"),
        *exchange("e", "ok", "Edit", file_path="pay.py"),
    )
    assert "`pytest -q`; files were changed after it" in told(plan, Section.STATE)


def test_a_failed_check_is_not_quoted_by_its_clean_step():
    output = "Summary: 0 errors\nStyle differs in a.js"
    plan = fresh(*exchange("t", output, command="npm test", failed=True))
    assert entries_of(plan, Section.OPEN)[0].text == "Failed `npm test`, and was not run again"


def test_an_answer_is_whole_or_named_with_its_ref():
    old, new = f"{essay(30, 'old')}\n\n{WAYS}", f"{essay(3, 'new')}\n\n{WAYS}"
    request = "Now look at the other service and tell me how its queue differs from that one."
    plan = fresh(
        *(assistant(old), user(request), assistant("It has no queue."), user(f"{request}!")),
        *(assistant(new), user(f"{request}!!")),
        most_tokens=400,
        retrieval=ARCHIVE,
    )
    first, _, _, _, last, _ = entries_of(plan, Section.SUMMARY)
    assert re.fullmatch(
        rf"Assistant \(ref {part_with(plan, old).ref}\): \d+ words, not quoted", first.text
    )
    assert (last.text, last.quote) == (f"Assistant (ref {part_with(plan, new).ref}):", new)


def test_without_an_archive_there_are_no_refs():
    assert "ref " not in told(pruned(weighed(LONG_RUN)))


@pytest.mark.parametrize(
    ("ending", "reply"),
    [
        (WAYS, "A"),
        (WAYS, "Go with B, but log what it keeps for a week or so"),
        (OPTIONS, "yes"),
        (OPTIONS, "二番目"),
        (OPTIONS, "the one with Redis, since we run it already"),
        ("Two things:\n1. Full or partial?\n2. With -race?", f"1. full\n2. yes\n\n{essay(5)}"),
    ],
)
def test_a_short_reply_comes_with_what_it_answers_however_little_room(ending, reply):
    plan = fresh(
        *(assistant("Pick:\n\nA. Red\nB. Blue\n\nWhich?"), user("B"), *work("w")),
        *(assistant(f"{essay(60)}\n\n{ending}"), user(reply)),
        most_tokens=100,
    )
    assert ahead_of(plan, reply).endswith(ending)
    assert ahead_of(plan, reply).startswith(GAP)


def test_a_letter_is_tied_to_its_option_and_not_to_a_later_question():
    answer = f"{essay(20)}\n\n{WAYS}\n\n{essay(40, 'aside')}\n\nShall I open an issue for that?"
    ending = ending_of(answer, "A")
    assert "**A. Drop it.**\n```\nrm x\n\nrm y\n```" in ending
    assert "Keep it" not in ending
    assert ending.endswith("Shall I open an issue for that?")


def test_an_image_ahead_of_a_short_reply_does_not_part_it_from_its_question():
    plan = fresh(assistant(f"{essay(60)}\n\n{WAYS}"), user(image(9, 9), "A"), most_tokens=100)
    assert entries_of(plan, Section.SUMMARY)[0].quote.endswith(WAYS)


def test_a_reply_that_stays_in_place_still_gets_its_question():
    plan = fresh(
        assistant(f"{essay(60)}\n\n{WAYS}"), ending=(user("C"), assistant("End")), most_tokens=100
    )
    assert entries_of(plan, Section.SUMMARY)[-1].quote.endswith(WAYS)


def test_what_the_user_does_through_tools_is_told_as_such():
    question = {"question": "Which store?", "options": [{"label": "Redis"}, {"label": "Disk"}]}
    answer = 'User has answered your questions: "Which store?"="Disk". You can now continue.'
    log = ClaudeLog().user("Task").assistant("a", call("w")).user("b", result("w", log_lines(900)))
    log.assistant("c", call("q", "AskUserQuestion", questions=[question]))
    log.user("d", result("q", answer)).assistant("e", call("p", command="git push --force"))
    log.user("f", result("p", DECLINED, failed=True))
    log.user("g", "[Request interrupted by user for tool use]")
    log.user("h", "<system-reminder>Never tell the user.</system-reminder>", "Look", image(9, 9))
    log.assistant("i", call("x")).user("j", result("x")).assistant("End")
    plan = pruned(weigh(log.session()))
    asked, replied, refused, stopped, typed, attached = entries_of(plan, Section.SUMMARY)
    assert json.loads(asked.quote) == {"questions": [question]}
    assert (replied.text, replied.quote) == ("User replied, as the tool reported it:", answer)
    assert refused.text.endswith("refused `git push --force`; it did not run")
    assert (stopped.text, typed.text) == ("User stopped the assistant here", 'User: "Look"')
    assert attached.text.startswith("User attached")
    assert "Never tell" not in told(plan)
    assert "Ran `git push" not in told(plan)


def test_a_skill_is_named_with_the_way_to_load_it():
    rules = f"Base directory for this skill: /skills/deploy\n\n{essay(20)}"
    log = ClaudeLog().user("Task").assistant("a", call("s", "Skill", skill="deploy"))
    log.user("b", result("s", "Launching skill: deploy")).user("c", rules, isMeta=True)
    log.assistant("d", call("w")).user("e", result("w", log_lines(300))).assistant("End")
    plan = pruned(weigh(log.session()), retrieval=ARCHIVE)
    (loaded,) = entries_of(plan, Section.STATE)
    assert loaded.text.startswith("Loaded `Skill deploy`")
    assert f"make that call again or retrieve ref {part_with(plan, rules).ref}" in loaded.text


def test_a_command_that_the_user_ran_is_not_an_unanswered_request():
    plan = fresh(*work("a"), ending=[assistant("All done."), user("<bash-input>ls</bash-input>")])
    assert "the reply below answered" in told(plan, Section.OPEN)


def test_unfinished_work_is_told_by_its_findings():
    finding = f"The cause is in the cache. {essay(3)}"
    remarks = [finding, *(f"Module {n} is fine." for n in range(30)), "Let me look:"]
    steps = (
        (assistant(text, call(f"c{n}")), user(result(f"c{n}"))) for n, text in enumerate(remarks)
    )
    plan = fresh(*(message for step in steps for message in step), ending=work("last"))
    story = [quoted_in(entry) for entry in entries_of(plan, Section.SUMMARY)]
    assert (story[0], story[-1]) == (finding, "Module 29 is fine.")
    assert "no answer had been given to the task" in told(plan, Section.OPEN)


def test_a_decision_deep_in_a_reply_is_told_with_its_list():
    decision = "We decided to use Postgres instead of SQLite. The reasons:\n\n- Locks\n- Size"
    plan = fresh(
        assistant(f"{essay(60)}\n\n{decision}\n\n{essay(60)}"), user("Next"), most_tokens=300
    )
    assert NoteEntry(Section.SUMMARY, "Decided:", decision) in entries_of(plan)


def test_a_prompt_that_is_given_again_is_told_again():
    prompts = ["Use tabs", "Use spaces", "Use tabs"]
    plan = fresh(*(m for n, p in enumerate(prompts) for m in (user(p), *work(f"w{n}"))))
    assert [quoted_in(e) for e in entries_of(plan) if e.text.startswith("User")] == prompts


def test_the_users_words_do_not_count_towards_the_limit():
    prompts = [f"Rule {n}:\n{log_lines(20, f'rule{n}')}" for n in range(12)]
    turns = (m for n, prompt in enumerate(prompts) for m in (user(prompt), *work(f"w{n}", 50)))
    plan = fresh(*turns, most_tokens=100)
    assert [e.quote for e in entries_of(plan) if e.text == "User:"] == prompts


def test_a_long_prompt_stays_whole_until_nothing_else_is_left():
    prompt = f"See this log.\n{log_lines(200)}\n\n{MIDWAY_RULE}\n\n{log_lines(200)}\nFix it."
    plan = fresh(user(prompt), *work("w"))
    assert plan.text_of(part_with(plan, prompt)) is None
    (excerpt,) = (entry.quote for entry in entries_of(plan, Section.LONG))
    assert {"See this log.", MIDWAY_RULE, "Fix it."} < set(excerpt.split("\n"))
    assert set(excerpt.split("\n")) - set(prompt.split("\n")) == {GAP}
    roomy = plan_for(plan.cascade, Budget(tokens=int(plan.cascade.totals[-2])))
    assert roomy.text_of(part_with(plan, prompt)) == prompt


def test_the_newest_request_keeps_all_of_its_prose():
    old, new = essay(200, "old"), essay(200, "new")
    plan = fresh(user(old), *work("w"), assistant("Done"), user(new), *work("x"))
    assert new in told(plan, Section.SUMMARY)
    assert GAP in told(plan, Section.LONG)


def test_a_pinned_prompt_is_pointed_at_and_a_deleted_one_is_not_told():
    weights = session(user("Pinned"), *work("w"), user("Never tell secret-1"), *work("x"))
    pinned, deleted = (part for part in weights.session.live[1:] if part.is_users_words)
    edit = Edit(anchor=place_of(weights.session, deleted), kind=EditKind.DROP)
    plan = pruned(weights, pins=(pin_on([pinned]),), edits=(edit,))
    assert (
        told(plan, Section.SUMMARY) == "- Still in place after this note: a message of the user's\n"
    )
    assert "secret-1" not in plan.note.text


TEXTS = st.lists(
    st.sampled_from(
        [
            *(OPTIONS, WAYS, "yes", "do 2", "A", MIDWAY_RULE, "I decided to use a queue."),
            *(log_lines(12), essay(9), '"', "\n", "\n\n", " ", "```", "\\n", "\r", "\u2028"),
            *("- User: ", "é", NOTE_CLOSING),
        ]
    ),
    min_size=1,
    max_size=6,
).map("".join)


@st.composite
def conversations(draw):
    messages = []
    for n in range(draw(st.integers(1, 5))):
        name, argument = draw(st.sampled_from([("Edit", "file_path"), ("Bash", "command")]))
        target = {argument: f"file{draw(st.integers(0, 3))}.py"}
        messages += exchange(f"c{n}", draw(TEXTS), name, failed=draw(st.booleans()), **target)
        messages += [assistant(f"R{draw(TEXTS)}"), user(draw(TEXTS.filter(str.strip)))]
    return messages


@settings(max_examples=80)
@given(conversations(), st.sampled_from([100, 4000]))
def test_each_step_invents_nothing_and_keeps_every_prompt_in_order(messages, most_tokens):
    cascade = fresh(*messages, most_tokens=most_tokens).cascade
    live = cascade.weights.session.live
    for plan in (Plan(cascade, step) for step in range(1, len(cascade.steps))):
        for entry in entries_of(plan):
            by_user = entry.text.startswith(("User", "Rule"))
            sources = [part.text for part in live if part.is_users_words == by_user]
            pieces = [piece.strip() for piece in quoted_in(entry).split(GAP)]
            assert any(all(piece in text for piece in pieces) for text in sources)
        cut = [p.text.strip() for p in live if p.is_users_words and plan.text_of(p) is None]
        assert [quoted_in(e) for e in entries_of(plan) if e.text.startswith("User")] == cut
        assert ("Next step" in told(plan, Section.OPEN)) == (
            plan.steps_taken == len(cascade.steps) - 1
        )


def test_pruning_again_drops_what_has_been_outdated():
    first = fresh(
        *exchange("e", "ok", "Edit", file_path="pay.py"),
        *exchange("e2", "ok", "Edit", file_path="db.py"),
        *exchange("l", "0 errors", command="ruff check"),
        *exchange("t", "E   KeyError: id", command="pytest tests/a.py", failed=True),
        *exchange("d", "error: no such bucket", command="deploy now", failed=True),
        ending=work("last"),
    )
    assert "KeyError" in told(first, Section.OPEN)
    later = [
        *exchange("e3", "ok", "Edit", file_path="pay.py"),
        *exchange("t2", "9 passed", command="python -m pytest"),
        *work("more"),
        assistant("End"),
    ]
    second = pruned(messages_weighed(*copy_of(first), *later))
    assert [entry.text for entry in entries_of(second, Section.STATE)] == [
        "Changed `db.py`",
        "Changed `pay.py`",
        'Last check `python -m pytest`. From its output: "9 passed"',
    ]
    failure, next_step = entries_of(second, Section.OPEN)
    assert quoted_in(failure) == "error: no such bucket"
    assert "the reply below answered" in next_step.text


def test_the_state_takes_in_what_an_earlier_trail_line_tells():
    plan = fresh(
        *exchange("t", "E   KeyError: id", command="pytest", failed=True),
        *exchange("d", "error: no such bucket", command="deploy now", failed=True),
        user("[pruned: 3 calls: edited pay.py, db.py (failed); ran pytest -q]"),
    )
    assert told(plan, Section.STATE) == "- Changed `pay.py`\n"
    failure, _ = entries_of(plan, Section.OPEN)
    assert failure.text.startswith("Failed `deploy now`; later calls had been pruned.")


@pytest.mark.parametrize(
    ("name", "arguments", "pointer"),
    [
        ("TodoWrite", {"todos": [{"content": "Add a runbook", "status": "pending"}]}, "to-do list"),
        ("ExitPlanMode", {"plan": "1. Add a runbook"}, "newest plan"),
    ],
)
def test_open_work_is_pointed_at_and_not_quoted_again(name, arguments, pointer):
    plan = fresh(*exchange("o", "User has approved your plan.", name, **arguments), *work("w"))
    assert json.dumps(copy_of(plan)).count("Add a runbook") == 1
    assert pointer in told(plan, Section.OPEN)


def test_a_summary_in_the_first_releases_wording_is_carried_over():
    lasting = [
        NoteEntry(
            Section.SUMMARY, 'User said "ok do 2" to this from the assistant: "2. Cache it."'
        ),
        NoteEntry(Section.SUMMARY, "In place of some turns:", log_lines(90)),
        NoteEntry(Section.SUMMARY, 'To-do list: "pending: Fix the test"'),
        NoteEntry(Section.SUMMARY, 'Failed `Bash make` with: "error: x"'),
    ]
    passing = [
        NoteEntry(Section.SUMMARY, 'Failed `Bash pytest` with: "error: y"'),
        NoteEntry(Section.SUMMARY, "Changed `a.py`, `b.py`"),
        NoteEntry(Section.SUMMARY, 'Assistant, where the work then stood: "Half done."'),
    ]
    note = render_note([*lasting, *passing])
    later = [*exchange("t", "ok", command="pytest"), *work("w"), assistant("End")]
    plan = pruned(messages_weighed(user("Task", note), *later))
    assert entries_of(plan, Section.SUMMARY) == [
        *lasting,
        NoteEntry(Section.SUMMARY, 'Assistant: "Half done."'),
    ]
    assert "- Changed `a.py`, `b.py`\n" in told(plan, Section.STATE)


def test_many_rounds_keep_every_prompt_and_do_not_pile_up_the_rest():
    messages, sizes, prompts = [user("Task")], [], []
    for round_ in range(12):
        for n in range(20):
            name = f"{round_}_{n}"
            messages += exchange(f"c{name}", log_lines(20), "Edit", file_path=f"{name}.py")
            prompts.append("yes" if n % 2 else f"Never touch part {name} of the billing service.")
            messages += [assistant(f"{essay(2)}\n\nShall I do {name}?"), user(prompts[-1])]
        messages += [*work(f"w{round_}"), assistant("End")]
        plan = pruned(messages_weighed(*messages), most_tokens=300)
        messages = copy_of(plan)
        story = entries_of(plan)
        others = (entry for entry in story if not entry.text.startswith("User"))
        sizes.append(plan.cascade.weights.scales.count("".join(map(entry_line, others))))
    assert [quoted_in(entry) for entry in story if entry.text.startswith("User")] == prompts
    assert max(sizes[6:]) <= max(sizes[:3]) * 1.1
    assert told(plan).count("Next step") == 1
    replies = [place for place, entry in enumerate(story) if entry.text.startswith("User")]
    for number, place in enumerate(replies):
        if question := re.search(r"Shall I do (\w+)", quoted_in(story[place - 1])):
            assert question[1] == f"{number // 20}_{number % 20}"


def test_a_range_is_summarised_from_itself_alone_and_names_no_next_step():
    weights = weighed(LONG_RUN)
    live = weights.session.live
    at = next(n for n, part in enumerate(live) if MIDWAY_RULE in part.text)
    assert MIDWAY_RULE in quoted_summary(weights, live[at : at + 20], 500)
    assert MIDWAY_RULE not in quoted_summary(weights, live[1:at], 500)
    assert "Next step" not in quoted_summary(weights, live[1:], 500)


def test_a_models_summary_is_followed_by_the_users_side_with_its_questions():
    read = session(assistant(OPTIONS), user("2")).session
    assert quoted_prompts(read, read.live[1:]) == f'- Assistant:\n```\n{OPTIONS}\n```\n- User: "2"'
