"""What the readers say of each call and injected text. All samples are synthetic."""

import pytest

from inspector.formats.kit.intent.shell_files import shell_files
from inspector.formats.kit.intent.tool_use import tool_use
from inspector.model.part import Action, Gutter, Kind, Purpose
from tests.builders import ClaudeLog, assistant, call, exchange, image, result, user
from tests.support import session_of

TRAIL = "[pruned: 2 calls: read a.py; ran make]"


def parts_of(*messages):
    return session_of({"messages": [user("The task"), *messages]}).live[1:]


@pytest.mark.parametrize(
    ("name", "arguments", "action", "target"),
    [
        ("AskUserQuestion", {"questions": [{"question": "Which?"}]}, Action.QUESTION, "Which?"),
        ("mcp__app__AskUserQuestion", {"questions": ["A?", "B?"]}, Action.QUESTION, "A? B?"),
        ("request_user_input", {"questions": [{"question": "Go?"}]}, Action.QUESTION, "Go?"),
        ("ask_user", {"question": "Go?"}, Action.QUESTION, "Go?"),
        ("mcp__wiki__ask_question", {"question": "How?"}, Action.OTHER, "How?"),
        ("ExitPlanMode", {"plan": "# Move it\n1. Copy"}, Action.PLAN, "Move it"),
        ("plan_exit", {}, Action.PLAN, ""),
        ("EnterPlanMode", {}, Action.OTHER, ""),
        ("TaskCreate", {"description": "Long", "subject": "Ship"}, Action.TODO, "Ship"),
        ("task_tracker", {"command": "view"}, Action.TODO, "view"),
        ("Skill", {"args": "now", "skill": "release"}, Action.SKILL, "release"),
        ("activate_skill", {"name": "release"}, Action.SKILL, "release"),
        ("read", {"path": "/h/.pi/skills/release/SKILL.md"}, Action.SKILL, "release"),
        ("exec_command", {"cmd": "cat .agents/skills/lint/SKILL.md"}, Action.SKILL, "lint"),
        ("read", {"path": "src/lint/SKILL.md"}, Action.READ, "src/lint/SKILL.md"),
        ("Agent", {"prompt": "Look", "description": "Find it"}, Action.SUBAGENT, "Find it"),
        ("spawn_agent", {"message": "Review it\nin full"}, Action.SUBAGENT, "Review it"),
        ("Grep", {"path": "src", "pattern": "def a"}, Action.SEARCH, "def a"),
        ("list_directory", {"dir_path": "src"}, Action.SEARCH, "src"),
        ("finish", {"message": "Done"}, Action.FINISH, "Done"),
        ("exec", {"input": 'await tools.exec_command({cmd: "make"})'}, Action.RUN, "make"),
    ],
)
def test_a_call_says_what_it_is_for(name, arguments, action, target):
    tool = tool_use(name, "a", arguments)
    assert (tool.action, tool.target) == (action, target)


@pytest.mark.parametrize(
    ("command", "printed", "written"),
    [
        ("cat > src/db.py <<'E'\ncat x.py > y.py\nit's\nE\ncat z.py", ["z.py"], ["src/db.py"]),
        ("cat <<-E >a.py\n\tx\n\tE", [], ["a.py"]),
        ("sed -i '' -e 's/a.b/c/' a.py b.py", [], ["a.py", "b.py"]),
        ("sed -i.bak s/a/b/ a.py", [], ["a.py"]),
        ("perl -pi -e 's/a/b/' a.py", [], ["a.py"]),
        ("echo y >> src/db.py", [], ["src/db.py"]),
        ("make 2>&1 | sudo tee -a build.log >/dev/null", [], ["build.log"]),
        ("cd src && cat db.py && cd ../lib; cp a.py b.py", ["src/db.py"], ["lib/b.py"]),
        ('cat "my notes/a b.md" 2>/dev/null', ["my notes/a b.md"], []),
        ("""git commit -m "$(cat <<'E'\nSay "a > b.py"\nE\n)" && cat c.py""", ["c.py"], []),
        ("cat a.py > b.py", [], ["b.py"]),
        ("bash -lc 'echo x > a.py'", [], ["a.py"]),
        ("python -c 'print(a > b.c)' # > d.py", [], []),
        ('git commit -m "a -> b.py"; echo x > $OUT', [], []),
    ],
)
def test_the_files_of_a_shell_command(command, printed, written):
    files = shell_files(command)
    assert (list(files.printed), list(files.written)) == (printed, written)


