"""AutoPruner, as an agent loop uses it."""

import copy
import json
import re
import subprocess
import sys
from itertools import pairwise

import pytest
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage

from inspector.analysis.faults.structure import find_faults
from inspector.api import AutoPruner, InspectorError, Keep, UsageError, loop, replay
from inspector.engine import derived
from inspector.live.loop import history as loop_history
from inspector.pruning.choices.protection import Lock
from inspector.pruning.runner import run_cascade
from inspector.tokens.weights import weigh
from tests.builders import assistant, exchange, listing, log_lines, user
from tests.support import SAMPLES, session_of

WINDOW = 8000
RULE = "Never touch the billing tables."


def history(steps=30):
    messages = [{"role": "system", "content": "Be brief."}, user("Fix the build.")]
    for n in range(steps):
        messages += exchange(f"c{n}", log_lines(40, f"job{n}"), "Deploy" if n == 1 else "Bash")
        if n == 3:
            messages += [assistant("Shall I go on?"), user(RULE)]
    return messages


def requests_in(messages):
    return [messages[: n + 1] for n, message in enumerate(messages) if message["role"] == "user"]


def run(pruner, messages, *, keeps_result=False):
    results, seen = [], 0
    for request in requests_in(messages):
        kept = results[-1].messages + request[seen:] if keeps_result and results else request
        results.append(pruner.prune(kept))
        seen = len(request)
    return results


def test_the_prefix_holds_still_between_batches_however_the_history_is_passed():
    results = run(AutoPruner(window=WINDOW), history())
    assert results == run(AutoPruner(window=WINDOW), history(), keeps_result=True)
    assert 3 <= results[-1].report.batches == sum(r.report.pruned for r in results) <= 7
    for old, new in pairwise(results):
        is_stable = json.dumps(new.messages[: len(old.messages)]) == json.dumps(old.messages)
        assert is_stable != new.report.pruned


def test_reported_sizes_are_those_of_the_messages_and_stay_under_the_threshold():
    for messages, report in run(AutoPruner(window=WINDOW, overhead=500), history()):
        assert report.tokens_after == 500 + weigh(session_of(messages)).total <= 0.8 * WINDOW
        assert report.pruned == (report.tokens_before > 0.8 * WINDOW)
        assert report.pruned == bool(report.tokens_saved_by_stage)


def test_the_input_is_not_changed_and_untouched_messages_are_the_callers_own():
    messages = history()
    before = copy.deepcopy(messages)
    pruned, report = AutoPruner(window=WINDOW, preserve_recent=4).prune(messages)
    assert report.pruned
    assert messages == before
    assert all(a is b for a, b in zip(pruned[-8:], messages[-8:], strict=True))


@pytest.mark.parametrize("aggressiveness", [0.3, 0.6])
def test_a_batch_frees_its_share_of_the_threshold(aggressiveness):
    pruner = AutoPruner(window=30_000, threshold=0.5, aggressiveness=aggressiveness)
    target = 15_000 * (1 - aggressiveness)
    assert target - 1000 < pruner.prune(history()).report.tokens_after <= target


def test_pins_and_the_users_words_outlast_every_batch():
    pins = [Keep(pattern="job0 1:"), Keep(tool="deploy"), Keep(note="The ticket is OPS-12.")]
    pruner = AutoPruner(window=WINDOW, pins=pins[:1])
    pruner.pin(*pins[1:])
    messages, report = run(pruner, history(40))[-1]
    session = session_of(messages)
    texts = [part.text for part in session.live]
    assert report.batches > 4
    assert {log_lines(40, "job0"), log_lines(40, "job1"), RULE} <= set(texts)
    assert log_lines(40, "job2") not in texts
    assert session.note.text.count("The ticket is OPS-12.") == 1
    assert sum(text.startswith("<context-note>") for text in texts) == 1


def test_a_talk_without_tools_is_kept_in_the_window_too():
    talk = [(user, assistant)[n % 2](log_lines(12, f"turn{n}")) for n in range(121)]
    reports = [result.report for result in run(AutoPruner(window=WINDOW), talk)]
    assert reports[-1].batches > 2
    assert all(report.fits for report in reports)


def test_when_pins_fill_the_window_it_says_so_and_does_not_break_the_cache_for_nothing():
    results = run(AutoPruner(window=WINDOW, pins=[Keep(tool="*")]), history(16))
    assert not results[-1].report.fits
    assert results[-1].report.batches == 0


