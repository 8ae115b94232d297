"""Output that an agent shortens by itself counts as it is sent."""

import json

import pytest

from inspector.engine.opened_file import weigh_file
from inspector.model.part import OUTPUT_KINDS
from inspector.pruning.presets import AGGRESSIVE
from inspector.pruning.session_choices import Budget
from inspector.tokens.weights import weigh
from tests.builders import image, log_lines
from tests.formats.agents.test_gemini_cli import HEADER, reply, user
from tests.support import as_lines, exported, planned, session_of


def output_of(number, chars):
    return log_lines(chars // 20, f"run{number}")[:chars]


def gemini_chat(count, chars, tool="run_shell_command", prompt_tokens=0):
    header = HEADER | {"startTime": HEADER["lastUpdated"]}
    records = [header, user("Check the disks.")]
    for n in range(count):
        named = {"id": f"c{n}", "name": tool}
        answer = {"functionResponse": named | {"response": {"output": output_of(n, chars)}}}
        records.append(reply(f"a{n}", toolCalls=[named | {"args": {"command": f"check {n}"}}]))
        records.append(user(f"r{n}", [answer]))
    return as_lines([*records, reply("Done.", prompt_tokens, model="gemini-2.5-pro")])


def swe_agent_run(count, tagged=None, **rule):
    def message(role, kind, content, **fields):
        return {"role": role, "message_type": kind, "content": content, "agent": "main", **fields}

    history = [message("user", "observation", "It crashes.")]
    for n in range(count):
        history.append(message("assistant", "action", f"```\ncheck {n}\n```", action=f"check {n}"))
        tags = (tagged or {}).get(n, [])
        history.append(message("user", "observation", output_of(n, 6000), tags=tags))
    settings = {"agent": {"history_processors": [{"type": "last_n_observations", **rule}]}}
    return json.dumps({"history": history, "replay_config": json.dumps(settings)}).encode()


def sent_whole(data):
    outputs = (part for part in session_of(data).live if part.kind in OUTPUT_KINDS)
    return [number for number, part in enumerate(outputs) if not part.shortened]


@pytest.mark.parametrize(
    ("data", "whole"),
    [
        (gemini_chat(6, 30_000), [0, 1, 2, 3, 4, 5]),
        (gemini_chat(12, 30_000), [6, 7, 8, 9, 10, 11]),
        (gemini_chat(9, 30_000), [6, 7, 8]),
        (gemini_chat(9, 30_000, "read_file"), [4, 5, 6, 7, 8]),
        (swe_agent_run(8, n=3), [5, 6, 7]),
        (swe_agent_run(8, n=3, polling=4), [4, 5, 6, 7]),
        (swe_agent_run(8, {1: ["keep_output"], 6: ["remove_output"]}, n=3), [1, 5, 7]),
    ],
    ids=["small", "masked", "collapsed", "reads spared", "last n", "polling", "tags"],
)
def test_old_output_is_shortened_by_the_agent_s_rule(data, whole):
    assert sent_whole(data) == whole


def test_what_is_about_to_be_masked_is_neither_overhead_nor_lost_history():
    unrecorded = weigh(session_of(gemini_chat(20, 30_000)))
    six = weigh(session_of(gemini_chat(6, 30_000))).total
    whole = sum(weigh(session_of(gemini_chat(3, 30_000))).tokens) / 3
    assert six < unrecorded.total < six * 1.2
    recorded = weigh(session_of(gemini_chat(20, 30_000, prompt_tokens=round(20 * whole) + 12_000)))
    assert recorded.total == pytest.approx(unrecorded.total + 12_000, rel=0.05)
    assert not recorded.recorded_overhead.lost_tokens


@pytest.mark.parametrize(
    ("name", "data"),
    [("chat.jsonl", gemini_chat(20, 30_000)), ("run.traj", swe_agent_run(30, n=12))],
    ids=["gemini", "swe-agent"],
)
def test_old_output_does_not_come_back_whole_in_a_copy(name, data, tmp_path):
    (source := tmp_path / name).write_bytes(data)
    weights = weigh_file(source)
    budget = Budget(tokens=weights.total * 3 // 4)
    plan = planned(weights, AGGRESSIVE.choices.model_copy(update={"budget": budget}))
    copy = weigh_file(exported(plan, source, tmp_path))
    assert plan.met
    assert sum(copy.tokens) == pytest.approx(plan.tokens_after, rel=0.01)
    assert not copy.session.note.shortened


@pytest.mark.parametrize(
    ("size", "rounds", "is_sent"), [(300_000, 4, False), (300_000, 3, True), (1000, 4, True)]
)
def test_an_old_image_counts_only_while_gemini_cli_sends_it(size, rounds, is_sent, tmp_path):
    header, prompt, *rest = map(json.loads, gemini_chat(rounds, 9000).splitlines())
    data = image(800, 600, size)["source"]["data"]
    pasted = user(
        "shot", [{"text": "See"}, {"inlineData": {"mimeType": "image/png", "data": data}}]
    )
    (source := tmp_path / "chat.jsonl").write_bytes(as_lines([header, prompt, pasted, *rest]))
    weights = weigh_file(source)
    [shown] = [part for part in weights.session.live if part.media]
    assert (weights.tokens[shown.index] > 250) == is_sent
    assert data in exported(planned(weights, AGGRESSIVE.choices), source, tmp_path).read_text()
