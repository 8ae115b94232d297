"""Whatever is edited in whichever format, the copy reads back as previewed, without a fault."""

import json
import random
import re

import pytest

from inspector.analysis.faults.structure import find_faults
from inspector.analysis.turns import turn_outline
from inspector.engine.attempts import with_edit
from inspector.engine.opened_file import weigh_file
from inspector.model.layers import Layer
from inspector.model.part import Action, Kind
from inspector.pruning.choices.edits import TURN_EDITS, EditKind
from inspector.pruning.choices.pins import pin_on
from inspector.pruning.choices.protection import Protection
from inspector.pruning.session_choices import Budget
from inspector.pruning.summary_span import replaceable, with_summary
from tests.engine.decisions.support import ONLY_EDITS, Desk, opened_once
from tests.support import corpus_files, sample_files

SOURCES = [*(pytest.param(path, id=path.name) for path in sample_files()), *corpus_files()]
MESSAGE_EDITS = [kind for kind in EditKind if kind not in TURN_EDITS]
TEXTS = ('Say "this" instead,\nwith a \\ and 日本語.', '{\n  "command": "ls \\"a b\\""\n}')


def edit_at_random(desk, chance, rounds=16):
    live, choices = desk.session.live, desk.choices
    for _ in range(rounds):
        kind, start = chance.choice(MESSAGE_EDITS), chance.randrange(len(live))
        parts = live[start : start + chance.choice((1, 1, 4, 12))]
        text = chance.choice(TEXTS) if kind is EditKind.REWRITE else None
        choices = with_edit(desk.cascade, choices, parts, kind, text).choices
    desk.choose(choices)


def assert_sound_copy(desk, folder):
    copy = weigh_file(desk.export(folder)).session
    assert len(find_faults(copy)) <= len(find_faults(desk.session))
    assert {d.kind for d in copy.file_faults} <= {d.kind for d in desk.session.file_faults}
    for part in desk.session.live:
        text = desk.plan.text_of(part)
        if text not in (None, part.text):
            assert not part.sealed_chars
            if part.kind is Kind.TOOL_CALL:
                assert part.tool.action is not Action.WRITE
                assert not part.text.startswith("{") or isinstance(json.loads(text), dict)
    return copy


@pytest.mark.parametrize("path", SOURCES)
def test_random_edits_export_as_previewed(path, tmp_path):
    for seed in (0, 2):
        chance = random.Random(f"{path.name} {seed}")
        protection = Protection(opening_responses=seed, recent_responses=1)
        desk = Desk(opened_once(path), ONLY_EDITS.but(protection=protection))
        desk.choose(pins=(pin_on([chance.choice(desk.session.live)]),))
        edit_at_random(desk, chance)
        if seed:
            desk.choose(budget=Budget(share=0.5), stages={})
        assert not desk.cascade.refused
        assert_sound_copy(desk, tmp_path)


@pytest.mark.parametrize("path", SOURCES)
def test_any_edits_of_turns_leave_a_sound_and_true_copy(path, tmp_path):
    desk, chance = Desk(opened_once(path)), random.Random(path.name)
    session, turns = desk.session, turn_outline(desk.session).turns
    desk.choose(pins=(pin_on([chance.choice(session.live)]),))
    edit_at_random(desk, chance, rounds=2)
    kinds = [EditKind.REDUCE, EditKind.DROP_TURN, None, EditKind.KEEP]
    chance.shuffle(kinds)
    for at, kind in enumerate(kinds):
        if kind:
            desk.edit_turns(kind, *(turn.number for turn in turns[at::4]))
        elif span := replaceable(
            desk.cascade, desk.choices, [part for turn in turns[at::4] for part in turn.parts]
        ):
            desk.choose(with_summary(session, desk.choices, span, "It went well.", None))
    for changes in ({}, {"budget": Budget(share=0.3), "stages": {}}):
        plan = desk.choose(**changes).plan
        assert not desk.cascade.refused
        assert_sound_copy(desk, tmp_path)
        for cut in plan.cuts:
            part = session.parts[cut.part]
            if cut.stage.is_users and cut.stage.leaves_trail:
                assert part.index not in desk.cascade.pinned
                assert session.layers[part.index] is not Layer.OPEN_WORK
                assert part.kind not in (Kind.USER, Kind.TOOL_CALL) or plan.line_for(part)


@pytest.mark.parametrize("path", SOURCES)
def test_a_session_can_end_anywhere(path, tmp_path):
    desk, chance = Desk(opened_once(path)), random.Random(path.name)
    live = desk.session.live
    early = [part for part in live if part.index <= desk.cascade.opening_end + 4][-5::2]
    for last in (live[0], *early, *chance.choices(live, k=2)):
        protection = Protection(opening_responses=chance.choice((0, 3)))
        desk.choices = desk.choices.but(protection=protection)
        desk.end_after(last)
        assert_sound_copy(desk, tmp_path)
        assert desk.plan.text_of(last) is not None or last.kind is Kind.REASONING
        assert all(
            desk.plan.text_of(p) is None for p in live if p.index >= desk.cascade.outline.end
        )
        following = [r for r in desk.session.responses if r[0].index > last.index]
        assert all(desk.plan.text_of(part) is None for later in following[3:] for part in later)


@pytest.mark.parametrize("path", SOURCES)
def test_a_redacted_word_is_nowhere_in_the_copy(path, tmp_path):
    desk, chance = Desk(opened_once(path)), random.Random(path.name)
    texts = (p.text for p in desk.session.live if p.tool or p.kind is Kind.USER)
    words = sorted(
        {w for text in texts for w in re.findall(r"(?<![\w\\])[a-z]+[./-][a-z./-]{6,}", text)}
    )
    values = [v for w in chance.sample(words, min(3, len(words))) for v in values_of(desk, w)]
    if not values:
        pytest.skip("it holds no telling word")
    edit_at_random(desk, chance, rounds=3)
    edited = {cut.part for cut in desk.plan.cuts}
    desk.redact(*values)
    assert not [warning for warning in desk.derived.warnings() if "short" not in warning]
    assert len(edited - {cut.part for cut in desk.plan.cuts}) == len(desk.derived.warnings())
    assert_sound_copy(desk, tmp_path)
    written = "".join(file.read_text() for file in tmp_path.iterdir())
    assert "REDACTED" in written
    assert not [value for value in values if value in written + desk.choices.model_dump_json()]


def values_of(desk, text):
    return desk.derived.cleaner.haystack.values_of_text(text)