def test_unchanged_text_is_counted_once(monkeypatch):
    counted, count = [], loop_history.count_tokens
    monkeypatch.setattr(
        loop_history, "count_tokens", lambda text, vocabulary: counted.append(text) or count(text)
    )
    run(AutoPruner(window=WINDOW), history())
    assert log_lines(40, "job7") in counted
    assert len(counted) == len(set(counted))


def test_a_system_prompt_that_changes_in_place_costs_no_batch():
    pruner, messages = AutoPruner(window=WINDOW), history()
    first = pruner.prune(messages)
    messages[0]["content"] = "Be brief. It is now ten past four."
    second = pruner.prune(messages)
    assert second.messages == [messages[0], *first.messages[1:]]
    assert not second.report.pruned
    assert second.report.tokens_after > first.report.tokens_after


@pytest.mark.parametrize("in_file", [False, True])
def test_cut_text_comes_back_by_ref_and_by_words(in_file, tmp_path):
    retrieval = tmp_path / "cut.sqlite" if in_file else True
    pruner = AutoPruner(window=20_000, retrieval=retrieval)
    assert "job" not in pruner.retrieve_pruned("compiled")
    messages, _ = pruner.prune(history())
    line = next(p.text for p in session_of(messages).live if p.text.startswith("[pruned: "))
    if in_file:
        pruner = AutoPruner(window=20_000, retrieval=retrieval)
    job = "job1"
    index = pruner.retrieve_pruned(re.search(r"ref (\w+)", line)[1])
    pages = map(pruner.retrieve_pruned, re.findall(r"\b[0-9a-f]{8}\b", index))
    assert any(log_lines(40, job) in page for page in pages)
    assert f"{job} 1:" in pruner.retrieve_pruned(job)
    assert "page" in pruner.retrieve_pruned(job, page=99).lower()
    assert "string" in pruner.retrieve_pruned(None)


def test_each_api_gets_the_tool_in_its_own_spelling():
    pruner = AutoPruner("gpt-5", retrieval=True)
    chat = pruner.tool_schema("openai-chat")["function"]
    assert chat["name"] == pruner.retrieve_pruned.__name__
    assert list(chat["parameters"]["properties"]) == ["query", "page"]
    assert pruner.tool_schema("openai-responses")["parameters"] == chat["parameters"]
    assert pruner.tool_schema("anthropic-messages")["input_schema"] == chat["parameters"]


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("openai-chat-data-analysis", "messages"),
        ("anthropic-messages-incident", "messages"),
        ("openai-responses-incident", "input"),
        ("gemini-contents-incident", "contents"),
        ("ai-sdk-ui-incident", "messages"),
        ("ai-sdk-model-incident", None),
        ("pydantic-ai-incident", None),
        ("langchain-incident", None),
    ],
)
def test_every_list_format_comes_back_in_its_own_shape(name, key):
    stored = json.loads((SAMPLES / f"{name}.json").read_text())
    messages = stored[key] if key else stored
    pruned, report = AutoPruner(window=24_000).prune(messages)
    session = session_of(pruned)
    assert report.tokens_after < 0.6 * report.tokens_before
    assert session.format == session_of(messages).format
    assert not find_faults(session)


def langchain_step(n, prompt_tokens):
    usage = {"input_tokens": prompt_tokens, "output_tokens": 9, "total_tokens": prompt_tokens + 9}
    call = {"id": f"c{n}", "name": "run", "args": {"job": n}}
    return [
        AIMessage("", tool_calls=[call], usage_metadata=usage),
        ToolMessage(log_lines(40, f"job{n}"), tool_call_id=f"c{n}"),
    ]


def test_langchain_objects_come_back_as_objects_and_their_usage_is_believed():
    pruner, tools = AutoPruner(window=WINDOW), 1500
    messages = [SystemMessage("Be brief.")]
    assert pruner.prune(messages).messages == messages
    messages.append(HumanMessage("Fix the build."))
    for n in range(20):
        sent, report = pruner.prune(messages)
        size = tools + sum(weigh(session_of([m.model_dump() for m in sent])).tokens)
        assert n == 0 or report.tokens_after == pytest.approx(size, rel=0.03)
        messages += langchain_step(n, size)
    assert report.batches >= 2
    assert {type(message) for message in sent} == {type(message) for message in messages}
    # A new pruner must not take the usage of pruned requests for the size of the full history.
    assert AutoPruner(window=WINDOW).prune(messages).report.tokens_before > 20 * 600


