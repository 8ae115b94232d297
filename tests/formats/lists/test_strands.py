"""Strands itself loads a pruned copy, and botocore checks the request that Strands makes of it."""

import json

import pytest

from inspector.api import AutoPruner
from tests.formats.lists.copies import CUTTING_PRESETS, PNG, pruned_copy
from tests.formats.lists.test_bedrock_converse import (
    SAMPLE,
    assert_bedrock_takes,
    long_run,
    picture,
)

strands = pytest.importorskip("strands")
boto3 = pytest.importorskip("boto3")
validate = pytest.importorskip("botocore.validate")


def request_of_strands(messages, tools=()):
    """What an agent with this history sends for one more prompt. Its client never connects."""
    account = boto3.Session("test", "test", region_name="us-east-1")
    model = strands.models.BedrockModel(boto_session=account, model_id="amazon.nova-pro-v1:0")
    shape = model.client.meta.service_model.operation_model("ConverseStream").input_shape
    requests = []

    def converse_stream(**request):
        validate.validate_parameters(request, shape)
        requests.append(request)
        return {
            "stream": [
                {"messageStart": {"role": "assistant"}},
                {"contentBlockDelta": {"delta": {"text": "MOCK_OK"}}},
                {"contentBlockStop": {}},
                {"messageStop": {"stopReason": "end_turn"}},
            ]
        }

    model.client.converse_stream = converse_stream
    model.client.count_tokens = lambda **request: {"inputTokens": 1}
    agent = strands.Agent(model=model, messages=list(messages), callback_handler=None)
    assert str(agent("PROBE")).strip() == "MOCK_OK"
    if tools:
        validate.validate_parameters({"modelId": "m", "toolConfig": {"tools": tools}}, shape)
    [request] = requests
    assert_bedrock_takes(request["messages"])
    return request


def texts_in(messages):
    blocks = [block for message in messages for block in message["content"]]
    inner = [each for block in blocks for each in block.get("toolResult", {}).get("content", ())]
    # For this model, Strands spells JSON results as text.
    said = (block for block in (*blocks, *inner) if block.keys() & {"text", "json"})
    return [block.get("text") or json.dumps(block["json"]) for block in said]


@pytest.mark.parametrize("preset", CUTTING_PRESETS)
def test_it_sends_a_pruned_copy_as_it_is(preset, tmp_path):
    _, path = pruned_copy(SAMPLE.read_bytes(), preset, tmp_path)
    messages = json.loads(path.read_bytes())["messages"]
    sent = request_of_strands(messages)["messages"]
    assert texts_in(sent[:-1]) == texts_in(messages)


def test_it_sends_what_the_loop_returns_with_the_tool_for_retrieval():
    pruner = AutoPruner(window=8000, retrieval=True)
    messages, report = pruner.prune(long_run(picture(PNG)))
    sent = request_of_strands(messages, [pruner.tool_schema("bedrock-converse")])["messages"]
    assert report.pruned
    assert picture(PNG) in sent[0]["content"]
    assert texts_in(sent[:-1]) == texts_in(messages)
