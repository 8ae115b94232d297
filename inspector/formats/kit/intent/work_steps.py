"""Says how calls and notifications open and close to-do items and background tasks."""

import re

from inspector.formats.kit.intent.tool_names import bare_name
from inspector.model.part import Action, Kind, Move, Part, Purpose, ToolUse, Work, WorkStep

Steps = tuple[WorkStep, ...]

_WHOLE_LIST = "list"
_NO_LIST = WorkStep(Work.TODO, Move.CLOSES, _WHOLE_LIST)
_NO_TODOS = WorkStep(Work.TODO, Move.CLOSES)
_NO_TASKS = WorkStep(Work.TASK, Move.CLOSES)
_DONE = re.compile("complete|done|cancel|delete|skip|abandon|closed|finish", re.IGNORECASE)
_STATUS = re.compile(r'"status\\?":\s*+\\?"([\w -]++)')
_CHECKBOX = re.compile(r"\[([ xX~/-]|pending|in_progress|completed)\] ")
_EMPTY_LIST = re.compile(r'"(?:todos|plan|todoList|task_list)":\s*+(?:\[\s*+\]|"")')
_IS_MERGED = re.compile(r'"merge":\s*+true')
_CREATED = re.compile(r"#(\w++)")
_TODO_ID = re.compile(r'"(?:taskId|task_id|id)":\s*+"?([\w.-]++)')
_LISTED_TODO = re.compile(r"^#(\w++)\.? \[(\w++)\]", re.MULTILINE)

_ID = r"([\w/-]++)"
_STARTED = re.compile(
    rf"Command (?:running in|was manually) background[a-z ]*+ID: {_ID}"
    rf"|Command [^\n]{{0,200}}?moved to the background[a-z (]*+ID: {_ID}"
    rf"|Async agent launched[^\n]*+\nagentId: {_ID}|Spawned successfully\.\nagent_id: {_ID}"
    rf"|\w++ (?:launched|started)[a-z ]*+[.(] ?[Tt]ask(?: ID:)? {_ID}"
    rf"|Script running with cell ID {_ID}"
    rf"|Command (?:moved to|is running in) background[ .(]*+PID: {_ID}"
    rf"|task_id: {_ID}[^\n]*+\nstate: running|<task id=\"{_ID}\" state=\"running\""
)
_STILL_RUNNING = re.compile(rf"^Process running with session ID {_ID}", re.MULTILINE)
_SPAWNED = re.compile(rf'"(?:agent_id|task_name)":\s*+"{_ID}')
_ADDRESSED = re.compile(
    rf'"(?:session_id|cell_id|task_id|bash_id|shell_id|agentId|target|id|pid)":\s*+"?{_ID}'
)
_STOPPERS = frozenset({"killbash", "killshell", "taskstop", "closeagent"})
_POLLERS = frozenset({"bashoutput", "taskoutput", "agentoutputtool", "writestdin", "wait"})
_RESTARTERS = frozenset({"sendinput", "followuptask"})
_IS_RUNNING = re.compile(
    r"<status>(?:running|pending)|^(?:Process|Script) running with|^aborted by user", re.MULTILINE
)
_ENDED = re.compile(
    rf'<task-id>{_ID}</task-id>(?=(?s:.{{0,1000}}?)<status>(?!running))|teammate_id="{_ID}'
    rf'|"agent_(?:path|id)":\s*+"{_ID}|"{_ID}":\s*+(?:\{{\s*+"(?:completed|errored)"|"shutdown")'
    rf'|S(?<![^\n]S)ender: {_ID}|<task id="{_ID}" state="(?!running)'
)
_AGENT_LEFT = re.compile(r"\s*+<command-name>/(?:exit|quit)<")
_HEADER_CHARS = 3000


def steps_of_result(call: Part, tool: ToolUse, result: Part) -> Steps:
    if tool.action is Action.TODO:
        return () if result.kind is Kind.ERROR or result.refused else _todo_steps(call, result.text)
    if tool.action in (Action.RUN, Action.SUBAGENT, Action.OTHER):
        return _task_steps(call, bare_name(tool.name), result.text)
    return ()


