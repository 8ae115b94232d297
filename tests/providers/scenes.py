"""Synthetic turns that between them hold every block and item type in the vendors' SDKs.

Each function yields the messages of one scene. It starts on the user's side and ends in a reply.
"""

import base64
import random

from tests.formats.lists.copies import PNG

IMAGE = base64.b64encode(PNG).decode()
IMAGE_URL = f"data:image/png;base64,{IMAGE}"
PDF = base64.b64encode(b"%PDF-1.4\n<< /Type /Page >>\n%%EOF").decode()
SEAL = "c2ln" * 150


def output(n):
    return "\n".join(f"{n} line {k}: disk {k * 37} is {k * 11 % 97}% full" for k in range(25))


def typed(kind, /, **fields):
    return {"type": kind, **fields}


def history(scenes, seed):
    """Every scene in an order of the seed's, among plain ones. The first scene is the plain one."""
    chosen = [*scenes, *[scenes[0]] * 4]
    random.Random(seed).shuffle(chosen)
    return played([scenes[0], *chosen])


def played(scenes):
    messages = []
    for number, scene in enumerate(scenes):
        messages += scene(f"n{number}", tuple(messages))
    return messages


def blocks_within(value):
    """Every object at any depth, in the order of the file."""
    if isinstance(value, dict):
        yield value
    if isinstance(value, dict | list):
        for member in value.values() if isinstance(value, dict) else value:
            yield from blocks_within(member)


# Anthropic Messages


def text(words, **fields):
    return typed("text", text=words, **fields)


def user(*blocks):
    return {"role": "user", "content": list(blocks)}


def assistant(*blocks):
    return {"role": "assistant", "content": list(blocks)}


def use(n, **fields):
    return typed("tool_use", id=n, name="bash", input={"command": f"run {n}"}, **fields)


def result(n, content=None, **fields):
    return typed("tool_result", tool_use_id=n, content=content or output(n), **fields)


def server_use(n, name, **fields):
    return typed("server_tool_use", id=n, name=name, input={"query": n}, **fields)


def hits(n, **fields):
    hit = typed("web_search_result", url=f"https://example.org/{n}", title=n)
    content = [hit | {"encrypted_content": SEAL * 4}]
    return typed("web_search_tool_result", tool_use_id=n, content=content, **fields)


def citing_hit(n):
    where = {"url": f"https://example.org/{n}", "title": n, "encrypted_index": "Eo8B"}
    citation = typed("web_search_result_location", cited_text="x", **where)
    return text(f"The page {n} says so.", citations=[citation])


def document(title, source=None):
    source = source or typed("base64", media_type="application/pdf", data=PDF)
    return typed("document", source=source, title=title, citations={"enabled": True})


def citing_document(title, position, kind="page_location", unit="page_number"):
    span = {f"start_{unit}": 1, f"end_{unit}": 2}
    citation = typed(kind, cited_text="x", document_index=position, document_title=title, **span)
    return text(f"The document {title} says so.", citations=[citation])


def _count(earlier, kind):
    return sum(block.get("type") == kind for block in blocks_within(list(earlier)))


def claude_calls(n, earlier=()):
    yield user(text(f"Do part {n}."))
    thoughts = (
        typed("thinking", thinking="Hm.", signature=SEAL),
        typed("redacted_thinking", data=SEAL),
    )
    yield assistant(*thoughts, text(f"Step {n}."), use(f"a{n}"), use(f"b{n}"))
    yield user(result(f"a{n}"), result(f"b{n}", is_error=True))
    yield assistant(text(f"Part {n} is done."))


def claude_searches(n, earlier=()):
    yield user(text(f"Research {n}."))
    first, second = f"a{n}", f"b{n}"
    searches = server_use(first, "web_search"), hits(first), server_use(second, "web_search")
    yield assistant(*searches, hits(second), citing_hit(first), citing_hit(second))
    yield user(text("Say that again."))
    yield assistant(citing_hit(first))


def claude_documents(n, earlier=()):
    first = _count(earlier, "document")
    image = typed("image", source=typed("base64", media_type="image/png", data=IMAGE))
    plain = document(f"b{n}", typed("text", media_type="text/plain", data=output(n)))
    yield user(document(f"a{n}"), image, typed("container_upload", file_id=n), text("Read it."))
    yield assistant(use(n))
    yield user(result(n, [text(output(n)), image, plain]))
    fetched = typed("web_fetch_result", url="https://example.org", content=document(f"c{n}"))
    yield assistant(
        server_use(f"f{n}", "web_fetch"),
        typed("web_fetch_tool_result", tool_use_id=f"f{n}", content=fetched),
        citing_document(f"a{n}", first),
        citing_document(f"b{n}", first + 1, "char_location", "char_index"),
        citing_document(f"c{n}", first + 2, "content_block_location", "block_index"),
    )