@pytest.mark.parametrize(
    ("name", "arguments", "gutter"),
    [
        ("Read", {"file_path": "a"}, Gutter.TAB),
        ("read", {"filePath": "a"}, Gutter.COLON),
        ("read", {"path": "a"}, None),
        ("read_file", {"file_path": "a"}, None),
        ("mcp__files__Read", {"file_path": "a"}, None),
        ("Bash", {"command": "cd x && nl -ba a.py | sed -n 1,9p; echo; cat -n b.py"}, Gutter.TAB),
        ("Bash", {"command": "git show HEAD:a.py | nl -ba"}, Gutter.TAB),
        ("Bash", {"command": "cat -n a.py; cat ids.tsv"}, None),
        ("Bash", {"command": "nl a.tsv | cut -f2-"}, None),
        ("Bash", {"command": "export-table --lang nl"}, None),
    ],
)
def test_only_known_tools_number_their_lines(name, arguments, gutter):
    assert tool_use(name, "a", arguments).gutter is gutter


@pytest.mark.parametrize(
    ("name", "output", "failed", "quotes_user", "refused"),
    [
        ("AskUserQuestion", "Postgres, and keep the ids", False, True, False),
        ("ask_user", "Error handling comes first", None, True, False),
        ("question", "The user dismissed this question", True, False, True),
        ("AskUserQuestion", "<tool_use_error>Bad input</tool_use_error>", True, False, False),
        ("ExitPlanMode", "Do the readers first", True, True, False),
        ("exit_plan_mode", "Plan rejected. User feedback: smaller", False, True, True),
        ("ExitPlanMode", "User has approved your plan.", False, False, False),
        ("Bash", "The user doesn't want to proceed with this tool use.", True, False, True),
        ("Bash", "The user doesn't want to proceed. So the user said:\nno", True, True, True),
        ("Bash", "Permission to use Bash with command rm a has been denied.", True, False, True),
        ("shell", "exec command rejected by user", None, False, True),
        ("shell", '{"output":"patch rejected by user","metadata":{}}', None, False, True),
        ("bash", "Error: The user rejected permission to use this tool call.", True, False, True),
        ("bash", "The user has specified a rule which prevents you", True, False, True),
        ("replace", "[Operation Cancelled] Reason: User denied execution.", True, False, True),
        ("send", "User rejected the tool call for `send` with id a", True, False, True),
        ("Bash", "Permission denied (publickey).", True, False, False),
        ("Bash", "Permission denied by user", True, False, True),
        ("Bash", "Tool use was denied by the user.", True, False, True),
        ("terminal", "BLOCKED: User denied this command", True, False, True),
        ("run_in_terminal", "The user chose to skip the tool call", False, False, True),
        ("Bash", "! [rejected] main -> main (fetch first)", True, False, False),
        ("Read", "User denied access is logged here.\nSee below.", False, False, False),
    ],
)
def test_what_the_user_decided(name, output, failed, quotes_user, refused):
    outcome = parts_of(*exchange("a", output, name, failed=failed))[1]
    assert (outcome.quotes_user, outcome.refused) == (quotes_user, refused)


@pytest.mark.parametrize(
    ("text", "purpose"),
    [
        ("Base directory for this skill: /s/lint\n\nRun it.", Purpose.INSTRUCTIONS),
        ("# AGENTS.md instructions for /a\n\n<INSTRUCTIONS>x</INSTRUCTIONS>", Purpose.INSTRUCTIONS),
        ("<skill>\n<name>lint</name>\nRun it.\n</skill>", Purpose.INSTRUCTIONS),
        ("<system_instruction>Be brief.</system_instruction>", Purpose.INSTRUCTIONS),
        ("<system-reminder>Contents of CLAUDE.md: no tabs</system-reminder>", Purpose.INSTRUCTIONS),
        ('<teammate-message teammate_id="b">Done</teammate-message>', Purpose.REPORT),
        ("<subagent_notification>{}</subagent_notification>", Purpose.REPORT),
        ("<task-notification>x</task-notification>\nRead the output file: /a", Purpose.REPORT),
        ("<recommended_plugins>x</recommended_plugins>", Purpose.NOTICE),
        ("<system-reminder>It is Tuesday.</system-reminder>", Purpose.NOTICE),
        ("[Request interrupted by user for tool use]", Purpose.INTERRUPTION),
        ("<turn_aborted>x</turn_aborted>", Purpose.INTERRUPTION),
        ("[Image: source: /tmp/a.png]", Purpose.ATTACHMENT),
        (TRAIL, Purpose.TRAIL),
    ],
)
def test_harness_text_in_a_plain_file(text, purpose):
    part = parts_of(assistant("Yes"), user(text))[1]
    assert (part.kind, part.purpose) == (Kind.INJECTED, purpose)


