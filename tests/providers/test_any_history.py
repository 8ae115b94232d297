"""Whatever a history holds and however it is cut, its provider accepts the copy."""

import json
import random

import pytest
from anthropic.types import ContentBlockParam
from anthropic.types.beta import BetaContentBlockParam, BetaTextCitationParam
from anthropic.types.beta.beta_tool_result_block_param import Content as ResultContent
from google.genai.types import Part as GeminiPart
from openai.types.chat import ChatCompletionMessageParam
from openai.types.responses import ResponseInputItemParam

import inspector.api
from inspector.analysis.faults.fixes import needed_fixes
from inspector.engine.export import previewed_content
from inspector.model.part import Kind
from inspector.pruning.choices.edits import Edit, EditKind, place_of
from inspector.pruning.choices.pins import with_pin
from inspector.pruning.plan import Plan
from inspector.pruning.presets import AGGRESSIVE, FRESH
from inspector.pruning.runner import run_cascade
from inspector.pruning.session_choices import Strategy
from inspector.tokens.weights import weigh, weigh_again
from tests.formats.rewrites import NEW_ID
from tests.providers import referees, scenes
from tests.providers.sdk_types import content_tags_of, fits, tags_of
from tests.support import session_of

# By name: the model, the key of its list of messages, and the scenes.
APIS = {
    "claude": ("claude-opus-4-6", "messages", scenes.CLAUDE),
    "claude-binding": ("claude-opus-5-5", "messages", scenes.CLAUDE),
    "claude-compacted": ("claude-opus-4-6", "messages", (*scenes.CLAUDE, scenes.claude_compaction)),
    "responses": ("gpt-5.6", "input", scenes.RESPONSES),
    "responses-unnamed": ("", "input", scenes.RESPONSES),
    "chat": ("gpt-5.6", "messages", scenes.CHAT),
    "gemini": ("gemini-3-pro-preview", "contents", scenes.GEMINI),
}


def request_for(api, seed):
    model, key, cast = APIS[api]
    opening = [scenes.SIGNED_SUMMARY] if api == "claude-binding" else []
    return {"model": model, key: opening + scenes.history(cast, seed)}


def judge(api, messages, source):
    if api.startswith("responses"):
        referees.judge_responses(messages, source)
    else:
        getattr(referees, f"judge_{api.partition('-')[0]}")(messages)


def judged_copy(api, request, plan):
    key, session = APIS[api][1], plan.session
    data = session.source.write(plan.rewrite(NEW_ID)).data
    judge(api, json.loads(data)[key], request[key])
    copy = weigh_again(plan.cascade.weights, session_of(data, format=session.format))
    assert [(part.role, part.text) for part in copy.session.live] == previewed_content(plan)
    assert [fix.fault for fix in needed_fixes(copy)] == []
    assert copy.total == plan.tokens_after
    return copy


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("api", APIS)
def test_every_way_to_prune_gives_a_valid_request(api, seed):
    request, chance = request_for(api, seed), random.Random(seed)
    weights = weigh(session_of(request))
    judge(api, request[APIS[api][1]], request[APIS[api][1]])
    assert needed_fixes(weights) == []
    strategies = (AGGRESSIVE.choices.but(strategy=strategy) for strategy in Strategy)
    for choices in (FRESH.choices, *strategies):
        cascade = run_cascade(weights, choices)
        last = len(cascade.steps) - 1
        judged_copy(api, request, Plan(cascade, last))
        copy = judged_copy(api, request, Plan(cascade, chance.randint(0, last)))
        again = run_cascade(copy, choices)
        judged_copy(api, request, Plan(again, chance.randrange(len(again.steps))))


