import pytest

from inspector.analysis.losses.forgotten import forgotten_by
from inspector.analysis.losses.forgotten_report import forgotten_lines, forgotten_report
from inspector.analysis.losses.lost_item import LossKind
from inspector.analysis.losses.suggestions import suggested_pins
from inspector.analysis.losses.titles import title_of
from inspector.engine.export.verification import previewed_content
from inspector.pruning.choices.anchors import Passage
from inspector.pruning.choices.edits import Edit, EditKind, place_of
from inspector.pruning.choices.pins import Pin, PinKind, pin_on, pin_on_passage
from inspector.pruning.choices.protection import Protection
from inspector.pruning.plan import Plan
from inspector.pruning.presets import AGGRESSIVE, FRESH, MODERATE
from inspector.pruning.session_choices import Budget, Strategy
from inspector.sharing import html_report
from inspector.tokens.weights import weigh
from tests.builders import (
    ClaudeLog,
    assistant,
    call,
    exchange,
    image,
    messages_weighed,
    result,
    user,
)
from tests.support import LONG_RUN, planned, unpruned, weighed

RULE = 'Never rename the "id" column.'
ERROR = "fatal: could not lock the index"
ROOMY = MODERATE.choices.but(budget=Budget(share=1))


class EndedEarly(Plan):
    """Keeps two messages and the note, whatever the stages would do."""

    def text_of(self, part):
        return part.text if part.index < 2 else None


def ended_early(*pins):
    weights = messages_weighed(
        user("Move the nightly export over to the new queue."),
        assistant("I will start with get_user."),
        user(f"Also make the export retry twice on a timeout. {RULE}"),
        *exchange("a", "def get_user(): fetch_rows()", "Read", file_path="src/db.py"),
        *exchange("b", "ok", "Write", file_path="src/queue.py", content="x"),
        *exchange("c", ERROR, failed=True, command="git commit"),
        assistant("We decided to poll. See OPS-77 and retry_limit for the input/output."),
    )
    plan = planned(weights, ROOMY.but(budget=Budget(tokens=10**6), pins=pins))
    return EndedEarly(plan.cascade, plan.steps_taken)


def texts(forgotten):
    return {loss: [item.text for item in lost] for loss, lost in forgotten.absent.items()}


def test_each_sort_of_loss_is_listed_with_the_important_first():
    forgotten = forgotten_by(ended_early())
    assert texts(forgotten) == {
        LossKind.CONSTRAINT: [RULE],
        LossKind.DECISION: ["We decided to poll."],
        LossKind.ERROR: [ERROR],
        LossKind.FILE: ["src/queue.py", "src/db.py"],
        LossKind.IDENTIFIER: ["OPS-77", "retry_limit", "fetch_rows"],
    }
    assert [w.text for w in forgotten.task_warnings] == ["Your latest request (#3) is cut."]
    assert forgotten.oldest.number == 2


def prose(subject, lines):
    return "\n".join(
        f"Point {n} on {subject} weighs {n * 7919} against the rest." for n in range(lines)
    )


def busy_session():
    todos = [{"content": "Migrate the invoices", "status": "pending"}]
    return messages_weighed(
        user("Move the nightly export over to the new queue."),
        assistant("Yes"),
        user("Would a queue or a cron job suit <b>this</b> export better?", image(80, 60)),
        assistant(f"We decided to poll the queue.\n{prose('queues', 30)}"),
        user("ok"),
        assistant("Done."),
        user("Then carry on with the move, and tell me when it is done."),
        *exchange("s", prose("style", 30), "Skill", skill="house-style"),
        *exchange("r", prose("callers", 60), "Task", description="Map the callers", prompt="Go"),
        *exchange("n", "Nothing found.", "Task", description="Look for dead code", prompt="Go"),
        assistant(
            "We decided to batch the rows.", call("w", "Write", file_path="q.py", content="x")
        ),
        user(result("w")),
        *exchange("e", "ok", "Edit", file_path="q.py", old_string="x", new_string="y"),
        *exchange("f", "No match", "Edit", failed=True, file_path="z.py", old_string="x"),
        *exchange("t", "ok", "Write", file_path="/tmp/try.py", content="x"),
        *exchange("c", ERROR, failed=True, command="git commit"),
        *exchange("l", "ok", "TodoWrite", todos=todos),
        assistant("Half way."),
    )


