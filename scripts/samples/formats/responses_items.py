"""A story's replies as items of the Responses API, for the two samples that hold them."""

import base64
from random import Random

from scripts.samples.retelling import Call, Reply
from scripts.samples.screenplay import Json, compact, identifier


def message(role: str, text: str) -> Json:
    block_type = "output_text" if role == "assistant" else "input_text"
    return {"type": "message", "role": role, "content": [{"type": block_type, "text": text}]}


def model_items(reply: Reply, rng: Random) -> list[Json]:
    """The encrypted reasoning has a realistic size and is noise."""
    items: list[Json] = []
    if reply.thinking:
        noise = rng.randbytes(int((1.4 * len(reply.thinking) + 250) * 3 / 4))
        items.append(
            {
                "type": "reasoning",
                "id": identifier(rng, "rs_"),
                "summary": [{"type": "summary_text", "text": reply.thinking}],
                "encrypted_content": base64.b64encode(noise).decode(),
            }
        )
    if reply.text:
        phase = "commentary" if reply.calls else "final_answer"
        fields = {"id": identifier(rng, "msg_"), "phase": phase}
        items.append(message("assistant", reply.text) | fields)
    for call in reply.calls:
        ids = {"id": identifier(rng, "fc_"), "call_id": call_id(call)}
        arguments = compact(call.arguments)
        items.append({"type": "function_call", **ids, "name": call.name, "arguments": arguments})
    return items


def call_id(call: Call) -> str:
    return "call_" + call.id.rpartition("_")[2]


def output_item(call: Call) -> Json:
    return {"type": "function_call_output", "call_id": call_id(call), "output": call.output}
