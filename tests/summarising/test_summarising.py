"""Model-written summaries, against a loopback stand-in."""

import re
import sys

import pytest

from inspector.errors import InspectorError, UsageError
from inspector.pruning.choices.pins import pin_on
from inspector.pruning.presets import FRESH, MODERATE
from inspector.pruning.runner import run_cascade
from inspector.store.versioned import data_folder
from inspector.summarising.client import CUT_OFF
from inspector.summarising.endpoint import Endpoint
from inspector.summarising.last_endpoint import remember_endpoint, remembered_endpoint
from inspector.summarising.model_summary import model_summary, with_model_summary
from tests.builders import assistant, exchange, log_lines, messages_weighed, think, user
from tests.summariser_stand_in import SILENCE, completion, refusal, stand_in
from tests.support import LONG_RUN, MIDWAY_RULE, exported, planned, weighed

KEY = "synthetic-key-0123456789"
SHORT = [*exchange("t", "3 passed \ud83d", command="pytest"), assistant(think("Hm"), "All green")]
LONG = [assistant(log_lines(900))]


@pytest.fixture
def server():
    with stand_in() as server:
        yield server


def summarised(server, messages=SHORT, progress=lambda step, share: None, **fields):
    weights = messages_weighed(user("Task"), *messages)
    endpoint = Endpoint(url=server.url, model="small", **fields)
    return model_summary(weights, weights.session.live[1:], endpoint, progress)


def test_the_span_is_sent_and_the_users_words_follow_the_answer(server):
    server.answer = lambda body: completion("<think>Well</think>\nTests pass.")
    text = summarised(server, [*SHORT, user(MIDWAY_RULE)])
    assert text == f'Tests pass.\n\nThe user\'s messages, word for word:\n- User: "{MIDWAY_RULE}"'
    [sent] = server.sent
    assert all(words in sent for words in ("pytest", "3 passed", "All green", MIDWAY_RULE))
    assert "Task" not in sent
    assert "Hm" not in sent
    assert server.bodies[0]["model"] == "small"


def test_the_environment_neither_redirects_nor_adds_to_a_request(server, monkeypatch):
    with stand_in() as other:
        for name in ("OPENAI_BASE_URL", "HTTP_PROXY", "http_proxy", "ALL_PROXY"):
            monkeypatch.setenv(name, other.url)
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
            monkeypatch.setenv(f"OPENAI_{name}", KEY)
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Gateway: {KEY}\nAuthorization: {KEY}")
        summarised(server)
        assert other.bodies == []
    assert "authorization" not in server.headers[0]
    assert KEY not in str(server.headers)


def test_a_redirect_is_not_followed(server):
    with stand_in() as other:
        server.answer = lambda body: (307, "", f"{other.url}/chat/completions")
        with pytest.raises(InspectorError, match="points to another address"):
            summarised(server)
        assert other.bodies == []


def test_the_named_key_is_sent_but_never_shown_or_stored(server, monkeypatch):
    with pytest.raises(InspectorError, match="is not set"):
        summarised(server, key_variable="SUMMARY_KEY")
    assert server.bodies == []
    monkeypatch.setenv("SUMMARY_KEY", KEY)
    server.answer = lambda body: refusal(403, f"{KEY} may not use this model")
    with pytest.raises(InspectorError, match=r"\[key\] may not use this model"):
        summarised(server, key_variable="SUMMARY_KEY")
    assert server.headers[0]["authorization"] == f"Bearer {KEY}"
    endpoint = Endpoint(url=server.url, model="small", key_variable="SUMMARY_KEY")
    remember_endpoint(endpoint)
    assert remembered_endpoint() == endpoint
    assert KEY not in (data_folder() / "summariser.json").read_text()


@pytest.mark.parametrize(
    ("fields", "problem"),
    [
        ({"url": ""}, "whole address"),
        ({"url": "localhost:11434"}, "whole address"),
        ({"url": "http://localhost:port/v1"}, "whole address"),
        ({"url": f"http://me:{KEY}@localhost/v1"}, "no password or query"),
        ({"url": f"http://localhost/v1?key={KEY}"}, "no password or query"),
        ({"model": " "}, "Name the model"),
        ({"window": 500}, "at least 2,048"),
        ({"key_variable": KEY}, "not the key itself"),
    ],
)
def test_an_unusable_endpoint_is_refused(fields, problem):
    with pytest.raises(UsageError, match=problem) as raised:
        Endpoint(**{"url": "http://localhost/v1", "model": "small", **fields})
    assert KEY not in str(raised.value)


def test_a_damaged_store_is_named():
    data_folder().mkdir(parents=True)
    (data_folder() / "summariser.json").write_text('{"version":1,"endpoint":{"url":"","model":""}}')
    with pytest.raises(InspectorError, match=r"summariser\.json"):
        remembered_endpoint()


def test_a_long_span_goes_in_pieces_that_fit_and_is_merged(server):
    server.answer = lambda body: completion(f"Summary {len(server.bodies)}." + " word" * 200)
    text = summarised(server, LONG, window=2048)
    count = messages_weighed(user("Task")).scales.count
    for body in server.bodies:
        assert sum(count(m["content"]) for m in body["messages"]) + body["max_tokens"] < 2048
    assert re.findall(r"step \d+: .* ms", "".join(server.sent)) == log_lines(900).split("\n")
    merged = sorted(map(int, re.findall(r"Summary (\d+)", "".join(server.sent))))
    assert merged == list(range(1, len(server.bodies)))
    assert text.startswith(f"Summary {len(server.bodies)}.")


