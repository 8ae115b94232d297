"""An export beside its original, from the two files alone."""

import json

import pytest

from inspector import api
from inspector.analysis.review.differences import UNCHANGED, review_export, saving
from inspector.engine.copy_review import review_files
from inspector.engine.derived import derive
from inspector.engine.opened_file import open_file, weigh_file
from inspector.errors import InspectorError
from inspector.pruning.choices.protection import Protection
from inspector.pruning.plan import plan_for
from inspector.pruning.presets import AGGRESSIVE, FRESH, MODERATE
from inspector.pruning.session_choices import Budget
from inspector.pruning.stages.reason import Effect
from tests.builders import ClaudeLog, assistant, call, exchange, log_lines, result, user
from tests.store.support import save_choices
from tests.support import SAMPLES, exported, planned, sample_files, weighed

INCIDENT = SAMPLES / "anthropic-messages-incident.json"


def reviewed(first, second):
    opened = open_file(first)
    return review_files(opened, derive(opened, FRESH.choices), second)


def causes(review):
    return {d.original.index: d.cause for d in review.differences if d.original and d.stage}


def stages(plan):
    return {cut.part: cut.stage.title for cut in plan.cuts}


@pytest.mark.parametrize("path", sample_files(), ids=lambda path: path.name)
def test_each_message_finds_what_became_of_it_without_the_choices(path, tmp_path):
    plan = planned(weighed(path), MODERATE.choices)
    review = review_export(weighed(path), weigh_file(exported(plan, path, tmp_path)))
    pairs = [(d.original, d.copy) for d in review.differences if d.original]
    assert [original for original, _ in pairs] == list(plan.session.live)
    # Of two equal texts, the files alone cannot tell which one went.
    assert sorted((o.text, c.text) for o, c in pairs if c) == sorted(
        (part.text, text) for part in plan.session.live if (text := plan.text_of(part)) is not None
    )
    assert saving(review.differences) == pytest.approx(
        plan.tokens_before - plan.tokens_after, rel=0.02
    )


def test_a_command_line_export_is_reproduced_whatever_its_budget(tmp_path):
    api.prune(INCIDENT, budget="41%", output=tmp_path / "copy.json")
    review = reviewed(INCIDENT, tmp_path / "copy.json")
    choices = AGGRESSIVE.choices.but(budget=Budget(share=0.41))
    assert review.reproduced_by
    assert causes(review) == stages(
        plan_for(derive(open_file(INCIDENT), choices).cascade, choices.budget)
    )


def test_saved_choices_name_the_stages_when_the_export_is_the_open_file(tmp_path):
    choices = MODERATE.choices.with_setting("trim", "keep_tokens", 77).but(archive=False)
    plan = planned(weighed(INCIDENT), choices.but(budget=None))
    copy = exported(plan, INCIDENT, tmp_path)
    save_choices(INCIDENT, choices)
    review = reviewed(copy, INCIDENT)
    assert review.reproduced_by == "the original's present choices"
    assert causes(review) == stages(plan)


def test_stages_are_inferred_from_the_marks_when_nothing_reproduces_the_export(tmp_path):
    protection = Protection(recent_responses=5)
    choices = MODERATE.choices.with_setting("trim", "keep_tokens", 77).but(protection=protection)
    plan = planned(weighed(INCIDENT), choices.but(budget=None))
    review = reviewed(INCIDENT, exported(plan, INCIDENT, tmp_path))
    assert "inferred" in review.basis
    found, truth = causes(review), stages(plan)
    assert sum(title in found.get(index, "") for index, title in truth.items()) > 0.8 * len(truth)


def test_what_either_file_gained_since_is_not_taken_for_a_cut(tmp_path):
    turns = [turn for n in range(12) for turn in exchange(f"c{n}", log_lines(200, f"run{n}"))]
    original, copy = tmp_path / "original.json", tmp_path / "copy.json"
    original.write_text(json.dumps([user("Build it."), *turns, assistant("Built.")]))
    api.prune(original, output=copy)
    for path, later in ((original, user("And now?")), (copy, assistant("Resumed."))):
        path.write_text(json.dumps([*json.loads(path.read_text()), later]))
    review = reviewed(original, copy)
    assert review.reproduced_by
    assert {d.part.text: d.cause for d in review.differences[-3:]} == {
        "Built.": UNCHANGED,
        "And now?": "Only in the original",
        "Resumed.": "Only in the export",
    }


def test_an_original_that_was_compacted_since_is_compared_as_it_was(tmp_path):
    log = ClaudeLog().user("task")
    for n in range(12):
        log.assistant(f"a{n}", call(f"c{n}")).user(
            f"r{n}", result(f"c{n}", log_lines(200, f"x{n}"))
        )
    api.prune(log.assistant("done").saved(tmp_path), output=tmp_path / "copy.jsonl")
    log.boundary("boundary").user("summary", isCompactSummary=True).assistant("later")
    review = reviewed(log.saved(tmp_path), tmp_path / "copy.jsonl")
    assert causes(review)
    assert (review.differences[-1].part.text, review.differences[-1].cause) == ("done", UNCHANGED)


@pytest.mark.parametrize(
    ("other", "complaint"),
    [
        (SAMPLES / "openai-chat-data-analysis.json", "share no message"),
        (INCIDENT, "is the open file"),
        (SAMPLES / "README.md", "Cannot open"),
    ],
)
def test_a_file_that_is_no_export_of_it_is_refused(other, complaint):
    with pytest.raises(InspectorError, match=complaint):
        reviewed(INCIDENT, other)


@pytest.mark.parametrize("path", sample_files(), ids=lambda path: path.name)
def test_each_cut_fits_a_mark_of_its_stage_and_has_the_effect_that_it_states(path):
    session = weighed(path).session
    for cut in planned(weighed(path), AGGRESSIVE.choices.but(budget=None)).cascade.cuts:
        part, text = session.parts[cut.part], getattr(cut.change, "text", None)
        assert any(mark.fits(part, {session.layers[cut.part]}, text) for mark in cut.stage.marks), (
            cut
        )
        assert (cut.reason.effect in (Effect.DROPPED, Effect.SUMMARISED)) == (text is None)
        assert (cut.reason.effect is Effect.STUBBED) == (text or "").startswith("[pruned:")


def test_a_stage_is_named_for_a_part_that_lay_in_another_layer_when_it_was_cut(tmp_path):
    """Without the prompt after it, the long reply no longer ends a turn."""
    turns = [user("Explain."), assistant("Ready."), user("Go on."), assistant(log_lines(400, "a"))]
    later = [
        user("More."),
        *(t for n in range(8) for t in exchange(f"c{n}", "ok")),
        assistant("Done."),
    ]
    original, copy = tmp_path / "original.json", tmp_path / "copy.json"
    original.write_text(json.dumps([*turns, *later]))
    report = api.prune(original, preset="aggressive", budget="50%", output=copy)
    assert report.stopped_at == "replies"
    original.write_text(json.dumps([*turns, *later[1:]]))
    review = review_export(weighed(original), weighed(copy))
    assert causes(review)[3] == "Shorten answers"