def claude_search_results(n, earlier=()):
    yield user(text(f"Look up {n}."))
    yield assistant(use(n), use(f"t{n}"))
    found = typed("search_result", source=n, title=n, content=[text(output(n))])
    state = [typed("tool_reference", tool_name="bash"), typed("browser_state", tabs=[])]
    yield user(result(n, [found]), result(f"t{n}", state))
    span = {"start_block_index": 0, "end_block_index": 1, "source": n, "title": n}
    position = _count(earlier, "search_result")
    citation = typed("search_result_location", cited_text="x", search_result_index=position, **span)
    yield assistant(text(f"The entry {n} says so.", citations=[citation]))


def _ran(kind):
    return typed(kind, stdout=output(kind), stderr="", return_code=0, content=[])


def claude_script(n, earlier=()):
    caller = {"caller": typed("code_execution_20260120", tool_id=n)}
    yield user(text(f"Script {n}."))
    yield assistant(text("I will."), server_use(n, "code_execution"), use(f"a{n}", **caller))
    yield user(result(f"a{n}"))
    yield assistant(use(f"b{n}", **caller))
    yield user(result(f"b{n}"))
    yield assistant(
        server_use(f"s{n}", "web_search", **caller),
        hits(f"s{n}", **caller),
        typed("code_execution_tool_result", tool_use_id=n, content=_ran("code_execution_result")),
        citing_hit(f"s{n}"),
    )


FALLBACK = typed("fallback", **{"from": {"model": "a"}, "to": {"model": "b"}})


def claude_server_tools(n, earlier=()):
    contents = {
        "advisor": typed("advisor_result", text=output(n)),
        "bash_code_execution": _ran("bash_code_execution_result"),
        "text_editor_code_execution": typed(
            "text_editor_code_execution_create_result", is_file_update=False
        ),
        "tool_search": typed("tool_search_tool_search_result", tool_references=[]),
    }
    blocks = [typed("mcp_tool_listing", mcp_server_name="wiki", tools=[])]
    for name, content in contents.items():
        blocks.append(server_use(f"{name}{n}", name.replace("search", "search_tool_regex")))
        blocks.append(typed(f"{name}_tool_result", tool_use_id=f"{name}{n}", content=content))
    yield user(text(f"Use your own tools for {n}."))
    yield assistant(
        *blocks,
        FALLBACK,
        typed("mcp_tool_use", id=n, name="ask", server_name="wiki", input={}),
        typed("mcp_tool_result", tool_use_id=n, content=[text(output(n))]),
        text(f"Tools {n} are done."),
    )


def claude_paused(n, earlier=()):
    yield user(text(f"Search and run {n}."))
    yield assistant(server_use(f"s{n}", "web_search"), use(n))
    yield user(result(n))
    yield assistant(hits(f"s{n}"), citing_hit(f"s{n}"))


def claude_running(n, earlier=()):
    yield user(text(f"Build {n}."))
    yield assistant(use(n))
    yield user(result(n, "Started.", status="running"))
    yield assistant(use(f"a{n}"))
    yield user(result(f"a{n}"), result(n, "Halfway.", status="running"))
    yield assistant(use(f"b{n}"))
    yield user(result(f"b{n}"), result(n, status="failed"))
    yield assistant(text(f"Build {n} failed."))


def claude_system(n, earlier=()):
    tool = {"tool": typed("tool_reference", name="bash")}
    yield user(text(f"Mind the budget in {n}."))
    yield {"role": "system", "content": f"Budget note {n}.", "clear_at": "next_user_message"}
    yield assistant(use(n))
    yield user(result(n))
    changes = [typed("tool_removal", **tool), typed("tool_addition", **tool)]
    yield {"role": "system", "content": changes}
    yield assistant(typed("compaction", content=None), text(f"Budget {n} is met."))


def claude_compaction(n, earlier=()):
    yield user(text(f"Go on with {n}."))
    yield assistant(typed("compaction", content="So far, so good."), text("On."), use(n))
    yield user(result(n))
    yield assistant(text(f"Part {n} is done."))


SIGNED_SUMMARY = assistant(typed("compaction", content="So far.", signature=SEAL))
CLAUDE = (
    claude_calls,
    claude_searches,
    claude_documents,
    claude_documents,
    claude_search_results,
    claude_search_results,
    claude_script,
    claude_server_tools,
    claude_paused,
    claude_running,
    claude_system,
    claude_system,
)

# OpenAI Responses

DONE = {"status": "completed"}


def prompt(words, *blocks):
    return {"role": "user", "content": [typed("input_text", text=words), *blocks]}


def reasoning(n):
    return typed("reasoning", id=f"rs_{n}", summary=[], encrypted_content=SEAL * 2)


