"""Drives Codex in the sandbox.

The job names a `model`, and either `arguments` for `codex exec` or `rpc`: calls to the app
server, which alone can list, compact and rewind. Their results are left in `rpc.json`.
A `config` goes ahead of the harness's own settings. A call may name its tool as `namespace/name`.
"""

import json
import subprocess
import threading
import uuid

from tests.agents.harness.sandbox import PROMPT

PACKAGES = {"codex": "@openai/codex@0.177.3"}

# The built-in provider is pointed at the mock, since Codex never changes a thread's provider.
_CONFIG = """\
model = "{model}"
openai_base_url = "{url}/v1"
check_for_update_on_startup = false
sandbox_mode = "workspace-write"
# Sandboxes that run at once would now and then fail on each other's mounts in /tmp.
sandbox_workspace_write.exclude_slash_tmp = true
[analytics]
enabled = false
[feedback]
enabled = false
[features]
plugins = false
apps = false
"""
_STARTS_A_TURN = ("thread/compact/start", "turn/start")


def usual_config(model, url="http://127.0.0.1:1"):
    return _CONFIG.format(model=model, url=url)


def is_compaction(request):
    return any(item.get("type") == "compaction_trigger" for item in request["input"])


def respond(box, path, body):
    unique = uuid.uuid4().hex
    if is_compaction(body):
        item = {"type": "compaction", "id": f"cmp_{unique}", "encrypted_content": "bW9jaw=="}
    elif box.calls:
        name, arguments = box.calls.pop(0)
        namespace, _, name = name.rpartition("/")
        item = {"call_id": f"call_{unique}", "name": name}
        item |= {"namespace": namespace} if namespace else {}
        if isinstance(arguments, str):
            item |= {"type": "custom_tool_call", "input": arguments}
        else:
            item |= {"type": "function_call", "arguments": json.dumps(arguments)}
    else:
        content = [{"type": "output_text", "text": "MOCK_OK"}]
        item = {"type": "message", "id": f"msg_{unique}", "role": "assistant", "content": content}
    response = {"id": f"resp_{unique}"}
    tokens = box.tokens_in(body)
    usage = {"input_tokens": tokens, "output_tokens": 5, "total_tokens": tokens + 5}
    return [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "output_index": 0, "item": item},
        {"type": "response.completed", "response": {**response, "usage": usage}},
    ]


def program(packages):
    return [next(packages.glob("codex/node_modules/@openai/codex-*/vendor/*/*/codex"))]


def environment(box):
    """Codex takes the address only from its settings, so a test's launcher puts it there."""
    return {"MOCK_URL": box.url}


def run(box):
    [executable] = program(box.packages)
    home = box.home / ".codex"
    home.mkdir(exist_ok=True)
    # The settings of a connected agent are the test's, and runs at the same time share them.
    overrides = ["-c", f'openai_base_url="{box.url}/v1"'] * ("programs" in box.job)
    if not overrides:
        config = usual_config(box.job["model"], box.url)
        (home / "config.toml").write_text(box.job.get("config", "") + config)
    if not (home / "auth.json").exists():
        (home / "auth.json").write_text(json.dumps({"OPENAI_API_KEY": "dummy"}))
    if "rpc" in box.job:
        return _call_app_server(box, [executable, *overrides])
    options = ["--skip-git-repo-check", "-C", box.project]
    prompt = box.job.get("prompt", PROMPT)
    return box.run([executable, *overrides, "exec", *options, *box.job["arguments"], prompt], {})


def _call_app_server(box, command):
    with subprocess.Popen(
        [*command, "app-server"],
        cwd=box.project,
        env={"HOME": str(box.home), "PATH": "/usr/bin:/bin"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    ) as server:
        watchdog = threading.Timer(120, server.kill)
        watchdog.daemon = True
        watchdog.start()
        messages = map(json.loads, server.stdout)

        def call(method, params):
            request = {"id": method, "method": method, "params": params}
            print(json.dumps(request), file=server.stdin, flush=True)
            answer = next(m for m in messages if m.get("id") == method)
            assert "result" in answer, answer
            if method in _STARTS_A_TURN:
                next(m for m in messages if m.get("method") == "turn/completed")
            return answer["result"]

        client = {"name": "tests", "version": "0"}
        call("initialize", {"clientInfo": client, "capabilities": {"experimentalApi": True}})
        print(json.dumps({"method": "initialized"}), file=server.stdin, flush=True)
        results = [call(method, params) for method, params in box.job["rpc"]]
    (box.home.parent / "rpc.json").write_text(json.dumps(results))
    return subprocess.CompletedProcess(server.args, server.returncode, "", "")
