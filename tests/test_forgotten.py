import pytest

from inspector.analysis.forgotten import forgotten_by
from inspector.analysis.forgotten_report import forgotten_lines, forgotten_report
from inspector.analysis.losses.lost import Loss
from inspector.export.verification import previewed_content
from inspector.pruning.anchors import Passage
from inspector.pruning.choices import Budget
from inspector.pruning.pins import Pin, PinKind, pin_on, pin_on_passage
from inspector.pruning.plan import Plan
from inspector.pruning.presets import AGGRESSIVE, FRESH, MODERATE
from inspector.tokens.weights import weigh
from tests.builders import ClaudeLog, assistant, exchange, messages_weighed, user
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
        assistant("We decided to poll. See OPS-77 and retry_limit."),
    )
    plan = planned(weights, ROOMY.but(budget=Budget(tokens=10**6), pins=pins))
    return EndedEarly(plan.cascade, plan.steps_taken)


def texts(forgotten):
    return {loss: [item.text for item in lost] for loss, lost in forgotten.absent.items()}


def test_each_sort_of_loss_is_listed_with_the_important_first():
    forgotten = forgotten_by(ended_early())
    assert texts(forgotten) == {
        Loss.CONSTRAINT: [RULE],
        Loss.DECISION: ["We decided to poll."],
        Loss.ERROR: [ERROR],
        Loss.FILE: ["src/queue.py", "src/db.py"],
        Loss.IDENTIFIER: ["OPS-77", "retry_limit", "fetch_rows"],
    }
    assert [w.text for w in forgotten.task_warnings] == ["Your latest request (#3) is cut."]
    assert forgotten.oldest.number == 2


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
