import json

import pytest

from inspector.analysis.faults.structure import find_faults
from inspector.model.faults import FaultKind
from inspector.model.overlay import DROP, Insertion, Replace
from inspector.model.part import Kind
from inspector.pruning.plan import Plan
from inspector.pruning.presets import AGGRESSIVE
from inspector.pruning.runner import run_cascade
from inspector.pruning.session_choices import Budget
from inspector.tokens.weights import weigh
from tests.formats.rewrites import NEW_ID, NOTE, index_of, live_texts, rewritten, written
from tests.support import as_lines, planned, session_of

LONG = "".join(f"line {n}   of   output\n\n\n" for n in range(300))
SIGNATURE = "S" * 400
PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJ"


def turn(role, *parts):
    return {"role": role, "parts": [{"text": p} if isinstance(p, str) else p for p in parts]}


def call(name, **extra):
    return {"functionCall": {"name": name, "args": {"of": name}}, **extra}


def result(name, output=LONG):
    return {"functionResponse": {"name": name, "response": {"output": output}}}


def step(*parts):
    names = [part["functionCall"]["name"] for part in parts if "functionCall" in part]
    return [turn("model", *parts), turn("user", *map(result, names))]


def copies_at_every_step(contents):
    choices = AGGRESSIVE.choices.but(budget=Budget(share=0.01))
    cascade = run_cascade(weigh(session_of(contents)), choices)
    assert len(cascade.steps) > 2
    for steps in range(len(cascade.steps)):
        plan = Plan(cascade, steps)
        yield json.loads(plan.session.source.write(plan.rewrite(NEW_ID)).data)


SHORT = [turn("user", "Hi"), turn("model", "Hello")]
TAIL = [content for n in range(3) for content in step(call(f"tail{n}"))]


@pytest.mark.parametrize(
    "value",
    [
        SHORT,
        {"history": SHORT, "authType": "oauth-personal"},
        {"contents": SHORT},
        {"model": "gemini-2.5-pro", "request": {"contents": SHORT}},
        {"history": [{"type": "user", "text": "Hi"}], "clientHistory": SHORT},
        as_lines(SHORT),
    ],
)
def test_contents_are_found_in_each_envelope(value):
    session = session_of(value)
    assert (session.format, live_texts(session)) == ("gemini-contents", ["Hi", "Hello"])
    assert live_texts(rewritten(session, note=Insertion(NOTE, 2))) == ["Hi", "Hello", NOTE]


def test_results_are_not_turns_and_stay_as_many_as_their_calls():
    contents = [turn("user", "Go"), *step(call("a"), call("b")), turn("model", "Done"), *TAIL]
    assert [p.text for p in session_of(contents).live if p.kind is Kind.USER] == ["Go"]
    for copy in copies_at_every_step(contents):
        names = [
            [[part[key]["name"] for part in content["parts"] if key in part] for content in copy]
            for key in ("functionCall", "functionResponse")
        ]
        assert [[], *names[0][:-1]] == names[1]


def test_calls_without_ids_pair_by_name_and_order():
    calls = turn("model", call("a"), call("b"), call("a"))
    results = turn("user", result("b", "B"), result("a", "A1"), result("a", "A2"))
    session = session_of([turn("user", "Go"), calls, results])
    assert [(p.text, p.call) for p in session.parts[4:]] == [("B", 2), ("A1", 1), ("A2", 3)]


def test_signed_text_is_kept_whole_or_dropped_whole():
    thought = {"text": LONG, "thought": True, "thoughtSignature": SIGNATURE}
    reply = {"text": LONG + "Done", "thoughtSignature": SIGNATURE}
    contents = [turn("user", "Go"), turn("model", thought, reply), turn("user", "More")]
    for copy in copies_at_every_step([*contents, *step(call("a")), *TAIL]):
        signed = [p for content in copy for p in content["parts"] if "thoughtSignature" in p]
        assert all(part in (thought, reply) for part in signed)


