"""pydantic-ai and Rovo Dev. The real library writes sessions and runs our copies of them."""

import json
from pathlib import Path

import pytest
from pydantic_ai import Agent, BinaryContent, ModelRetry
from pydantic_ai.messages import (
    ModelMessagesTypeAdapter,
    ModelResponse,
    TextPart,
    ThinkingPart,
    ToolCallPart,
)
from pydantic_ai.models.function import FunctionModel

from inspector.analysis.faults.structure import find_faults
from inspector.formats.lists.pydantic_ai import stored_sessions
from inspector.model.overlay import INTERRUPTED
from inspector.model.part import Kind
from tests.formats.lists.copies import (
    CUTTING_PRESETS,
    PNG,
    edited,
    kinds,
    long_output,
    part_with,
    pruned_copy,
)
from tests.formats.rewrites import NEW_ID, NOTE
from tests.support import SAMPLES, session_of

pytestmark = pytest.mark.anyio


@pytest.fixture
def anyio_backend():
    return "asyncio"


async def recorded_run():
    """Results that are text, an object, an image and a retry, under both kinds of system prompt."""

    async def respond(messages, info):
        step = len(messages) // 2
        if step == 16:
            return ModelResponse([TextPart("Disk 3 is full.")])
        arguments = {"disk": step} if step % 2 else json.dumps({"disk": step})
        call = ToolCallPart("inspect", arguments, f"call{step}")
        return ModelResponse([ThinkingPart(f"Disk {step} is next."), call])

    agent = Agent(FunctionModel(respond), system_prompt="Be careful.", instructions="Be brief.")

    @agent.tool_plain
    async def inspect(disk: int):
        if disk == 2:
            raise ModelRetry("No such disk.")
        if disk == 4:
            return ["A chart:", BinaryContent(PNG, media_type="image/png")]
        return long_output(disk) if disk % 2 else {"lines": long_output(disk).split("\n")}

    prompt = ["Which disk is full?", BinaryContent(PNG, media_type="image/png")]
    return (await agent.run(prompt)).all_messages_json()


async def parts_sent_on_resume(data):
    sent = []

    async def respond(messages, info):
        sent.extend(part for message in messages for part in message.parts)
        return ModelResponse([TextPart("Resumed.")])

    history = ModelMessagesTypeAdapter.validate_json(data)
    await Agent(FunctionModel(respond)).run("Go on.", message_history=history)
    return sent[:-1]


def compact(value):
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def texts_of(part):
    if isinstance(part, ToolCallPart):
        return [part.args_as_json_str()]
    items = part.content if isinstance(part.content, list) else [part.content]
    return [
        compact(item) if isinstance(item, dict) else item
        for item in items
        if not isinstance(item, BinaryContent)
    ]


async def test_a_run_of_the_real_library_is_read():
    session = session_of(await recorded_run())
    assert kinds(session).startswith("system system user media reasoning tool_call tool_result")
    assert part_with(session, "No such disk.").kind is Kind.ERROR
    assert [part.media.width_px for part in session.live if part.media] == [300, 300]
    assert (len(session.usage), find_faults(session)) == (17, [])


@pytest.mark.parametrize("preset", CUTTING_PRESETS)
@pytest.mark.parametrize("source", ["sample", "recorded"])
async def test_the_real_library_sends_a_copy_as_previewed(source, preset, tmp_path):
    sample = (SAMPLES / "pydantic-ai-incident.json").read_bytes()
    _, path = pruned_copy(sample if source == "sample" else await recorded_run(), preset, tmp_path)
    copy = session_of(path.read_bytes())
    sent = await parts_sent_on_resume(path.read_bytes())
    # The library respells a call's input, and holds instructions apart from the parts.
    expected = [
        compact(json.loads(part.text)) if part.kind is Kind.TOOL_CALL else part.text
        for part in copy.live
        if not part.media and not part.fixed
    ]
    assert [text for part in sent for text in texts_of(part)] == expected
    assert sent[0].part_kind == "system-prompt"


def part(kind, content, **fields):
    return {"part_kind": kind, "content": content, **fields}


def request(*parts, **fields):
    return {"kind": "request", "parts": list(parts), **fields}


def response(*parts, **fields):
    return {"kind": "response", "parts": list(parts), **fields}


CALL = {"part_kind": "tool-call", "tool_name": "ls", "args": {"dir": "/"}, "tool_call_id": "x"}
TASK = request(part("system-prompt", "Be careful."), part("user-prompt", "List it."))
DONE = response(part("text", "Done."))