def steps_of_injected(text: str, purpose: Purpose) -> Steps:
    if purpose is Purpose.REPORT:
        return _ended_in(text)
    if purpose is Purpose.PLAN:
        return (WorkStep(Work.PLAN, Move.OPENS),)
    if purpose is Purpose.TODO:
        is_open = any(map(_is_open, _statuses(text)))
        return _listed(text) or (WorkStep(Work.TODO, Move.SHOWS, _WHOLE_LIST),) * is_open
    return (_NO_TASKS,) if _AGENT_LEFT.match(text) else ()


def _todo_steps(call: Part, output: str) -> Steps:
    name, statuses = bare_name(call.tool.name if call.tool else ""), _statuses(call.text)
    if name == "taskcreate":
        created = _CREATED.search(output) or _TODO_ID.search(output)
        return (_NO_LIST, WorkStep(Work.TODO, Move.OPENS, created[1])) if created else ()
    if name == "tasklist":
        return (_NO_TODOS,) if output.startswith("No tasks") else _listed(output)
    if name == "taskupdate" and output.startswith("Task not found"):
        statuses = ["deleted"]
    if name == "taskupdate" or _IS_MERGED.search(call.text):
        changes = zip(_TODO_ID.findall(call.text), statuses or ["pending"], strict=False)
        return (_NO_LIST, *(_todo(item, status, Move.AMENDS) for item, status in changes))
    if not statuses:
        return (_NO_TODOS,) if _EMPTY_LIST.search(call.text) else ()
    ids = _TODO_ID.findall(call.text)
    items = zip(
        ids if len(ids) == len(statuses) else [_WHOLE_LIST] * len(statuses), statuses, strict=True
    )
    still_open = dict.fromkeys(item for item, status in items if _is_open(status))
    return (_NO_TODOS, *(WorkStep(Work.TODO, Move.OPENS, item) for item in still_open))


def _statuses(text: str) -> list[str]:
    return _STATUS.findall(text) or _CHECKBOX.findall(text)


def _is_open(status: str) -> bool:
    return status not in ("x", "X") and not _DONE.match(status)


def _todo(item: str, status: str, move: Move) -> WorkStep:
    return WorkStep(Work.TODO, move if _is_open(status) else Move.CLOSES, item)


def _listed(text: str) -> Steps:
    return tuple(_todo(item, status, Move.SHOWS) for item, status in _LISTED_TODO.findall(text))


def _task_steps(call: Part, name: str, output: str) -> Steps:
    if name in _STOPPERS or name in _POLLERS or name in _RESTARTERS:
        if not (addressed := _ADDRESSED.search(call.text)):
            return ()
        if name in _POLLERS and output.startswith("[pruned"):
            return ()
        is_running = name in _POLLERS and _IS_RUNNING.search(output, 0, _HEADER_CHARS)
        move = Move.SHOWS if is_running or name in _RESTARTERS else Move.CLOSES
        return (_task(move, addressed[1]),)
    if name == "waitagent":
        return _ended_in(output)
    if name == "teamdelete":
        return (_NO_TODOS,)
    if name == "spawnagent":
        started = _SPAWNED.search(output)
    elif name == "execcommand":
        started = _STILL_RUNNING.search(output[:_HEADER_CHARS].partition("\nOutput:")[0])
    else:
        started = _STARTED.match(output)
    return (_task(Move.OPENS, started[started.lastindex or 0]),) if started else ()


def _ended_in(report: str) -> Steps:
    return tuple(
        _task(Move.CLOSES, found[found.lastindex or 0]) for found in _ENDED.finditer(report)
    )


def _task(move: Move, name: str) -> WorkStep:
    """A step of a task, by its last name: Codex calls one both `/root/tests` and `tests`."""
    return WorkStep(Work.TASK, move, name.rpartition("/")[2] or name)
