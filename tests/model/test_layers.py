"""Which layer each part lies in, in several agents' formats. All samples are synthetic."""

import json

import pytest

from inspector.model.layers import Layer
from tests.builders import ClaudeLog, assistant, call, exchange, image, result, user
from tests.support import as_lines, session_of

TRAIL = "[pruned: 2 calls: read a.py; ran make]"
USER, OPEN, RULES = Layer.USER, Layer.OPEN_WORK, Layer.INSTRUCTIONS
ANSWER, EVIDENCE = Layer.ANSWER, Layer.EVIDENCE


def as_messages(steps):
    middle = []
    for n, (name, arguments, output) in steps:
        middle += [
            assistant(call(f"c{n}", name) | {"input": arguments}),
            user(result(f"c{n}", output)),
        ]
    return {"messages": [user("Task"), *middle, assistant("End")]}


def as_claude_code(steps):
    log = ClaudeLog().user("Task")
    for n, (name, arguments, output) in steps:
        log.assistant(f"a{n}", call(f"c{n}", name) | {"input": arguments})
        log.user(f"r{n}", result(f"c{n}", output))
    return as_lines(log.assistant("End").records)


def as_codex(steps):
    items = [{"type": "message", "role": "user", "content": "Task"}]
    for n, (name, arguments, output) in steps:
        asked = {"type": "function_call", "name": name, "arguments": json.dumps(arguments)}
        answered = {"type": "function_call_output", "output": output}
        items += [item | {"call_id": f"c{n}"} for item in (asked, answered)]
    records = [("session_meta", {"id": "s"}), *(("response_item", item) for item in items)]
    return as_lines([{"timestamp": "2026-03-01", "type": t, "payload": p} for t, p in records])


def as_opencode(steps):
    def message(name, role, part):
        return {
            "info": {"id": f"msg_{name}", "role": role},
            "parts": [part | {"id": f"prt_{name}"}],
        }

    messages = [message("0", "user", {"type": "text", "text": "Task"})]
    for n, (name, arguments, output) in steps:
        state = {"status": "completed", "input": arguments, "output": output}
        part = {"type": "tool", "tool": name, "callID": f"c{n}", "state": state}
        messages.append(message(f"1{n:02}", "assistant", part))
    return {"info": {"id": "ses_1"}, "messages": messages}


def as_gemini(steps):
    contents = [{"role": "user", "parts": [{"text": "Task"}]}]
    for _, (name, arguments, output) in steps:
        answer = {"functionResponse": {"name": name, "response": {"output": output}}}
        contents.append(
            {"role": "model", "parts": [{"functionCall": {"name": name, "args": arguments}}]}
        )
        contents.append({"role": "user", "parts": [answer]})
    return {"contents": contents}


@pytest.fixture(params=[as_messages, as_claude_code, as_codex, as_opencode, as_gemini])
def layers_of_calls(request):
    def layers(*steps):
        session = session_of(request.param(list(enumerate(steps))))
        found = [session.layers[part.index] for part in session.live if part.tool]
        assert found[::2] == found[1::2]
        return found[::2]

    return layers


def layers_of(*messages):
    """Of all but the opening prompt."""
    return list(session_of({"messages": [user("Task"), *messages]}).layers[1:])


def todos(*statuses, name="TodoWrite", key="todos"):
    return (
        name,
        {key: [{"content": f"Item {n}", "status": s} for n, s in enumerate(statuses)]},
        "ok",
    )


def created(number):
    return "TaskCreate", {"subject": "Item"}, f"Task #{number} created successfully: Item"


def updated(number, status):
    return "TaskUpdate", {"taskId": str(number), "status": status}, f"Updated task #{number}"


def in_background(task):
    return "Bash", {"command": "serve"}, f"Command running in background with ID: {task}"


def plan_file(content):
    return "Write", {"file_path": "/h/.claude/plans/a.md", "content": content}, "Written"