def test_the_system_prompt_outlives_the_prompt_beside_it():
    copy = edited(session_of([TASK, DONE]), drop=["List it."])
    assert copy[0] == request(part("system-prompt", "Be careful."))


def test_a_retry_is_a_result_only_when_it_names_a_tool():
    named = request(part("retry-prompt", [{"msg": "bad"}], tool_name="ls", tool_call_id="x"))
    unnamed = request(part("retry-prompt", "Answer in JSON.", tool_name=None, tool_call_id="y"))
    session = session_of([TASK, response(CALL), named, DONE, unnamed])
    assert kinds(session) == "system user tool_call error assistant injected"
    assert find_faults(session) == []


async def test_the_real_library_takes_an_added_result_as_a_failure():
    session = session_of([TASK, response(CALL), request(part("user-prompt", "Well?")), DONE])
    sent = await parts_sent_on_resume(edited(session, answer=["dir"], parsed=False))
    assert [(p.content, p.outcome) for p in sent if p.part_kind == "tool-return"] == [
        (INTERRUPTED, "failed")
    ]


def test_the_note_can_lie_between_the_parts_of_a_request():
    task = request(part("user-prompt", "List it."), part("system-prompt", "Be careful."))
    copy = edited(session_of([task, DONE]), note_before="Be careful.")
    assert [p["content"] for p in copy[0]["parts"]] == ["List it.", NOTE, "Be careful."]


def test_the_latest_instructions_outlive_their_request():
    first, second = (request(part("user-prompt", n), instructions=f"Rule {n}") for n in "AB")
    session = session_of([first, DONE, {**second, "parts": [part("user-prompt", "Again")]}, DONE])
    assert session_of(edited(session, drop=["Again"])).parts[0].text == "Rule B"


def test_only_system_prompts_are_sent_from_ahead_of_a_compaction():
    old = response(part("text", "Old."), usage={"input_tokens": 900})
    summary = response(part("compaction", "So far."), part("text", "Next."))
    session = session_of([TASK, old, request(part("user-prompt", "More.")), summary])
    assert [p.text for p in session.live] == ["Be careful.", "So far.", "Next."]
    assert (len(session.usage), len(session.history_usage)) == (0, 1)


def test_a_call_loses_its_item_id_with_the_reasoning_that_openai_ties_it_to():
    thinking = part("thinking", "Hmm.", id="rs_1", signature="S" * 9)
    session = session_of([TASK, response(thinking, {**CALL, "id": "fc_1"})])
    assert part_with(session, "Hmm.").tied_to_next
    assert edited(session, drop=["Hmm."])[1] == response(CALL)


def rovo_context():
    counter = part("user-prompt", "\n\nYou have used 0 iterations.")
    reply = {**DONE, "usage": {"request_tokens": 800, "response_tokens": 5}}
    history = [request(*TASK["parts"], counter), reply]
    return {"id": "../old", "message_history": history, "workspace_path": "/srv/app", "deps": {}}


def test_rovo_devs_counter_is_injected_and_its_copy_has_a_new_id():
    session = session_of(rovo_context())
    assert kinds(session) == "system user injected assistant"
    assert (session.working_folder, session.usage[0].prompt_tokens) == ("/srv/app", 800)
    assert edited(session)["id"] == NEW_ID


def test_a_rovo_dev_session_is_listed_by_its_context_unless_its_metadata_says_more(tmp_path):
    def listed():
        [found] = stored_sessions({"HOME": str(tmp_path)})
        return found.title, found.project, found.last_request.tokens

    (folder := tmp_path / ".rovodev/sessions/a").mkdir(parents=True)
    (folder / "session_context.json").write_text(json.dumps(rovo_context()))
    assert listed() == (TASK["parts"][-1]["content"], "/srv/app", 805)
    session = session_of(rovo_context())
    for name, data in session.source.listing_files(NEW_ID, "Named").items():
        (folder / name).write_bytes(data)
    assert (listed(), session.format_title) == (("Named", "/srv/app", 805), "Rovo Dev")


def test_an_installed_rovo_dev_copy_is_listed(tmp_path):
    environment = {"HOME": str(tmp_path)}
    path = session_of(rovo_context()).source.installation(NEW_ID, environment).path
    assert path.relative_to(tmp_path) == Path(".rovodev/sessions", NEW_ID, "session_context.json")
    path.parent.mkdir(parents=True)
    path.write_text("{}")
    path.with_name("metadata.json").write_text("torn")
    assert [(found.id, found.path) for found in stored_sessions(environment)] == [(NEW_ID, path)]
    assert session_of([TASK, DONE]).source.installation(NEW_ID, environment) is None
