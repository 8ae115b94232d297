"""What must work once the toys are registered. Only `test_registration.py` runs these."""

import json

import pytest

from inspector import api
from inspector.analysis.review.differences import review_export
from inspector.engine.opened_file import weigh_file
from inspector.gui.cascade.panel import NAME, SAVING
from inspector.gui.widgets.badges import stage_colour, stage_number
from inspector.pruning.stages.registry import STAGES
from inspector.sharing.palette import PAPER
from tests.builders import assistant, exchange, user
from tests.gui.conftest import open_file, settle, styled_app, window

__all__ = ["open_file", "settle", "styled_app", "window"]

FRAMES = [f"  at step{number} (lib/steps.js:{number})\n" for number in range(40)]
TITLE = "Cut stack traces"


@pytest.fixture
def crash(tmp_path):
    """A synthetic session whose third exchange prints a deep trace."""
    outputs = [f"Step {number} is fine." for number in range(14)]
    outputs[2] = f"Halted.\n{''.join(FRAMES)}Exit 1"
    turns = [turn for number, text in enumerate(outputs) for turn in exchange(f"c{number}", text)]
    path = tmp_path / "crash.json"
    path.write_text(json.dumps([user("Run it."), *turns, assistant("It halts.")]))
    return path


def alone(run, crash, *flags):
    """Prunes with a budget that the toy stage meets by itself."""
    budget = weigh_file(crash).total - 100
    status, [report], _ = run("prune", crash, "--budget", budget, "--json", *flags)
    assert status == 0
    return report


def test_the_stage_prunes_and_is_reported(run, crash, tmp_path):
    report = alone(run, crash, "-o", "copy.json", "--html", "report.html")
    copy = "".join(part.text for part in weigh_file(tmp_path / "copy.json").session.live)
    assert f"Halted.\n{''.join(FRAMES[:3])}[pruned outer frames]\nExit 1" in copy
    assert "The outer frames of stack traces." in copy
    assert report["stopped_at"] == "frames"
    assert [stage["title"] for stage in report["stages"] if stage["messages_cut"]] == [TITLE]
    page = (tmp_path / "report.html").read_text()
    assert all(text in page for text in (TITLE, "deep trace from the call at #", "shortened"))
    assert len({PAPER.of_stage(name) for name in STAGES}) == len(STAGES)


@pytest.mark.parametrize(
    ("preset", "is_on"),
    [("light", False), ("moderate", True), ("aggressive", True), ("fresh", False)],
)
def test_each_preset_keeps_its_meaning(run, crash, preset, is_on):
    """The report tells, since a later stage may drop the call whose output this one shortened."""
    _, [report], _ = run("prune", crash, "--preset", preset, "--dry-run", "--json")
    assert any(s["name"] == "frames" and s["tokens_saved"] for s in report["stages"]) == is_on


def test_a_review_knows_the_stage_by_its_marks(run, crash, tmp_path):
    alone(run, crash, "-o", "copy.json")
    review = review_export(weigh_file(crash), weigh_file(tmp_path / "copy.json"))
    assert review.reproduced_by is None
    assert [(d.cause, d.outcome) for d in review.differences if d.stage] == [(TITLE, "shortened")]


def test_the_window_lists_the_stage_links_its_reason_and_builds_its_form(open_file, settle, crash):
    page = open_file(crash)
    workspace, item = page.workspace, page.cascade.items[1]
    trace = next(part for part in workspace.session.live if "Halted" in part.text)
    assert item.text(NAME) == TITLE
    assert "−" in item.text(SAVING)
    assert stage_number("frames") == 2
    assert len({stage_colour(name).name() for name in STAGES}) == len(STAGES)
    workspace.go_to(trace.index)
    assert f">#{trace.call + 1}</a> (stage: {TITLE})" in page.detail.reason.text()
    form = page.cascade.open_settings(item)
    form.fields["keep_frames"].setValue(5)
    form.close()
    settle()
    assert workspace.plan.cuts_of(trace)[0].change.text.count("  at step") == 5


@pytest.fixture
def chatter(throw_away_home):
    """A synthetic session in the toy format, where its agent keeps them."""
    messages = []
    for number in range(20):
        story = "".join(f"Line {line} of story {number} goes on.\n" for line in range(80))
        messages += [
            {"who": "user", "says": f"Story {number}?"},
            {"who": "assistant", "says": story},
        ]
    path = throw_away_home / ".parrot" / "stories.parrot"
    path.parent.mkdir()
    path.write_text(json.dumps({"perch": 7, "messages": messages}))
    return path


def test_the_format_is_detected_and_listed(run, chatter):
    assert api.check(chatter).format == "parrot"
    assert [(found.agent, found.id) for found in api.list_sessions()] == [("parrot", "stories")]


def test_the_format_is_pruned_and_exported_as_itself(run, chatter, tmp_path):
    status, _, _ = run("prune", chatter, "--budget", "50%", "-o", "copy.parrot")
    copy = json.loads((tmp_path / "copy.parrot").read_text())
    assert (status, copy["perch"]) == (0, 7)
    assert copy["messages"][-1] == json.loads(chatter.read_text())["messages"][-1]
    assert {tuple(message) for message in copy["messages"]} == {("who", "says")}
    assert (tmp_path / "copy.parrot").stat().st_size < 0.6 * chatter.stat().st_size


def test_sessions_convert_to_the_format_and_from_it(run, crash, chatter, tmp_path):
    assert "parrot" in run("prune", "--help")[1]
    assert run("prune", crash, "--to", "parrot", "-o", "crash.parrot")[0] == 0
    said = json.loads((tmp_path / "crash.parrot").read_text())["messages"]
    assert (said[0], said[-1]["says"]) == ({"who": "user", "says": "Run it."}, "It halts.")
    assert run("prune", chatter, "--to", "openai-chat", "-o", "chat.json")[0] == 0
    assert json.loads((tmp_path / "chat.json").read_text())["messages"][0]["content"] == "Story 0?"
