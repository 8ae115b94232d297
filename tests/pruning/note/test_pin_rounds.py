"""Pruning a pruned file again and again loses no pin and doubles none."""

import json

import pytest

from inspector import api
from inspector.engine.opened_file import weigh_file
from inspector.engine.starting_choices import with_carried_pins
from inspector.model.part import Kind
from inspector.pruning.choices.anchors import Passage
from inspector.pruning.choices.pin_rules import Rule
from inspector.pruning.choices.pins import Pin, PinKind, held_parts, pin_on, pin_on_passage
from inspector.pruning.note.entries import Section, parse_note
from inspector.pruning.note.pin_entries import carried_pins
from inspector.pruning.presets import AGGRESSIVE, FRESH
from inspector.store.saved_choices import write_choices
from tests.builders import ClaudeLog, assistant, call, exchange, log_lines, result, user
from tests.support import as_lines, exported, planned, sample_files

ROUNDS = 10
NOTE = "Ask first.\n```\nWhat was cut:\n- nothing\n```\nnaïve 🙂"


def outputs_of(turn):
    marked = f"LEDGER entry {turn}\n{log_lines(20, f'kept{turn}')}"
    return [marked, *(log_lines(60, f"t{turn}x{n}") for n in range(5))]


def grow_anthropic(path, turn):
    messages = json.loads(path.read_text()) if path.exists() else []
    messages.append(user(f"Do step {turn}, carefully."))
    for n, output in enumerate(outputs_of(turn)):
        messages += exchange(f"c{turn}_{n}", output)
    path.write_text(json.dumps([*messages, assistant(f"Step {turn} is done.")]))


def grow_openai(path, turn):
    messages = json.loads(path.read_text()) if path.exists() else []
    messages.append({"role": "user", "content": f"Do step {turn}, carefully."})
    for n, output in enumerate(outputs_of(turn)):
        function = {"name": "sh", "arguments": json.dumps({"command": f"run {turn} {n}"})}
        calls = [{"id": f"c{turn}_{n}", "type": "function", "function": function}]
        messages.append({"role": "assistant", "content": None, "tool_calls": calls})
        messages.append({"role": "tool", "tool_call_id": f"c{turn}_{n}", "content": output})
    path.write_text(json.dumps([*messages, {"role": "assistant", "content": f"{turn} is done."}]))


def grow_claude(path, turn):
    log = ClaudeLog()
    if path.exists():
        log.records = [json.loads(line) for line in path.read_text().splitlines()]
        log.last = next(record["uuid"] for record in reversed(log.records) if "uuid" in record)
    later = {"seconds": turn * 86_400}
    log.user(f"u{turn}", f"Do step {turn}, carefully.", **later)
    for n, output in enumerate(outputs_of(turn)):
        log.assistant(f"a{turn}_{n}", call(f"c{turn}_{n}"), **later)
        log.user(f"r{turn}_{n}", result(f"c{turn}_{n}", output), **later)
    path.write_bytes(as_lines(log.assistant(f"end{turn}", **later).records))


def quoted(session):
    entries = (e for e in parse_note(session.note.text) if e.section is Section.PINNED)
    return sorted((entry.text.partition(",")[0], entry.quote) for entry in entries)


@pytest.mark.parametrize("same_choices_each_round", [False, True])
@pytest.mark.parametrize("grow", [grow_anthropic, grow_openai, grow_claude])
def test_ten_rounds_with_new_turns_between_them(grow, same_choices_each_round, tmp_path):
    path = tmp_path / "0.json"
    grow(path, 0)
    results = [p for p in weigh_file(path).session.live if p.kind is Kind.TOOL_RESULT]
    passage, whole = Passage(results[1], 700, 900), results[2]
    pins = (
        Pin(kind=PinKind.TASK, note=NOTE),
        pin_on_passage(passage, PinKind.DECISION),
        pin_on([whole]),
        Pin(rule=Rule(by="pattern", value=r"LEDGER entry \d+\n")),
    )
    choices = tmp_path / "choices.json"
    write_choices(choices, AGGRESSIVE.choices.but(pins=pins))
    for turn in range(1, ROUNDS + 1):
        grow(path, turn)
        copy = tmp_path / f"{turn}.json"
        report = api.prune(
            path,
            choices=choices if same_choices_each_round or turn == 1 else None,
            preset=("aggressive", "fresh", "moderate")[turn % 3],
            archive=False,
            output=copy,
        )
        path, session = copy, weigh_file(copy).session
        texts = [part.text for part in session.live]
        assert not [warning for warning in report.warnings if "pinned message" in warning]
        assert quoted(session) == [("Decision", passage.text), ("Task", NOTE)]
        assert sum(text.startswith("<context-note>") for text in texts) == 1
        assert texts.count(whole.text) == 1
        assert all(texts.count(outputs_of(past)[0]) == 1 for past in range(turn + 1))
        assert len(carried_pins(session)) == len(pins)
    assert not set(texts) & {output for past in range(ROUNDS) for output in outputs_of(past)[3:]}
    assert passage.part.text not in texts


@pytest.mark.parametrize("path", sample_files(), ids=lambda path: path.name)
def test_every_format_carries_pins_while_more_are_added(path, tmp_path):
    weights = weigh_file(path)
    first, second, *_ = (p for p in weights.session.live if p.kind is Kind.TOOL_RESULT)
    passage = Passage(first, 0, min(len(first.text), 200))
    added, notes = (pin_on_passage(passage, PinKind.IDENTIFIER), pin_on([second])), []
    for round_ in range(ROUNDS):
        notes.append(f"{round_}: {NOTE}")
        choices = with_carried_pins(weights.session, FRESH.choices)
        choices = choices.but(pins=(*choices.pins, *added, Pin(note=notes[-1])))
        path, added = exported(planned(weights, choices), path, tmp_path), ()
        weights = weigh_file(path)
    session = weights.session
    assert quoted(session) == [*(("Constraint", n) for n in notes), ("Identifier", passage.text)]
    held = held_parts(session, carried_pins(session))
    assert [session.parts[index].text for index in sorted(held)] == [
        part.text for part in pair_with_text_of(second, weights)
    ]


def pair_with_text_of(pinned, weights):
    return weights.session.pair_of(next(p for p in weights.session.live if p.text == pinned.text))