@pytest.mark.parametrize("seed", range(0, 6, 2))
@pytest.mark.parametrize("api", APIS)
def test_any_pins_and_edits_by_hand_give_a_valid_request(api, seed):
    request, chance = request_for(api, seed), random.Random(seed)
    weights = weigh(session_of(request))
    session = weights.session
    edits = tuple(
        Edit(anchor=place_of(session, part), kind=chance.choice([EditKind.DROP, EditKind.STUB]))
        for part in chance.sample(session.live, len(session.live) * (seed + 1) // 8)
    )
    pins = with_pin(session, (), chance.sample(session.live, 4))
    cascade = run_cascade(weights, AGGRESSIVE.choices.but(edits=edits, pins=pins))
    judged_copy(api, request, Plan(cascade, len(cascade.steps) - 1))
    judged_copy(api, request, Plan(cascade, cascade.first_step))
    judged_copy(api, request, Plan(cascade, chance.randrange(len(cascade.steps))))


@pytest.mark.parametrize("api", APIS)
def test_the_loop_returns_a_valid_request_at_every_prompt(api):
    model, _, cast = APIS[api]
    pruner, full = inspector.api.AutoPruner(model or None, window=9000, preserve_recent=2), []
    for number, scene in enumerate(cast * 3 if len(cast) < 5 else cast):
        full += scene(f"n{number}", tuple(full))
        pruned = pruner.prune(full)
        full = pruned.messages
        judge(api, full, [])
    assert pruned.report.batches


@pytest.mark.parametrize("to", ["anthropic-messages", "openai-chat"])
@pytest.mark.parametrize("api", APIS)
def test_a_conversion_is_a_valid_request(api, to, tmp_path):
    source, copy = tmp_path / "source.json", tmp_path / "copy.json"
    source.write_text(json.dumps(request_for(api, 0)))
    inspector.api.prune(source, to=to, output=copy, archive=False)
    judge("chat" if to == "openai-chat" else "claude", json.loads(copy.read_text())["messages"], [])


def _values_in(cast, key):
    return {block.get(key) for block in scenes.blocks_within(scenes.played(cast))}


def test_the_scenes_hold_every_type_in_anthropics_sdk():
    unions = (ContentBlockParam, BetaContentBlockParam, BetaTextCitationParam, ResultContent)
    known = set().union(*map(tags_of, unions))
    assert len(known) > 25
    assert known - _values_in(scenes.CLAUDE, "type") == set()


def test_the_scenes_hold_every_type_in_openais_sdk():
    items = tags_of(ResponseInputItemParam)
    blocks = content_tags_of(ResponseInputItemParam, "content", "output") - {"reasoning_text"}
    assert len(items) > 30
    assert (items | blocks) - _values_in(scenes.RESPONSES, "type") == set()
    blocks = content_tags_of(ChatCompletionMessageParam, "content", "tool_calls")
    assert blocks - _values_in(scenes.CHAT, "type") == set()
    assert tags_of(ChatCompletionMessageParam, "role") - _values_in(scenes.CHAT, "role") == set()


def test_the_scenes_hold_every_field_of_a_part_in_googles_sdk():
    held = {key for turn in scenes.played(scenes.GEMINI) for part in turn["parts"] for key in part}
    assert {field.alias for field in GeminiPart.model_fields.values()} - held == set()


# The types that are kept or dropped whole, as Other. Each of the rest is read as what it is.
OPAQUE = {
    "claude": {
        *("container_upload", "mcp_tool_listing", "search_result", "tool_reference"),
        *("browser_state", "document", "compaction"),
    },
    "responses": {
        *("compaction_trigger", "configuration_update", "current_time_reminder", "item_reference"),
        *("reasoning_deadline", "input_video_reference", "computer"),
    },
    "chat": {"refusal"},
    "gemini": {"executableCode", "codeExecutionResult", "toolCall", "toolResponse"},
}


@pytest.mark.parametrize("api", OPAQUE)
def test_no_type_is_opaque_unless_it_is_classed_so(api):
    session = session_of(request_for(api, 0))
    values = [json.loads(part.text) for part in session.parts if part.kind is Kind.UNKNOWN]
    assert {value.get("type") or next(iter(value)) for value in values} == OPAQUE[api]
    assert session.warnings == ()


def test_the_check_of_types_refuses_a_missing_id_an_unknown_key_and_a_wrong_block():
    reply = scenes.reply("a")
    assert fits(reply, ResponseInputItemParam)
    assert not fits({k: v for k, v in reply.items() if k != "id"}, ResponseInputItemParam)
    assert not fits(reply | {"pinned": True}, ResponseInputItemParam)
    assert not fits(reply | {"content": [scenes.text("a")]}, ResponseInputItemParam)