def test_a_window_that_is_smaller_than_stated_is_found_out(server):
    taken = []

    def answer(body):
        if len(body["messages"][-1]["content"]) > 9000:
            return refusal(400, "request exceeds the available context size")
        taken.append(body["messages"][-1]["content"])
        return completion("Compiled.")

    server.answer = answer
    assert summarised(server, LONG, window=32_000) == "Compiled."
    assert re.findall(r"step \d+: .* ms", "".join(taken)) == log_lines(900).split("\n")


def test_a_model_that_takes_only_the_newer_limit_gets_that(server):
    server.answer = lambda body: (
        refusal(400, "Use 'max_completion_tokens' instead.")
        if "max_tokens" in body
        else completion("It was", "length")
    )
    assert summarised(server) == f"It was\n{CUT_OFF}"


@pytest.mark.parametrize(
    ("answer", "problem"),
    [
        (refusal(401, "no"), "wants a key"),
        (refusal(404, "model 'small' not found"), r"\(404\): model 'small' not found"),
        (refusal(500, "out of memory"), "out of memory"),
        (refusal(400, "over the context length"), "over the context length"),
        ((200, "<html>Welcome</html>"), "usually ends in /v1"),
        ((200, {"choices": []}), "usually ends in /v1"),
        (completion(None), "wrote no summary"),
        (completion("<think>Well", "length"), "on reasoning"),
        (completion(log_lines(70)), "too long to merge"),
    ],
)
def test_a_failure_names_its_cause(server, answer, problem):
    server.answer = lambda body: answer
    with pytest.raises(InspectorError, match=problem):
        summarised(server, [assistant(log_lines(150))], window=2048)


def test_a_server_that_has_stopped_is_named():
    with stand_in() as server:
        pass
    with pytest.raises(
        InspectorError, match=r"Cannot reach 127\.0\.0\.1:\d+: nothing is listening"
    ):
        summarised(server)


def test_without_the_extra_it_says_what_to_install(server, monkeypatch):
    monkeypatch.setitem(sys.modules, "openai", None)
    with pytest.raises(InspectorError, match=r"session-inspector\[openai\]"):
        summarised(server)


def test_cancelling_hangs_up_in_mid_request(server):
    def cancel_once_asked(step, share):
        if server.bodies:
            raise KeyboardInterrupt

    server.answer = lambda body: SILENCE
    with pytest.raises(KeyboardInterrupt):
        summarised(server, LONG, cancel_once_asked, window=2048)
    assert server.hung_up.wait(20)
    assert len(server.bodies) == 1


def test_it_takes_the_place_of_the_cascades_summary_only_where_there_is_one(server, tmp_path):
    weights, endpoint = weighed(LONG_RUN), Endpoint(url=server.url, model="small", window=200_000)
    cascade = run_cascade(weights, MODERATE.choices)
    assert with_model_summary(cascade, MODERATE.choices, endpoint) == MODERATE.choices
    assert server.bodies == []
    rule = next(part for part in weights.session.live if MIDWAY_RULE in part.text)
    choices = FRESH.choices.but(pins=(pin_on([rule]),))
    plan = planned(weights, with_model_summary(run_cascade(weights, choices), choices, endpoint))
    assert "written by small:\n```\nSummary 1.\n" in plan.note.text.replace("````", "```")
    assert "- Changed" not in plan.note.text
    assert plan.text_of(rule) == rule.text
    assert "Summary 1." in weighed(exported(plan, LONG_RUN, tmp_path)).session.note.text


def test_a_fragment_that_a_filter_stopped_is_no_summary(server):
    server.answer = lambda body: completion("The agent ran", "content_filter")
    with pytest.raises(InspectorError, match="content filter"):
        summarised(server)


@pytest.mark.parametrize("when_short", [None, "<think>Hm", "<think>Hm</think>The tes"])
def test_a_model_that_reasons_gets_the_room_that_it_needs(server, when_short):
    server.answer = lambda body: (
        completion("Tests pass.") if body["max_tokens"] > 9000 else completion(when_short, "length")
    )
    assert summarised(server, LONG) == "Tests pass."
    assert sum(body["max_tokens"] <= 9000 for body in server.bodies) == 2


def test_a_rate_limit_is_waited_out(server):
    server.answer = lambda body: (
        refusal(429, "Slow down") if 2 <= len(server.bodies) < 9 else completion("Compiled.")
    )
    assert summarised(server, LONG) == "Compiled."
    assert server.sent.count(server.sent[0]) == 1


def test_trying_again_goes_on_from_the_finished_pieces(server):
    server.answer = lambda body: refusal(429, "Slow") if server.bodies[1:] else completion("First.")
    with pytest.raises(InspectorError, match="429"):
        summarised(server, LONG)
    server.answer = lambda body: completion("Later.")
    summarised(server, LONG)
    assert server.sent.count(server.sent[0]) == 1
    assert "First." in server.sent[-1]


@pytest.mark.parametrize(("window", "read_when_over"), [(4096, 4096), (4096, 2050), (2048, 2048)])
def test_a_server_that_silently_cuts_its_input_still_reads_all(server, window, read_when_over):
    count, read_whole = messages_weighed(user("Task")).scales.count, []

    def answer(body):
        tokens = int(sum(count(message["content"]) for message in body["messages"]) * 1.1)
        if tokens <= window:
            read_whole.append(body["messages"][-1]["content"])
        status, reply = completion("Compiled.")
        usage = {"prompt_tokens": tokens if tokens <= window else read_when_over}
        return status, reply | {"usage": usage}

    server.answer = answer
    assert summarised(server, LONG) == "Compiled."
    assert set(re.findall(r"step \d+: .* ms", "".join(read_whole))) == set(
        log_lines(900).split("\n")
    )