@pytest.mark.parametrize("in_current_turn", [True, False])
def test_a_thought_with_its_steps_only_signature_stays_in_the_current_turn(in_current_turn):
    thought = {"text": "Look first", "thought": True, "thoughtSignature": SIGNATURE}
    prompts = [] if in_current_turn else [turn("model", "Done"), turn("user", "More")]
    contents = [turn("user", "Go"), *step(thought, call("a")), *prompts, *TAIL]
    session = session_of(contents)
    plan = planned(weigh(session), AGGRESSIVE.choices.but(budget=None))
    assert plan.steps_taken
    assert (plan.text_of(session.parts[1]) is not None) == in_current_turn


def test_the_sibling_of_a_dropped_signed_call_gets_the_stand_in():
    session = session_of(
        [turn("user", "Go"), *step(call("a", thoughtSignature=SIGNATURE), call("b"))]
    )
    [sibling] = json.loads(written(session, {1: DROP, 3: DROP}))[1]["parts"]
    assert sibling == call("b", thoughtSignature="skip_thought_signature_validator")


def test_an_empty_text_is_a_fault_unless_it_carries_a_signature():
    carrier = {"text": "", "thoughtSignature": SIGNATURE}
    session = session_of([turn("user", "Go", ""), turn("model"), turn("model", "Done", carrier)])
    assert [fault.kind for fault in session.file_faults] == [FaultKind.EMPTY_BLOCK] * 2
    assert json.loads(written(session)) == [turn("user", "Go"), turn("model", "Done", carrier)]


def test_placeholders_keep_the_shapes_that_gemini_demands():
    weather = {"functionResponse": {"name": "a", "response": {"temperature": "71"}}}
    image = {"inlineData": {"mimeType": "image/png", "data": PIXEL}}
    session = session_of(
        [turn("user", "Go", image), turn("model", call("a")), turn("user", weather)]
    )
    assert session.parts[1].media.width_px == 1
    copy = json.loads(written(session, {1: Replace("[image]"), 3: Replace("[cut]")}))
    assert (copy[0], copy[2]) == (turn("user", "Go", "[image]"), turn("user", result("a", "[cut]")))


def test_the_python_sdks_spelling_is_read():
    asked = {"text": None, "function_call": {"id": None, "name": "a", "args": {}}}
    answered = {"text": None, "function_response": {"name": "a", "response": {"error": "No"}}}
    contents = [turn("user", "Go"), turn("model", asked), turn("tool", answered)]
    session = session_of({"contents": contents, "config": {"system_instruction": "Be brief"}})
    assert [p.kind for p in session.live] == [Kind.SYSTEM, Kind.USER, Kind.TOOL_CALL, Kind.ERROR]
    assert find_faults(session) == []


def test_a_failed_result_joins_its_siblings_in_the_order_of_the_calls():
    calls = turn("model", call("a"), call("b"), call("c"))
    session = session_of([turn("user", "Go"), calls, turn("user", result("b")), *TAIL])
    copy = json.loads(written(session, answers={1: "Interrupted: a", 3: "Interrupted: c"}))
    assert [part["functionResponse"]["name"] for part in copy[2]["parts"]] == ["a", "b", "c"]


def test_a_note_that_was_merged_into_a_prompt_is_replaced_where_it_lies():
    old = NOTE.replace("Some", "Other")
    session = session_of([turn("user", "Go", old), turn("model", "Done")])
    copy = rewritten(session, {1: DROP}, note=Insertion(NOTE, 1))
    assert live_texts(copy) == ["Go", NOTE, "Done"]


def test_one_conversation_of_many_is_changed():
    other = {"contents": [turn("user", "Other"), turn("model", "Reply")]}
    session = session_of(as_lines([{"contents": SHORT}, other]), conversation=1)
    assert session.conversations == ("Hi", "Other")
    first, second = written(session, {index_of(session, "Reply"): Replace("R")}).splitlines()
    assert (json.loads(first), b'"R"' in second) == ({"contents": SHORT}, True)


def test_recorded_usage_is_read_and_replaced_by_the_estimate():
    usage = {"promptTokenCount": 900, "cachedContentTokenCount": 400, "thoughtsTokenCount": 7}
    session = session_of({"contents": SHORT, "response": {"usageMetadata": usage}})
    [recorded] = session.usage
    assert (recorded.prompt_tokens, recorded.cached_tokens, recorded.output_tokens) == (900, 400, 7)
    [estimate] = rewritten(session).usage
    assert (estimate.prompt_tokens, bool(estimate.estimated_at_scale)) == (900, True)
