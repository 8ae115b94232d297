"""What every format must do, shown on every sample and every real file."""

import re
import subprocess
import sys
from dataclasses import replace
from functools import partial

import pytest

from inspector.analysis.faults.structure import find_faults
from inspector.engine.export import previewed_content
from inspector.engine.opened_file import weigh_file
from inspector.formats.registry import CONVERSIONS, FORMATS, READABLE
from inspector.model.faults import FaultKind
from inspector.model.overlay import DROP
from inspector.model.part import OUTPUT_KINDS, Kind
from inspector.pruning.choices.pins import held_parts, pin_on
from inspector.pruning.note.pin_entries import carried_pins
from inspector.pruning.presets import AGGRESSIVE, PRESETS
from inspector.pruning.session_choices import Budget
from inspector.tokens.weights import weigh
from tests.support import (
    LONG_RUN,
    corpus_files,
    exported,
    planned,
    sample_files,
    session_of,
    unpruned,
    weighed,
)

samples = pytest.mark.parametrize("path", sample_files(), ids=lambda path: path.name)
every_file = pytest.mark.parametrize(
    "path", [*(pytest.param(path, id=path.name) for path in sample_files()), *corpus_files()]
)


def content(session):
    return [(part.role, part.text) for part in session.live]


def test_each_format_has_a_sample_named_after_it():
    detected = {path.name: session_of(path.read_bytes()).format for path in sample_files()}
    assert set(detected.values()) == {known.NAME for known in READABLE.values()}
    assert all(name.startswith(found) for name, found in detected.items())


def test_each_module_is_named_after_its_format():
    assert all(name == known.NAME for name, known in {**READABLE, **CONVERSIONS}.items())
    assert len({*READABLE, *CONVERSIONS}) == len(FORMATS)


def test_a_command_imports_no_other_agents_format(tmp_path):
    script = (
        "import sys; from inspector.cli.main import main\ntry: main()\nfinally: print(*sys.modules)"
    )
    command = [sys.executable, "-c", script, "prune", LONG_RUN, "-o", tmp_path / "copy.jsonl"]
    imported = subprocess.check_output(command, text=True).split()
    agents = [name for name in FORMATS if name.startswith("agents.")]
    assert [name for name in agents if f"inspector.formats.{name}" in imported] == agents[:1]


@samples
def test_a_sample_is_a_sound_conversation_with_tools(path):
    session = weighed(path).session
    assert {Kind.USER, Kind.TOOL_CALL, Kind.TOOL_RESULT} <= {part.kind for part in session.live}
    assert (find_faults(session), session.file_faults, session.warnings) == ([], (), ())


@samples
def test_the_source_of_a_call_shows_its_input(path):
    session = weighed(path).session
    for call in (part for part in session.parts if part.kind is Kind.TOOL_CALL):
        words = re.findall(r"(?<![\\\w])[a-z]{4,}", call.text)
        raw = session.source.raw(call.index)
        assert [word for word in words if word not in raw] == []


@every_file
def test_ids_are_unique_and_every_part_shows_its_source(path):
    session = weighed(path).session
    assert len({part.id for part in session.parts}) == len(session.parts)
    assert all(
        session.source.raw(part.index) for part in session.parts[:: len(session.parts) // 20 + 1]
    )


@every_file
def test_a_copy_with_nothing_cut_reads_the_same(path, tmp_path):
    weights = weighed(path)
    copy = weigh_file(exported(unpruned(weights), path, tmp_path))
    assert copy.session.format == weights.session.format
    assert content(copy.session) == content(weights.session)
    assert copy.total == weights.total


@every_file
@pytest.mark.parametrize(
    "choices",
    [AGGRESSIVE.choices.but(budget=Budget(share=0.5)), *(p.choices for p in PRESETS.values())],
    ids=["half", *PRESETS],
)
def test_a_pruned_copy_reads_as_previewed(path, choices, tmp_path):
    plan = planned(weighed(path), choices)
    copy = weigh_file(exported(plan, path, tmp_path))
    assert copy.session.format == plan.session.format
    assert content(copy.session) == previewed_content(plan)
    assert copy.total == plan.tokens_after
    assert len(find_faults(copy.session)) <= len(find_faults(plan.session))


@samples
def test_a_sample_halves_and_its_copy_prunes_again_with_one_note_and_its_pin(path, tmp_path):
    weights = weighed(path)
    results = [part for part in weights.session.live if part.kind is Kind.TOOL_RESULT]
    pinned = results[len(results) // 3]
    choices = AGGRESSIVE.choices.but(budget=Budget(share=0.5), pins=(pin_on([pinned]),))
    plan = planned(weights, choices)
    assert plan.met
    first = exported(plan, path, tmp_path)
    copy = weigh_file(first)
    again = planned(copy, AGGRESSIVE.choices.but(pins=carried_pins(copy.session)))
    session = weigh_file(exported(again, first, tmp_path)).session
    assert sum(part.text.startswith("<context-note>") for part in session.live) == 1
    assert pinned.text in [
        session.parts[i].text for i in held_parts(session, carried_pins(session))
    ]


@samples
def test_cleared_output_survives_in_no_display_copy(path, tmp_path):
    plan = planned(weighed(path), PRESETS["aggressive"].choices)
    kept = "\n".join(text for _, text in previewed_content(plan))
    written = exported(plan, path, tmp_path).read_text(encoding="utf-8")
    cut = (part for part in plan.session.live if part.kind in OUTPUT_KINDS)
    # Stretches that JSON spells as they are, so that a copy cannot hide behind escapes.
    plain = {run for part in cut for run in re.findall(r"[A-Za-z0-9_.,:= -]{16,}", part.text)}
    gone = [run.strip() for run in plain if run.strip() not in kept]
    assert gone
    assert [line for line in gone if line in written] == []


@samples
def test_an_unanswered_call_can_be_given_a_failed_result(path):
    """The result is taken out with the writer itself, where the format lets the two part."""
    weights = weighed(path)
    session = weights.session
    call = next(part for part in session.live if part.kind is Kind.TOOL_CALL and part.editable)
    results = {part.index: DROP for part in session.pair_of(call) if part is not call}
    rewrite = partial(replace, unpruned(weights).rewrite("5b0f0e0a-0000-4000-8000-000000000001"))
    broken = session_of(session.source.write(rewrite(overlay=results)).data)
    open_calls = [
        broken.parts[f.near] for f in find_faults(broken) if f.kind is FaultKind.UNANSWERED_CALL
    ]
    assert [part.text for part in open_calls] == [call.text]

    answers = {open_calls[0].index: "Interrupted: no result was recorded."}
    fix = replace(
        unpruned(weigh(broken)).rewrite("5b0f0e0a-0000-4000-8000-000000000002"), answers=answers
    )
    mended = session_of(broken.source.write(fix).data)
    assert find_faults(mended) == []
    [answer] = [part for part in mended.live if "no result was recorded" in part.text]
    assert (answer.kind, mended.parts[answer.call].text) == (Kind.ERROR, call.text)
