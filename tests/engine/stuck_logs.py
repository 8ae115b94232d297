"""Synthetic logs that a provider refuses for ever, each for one item."""

import base64
import io
import json

import pypdf

from tests.builders import ClaudeLog, call, image, result
from tests.formats.agents import codex_records as codex


def declared(block, **source):
    return block | {"source": block["source"] | source}


def pdf(pages):
    kids = " ".join(f"{n + 3} 0 R" for n in range(pages))
    bodies = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Count {pages}/Kids[{kids}]>>"]
    bodies += ["<</Type/Page/Parent 2 0 R/MediaBox[0 0 9 9]>>"] * pages
    text, table = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, body in enumerate(bodies, 1):
        table += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n{body}\nendobj\n"
    size = len(bodies) + 1
    text += (
        f"xref\n0 {size}\n{table}trailer\n<</Size {size}/Root 1 0 R>>\n"
        f"startxref\n{len(text)}\n%%EOF"
    )
    data = base64.b64encode(text.encode()).decode()
    source = {"type": "base64", "media_type": "application/pdf", "data": data}
    return {"type": "document", "source": source}


def locked_pdf():
    writer, file = pypdf.PdfWriter(), io.BytesIO()
    writer.add_blank_page(9, 9)
    writer.encrypt("secret")
    writer.write(file)
    return base64.b64encode(file.getvalue()).decode()


def claude_log(
    content="done", call_id="toolu_1", *, name="Bash", failed=False, model="claude-sonnet-4-5"
):
    log = ClaudeLog(model).user("Go").assistant("a", call(call_id, name, command="ls"))
    return log.user("r", result(call_id, content, failed=failed)).assistant("Seen")


def nine_large_images():
    log = ClaudeLog("claude-sonnet-4-5")
    for n in range(9):
        log.user(f"u{n}", "Look", image(10 + n, 10, padding=3_000_000)).assistant(f"a{n}")
    return log


def codex_log(*middle, model="gpt-5.5"):
    settings = {"approval_policy": "never", "sandbox_policy": {"type": "read-only"}}
    return [
        codex.header(),
        codex.record("turn_context", cwd="/project", model=model, summary="auto", **settings),
        *codex.items(codex.message("user", "Go"), *middle, codex.message("assistant", "Done")),
    ]


def answered(call_id="call_1", **fields):
    return codex.call("1") | {"call_id": call_id} | fields, codex.output(call_id)


_SVG = base64.b64encode(b"<svg xmlns='http://www.w3.org/2000/svg'/>").decode()
_LOCKED = locked_pdf()
_URL = f"data:image/png;base64,{image(8, 8)['source']['data']}"
_PATCH = {"type": "custom_tool_call", "call_id": "c", "name": "apply_patch", "input": "x"}
_THOUGHT = [{"type": "reasoning_text", "text": "Plain thought"}]
_NO_IMAGE = {"type": "input_image", "image_url": "data:image/png;base64,"}

# By name: the kind of fault, the log, and the JSON that must no longer be sent.
CLAUDE = {
    "image type": (
        "wrong_media_type",
        claude_log([declared(image(8, 8), media_type="image/jpeg")]),
        '"image/jpeg"',
    ),
    "empty image": ("empty_media", claude_log([declared(image(8, 8), data="")]), '"data": ""'),
    "no image": ("unreadable_image", claude_log([declared(image(8, 8), data=_SVG)]), _SVG),
    "foreign id": ("bad_call_id", claude_log(call_id="functions.Bash:0"), "functions.Bash:0"),
    "empty error": ("empty_error", claude_log("", failed=True), '"content": ""'),
    "error of no blocks": ("empty_error", claude_log([], failed=True), '"content": []'),
    "no pdf": ("unreadable_document", claude_log([declared(pdf(1), data=_SVG)]), _SVG),
    "locked pdf": ("unreadable_document", claude_log([declared(pdf(1), data=_LOCKED)]), _LOCKED),
    "address for data": ("unreadable_image", claude_log([declared(image(8, 8), data=_URL)]), _URL),
    "no name": ("bad_tool_name", claude_log(name=""), '"name": ""'),
    "long pdf": ("too_many_pages", claude_log([pdf(101)]), pdf(101)["source"]["data"]),
}
CODEX = {
    "nul in a name": ("bad_tool_name", codex_log(*answered(name="apply\0\0")), "\\u0000"),
    "empty name": ("bad_tool_name", codex_log(*answered(name="")), '"name": ""'),
    "long key": (
        "bad_arguments",
        codex_log(*answered(arguments=json.dumps({"a": [{"k" * 257: 1}]}))),
        "k" * 257,
    ),
    "long arguments": (
        "bad_arguments",
        codex_log(*answered(arguments=json.dumps({"a": "word " * 210_000}))),
        "word " * 9,
    ),
    "long call id": ("bad_call_id", codex_log(*answered("c" * 65)), "c" * 65),
    "plain reasoning": (
        "foreign_reasoning",
        codex_log(codex.reasoning() | {"content": _THOUGHT, "encrypted_content": None}),
        "Plain thought",
    ),
    "reasoning id": ("foreign_reasoning", codex_log(codex.reasoning("item_77")), "item_77"),
    "id prefix": (
        "bad_item_id",
        codex_log(
            _PATCH | {"id": "fc_0123"},
            {"type": "custom_tool_call_output", "call_id": "c", "output": "ok"},
        ),
        "fc_0123",
    ),
    "empty image": (
        "empty_media",
        codex_log({"type": "message", "role": "user", "content": [_NO_IMAGE]}),
        'base64,"',
    ),
}