def trimmed(weights, *pins):
    choices = MODERATE.choices.but(strategy=Strategy.TRIM_OLDEST, budget=Budget(tokens=10**6))
    plan = planned(weights, choices.but(pins=pins))
    return KeepsOnlyPins(plan.cascade, plan.steps_taken)


class KeepsOnlyPins(EndedEarly):
    def text_of(self, part):
        return part.text if part.index in self.cascade.pinned else super().text_of(part)


def test_what_a_person_would_miss_comes_in_their_words_and_once():
    forgotten = forgotten_by(trimmed(busy_session()))
    asked = "Would a queue or a cron job suit <b>this</b> export better?"
    assert [(lost.what, lost.text, lost.part.number) for lost in forgotten.missed] == [
        ("The to-do list", "Migrate the invoices", 26),
        ("A discussion", asked, 3),
        ("A decision", "We decided to batch the rows.", 15),
        ("An image that you attached", asked, 4),
        ("A subagent's report", "Map the callers", 12),
        ("A failure that nothing mended", ERROR, 25),
        ("A loaded skill", "house-style", 10),
        ("A file that was written", "q.py", 18),
    ]
    assert [warning.text for warning in forgotten.task_warnings] == [
        "Your latest request (#8) is cut."
    ]
    assert "q.py" not in [name.text for name in forgotten.names]


def test_each_entry_leaves_the_list_once_it_is_pinned():
    weights = busy_session()
    missed = forgotten_by(trimmed(weights)).missed
    for lost in missed:
        left = forgotten_by(trimmed(weights, lost.pin())).missed
        assert [each.what for each in left] == [each.what for each in missed if each is not lost]


def test_a_quotation_in_the_note_counts_as_kept():
    weights = busy_session()
    report = weights.session.parts[11]
    for share, is_listed in ((0.1, True), (0.9, False)):
        pin = pin_on_passage(Passage(report, 0, int(len(report.text) * share)))
        parts = [lost.part for lost in forgotten_by(trimmed(weights, pin)).missed]
        assert (report in parts) == is_listed


def test_a_changed_file_is_not_missed_while_a_later_view_shows_it():
    read = exchange("r", prose("rows", 9), "Read", file_path="q.py")
    write = exchange("w", "ok", "Write", file_path="q.py", content=prose("rows", 60))
    for calls, position, missed in ((write + read, 5, []), (read + write, 3, ["q.py"])):
        weights = messages_weighed(user("Go"), assistant("Yes"), *calls, assistant("Done."))
        plan = trimmed(weights, pin_on([weights.session.parts[position]]))
        assert [lost.text for lost in forgotten_by(plan).missed] == missed


def test_scratch_files_are_not_missed_and_tests_come_after_the_code():
    def written(name, lines):
        return exchange(name, "ok", command=f"cat > {name} <<'END'\n{prose(name, lines)}\nEND")

    calls = (
        *written("test_app.py", 20),
        *written("app.py", 10),
        *written("probe.py", 30),
        *exchange("a", "ok", command="python probe.py"),
        *written("notes.txt", 30),
        *exchange("b", "ok", command="rm -f notes.txt"),
    )
    plan = trimmed(messages_weighed(user("Go"), assistant("Yes"), *calls))
    assert [lost.text for lost in forgotten_by(plan).missed] == ["app.py", "test_app.py"]


def test_what_the_user_deleted_is_neither_listed_nor_suggested():
    weights = messages_weighed(
        user("Move the nightly export over to the new queue."),
        assistant("Yes"),
        user(f"The vault is in the attic, behind the clock. {RULE}", image(80, 60)),
        assistant(prose("vaults", 30)),
        user("Now finish the move, and tell me when it is done."),
        assistant("Done."),
    )
    deletion = Edit(kind=EditKind.DROP, anchor=place_of(weights.session, weights.session.parts[2]))
    choices = ROOMY.but(edits=(deletion,), protection=Protection(recent_responses=1))
    plan = planned(weights, choices)
    plan = EndedEarly(plan.cascade, plan.steps_taken)
    missed = forgotten_by(plan).missed
    assert [lost.what for lost in missed] == ["An answer", "An image that you attached"]
    assert not any("attic" in lost.text for lost in missed)
    assert suggested_pins(plan) == []