def reply(n, *more):
    content = [typed("output_text", text=f"Part {n} is done.", annotations=[]), *more]
    return typed("message", id=f"msg_{n}", role="assistant", content=content, **DONE)


def function_call(n, **fields):
    return typed("function_call", id=f"fc_{n}", call_id=n, name="sh", arguments="{}", **fields)


def openai_calls(n, earlier=()):
    yield from (prompt(f"Do part {n}."), reasoning(n), function_call(n))
    yield typed("custom_tool_call", id=f"ctc_{n}", call_id=f"c{n}", name="exec", input="1 + 1")
    yield typed("function_call_output", call_id=n, output=output(n))
    yield typed("custom_tool_call_output", call_id=f"c{n}", output=output(f"c{n}"))
    yield from (reasoning(f"m{n}"), reply(f"m{n}", typed("refusal", refusal="No more.")))


def openai_media(n, earlier=()):
    media = [
        typed("input_image", image_url=IMAGE_URL, detail="auto"),
        typed("input_file", file_data=f"data:application/pdf;base64,{PDF}"),
        typed("input_audio", file_id="file_1"),
    ]
    yield prompt("See.", *media, typed("input_video_reference", execution="client", video_id="v"))
    yield from (function_call(n), typed("function_call_output", call_id=n, output=media), reply(n))


def openai_hosted(n, earlier=()):
    yield from (prompt(f"Research {n}."), reasoning(n))
    yield typed("web_search_call", id=f"ws_{n}", action=typed("search", query=n), **DONE)
    yield typed(
        "file_search_call", id=f"fs_{n}", queries=[n], results=[{"text": output(n)}], **DONE
    )
    run = {"code": "1", "container_id": "c", "outputs": [typed("logs", logs=output(n))]}
    yield typed("code_interpreter_call", id=f"ci_{n}", **run, **DONE)
    yield typed("image_generation_call", id=f"ig_{n}", result=IMAGE, **DONE)
    yield reply(n)


def openai_built_in(n, earlier=()):
    shot = typed("computer_screenshot", image_url=IMAGE_URL)
    shell = [{"stdout": output(n), "stderr": "", "outcome": typed("exit", exit_code=0)}]
    client = {"execution": "client"}
    clip = {"start_seconds": 0.0, "end_seconds": 1.0, "modalities": ["audio"], **client, **DONE}
    pairs = {
        "computer": ({"pending_safety_checks": [], **DONE}, {"output": shot}),
        "shell": ({"action": {"commands": ["ls"]}}, {"output": shell}),
        "apply_patch": ({"operation": typed("delete_file", path="a"), **DONE}, DONE),
        "clock": ({}, {"id": f"co_{n}", "output": "noon"}),
        "video_metadata": (client, {"output": output(n)}),
        "video_read": (clip, {"output": output(n), **client, **DONE}),
    }
    prefixes = {"computer": "cu", "shell": "sh", "apply_patch": "apc"}
    yield prompt(f"Use the machine for {n}.")
    for name, (asked, answered) in pairs.items():
        call_id = f"{name}{n}"
        yield reasoning(call_id)
        yield typed(
            f"{name}_call", id=f"{prefixes.get(name, name)}_{call_id}", call_id=call_id, **asked
        )
        yield typed(f"{name}_call_output", call_id=call_id, **answered)
    action = typed("exec", command=["ls"], env={})
    yield reasoning(f"l{n}")
    yield typed("local_shell_call", id=f"lsh_l{n}", call_id=f"l{n}", action=action, **DONE)
    yield typed("local_shell_call_output", id=f"l{n}", output=output(n))
    yield typed("tool_search_call", call_id=n, arguments={"query": "sh"}, **client)
    yield typed("tool_search_output", call_id=n, tools=[typed("computer")], **client)
    yield reply(n)


def openai_program(n, earlier=()):
    caller = {"caller": typed("program", caller_id=n)}
    yield from (prompt(f"Script {n}."), reasoning(n))
    yield typed("program", id=f"prog_{n}", call_id=n, code="text(await sh())", fingerprint="f")
    yield function_call(f"i{n}", **caller)
    yield typed("function_call_output", call_id=f"i{n}", output=output(f"i{n}") * 9, **caller)
    yield typed("program_output", id=f"po_{n}", call_id=n, result=output(n), **DONE)
    yield reply(n)


def openai_approval(n, earlier=()):
    asked = {"name": "ask", "server_label": "wiki", "arguments": "{}"}
    request = {"approval_request_id": f"mcpr_{n}"}
    yield prompt(f"Ask the wiki about {n}.")
    tools = [{"name": "ask", "input_schema": {}}]
    yield typed("mcp_list_tools", id=f"mcpl_{n}", server_label="wiki", tools=tools)
    yield from (reasoning(n), typed("mcp_approval_request", id=f"mcpr_{n}", **asked))
    yield typed("mcp_approval_response", approve=True, **request)
    yield typed("mcp_call", id=f"mcp_m{n}", output=output(n), **asked, **request)
    yield reply(f"m{n}")