MAKE = "Bash", {"command": "make"}, "Built"
APPROVED = "ExitPlanMode", {"plan": "1. Copy"}, "User has approved your plan."
APPROVED_FILE = "plan_exit", {"a": 1}, "User approved switching to build agent."
SKILL = "skill", {"name": "release"}, "Rule 1: write the changelog first."
SKILL_FILE = "Read", {"file_path": "/a/.agents/skills/lint/SKILL.md"}, "Rule 1: lint."
SESSION = "exec_command", {"cmd": "make"}, "Process running with session ID 7\nOutput:\n"
SPAWNED = "spawn_agent", {"message": "Review"}, '{"agent_id":"a-1"}'
CASES = {
    "a typed answer": [(("ask_user", {"question": "Which?"}, "Postgres"), USER), (MAKE, EVIDENCE)],
    "a refusal": [(("shell", {"command": "git push -f"}, "exec command rejected by user"), USER)],
    "the newest list": [(todos("pending"), EVIDENCE), (todos("completed", "pending"), OPEN)],
    "a finished list": [(todos("pending"), EVIDENCE), (todos("completed", "cancelled"), EVIDENCE)],
    "an emptied list": [(todos("pending"), EVIDENCE), (todos(), EVIDENCE)],
    "a list that is only read": [
        (todos("pending"), OPEN),
        (("todoread", {"a": 1}, "[]"), EVIDENCE),
    ],
    "Codex's list": [(todos("in_progress", name="update_plan", key="plan"), OPEN)],
    "a list of boxes": [(("update_todo_list", {"todos": "[x] One\n[ ] Two"}, "ok"), OPEN)],
    "items one by one": [
        (created(1), EVIDENCE),
        (created(2), OPEN),
        (updated(1, "in_progress"), EVIDENCE),
        (updated(2, "in_progress"), OPEN),
        (updated(1, "completed"), EVIDENCE),
    ],
    "an item that a teammate finished": [
        (created(1), EVIDENCE),
        (created(2), OPEN),
        (("TaskList", {"a": 1}, "#1 [completed] Item\n#2 [pending] Item"), EVIDENCE),
    ],
    "the newest approved plan": [
        (APPROVED, EVIDENCE),
        (APPROVED, OPEN),
        (("ExitPlanMode", {"plan": "1. Drop"}, "No, keep the table"), USER),
    ],
    "a plan in its file": [
        (plan_file("Draft"), EVIDENCE),
        (plan_file("1. Copy"), OPEN),
        (("Edit", {"file_path": "/h/.claude/plans/a.md", "new_string": "2. Switch"}, "ok"), OPEN),
        (APPROVED_FILE, OPEN),
    ],
    "a plan in its call": [(plan_file("1. Copy"), EVIDENCE), (APPROVED, OPEN)],
    "the newest copy of a skill": [
        (SKILL, EVIDENCE),
        (SKILL, RULES),
        (SKILL_FILE, RULES),
        (("skill", {"name": "release"}, "Skill release is already loaded."), EVIDENCE),
    ],
    "a skill that is being written": [
        (SKILL_FILE, EVIDENCE),
        (("Edit", SKILL_FILE[1], "ok"), EVIDENCE),
    ],
    "background shells": [
        (in_background("b1"), OPEN),
        (in_background("b2"), EVIDENCE),
        (in_background("b3"), EVIDENCE),
        (("BashOutput", {"bash_id": "b1"}, "<status>running</status>"), EVIDENCE),
        (("TaskOutput", {"task_id": "b2"}, "<status>completed</status>"), EVIDENCE),
        (("KillShell", {"shell_id": "b3"}, "Killed"), EVIDENCE),
    ],
    "a running process": [
        (SESSION, OPEN),
        (("write_stdin", {"session_id": 7}, SESSION[2]), EVIDENCE),
    ],
    "a finished process": [
        (SESSION, EVIDENCE),
        (("write_stdin", {"session_id": 7}, "Process exited with code 0"), EVIDENCE),
    ],
    "a running subagent": [(SPAWNED, OPEN), (("wait_agent", {"a": 1}, '{"status":{}}'), EVIDENCE)],
    "a finished subagent": [
        (SPAWNED, EVIDENCE),
        (("wait_agent", {"a": 1}, '{"status":{"a-1":{"completed":"Fine"}}}'), EVIDENCE),
    ],
    "a call that finishes": [(("finish", {"message": "All done"}, "ok"), ANSWER)],
}


