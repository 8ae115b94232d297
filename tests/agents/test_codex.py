"""The real Codex resumes our copies, and sends what the preview showed."""

import json
from dataclasses import replace

import pytest

from inspector.engine.export import export_plan, new_session_id
from inspector.engine.opened_file import weigh_file
from inspector.formats.agents.codex import stored_sessions
from inspector.model.part import Kind
from inspector.pruning.presets import AGGRESSIVE, MODERATE, PRESETS
from inspector.pruning.session_choices import Budget
from tests.agents.harness.codex import is_compaction
from tests.agents.harness.responses_request import assert_request_holds_preview, sent_content
from tests.agents.harness.resume import resume
from tests.formats.agents import codex_records as made
from tests.support import SAMPLES, as_lines, corpus_files, planned, unpruned, weighed

pytestmark = pytest.mark.agent

SAMPLE = SAMPLES / "codex-incident.jsonl"
MODEL = "gpt-5.5"
HALF = AGGRESSIVE.choices.but(budget=Budget(share=0.5))


class Codex:
    """The agent, with a home of its own."""

    def __init__(self, folder):
        self.folder = folder
        self.environment = {"HOME": str(folder / "home")}

    def place(self, session, thread_id):
        path = session.source.installation(thread_id, self.environment).path
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def adopt(self, path):
        """Puts a file, byte for byte, where the agent finds it."""
        data = path.read_bytes()
        first = json.loads(data.partition(b"\n")[0])
        thread_id = first["payload"]["id"]
        self.place(weigh_file(path).session, thread_id).write_bytes(data)
        return thread_id

    def install(self, plan, source=SAMPLE):
        new_id = new_session_id()
        export_plan(plan, source, self.place(plan.session, new_id), new_id)
        return new_id

    def run(self, *arguments, model=MODEL, **job):
        return resume("codex", self.folder, model=model, arguments=arguments, **job)

    def ask(self, *calls, model=MODEL):
        resume("codex", self.folder, model=model, rpc=calls)
        return json.loads((self.folder / "rpc.json").read_text())

    def newest(self):
        return max(stored_sessions(self.environment), key=lambda stored: stored.modified)

    def assert_resumes_as(self, plan, thread_id):
        [request] = self.run("resume", thread_id, model=plan.session.model or MODEL)
        assert_request_holds_preview(request, plan)
        return request

    def write(self, records):
        path = self.folder / "source.jsonl"
        path.write_bytes(as_lines(records))
        return path


@pytest.fixture
def codex(tmp_path):
    return Codex(tmp_path)


def sample_records():
    return [json.loads(line) for line in SAMPLE.read_bytes().splitlines()]


@pytest.mark.parametrize("preset", PRESETS)
def test_each_preset_resumes_as_previewed(codex, preset):
    plan = planned(weighed(SAMPLE), PRESETS[preset].choices)
    assert plan.overlay or preset == "light"
    codex.assert_resumes_as(plan, codex.install(plan))


def test_an_item_that_lost_its_reasoning_is_sent_without_its_id(codex):
    plan = planned(weighed(SAMPLE), MODERATE.choices)
    sent = codex.assert_resumes_as(plan, codex.install(plan))["input"]
    ids = {item["call_id"]: item.get("id") for item in sent if item["type"] == "function_call"}
    expected = {}
    for response in plan.session.responses:
        bereft = response[0].kind is Kind.REASONING and plan.text_of(response[0]) is None
        calls = [p for p in response if p.kind is Kind.TOOL_CALL and plan.text_of(p) is not None]
        expected |= {part.tool.call_id: bereft for part in calls}
    assert set(expected.values()) == {True, False}
    assert {call_id: item_id is None for call_id, item_id in ids.items()} == expected