def openai_state(n, earlier=()):
    yield typed("compaction_trigger")
    yield typed("compaction", encrypted_content=SEAL)
    yield typed("additional_tools", role="developer", tools=[typed("computer")])
    yield typed("configuration_update", reasoning={"effort": "low"})
    yield typed("reasoning_deadline", id=f"rd_{n}", deadline="noon", reason="updated")
    yield typed("current_time_reminder", id=f"ct_{n}", current_time="noon")
    yield typed("item_reference", id="msg_stored")
    yield from (prompt(f"Go on with {n}."), reply(n))


RESPONSES = (
    openai_calls,
    openai_media,
    openai_hosted,
    openai_built_in,
    openai_program,
    openai_approval,
    openai_state,
)

# OpenAI Chat Completions


def chat_calls(n, earlier=()):
    function = typed("function", id=n, function={"name": "sh", "arguments": "{}"})
    custom = typed("custom", id=f"c{n}", custom={"name": "exec", "input": "1 + 1"})
    yield {"role": "user", "content": f"Do part {n}."}
    yield {"role": "assistant", "content": f"Step {n}.", "tool_calls": [function, custom]}
    yield {"role": "tool", "tool_call_id": n, "content": output(n)}
    yield {"role": "tool", "tool_call_id": f"c{n}", "content": [text(output(f"c{n}"))]}
    yield assistant(text(f"Part {n} is done."))


def chat_others(n, earlier=()):
    yield from ({"role": role, "content": "Be brief."} for role in ("system", "developer"))
    yield user(
        text(f"See {n}."),
        typed("image_url", image_url={"url": IMAGE_URL}),
        typed("input_audio", input_audio={"data": SEAL, "format": "wav"}),
        typed("file", file={"file_data": f"data:application/pdf;base64,{PDF}"}),
    )
    yield {"role": "assistant", "function_call": {"name": "sh", "arguments": "{}"}, "content": None}
    yield {"role": "function", "name": "sh", "content": output(n)}
    yield assistant(typed("refusal", refusal="No more."))


CHAT = (chat_calls, chat_others, chat_others)

# Gemini


def turn(role, *parts):
    return {"role": role, "parts": [{"text": p} if isinstance(p, str) else p for p in parts]}


def gemini_calls(n, earlier=()):
    calls = [{"functionCall": {"id": i, "name": "sh", "args": {"cmd": i}}} for i in (n, f"b{n}")]
    answers = [{"id": i, "name": "sh", "response": {"output": output(i)}} for i in (n, f"b{n}")]
    thought = {"text": "Hm.", "thought": True}
    yield turn("user", f"Do part {n}.")
    yield turn("model", thought, f"Step {n}.", calls[0] | {"thoughtSignature": SEAL}, calls[1])
    yield turn("user", *({"functionResponse": answer} for answer in answers))
    yield turn("model", {"functionCall": {"name": "ls", "args": {}}, "thoughtSignature": SEAL})
    yield turn("user", {"functionResponse": {"name": "ls", "response": {"files": output(n)}}})
    yield turn("model", f"Part {n} is done.")


def gemini_media(n, earlier=()):
    def stored(mime_type, *keys):
        file = {"fileUri": f"gs://example/{n}", "mimeType": mime_type}
        return {"fileData": file, **{key: {} for key in keys}}

    image = {"inlineData": {"mimeType": "image/png", "data": IMAGE}}
    yield turn(
        "user",
        {"text": f"See {n}.", "speechMetadata": {}, "partMetadata": {"from": "a"}},
        image | {"mediaResolution": {}, "imageMetadata": {}},
        stored("video/mp4", "videoMetadata") | {"mediaProcessing": "STATIC"},
        stored("audio/wav", "audioMetadata", "audioTranscription"),
        stored("application/pdf", "documentMetadata"),
        stored("text/csv", "spreadsheetMetadata"),
    )
    yield turn("model", f"I saw {n}.")


def gemini_server_tools(n, earlier=()):
    yield turn("user", f"Compute {n}.")
    yield turn(
        "model",
        {"executableCode": {"language": "PYTHON", "code": "print(1)"}},
        {"codeExecutionResult": {"outcome": "OUTCOME_OK", "output": output(n)}},
        {"toolCall": {"id": n, "args": {"query": n}}, "thoughtSignature": SEAL},
        {"toolResponse": {"id": n, "response": {"text": output(n)}}},
        f"It is {n}.",
    )


GEMINI = (gemini_calls, gemini_media, gemini_server_tools)