@pytest.mark.parametrize("case", CASES)
def test_the_layers_of_calls(layers_of_calls, case):
    steps, expected = zip(*CASES[case], strict=True)
    assert layers_of_calls(*steps) == list(expected)


def notification(task):
    body = f"<task-id>{task}</task-id><status>completed</status>"
    return f"<task-notification>{body}</task-notification>"


def test_a_notification_ends_its_task_and_is_evidence():
    starts = [m for task in "ab" for m in exchange(task, in_background(task)[2])]
    assert layers_of(*starts, user(notification("a"))) == [EVIDENCE] * 2 + [OPEN] * 2 + [EVIDENCE]


@pytest.mark.parametrize(
    ("output_chars", "prompts", "layer"),
    [(0, 10, OPEN), (0, 11, EVIDENCE), (50_000, 0, OPEN), (50_000, 1, EVIDENCE)],
)
def test_a_task_without_a_recorded_end_is_not_held_for_ever(output_chars, prompts, layer):
    start = exchange("a", SESSION[2] + "x" * output_chars, "exec_command", cmd="make")
    assert layers_of(*start, *[assistant("Yes"), user("On")] * prompts)[0] is layer


def test_a_proposed_plan_is_open_work_once_the_user_says_go():
    proposal = assistant("<proposed_plan>1. Copy</proposed_plan>")
    assert layers_of(proposal, user("Implement the plan."))[0] is OPEN
    assert layers_of(proposal, user("Make it smaller."))[0] is ANSWER


def test_a_skill_is_its_call_its_result_and_its_text():
    def loading(name):
        text = f"Base directory for this skill: /s/lint\n\nRun it.\n\nARGUMENTS: {name}"
        launch = user(result(name, "Launching skill: lint"), text)
        return assistant(call(name, "Skill", skill="lint")), launch

    assert layers_of(*loading("a"), *loading("b")) == [EVIDENCE] * 3 + [RULES] * 3


def test_an_image_is_the_users_unless_a_tool_sent_it():
    picture = image(90, 60)
    assert layers_of(assistant("Send it"), user(picture)) == [ANSWER, USER]
    assert layers_of(*exchange("a", "Built"), user(picture))[-1] is USER
    assert layers_of(*exchange("a", [picture])) == [EVIDENCE] * 2
    assert layers_of(*exchange("a", "Took a screenshot"), user(picture)) == [EVIDENCE] * 3


def test_a_slash_commands_expansion_is_the_users():
    log = ClaudeLog().user("a", "<command-message>review</command-message>")
    log.user("b", "Review the change.", isMeta=True).assistant("Fine")
    assert log.session().layers == (USER, USER, ANSWER)


@pytest.mark.parametrize(
    ("between", "layer"),
    [
        ("<system-reminder>It is Tuesday.</system-reminder>", EVIDENCE),
        ("[Request interrupted by user]", USER),
        (TRAIL, Layer.TRAIL),
    ],
)
def test_a_reply_is_an_answer_only_if_the_user_speaks_next(between, layer):
    said, again = assistant("It works"), assistant("It still works")
    assert layers_of(said, user(between, "Good"), again) == [ANSWER, layer, USER, ANSWER]
    assert layers_of(said, user(between), again) == [EVIDENCE, layer, ANSWER]


def test_words_ahead_of_a_call_are_narration_unless_it_asks_the_user():
    def lead_in(name):
        return layers_of(assistant("Two ways", call("a", name)), user(result("a"), "Stop"))[0]

    assert (lead_in("Bash"), lead_in("AskUserQuestion")) == (EVIDENCE, ANSWER)


def test_an_afterthought_does_not_replace_the_answer():
    def first_reply(between):
        report = assistant("The cause is the cache, and here is why. " * 5)
        return layers_of(report, user(between), assistant("That was stale."), user("Go on"))[0]

    assert (first_reply(notification("a")), first_reply(TRAIL)) == (ANSWER, EVIDENCE)