def test_a_nearly_full_session_compacts_unless_it_is_pruned(codex):
    *records, last = sample_records()
    log = "\n".join(f"{n} GET /v2/orders/{n * 7919} 200 {n % 97}ms" for n in range(1100))
    calls = [(made.call(f"c{n}"), made.output(f"c{n}", f"part {n}\n{log}")) for n in range(13)]
    first_count = next(n for n, r in enumerate(records) if r["payload"].get("info"))
    records[first_count:first_count] = made.items(*(item for pair in calls for item in pair))
    records = [record for record in records if not record["payload"].get("info")]
    source = codex.write(made.numbered([*records, made.token_count(250_000), last]))

    control = codex.run("resume", codex.adopt(source))
    assert [is_compaction(request) for request in control] == [True, False]
    plan = planned(weigh_file(source), MODERATE.choices)
    assert plan.met
    codex.assert_resumes_as(plan, codex.install(plan, source))


def test_a_copy_resumes_a_second_time_and_reads_back_with_the_new_turn(codex):
    plan = planned(weighed(SAMPLE), MODERATE.choices)
    thread_id = codex.install(plan)
    first = codex.run("resume", thread_id, prompt="And now?")
    grown = weigh_file(codex.newest().path)
    assert [part.text for part in grown.session.live[-2:]] == ["And now?", "MOCK_OK"]
    assert grown.session.file_faults == ()
    second = codex.assert_resumes_as(unpruned(grown), thread_id)
    assert sent_content(second)[:-2] == sent_content(first[0])


def test_the_agent_edits_a_file_whose_read_was_cut(codex):
    file = codex.folder / "project" / "limits.py"
    file.parent.mkdir()
    file.write_text("".join(f"LIMIT_{n} = {n * 37}\n" for n in range(400)))
    read = ("exec_command", {"cmd": "cat limits.py", "login": False})
    others = [("exec_command", {"cmd": f"echo {n}", "login": False}) for n in range(4)]
    original = codex.run(calls=[read, *others], prompt="Look at the limits.")
    assert "LIMIT_200 = 7400" in json.dumps(original[-1])

    stored = codex.newest()
    plan = planned(weigh_file(stored.path), AGGRESSIVE.choices)
    thread_id = codex.install(plan, stored.path)
    assert b"LIMIT_200" not in codex.newest().path.read_bytes()
    change = "*** Update File: limits.py\n@@\n-LIMIT_200 = 7400\n+LIMIT_200 = 1"
    edit = ("apply_patch", f"*** Begin Patch\n{change}\n*** End Patch\n")
    first, _ = codex.run("resume", thread_id, calls=[edit])
    assert_request_holds_preview(first, plan)
    assert "LIMIT_199 = 7363\nLIMIT_200 = 1\nLIMIT_201 = 7437\n" in file.read_text()


def test_a_session_of_scripted_calls_resumes_with_its_preamble_once(codex):
    model = "gpt-6.3-astra"
    script = 'text((await tools.exec_command({{"cmd": "seq {} 900", "login": false}})).output);'
    codex.run(model=model, calls=[("exec", script.format(n)) for n in (1, 897, 898, 899, 900)])
    stored = codex.newest()
    assert b"\\n450\\n" in stored.path.read_bytes()
    plan = planned(weigh_file(stored.path), AGGRESSIVE.choices)
    request = codex.assert_resumes_as(plan, codex.install(plan, stored.path))
    assert [item["type"] for item in request["input"]].count("additional_tools") == 1
    assert b"\\n450\\n" not in codex.newest().path.read_bytes()


@pytest.mark.parametrize("mode", ["paginated", "legacy", "compacted"])
def test_an_installed_copy_is_listed_under_its_title_with_its_transcript(codex, mode):
    records = sample_records()
    if mode == "legacy":
        records = [made.header(source="exec"), *made.turn(1)]
    elif mode == "compacted":
        records = made.numbered([*records, made.compacted(made.message("user", "u1"))])
    plan = planned(weigh_file(codex.write(records)), MODERATE.choices)
    new_id = new_session_id()
    written = plan.session.source.write(replace(plan.rewrite(new_id), title="Latency (pruned)"))
    codex.place(plan.session, new_id).write_bytes(written.data)

    listed, resumed = codex.ask(("thread/list", {}), ("thread/resume", {"threadId": new_id}))
    assert [(t["id"], t["preview"]) for t in listed["data"]] == [(new_id, "Latency (pruned)")]
    assert codex.newest().title == "Latency (pruned)"
    task = next(part.text for part in plan.session.live if part.kind is Kind.USER)
    assert json.dumps(task) in json.dumps(resumed["thread"]["turns"])
    codex.assert_resumes_as(plan, new_id)


