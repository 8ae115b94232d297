"""Edits Responses items so that the API still takes them."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence

from inspector.formats.dialects.responses_items import ENCRYPTED_SUMMARY, call_id_of, item_type
from inspector.formats.kit.builder import PartBuilder, Spelling
from inspector.formats.kit.copy_edits import overlay_patch
from inspector.jsonfile.patcher import Patch
from inspector.jsonfile.records import ValueAt
from inspector.jsonfile.values import JsonObject, JsonPath, as_object
from inspector.model.overlay import Overlay, Replace, Rewrite
from inspector.model.part import Kind, Part, Placement

# These point into a text by position.
_ABOUT_TEXT = ("annotations", "logprobs")


def text_block(text: str) -> JsonObject:
    return {"type": "input_text", "text": text}


def text_message(text: str, role: str = "user") -> JsonObject:
    return {"type": "message", "role": role, "content": [text_block(text)]}


def item_path(builder: PartBuilder, index: int) -> JsonPath:
    return builder.slots[index].holders[0]


def items_patch(builder: PartBuilder, overlay: Overlay, value_at: ValueAt) -> Patch:
    patch = overlay_patch(builder.slots, overlay)
    for index, change in overlay.items():
        slot = builder.slots[index]
        if not isinstance(change, Replace) or slot.text_path is None:
            continue
        if slot.spelling is Spelling.TEXT_BLOCK:
            spoken = builder.parts[index].role == "assistant"
            block = {"type": "output_text" if spoken else "input_text", "text": change.text}
            patch.set(slot.text_path, block)
        else:
            holder = as_object(value_at(slot.text_path[:-1]))
            for key in filter(holder.get, _ABOUT_TEXT):
                patch.set((*slot.text_path[:-1], key), [])
    bereft = list(bereft_of_reasoning(builder.parts, overlay))
    needing_id = {
        item_path(builder, p.index) for p in bereft if p.placement is Placement.AFTER_REASONING
    }
    for path in {item_path(builder, part.index) for part in bereft} - needing_id:
        patch.delete((*path, "id"))
    return patch


def bereft_of_reasoning(parts: Sequence[Part], overlay: Overlay) -> Iterator[Part]:
    """The parts that lose the reasoning which led to them.

    An item that is sent with its id is refused unless its reasoning is sent too. What follows the
    output of the provider's own tool may belong to the same response, so it counts as well.
    """
    bereft: int | None = None
    goes_on = False
    for part in (part for part in parts if part.live):
        if part.kind is Kind.REASONING:
            bereft, goes_on = part.response if part.index in overlay else None, False
        elif part.response is None:
            goes_on = goes_on and part.call is not None
        elif part.response == bereft or goes_on:
            is_bound = part.placement is Placement.AFTER_REASONING
            bereft, goes_on = part.response, is_bound or (goes_on and part.response == bereft)
            yield part


def failed_outputs(
    builder: PartBuilder, rewrite: Rewrite, value_at: ValueAt
) -> Iterator[tuple[JsonPath, JsonObject]]:
    """Each answer that the rewrite adds, with the item that it goes after."""
    for index, text in sorted(rewrite.answers.items()):
        response = builder.parts[index].response
        last = max(part.index for part in builder.parts if part.live and part.response == response)
        call = as_object(value_at(item_path(builder, index)))
        yield item_path(builder, last), _failed_output(call, text)


def _failed_output(call: JsonObject, text: str) -> JsonObject:
    kind = item_type(call)
    output = {"type": f"{kind}_output", "call_id": call_id_of(call)}
    match kind:
        case "local_shell_call":
            return output | {"type": "function_call_output", "output": text}
        case "apply_patch_call":
            return output | {"status": "failed", "output": text}
        case "shell_call":
            outcome = {"type": "exit", "exit_code": 1}
            return output | {"output": [{"stdout": "", "stderr": text, "outcome": outcome}]}
        case "tool_search_call":
            search = {"type": "tool_search_output", "status": "incomplete", "execution": "client"}
            return output | search | {"tools": []}
    return output | {"output": text}


def last_reply(parts: Sequence[Part], breaks: Sequence[int] = ()) -> range:
    """The last unbroken run of the model's parts among these; empty at the end if there is none.

    Cuts can join two responses, so an estimate is tied to this, which writer and reader agree on.
    `breaks` are the sorted indexes that a text is inserted ahead of.
    """
    run: list[Part] = []
    for part in reversed(parts):
        is_parted = run and bisect_right(breaks, part.index) < bisect_right(breaks, run[-1].index)
        if run and (part.response is None or is_parted):
            break
        if part.response is not None:
            run.append(part)
    end = parts[-1].index + 1 if parts else 0
    return range(run[-1].index, run[0].index + 1) if run else range(end, end)


def estimated_request(parts: Sequence[Part], rewrite: Rewrite) -> tuple[int, int]:
    """The input and output tokens of the copy's last response."""
    kept = [part for part in parts if part.live and not rewrite.drops(part.index)]
    before = rewrite.context_before
    reply = last_reply(kept, [insertion.before for insertion in rewrite.insertions])
    if not reply:
        return before[-1], 0
    return before[reply.start], before[reply.stop] - before[reply.start]


def compaction_remarks(parts: Sequence[Part], rewrite: Rewrite) -> Iterator[str]:
    if any(p.live and p.text == ENCRYPTED_SUMMARY and rewrite.drops(p.index) for p in parts):
        yield "The copy leaves out an encrypted summary, which may be the only one of earlier work."