def test_a_shortened_paste_is_missed_only_with_the_users_own_sentences():
    asked = "Why does the nightly export stop at this point?"
    prompt = f"{asked}\n```\n{prose('rows', 40)}\n```\nIt began on Monday."
    last = user("Now finish the move, and tell me when it is done.")
    weights = messages_weighed(
        user(RULE + " And port it."), assistant("Yes"), user(prompt), assistant("No"), last
    )
    part = weights.session.parts[2]
    opening, ending = Passage(part, 0, 400), Passage(part, len(prompt) - 19, len(prompt))
    for passages, missed in (([opening], ["Part of your message"]), ([opening, ending], [])):
        plan = trimmed(weights, *map(pin_on_passage, passages))
        assert [lost.what for lost in forgotten_by(plan).missed] == missed


def test_many_of_one_sort_do_not_hide_the_others():
    talk = (
        message
        for n in range(30)
        for message in (user(f"What do you make of idea number {n}?"), assistant(prose(n, 20)))
    )
    report = exchange("r", prose("callers", 60), "Task", description="Map the callers", prompt="Go")
    weights = messages_weighed(user("Go"), assistant("Yes"), *report, *talk)
    kinds = [item.kind for item in forgotten_report(trimmed(weights)).missed.items]
    assert kinds[:5] == ["discussion"] * 3 + ["report", "discussion"]


def test_the_terminal_and_the_page_show_the_list():
    plan = trimmed(busy_session())
    lines = list(forgotten_lines(forgotten_report(plan)))
    assert lines[:2] == ["Forgotten:", "  Your latest request (#8) is cut."]
    assert "  A subagent's report: Map the callers (#12)" in lines
    section = html_report(plan).partition("<h2>Forgotten</h2>")[2].partition("</section>")[0]
    assert "Map the callers" in section
    assert "&lt;b&gt;this" in section


def test_the_offered_pins_bring_everything_back():
    pins = [item.pin() for lost in forgotten_by(ended_early()).absent.values() for item in lost]
    assert len(pins) == 8
    assert not any(forgotten_by(ended_early(*pins)).absent.values())


def test_nothing_is_forgotten_when_nothing_is_cut():
    report = forgotten_report(unpruned(messages_weighed(user(RULE), assistant("get_user"))))
    assert list(forgotten_lines(report)) == ["Nothing of note is lost."]


@pytest.mark.parametrize("preset", [AGGRESSIVE, FRESH], ids=lambda preset: preset.name)
def test_the_report_is_bounded_and_true_of_the_copy(preset):
    plan = planned(weighed(LONG_RUN), preset.choices)
    report, copy = forgotten_report(plan), "\n".join(text for _, text in previewed_content(plan))
    assert report.identifiers.total > len(report.identifiers.items) == 20
    for item in (*report.identifiers.items, *report.files.items):
        assert item.text in plan.session.parts[item.message - 1].text
        assert item.text not in copy
    oldest = plan.session.parts[report.oldest_surviving_message - 1]
    assert plan.text_of(oldest) == oldest.text


def test_a_task_behind_a_compaction_is_warned_of_until_it_is_pinned():
    log = ClaudeLog().user("task", f"Port the billing job to the new queue. {RULE}").assistant("a")
    log.boundary("b").user("s", "This session is being continued from a previous conversation.")
    weights = weigh(log.assistant("c").session())
    task = weights.session.parts[0]
    report = forgotten_report(unpruned(weights))
    assert report.task_warnings == ["The task (#1) is only in history."]
    assert [(item.text, item.in_context) for item in report.constraints.items] == [(RULE, False)]
    for pin in (pin_on([task]), pin_on_passage(Passage(task, 0, 38), PinKind.TASK)):
        assert forgotten_by(planned(weights, ROOMY.but(pins=(pin,)))).task_warnings == ()