@pytest.mark.parametrize("name", made.REPLAYS)
def test_the_reader_replays_as_the_agent_does(codex, name):
    source = codex.write([made.header(), *made.REPLAYS[name][0]])
    plan = unpruned(weigh_file(source))
    codex.assert_resumes_as(plan, codex.adopt(source))
    codex.assert_resumes_as(plan, codex.install(plan, source))


def test_a_copy_with_its_compaction_edited_keeps_the_compaction(codex):
    history = [
        record["payload"] for record in sample_records() if record["type"] == "response_item"
    ]
    compaction = made.compacted(*history, replacement_history_metadata=[{}] * len(history))
    source = codex.write([made.header(), *made.turn(1), compaction, *made.turn(2)])
    plan = planned(weigh_file(source), AGGRESSIVE.choices.but(budget=None))
    assert plan.tokens_after < plan.tokens_before / 2
    codex.assert_resumes_as(plan, codex.install(plan, source))


def test_a_fork_of_a_rewind_of_a_compacted_thread_is_followed_and_flattened(codex, tmp_path):
    thread_id = codex.adopt(SAMPLE)
    thread = {"threadId": thread_id}
    codex.ask(("thread/resume", thread), ("thread/compact/start", thread))
    for prompt in ("kept", "rewound"):
        codex.run("resume", thread_id, prompt=prompt)
    last_turn = json.loads(codex.newest().path.read_bytes().splitlines()[-1])["payload"]["turn_id"]
    codex.ask(("thread/resume", thread), ("thread/revert", thread | {"beforeTurnId": last_turn}))
    codex.run("fork", thread_id, prompt="forked")

    fork = codex.newest()
    plan = unpruned(weigh_file(fork.path))
    assert [p.text for p in plan.session.live if p.kind is Kind.USER][-2:] == ["kept", "forked"]
    codex.assert_resumes_as(plan, fork.id)
    elsewhere = Codex(tmp_path / "elsewhere")
    elsewhere.assert_resumes_as(plan, elsewhere.install(plan, fork.path))


def test_a_copy_mends_repeated_ordinals_and_a_missing_last_one(codex):
    *records, last = sample_records()
    del last["ordinal"]
    records[5]["ordinal"] -= 1
    source = codex.write([*records, last])
    plan = unpruned(weigh_file(source))
    codex.assert_resumes_as(plan, codex.install(plan, source))


def test_a_copy_of_the_oldest_layout_resumes(codex):
    history = [
        record["payload"] for record in sample_records() if record["type"] == "response_item"
    ]
    opening = [{"id": made.THREAD, "timestamp": made.TIME}, {"record_type": "state"}]
    source = codex.write([*opening, *history])
    plan = planned(weigh_file(source), HALF)
    thread_id = codex.install(plan, source)
    assert [thread["id"] for thread in codex.ask(("thread/list", {}))[0]["data"]] == [thread_id]
    codex.assert_resumes_as(plan, thread_id)


@pytest.mark.parametrize("path", corpus_files("codex"))
def test_what_is_live_in_a_real_file_is_what_the_agent_sends(codex, path):
    plan = unpruned(weighed(path))
    # For a model that it no longer knows, the agent clips outputs far shorter than it did then.
    limit_then = ("-c", "tool_output_token_limit=10000")
    [request] = codex.run(*limit_then, "resume", codex.adopt(path), model=plan.session.model)
    assert_request_holds_preview(request, plan)


@pytest.mark.parametrize("path", corpus_files("codex"))
def test_half_of_a_real_file_resumes_as_previewed(codex, path):
    plan = planned(weighed(path), HALF)
    codex.assert_resumes_as(plan, codex.install(plan, path))
