import pytest

from inspector.analysis.turns import turn_outline
from inspector.analysis.usage import fixed_overhead
from inspector.pruning.presets import AGGRESSIVE
from tests.builders import ClaudeLog, assistant, exchange, image, messages_weighed, user
from tests.support import planned, sample_files, session_of, weighed


def labels(session):
    return [turn.label for turn in turn_outline(session).turns]


def test_turns_are_numbered_from_the_first_prompt():
    messages = [user("Fix\nthe  build"), *exchange("a", "ok"), assistant("Fixed."), user("Thanks")]
    session = session_of({"system": "Be brief.", "messages": messages})
    assert labels(session) == ["Before the first prompt", "1 Fix the build", "2 Thanks"]
    outline = turn_outline(session)
    assert [turn.span for turn in outline.turns] == [range(1), range(1, 5), range(5, 6)]
    assert [turn.number for turn in outline.turns_holding([5, 2, 3])] == [1, 2]


def test_a_picture_belongs_to_its_prompt_and_an_interruption_to_the_turn_that_it_stopped():
    log = ClaudeLog().user("one").assistant("a").user("stop", "[Request interrupted by user]")
    session = log.user("two", image(9, 9), "Like this").assistant("b").session()
    assert [len(turn.parts) for turn in turn_outline(session).turns] == [3, 3]


def test_a_command_names_a_turn_only_if_nothing_else_was_typed():
    messages = user("/model"), user("Add a test"), assistant("Done."), user("/review")
    assert labels(messages_weighed(*messages).session) == ["1 Add a test", "2 /review"]


@pytest.mark.parametrize("path", sample_files(), ids=lambda path: path.name)
def test_the_turns_add_up_to_the_context(path):
    plan = planned(weighed(path), AGGRESSIVE.choices)
    outline, overhead = turn_outline(plan.session), fixed_overhead(plan.cascade.weights).tokens
    assert [part for turn in outline.turns for part in turn.parts] == list(plan.session.live)
    assert overhead + outline.tokens_before(plan).sum() == plan.tokens_before
    assert overhead + outline.tokens_after(plan).sum() + plan.note_tokens == plan.tokens_after


def test_a_title_leaves_out_what_an_editor_put_ahead_of_the_prompt():
    prompt = user("# Files mentioned by the user:\n## a.png\n## My request for Codex:\nCrop it")
    [turn] = turn_outline(messages_weighed(prompt, assistant("Done")).session).turns
    assert turn.title == "Crop it"


def test_work_that_follows_a_compaction_is_not_said_to_precede_the_first_prompt():
    summary = user("This session is being continued from a previous conversation. Summary: x")
    session = messages_weighed(summary, assistant("Going on"), user("Thanks")).session
    assert labels(session) == ["Continued from a summary", "1 Thanks"]


def test_a_title_has_no_marks_of_markdown():
    prompt = user("## Mend **all** of [a.py](src/a.py) and `src/**/*.py`")
    [turn] = turn_outline(messages_weighed(prompt, assistant("Done")).session).turns
    assert turn.title == "Mend all of a.py and src/**/*.py"