@pytest.mark.parametrize(
    "text",
    [
        "<system_instruction>Be brief.</system_instruction>\n\ncontinue",
        "<skill> tags are not parsed, please fix",
        "<task-notification>x</task-notification>\nWhy did I get this?",
        "# AGENTS.md instructions are out of date\nRewrite them.",
        "Base directory for this skill: which one should I use?",
        "[Request interrupted by user] keeps showing up",
        "[pruned: 2 calls] is what I see. Why?",
        "<command-message>review</command-message>\n<command-name>/review</command-name>",
    ],
)
def test_what_the_user_typed_is_never_the_harnesss(text):
    assert parts_of(assistant("Yes"), user(text))[1].kind is Kind.USER


def test_the_text_that_a_skill_call_brings_is_no_prompt():
    def after_launch(text):
        launch = user(result("a", "Launching skill: lint"), text)
        return parts_of(assistant(call("a", "Skill", skill="lint")), launch)[2]

    assert after_launch("# Lint\n\nRun it.").purpose is Purpose.INSTRUCTIONS
    assert after_launch("and then commit").kind is Kind.USER


def test_a_file_is_the_users_attachment_unless_a_compaction_brought_it():
    file = {"type": "file", "filename": "a.py", "content": {"type": "text", "text": "x = 1"}}
    log = ClaudeLog().user("summary", isCompactSummary=True)
    log.add("again", "attachment", attachment=file).user("see @a.py")
    log.add("attached", "attachment", attachment=file).assistant("Seen")
    purposes = [part.purpose for part in log.session().live if part.kind is Kind.INJECTED]
    assert purposes == [Purpose.NOTICE, Purpose.ATTACHMENT]


def test_a_trail_line_ends_a_result_that_is_written_as_text():
    reply = assistant("<read_file><path>a.py</path></read_file>")
    answer = user("[read_file for 'a.py'] Result:", "x = 1", TRAIL, "Now b.py")
    *_, output, trail, prompt = parts_of(reply, answer)
    assert (output.kind, trail.purpose, prompt.kind) == (Kind.TOOL_RESULT, Purpose.TRAIL, Kind.USER)
    assert (trail.call, prompt.call) == (None, None)


@pytest.mark.parametrize(("denial", "refused"), [("permission-rule", True), ("interrupted", False)])
def test_claude_codes_own_flag_marks_a_refusal_in_any_words(denial, refused):
    log = ClaudeLog().user("Task").assistant("a", call("a"))
    log.user("r", result("a", "Not on a Friday", failed=True), toolDenialKind=denial)
    assert log.session().live[-1].refused is refused


def test_the_ai_sdks_denial_is_a_refusal_with_the_users_reason():
    names = {"toolCallId": "a", "toolName": "deploy"}
    denial = {"type": "execution-denied", "reason": "Not on a Friday"}
    outcome = parts_of(
        {"role": "assistant", "content": [{"type": "tool-call", "input": {}, **names}]},
        {"role": "tool", "content": [{"type": "tool-result", "output": denial, **names}]},
    )[1]
    assert (outcome.refused, outcome.quotes_user) == (True, True)


def test_the_newest_plan_of_a_tool_that_asks_for_no_approval_is_open_work():
    plans = [exchange(n, "Plan file created.", "create_plan", plan=f"1. Try {n}") for n in "ab"]
    session = session_of({"messages": [user("The task"), *plans[0], *plans[1], assistant("On")]})
    assert session.layers[1:5] == ("evidence", "evidence", "open_work", "open_work")
    assert not any(part.quotes_user for part in session.live)


def test_an_image_with_a_prompt_is_the_users_whatever_the_last_result_says():
    built = exchange("a", "Successfully built image app:1")
    session = session_of([user("The task"), *built, user(image(80, 60), "It looks wrong")])
    assert session.layers[3] == "user"