def test_a_file_that_opens_with_a_summary_is_warned_of_until_a_note_states_the_task():
    summary = user("This session is being continued from a previous conversation.")
    weights = messages_weighed(summary, assistant("Yes"))
    stated = ROOMY.but(pins=(Pin(kind=PinKind.TASK, note="Port the job."),))
    assert len(forgotten_by(unpruned(weights)).task_warnings) == 1
    assert forgotten_by(planned(weights, stated)).task_warnings == ()


def missed_of(*messages):
    weights = messages_weighed(user("Go"), assistant("Yes"), *messages)
    return [lost.text for lost in forgotten_by(trimmed(weights)).missed]


def delegated(errand, subject="callers"):
    return exchange(errand, prose(subject, 60), "Task", description=errand, prompt="Go")


@pytest.mark.parametrize(
    ("errand", "lasts"),
    [
        ("Review the queue", True),
        ("Find why the export stalls", True),
        ("Find the config files", False),
        ("Implement the retry", False),
        ("Phase 2: the worker", False),
    ],
)
def test_a_chores_report_is_missed_only_until_the_agent_has_answered(errand, lasts):
    assert missed_of(user("On"), *delegated(errand)) == [errand]
    assert missed_of(user("On"), *delegated(errand), assistant("Done.")) == [errand] * lasts


@pytest.mark.parametrize(("changed", "is_missed"), [("src/queue.py", False), ("src/db.py", True)])
def test_a_report_on_files_that_were_changed_since_is_not_missed(changed, is_missed):
    edit = exchange("e", "ok", "Edit", file_path=changed, old_string="x", new_string="y")
    missed = missed_of(user("On"), *delegated("Map it", "queue.py"), *edit, assistant("Done."))
    assert ("Map it" in missed) == is_missed


def test_a_review_comes_before_a_survey():
    reports = *delegated("Review the queue"), *delegated("Map the callers", "calls")
    assert missed_of(user("On"), *reports) == ["Review the queue", "Map the callers"]


def test_only_the_skill_in_use_is_missed():
    skills = [m for n in ("plan", "build") for m in exchange(n, prose(n, 30), "Skill", skill=n)]
    assert missed_of(user("On"), *skills, assistant("Done.")) == ["build"]
    later = user("Next"), assistant("Done."), user("Next"), assistant("Done.")
    assert missed_of(user("On"), *skills, assistant("Done."), *later) == []


@pytest.mark.parametrize(
    ("opening", "is_missed"),
    [("Two designs fit.", True), ("All six tests pass.", False), ("Wait, that is wrong.", False)],
)
def test_progress_and_thinking_aloud_are_no_explanation(opening, is_missed):
    remark = assistant(f"{opening}\n{prose('rows', 30)}", call("a", command="ls"))
    assert len(missed_of(user("On"), remark, user(result("a")), assistant("Done."))) == is_missed


def test_the_text_of_a_pull_request_is_no_changed_file():
    assert missed_of(*exchange("w", "ok", "Write", file_path="pr-body.md", content="x")) == []


def test_a_report_that_lists_its_changes_is_a_chores():
    account = f"## Changes made\n{prose('rows', 60)}"
    report = exchange("r", account, "Task", description="The worker", prompt="Go")
    assert missed_of(user("On"), *report, assistant("Done.")) == []


def test_a_long_path_is_titled_by_its_end():
    path = "/home/ann/projects/billing/services/export/queue.py"
    weights = messages_weighed(
        user("Go"), assistant("Yes"), *exchange("w", "ok", "Write", file_path=path, content="x")
    )
    (lost,) = forgotten_by(trimmed(weights)).missed
    assert (lost.text, lost.title) == (path, "…/services/export/queue.py")


def test_an_attached_file_is_titled_by_its_name():
    assert title_of("<path>/home/ann/app/queue.py</path>\nimport os").startswith("…/queue.py")
