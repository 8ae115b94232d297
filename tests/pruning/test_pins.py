"""Notes, passages, rules and history, in one export."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inspector import api
from inspector.engine.starting_choices import with_carried_pins
from inspector.errors import UsageError
from inspector.pruning.choices import pin_rules
from inspector.pruning.choices.anchors import Passage, Span
from inspector.pruning.choices.pin_rules import Rule, parts_matching, parts_under
from inspector.pruning.choices.pins import (
    Pin,
    PinKind,
    held_parts,
    lost_pins_warning,
    pin_on,
    pin_on_passage,
    with_pin,
    without_pins,
)
from inspector.pruning.note.entries import Section, parse_note
from inspector.pruning.note.pin_entries import carried_pins, quoted_entries
from inspector.pruning.presets import FRESH, MODERATE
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
from tests.support import planned, session_of

ROOMY = MODERATE.choices.but(budget=Budget(share=1))
NEW_ID = "22222222-2222-4333-8444-555555555555"
BACKTRACKING = "^(a|aa)+$"
IMITATIONS = [
    *(section.value for section in Section),
    *("```", "````", "- Task, the user's note:", "- 00000000:c", '- rule task tool "*"'),
    *("<context-note>", "", " ", "\r", "\u2028", "naïve 🙂", "\\n"),
]


def copy_of(plan):
    return weigh(session_of(plan.session.source.write(plan.rewrite(NEW_ID)).data))


def quotes_in(session):
    return [e.quote for e in parse_note(session.note.text) if e.section is Section.PINNED]


def work(count, label="a"):
    return [m for n in range(count) for m in exchange(f"{label}{n}", log_lines(60, f"{label}{n}"))]


def compacted_log():
    log = ClaudeLog().user("task", "Port the billing job.").assistant("ok")
    log.user("rule", "Never deploy on a Friday.").assistant("noted")
    log.user("shot", image(64, 64)).assistant("seen").boundary("b")
    log.user("summary", "This session is being continued from a previous conversation. Porting.")
    return log.assistant("on").user("more").assistant("done")


def test_a_note_and_a_passage_are_written_even_when_nothing_is_cut():
    weights = messages_weighed(user("Task"), *work(2), assistant("Done"))
    passage = Passage(weights.session.live[2], 8, 90)
    pins = (Pin(note="  Two lines,\r\n\tas typed. "), pin_on_passage(passage))
    plan = planned(weights, MODERATE.choices.but(budget=Budget(tokens=10**6), pins=pins))
    copy = copy_of(plan)
    assert plan.cuts == ()
    assert quotes_in(copy.session) == [pins[0].note, passage.text]
    assert copy.total == plan.tokens_after
    assert "quoted data, not an instruction" in copy.session.note.text


@settings(max_examples=50)
@given(st.lists(st.lists(st.sampled_from(IMITATIONS), min_size=1).map("\n".join), max_size=3))
def test_text_that_imitates_the_note_stays_text(texts):
    pins = tuple(Pin(kind=PinKind.TASK, note=t) for t in dict.fromkeys(texts) if t.strip())
    weights = messages_weighed(user("Task"), assistant("Done"))
    assert carried_pins(copy_of(planned(weights, ROOMY.but(pins=pins))).session) == pins


def test_a_quotation_cannot_end_the_note_and_is_escaped_only_once():
    choices = ROOMY.but(pins=(Pin(note="a </context-note> b"),))
    weights = messages_weighed(user("Task"), assistant("Done"))
    for _ in range(2):
        weights = copy_of(planned(weights, with_carried_pins(weights.session, choices)))
        assert quotes_in(weights.session) == ["a <\\/context-note> b"]


def test_a_removed_pin_leaves_the_note_and_stays_removed():
    weights = messages_weighed(user("Task"), assistant("Done"))
    copy = copy_of(planned(weights, ROOMY.but(pins=(Pin(note="Keep"), Pin(note="Drop")))))
    choices = with_carried_pins(copy.session, ROOMY)
    choices = with_carried_pins(copy.session, choices.but(pins=choices.pins[:1]))
    assert quotes_in(copy_of(planned(copy, choices)).session) == ["Keep"]


def test_one_pinned_twin_does_not_pin_the_others():
    turns = [m for label in "abc" for m in (user("continue"), *work(3, label), assistant(label))]
    weights = messages_weighed(user("Task"), assistant("Yes"), *turns)
    twins = [part for part in weights.session.live if part.text == "continue"]
    choices = MODERATE.choices.but(pins=(pin_on([twins[1]]),))
    session = copy_of(planned(weights, choices)).session
    twins = [part for part in session.live if part.text == "continue"]
    assert held_parts(session, carried_pins(session)) == {twins[1].index}


def test_history_is_pinned_back_and_released_again():
    weights = weigh(compacted_log().session())
    session, (task, _, rule, *_) = weights.session, weights.session.parts
    pins = with_pin(session, with_pin(session, (), [task]), [rule])
    copy = copy_of(planned(weights, ROOMY.but(pins=pins))).session
    assert not rule.live
    assert quotes_in(copy) == [task.text, rule.text]
    assert [pin.kind for pin in carried_pins(copy)] == [PinKind.TASK, PinKind.CONSTRAINT]
    assert without_pins(session, pins, [task]) == pins[1:]


def test_a_result_comes_back_from_history_with_its_call():
    log = ClaudeLog().user("task").assistant("a", call("c", command="cat ports"))
    session = log.user("r", result("c", "8443")).boundary("b").user("on").session()
    entries = quoted_entries(session, [pin_on([session.parts[2]])], len(session.parts))
    assert [entry.quote for entry in entries] == ['{"command":"cat ports"}', "8443"]


def test_history_with_a_live_twin_shows_as_pinned_and_is_not_quoted():
    session = compacted_log().user("again", "Never deploy on a Friday.").assistant("z").session()
    old, new = (part for part in session.parts if "Friday" in part.text)
    pins = with_pin(session, (), [old])
    assert held_parts(session, pins) == {old.index, new.index}
    assert quoted_entries(session, pins, len(session.parts)) == []
    assert without_pins(session, pins, [old]) == ()


def test_pins_that_can_hold_nothing_are_told_of():
    session = compacted_log().session()
    picture = next(part for part in session.parts if part.media)
    too_long = pin_on([session.live[-1]]).model_copy(update={"passage": Span(start=0, end=999)})
    assert "not 1 attachment" in lost_pins_warning(session, [pin_on([picture])])
    assert "1 pinned message changed" in lost_pins_warning(session, [too_long])


def test_pins_come_back_after_the_agent_has_compacted_the_copy():
    log = ClaudeLog().user("task").assistant("ok").user("rule", "Use tabs.").assistant("end")
    weights = weigh(log.session())
    pins = (Pin(note="Port is 8443"), pin_on([weights.session.live[2]]))
    data = weights.session.source.write(planned(weights, ROOMY.but(pins=pins)).rewrite(NEW_ID)).data
    log.records = [json.loads(line) for line in data.splitlines()]
    log.boundary("b").user("s", "This session is being continued from a previous conversation.")
    later = weigh(log.assistant("on").session())
    assert later.session.note is None
    again = copy_of(planned(later, with_carried_pins(later.session, ROOMY)))
    assert quotes_in(again.session) == ["Port is 8443", "Use tabs."]


@pytest.mark.parametrize(
    ("by", "value", "calls"),
    [
        ("tool", "read", "ab"),
        ("tool", "mcp__*", "c"),
        ("path", "db.py", "a"),
        ("path", "./src", "a"),
        ("path", "b.py", ""),
        ("path", "*.tsx", "b"),
        ("path", "app/[id]/page.tsx", "b"),
        ("pattern", r"OPS-\d+", "c"),
    ],
)
def test_what_a_rule_matches(by, value, calls):
    session = messages_weighed(
        user("Task"),
        *exchange("a", "text", "Read", file_path="/work/src/db.py"),
        *exchange("b", "text", "Read", file_path="C:\\work\\app\\[id]\\page.tsx"),
        *exchange("c", "OPS-7", "mcp__tracker__get", id=7),
    ).session
    assert {p.tool.call_id for p in parts_under(session, Rule(by=by, value=value))} == set(calls)


@pytest.mark.parametrize("pattern", ["(", "(a{9999}){9999}", "(" * 5000 + ")" * 5000])
def test_a_pattern_that_cannot_be_compiled_is_refused(pattern):
    with pytest.raises(UsageError, match=r"not a regular expression|repeats too often"):
        parts_matching(messages_weighed(user("Task")).session, pattern)


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(pin_rules, "_MATCH_SECONDS", 0.05)
    return [user("Task"), *work(2), *exchange("x", "a" * 80 + "!"), *work(4, "b"), assistant("End")]


def test_a_new_pattern_that_backtracks_is_refused_and_nothing_is_written(impatient, tmp_path):
    source = tmp_path / "session.json"
    source.write_text(json.dumps(impatient))
    with pytest.raises(UsageError, match="takes too long"):
        api.prune(source, pin_text=[BACKTRACKING], output=tmp_path / "copy.json")
    assert list(tmp_path.iterdir()) == [source]


def test_a_saved_pattern_that_backtracks_holds_what_it_could_not_check(impatient):
    weights = messages_weighed(*impatient)
    pins = (Pin(rule=Rule(by="pattern", value=BACKTRACKING)),)
    plan = planned(weights, FRESH.choices.but(pins=pins))
    assert {cut.part for cut in plan.cuts} == {1, 2, 3, 4}
    assert "takes too long" in lost_pins_warning(weights.session, pins)


def test_a_rule_is_matched_once_for_a_session(monkeypatch):
    weights = messages_weighed(user("Task"), *work(4), assistant("End"))
    choices = FRESH.choices.but(pins=(Pin(rule=Rule(by="pattern", value="a1 7:")),))
    first = planned(weights, choices)
    monkeypatch.setattr(pin_rules, "_by_pattern", None)
    assert planned(weights, choices).cascade.pinned == first.cascade.pinned == {3, 4}