def test_a_recorded_run_can_be_fed_in_though_its_usage_is_of_unpruned_requests():
    messages = json.loads((SAMPLES / "pydantic-ai-incident.json").read_text())
    pruner = AutoPruner(window=26_000, preserve_recent=1)
    reports = [pruner.prune(messages[:n]).report for n in range(1, len(messages), 2)]
    assert 2 <= reports[-1].batches <= 4
    assert all(report.fits for report in reports)


def test_replay_foretells_what_the_loop_does(tmp_path):
    path = tmp_path / "run.json"
    path.write_text(json.dumps([*history(), assistant("Done.")]))
    settings = {"window": WINDOW, "pins": [Keep(tool="deploy")]}
    foretold = [request.pruned_tokens for request in replay(path, **settings).requests]
    assert foretold == [r.report.tokens_after for r in run(AutoPruner(**settings), history())]


@pytest.mark.parametrize(
    ("mistake", "told"),
    [
        (lambda: AutoPruner(), "give window"),
        (lambda: AutoPruner("my-own-model"), "'my-own-model' is not known"),
        (lambda: AutoPruner(200_000), "model is a name"),
        (lambda: AutoPruner(window=0), "window is a whole number"),
        (lambda: AutoPruner("gpt-5", threshold=80), "threshold is a share"),
        (lambda: AutoPruner("gpt-5", aggressiveness="high"), "aggressiveness is a share"),
        (lambda: AutoPruner("gpt-5", pins=["never"]), "A pin is a Keep"),
        (lambda: Keep(pattern="("), "not a regular expression"),
        (lambda: Keep(tool="a", note="b"), "one of"),
        (lambda: AutoPruner("gpt-5").prune("Hello"), "messages is a list"),
        (lambda: AutoPruner("gpt-5").prune([{"a": 1}]), "cannot be read"),
        (lambda: AutoPruner("gpt-5").prune([user("Hi"), object()]), r"messages\[1\]"),
        (lambda: AutoPruner("gpt-5").tool_schema("openai-chat"), "retrieval=True"),
        (lambda: AutoPruner("gpt-5", retrieval=True).tool_schema("x"), "choose from"),
    ],
)
def test_a_mistake_is_named(mistake, told):
    with pytest.raises(UsageError, match=told):
        mistake()


def test_no_messages_and_broken_unicode_are_no_mistake():
    assert AutoPruner("gpt-5").prune([]).messages == []
    messages = [*history(), assistant("Odd."), user("half a pair: \ud83d")]
    assert AutoPruner(window=WINDOW).prune(messages).messages[-1] is messages[-1]


def test_it_imports_no_qt_and_no_agent_library():
    script = (
        "import sys; from inspector.api import AutoPruner;"
        "AutoPruner('gpt-5').prune([{'role': 'user', 'content': 'Hi'}]); print(*sys.modules)"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert not {"PySide6", "langchain_core", "pydantic_ai", "openai"} & set(done.stdout.split())


def test_a_small_window_holds_however_many_files_the_run_touches():
    pruner, messages = AutoPruner(window=4000), [user("Port every module.")]
    for step in range(500):
        path = f"src/package_{step % 37}/module_{step}.py"
        messages += exchange(f"c{step}", listing(1, 12, f"m{step}"), "Read", file_path=path)
        messages, report = pruner.prune(messages)
        assert report.fits, step
    live = session_of(messages).live
    told = (re.match(r"\[pruned: (\d+) call", part.text) for part in live)
    shown = sum(part.text.startswith('{"file_path') for part in live)
    assert shown + sum(int(found[1]) for found in told if found) == 500


def test_a_batch_that_would_part_a_call_from_its_result_is_refused(monkeypatch):
    """The texts still match the plan, so only the check for new faults can see it."""
    load = loop.loaded_messages

    def with_a_wrong_id(*arguments):
        messages = copy.deepcopy(load(*arguments))
        messages[-1]["content"][0]["tool_use_id"] = "another"
        return messages

    monkeypatch.setattr(loop, "loaded_messages", with_a_wrong_id)
    with pytest.raises(InspectorError, match=r"Nothing was pruned.*a new fault"):
        AutoPruner(window=WINDOW).prune(history())


def test_a_batch_that_would_change_protected_content_is_refused(monkeypatch):
    def with_everything_locked(*arguments):
        cascade = run_cascade(*arguments)
        cascade.locks.update({part.index: Lock.PINNED for part in cascade.weights.session.live})
        return cascade

    monkeypatch.setattr(derived, "run_cascade", with_everything_locked)
    with pytest.raises(InspectorError, match="pinned or protected"):
        AutoPruner(window=WINDOW).prune(history())
