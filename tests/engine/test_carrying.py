"""A copy gets its own share of what the agent keeps under the session's id."""

import json
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from inspector import api
from inspector.engine.export import delivery, export_plan
from inspector.engine.opened_file import open_file, weigh_file
from inspector.errors import InspectorError
from inspector.model.part import Kind
from inspector.pruning.choices.edits import EditKind
from inspector.pruning.choices.pins import pin_on
from tests.builders import SESSION_ID, ClaudeLog, call, result, think
from tests.engine.decisions.support import SECRET, Desk
from tests.formats.agents import copilot_events as copilot
from tests.formats.rewrites import NEW_ID
from tests.support import SAMPLES, as_lines, unpruned

AGENT = "a70421dfea2bc0200"


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def files_under(folder):
    found = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}


def stored(path):
    return f"<persisted-output>\nOutput too large. Full output saved to: {path}\n\nPreview:\n1\n"


def cited_in(copy):
    texts = "\n".join(part.text for part in weigh_file(Path(copy)).session.live)
    return list(map(Path, re.findall("saved to: (.*)", texts)))


class Claude:
    """A session with a task, a subagent, a stored output and a checkpoint, in the agent's home."""

    def __init__(self, home, *, cited=None, said="nothing", model="claude-opus-4-6"):
        self.config = home / ".claude"
        self.project = self.config / "projects/-home-dev-app"
        own = self.project / SESSION_ID
        self.output = write(own / "tool-results/b8bdl0erd.txt", f"1\n2\n{said}\n")
        run = as_lines([{"agentId": AGENT, "message": {"content": f'It is "{said}"'}}])
        write(own / f"subagents/agent-{AGENT}.jsonl", run)
        write(own / f"subagents/agent-{AGENT}.meta.json", "{}")
        write(self.config / f"tasks/{SESSION_ID}/1.json", json.dumps({"subject": said}, indent=2))
        write(self.config / f"tasks/{SESSION_ID}/.lock", "")
        write(self.config / f"file-history/{SESSION_ID}/3f2a@v1", f"key = {said}")
        self.log = ClaudeLog(model).user("Count", said).assistant("a", call("x"))
        self.log.user("r", result("x", stored(cited or self.output)))
        self.log.assistant("b", call("y", "Agent", prompt="Survey"))
        self.log.user("s", result("y", "Surveyed"), toolUseResult={"agentId": AGENT})
        self.source = (
            self.log.assistant("c", think("So"), "Done")
            .user("More")
            .assistant("End")
            .saved(self.project)
        )

    def carried_for(self, copy):
        copy = Path(copy)
        folders = [copy.with_suffix(""), *self.config.glob(f"*/{copy.stem}")]
        return {name: data for folder in folders for name, data in files_under(folder).items()}

    def export(self, folder, **options):
        plan = unpruned(weigh_file(self.source))
        return export_plan(plan, self.source, folder / f"{NEW_ID}.jsonl", NEW_ID, **options)


@pytest.fixture
def claude(throw_away_home):
    return Claude(throw_away_home)


@pytest.mark.parametrize("installs", [True, False])
def test_a_copy_outlives_its_original_and_so_does_the_copy_of_that(claude, tmp_path, installs):
    place = {"install": True} if installs else {"out_dir": tmp_path / "my copies"}
    before, expected = files_under(claude.config), claude.carried_for(claude.source)
    del expected[".lock"]
    source = claude.source
    for _ in range(2):
        copy = Path(api.prune(source, **place).output)
        if source == claude.source:
            assert before.items() <= files_under(claude.config).items()
        for folder in (source.with_suffix(""), *claude.config.glob(f"*/{source.stem}")):
            shutil.rmtree(folder)
        source.unlink()
        assert claude.carried_for(copy) == expected
        assert cited_in(copy) == [copy.resolve().with_suffix("") / "tool-results/b8bdl0erd.txt"]
        source = copy


def test_the_report_says_what_was_carried_and_what_differs_from_the_preview(claude, tmp_path):
    done = claude.export(tmp_path)
    assert "own subagents, stored outputs, task list and file checkpoints" in done.remarks[0]
    assert "but 1 now name the copy's own files" in done.checks[0]


def test_a_home_that_has_moved_is_followed(throw_away_home, tmp_path):
    cited = f"/Users/A B/.claude/projects/-x/{SESSION_ID}/tool-results/b8bdl0erd.txt"
    [path] = cited_in(Claude(throw_away_home, cited=cited).export(tmp_path).path)
    assert path.read_text() == "1\n2\nnothing\n"


def test_a_repair_and_a_copy_under_any_name_carry_as_much(claude, tmp_path):
    claude.log.user("Late", parent="missing").assistant("Last").saved(claude.project)
    copy = Path(api.prune(claude.source, output=tmp_path / "pruned.jsonl").output)
    new_id = json.loads(copy.read_text().splitlines()[0])["sessionId"]
    assert len(claude.carried_for(tmp_path / new_id)) == 5
    again = api.prune(copy, out_dir=tmp_path / "again").output
    assert len(claude.carried_for(again)) == 5


@pytest.mark.parametrize(
    "way", ["absolute", "upward", "linked file", "linked folder", "linked session"]
)
def test_no_text_or_link_brings_in_another_file(throw_away_home, tmp_path, way):
    private = write(tmp_path / "private/tool-results/key.txt", "PRIVATE")
    own = throw_away_home / ".claude/projects/-home-dev-app" / SESSION_ID
    upward = own / "tool-results" / ("../" * 30 + str(private))
    cited = {"absolute": private, "upward": upward}.get(way, own / "tool-results/key.txt")
    claude = Claude(throw_away_home, cited=cited)
    links = {"linked file": cited, "linked folder": cited.parent, "linked session": own}
    if link := links.get(way):
        shutil.rmtree(link, ignore_errors=True)
        link.symlink_to(
            private.parents[len(cited.parts) - len(link.parts) - 1] if link != cited else private
        )
        assert cited.read_text() == "PRIVATE"
    copy = claude.export(tmp_path / "out").path
    assert b"PRIVATE" not in claude.carried_for(copy).values()
    assert cited_in(copy) == [cited]


def test_a_redacted_value_is_in_no_carried_file(throw_away_home, tmp_path):
    claude = Claude(throw_away_home, said=SECRET)
    coloured = f"{SECRET[:20]}\x1b[0m{SECRET[20:]}"
    write(
        claude.output.parent.with_name("subagents") / "agent-b.jsonl", as_lines([{"t": coloured}])
    )
    write(claude.output.with_name("dump.bin"), b"\0\xff" + SECRET.encode())
    report = api.prune(claude.source, out_dir=tmp_path, redact=[SECRET])
    carried = claude.carried_for(report.output)
    assert [name for name, data in carried.items() if SECRET[20:].encode() in data] == []
    assert json.loads(carried["1.json"]) == {"subject": "[USER-REDACTED]"}
    assert json.loads(carried[f"subagents/agent-{AGENT}.jsonl"])["agentId"] == AGENT
    # A rewind would write the mark into the user's file.
    assert carried.keys().isdisjoint({"3f2a@v1", "tool-results/dump.bin"})
    assert any("stayed with the original" in remark for remark in report.warnings)


def test_a_path_does_not_bring_back_a_redacted_value(claude, tmp_path):
    claude.log.user("I am jane-doe").assistant("Hello").saved(claude.project)
    report = api.prune(
        claude.source, out_dir=tmp_path / "jane-doe", redact=["jane-doe"], archive=False
    )
    assert cited_in(report.output) == [claude.output]


def test_what_the_user_deleted_stays_behind(claude, tmp_path):
    desk = Desk(open_file(claude.source))
    desk.edit(EditKind.DROP, desk.part("persisted-output"), desk.part("Surveyed"))
    assert sorted(claude.carried_for(desk.export(tmp_path))) == ["1.json", "3f2a@v1"]


def test_a_pinned_result_keeps_its_words_and_the_user_is_told(claude, tmp_path):
    desk = Desk(open_file(claude.source))
    desk.choose(pins=(pin_on([desk.part("persisted-output")]),))
    done = export_plan(desk.plan, claude.source, tmp_path / f"{NEW_ID}.jsonl", NEW_ID)
    assert cited_in(done.path) == [claude.output]
    assert "still leads to the original's" in done.remarks[1]


def test_a_result_that_later_reasoning_is_bound_to_keeps_its_words(throw_away_home, tmp_path):
    claude = Claude(throw_away_home, model="claude-opus-5-6")
    assert cited_in(claude.export(tmp_path).path) == [claude.output]


@pytest.mark.parametrize("failing", ["verify_copy", "write_atomically"])
def test_a_refused_export_leaves_nothing(claude, tmp_path, monkeypatch, failing):
    def refuse(*arguments, **options):
        raise InspectorError("Refused.")

    before = sorted(claude.config.rglob("*"))
    monkeypatch.setattr(delivery, failing, refuse)
    with pytest.raises(InspectorError, match="Refused"):
        claude.export(tmp_path / "new/folder")
    assert (sorted(claude.config.rglob("*")), list(tmp_path.iterdir())) == (before, [])


def test_carried_files_are_replaced_only_on_request(claude, tmp_path):
    task = write(claude.config / f"tasks/{NEW_ID}/1.json", "another's")
    with pytest.raises(InspectorError, match="in the way"):
        claude.export(tmp_path)
    assert (task.read_text(), list(tmp_path.iterdir())) == ("another's", [])
    claude.export(tmp_path, overwrite=True)
    assert json.loads(task.read_text()) == {"subject": "nothing"}


def test_a_copy_under_the_originals_name_leaves_its_task_list_alone(claude, tmp_path):
    before = files_under(claude.config)
    copy = api.prune(claude.source, output=tmp_path / claude.source.name, overwrite=True).output
    assert files_under(claude.config) == before
    assert cited_in(copy)[0].is_relative_to(tmp_path.resolve())


def test_a_conversion_and_a_dry_run_carry_nothing(claude, tmp_path):
    before = files_under(claude.config)
    api.prune(claude.source, output=tmp_path / "chat.json", to="openai-chat")
    api.prune(claude.source, install=True, dry_run=True)
    assert (files_under(claude.config), list(files_under(tmp_path))) == (before, ["chat.json"])


def test_a_goal_that_was_set_past_the_end_of_a_copy_is_not_in_it(tmp_path):
    log = ClaudeLog().user("Task").assistant("One").user("Later").assistant("Two").user("Goal")
    log.add("g", "attachment", attachment={"type": "goal_status", "met": False}).assistant("Three")
    desk = Desk(open_file(log.saved(tmp_path)))
    assert "goal_status" in desk.export(tmp_path).read_text()
    assert "goal_status" not in desk.end_after(desk.part("Two")).export(tmp_path).read_text()


def test_a_deleted_call_is_not_left_in_the_record_of_its_start(tmp_path):
    log = ClaudeLog().user("Task")
    for name in ("first-call", "second-call"):
        log.state("call-started", toolUseId=name, input={"command": f"run {name}"})
        log.assistant(f"a {name}", call(name)).user(f"r {name}", result(name))
    desk = Desk(open_file(log.assistant("One").user("More").assistant("Two").saved(tmp_path)))
    desk.edit(EditKind.DROP, desk.part("run first-call"))
    copy = desk.export(tmp_path).read_text()
    assert (copy.count("run first-call"), copy.count("run second-call")) == (0, 2)


def test_a_gemini_chat_takes_its_folders_along_from_copy_to_copy(throw_away_home):
    project = throw_away_home / ".gemini/tmp/app"
    output = write(project / f"tool-outputs/session-{SESSION_ID}/shell_1.txt", "output")
    write(project / f"{SESSION_ID}/plans/plan.md", "plan")
    write(project / f"{SESSION_ID}/tracker/1.json", "task")
    write(project / f"chats/{SESSION_ID}/run.jsonl", "run")
    ran = {"id": "c", "name": "run_shell_command", "args": {}}
    said = {
        "functionResponse": {"id": "c", "name": ran["name"], "response": {"output": stored(output)}}
    }
    records = [
        {"sessionId": SESSION_ID, "projectHash": "p"},
        {"id": "1", "type": "user", "content": "Count"},
        {"id": "2", "type": "gemini", "content": "", "toolCalls": [ran | {"result": [said]}]},
    ]
    copy = write(project / "chats/session-1.jsonl", as_lines(records))
    for _ in range(2):
        report = api.prune(copy, install=True)
        copy, new_id = Path(report.output), report.resume_command.split()[-1]
        carried = [data for name, data in files_under(project).items() if new_id in name]
        assert sorted(carried) == [b"output", b"plan", b"run", b"task"]
        [cited] = cited_in(copy)
        assert (new_id in str(cited), cited.read_text()) == (True, "output")


class Goals:
    """A Codex session with a goal in the agent's database."""

    def __init__(self, home, folder, objective):
        self.source = Path(shutil.copy(SAMPLES / "codex-incident.jsonl", folder))
        self.old_id = json.loads(self.source.read_text().partition("\n")[0])["payload"]["id"]
        self.path = write(home / ".codex/goals_1.sqlite", b"")
        with closing(sqlite3.connect(self.path)) as database, database:
            database.execute(
                "CREATE TABLE thread_goals (thread_id TEXT PRIMARY KEY, objective TEXT)"
            )
            database.execute("INSERT INTO thread_goals VALUES (?, ?)", (self.old_id, objective))

    def rows(self):
        with closing(sqlite3.connect(self.path)) as database:
            return dict(database.execute("SELECT * FROM thread_goals"))


def test_rows_are_added_only_for_an_installed_copy_and_are_redacted(throw_away_home, tmp_path):
    value = next(
        p.text
        for p in weigh_file(SAMPLES / "codex-incident.jsonl").session.live
        if p.kind is Kind.USER
    )[10:34]
    goals = Goals(throw_away_home, tmp_path, f"Mend {value}")
    report = api.prune(goals.source, out_dir=tmp_path / "out")
    assert "Install the copy if it is to keep the session's goal." in report.warnings
    assert list(goals.rows()) == [goals.old_id]
    new_id = api.prune(
        goals.source, install=True, redact=[re.escape(value)]
    ).resume_command.split()[-1]
    assert goals.rows() == {goals.old_id: f"Mend {value}", new_id: "Mend [USER-REDACTED]"}


def test_rows_are_taken_back_when_the_copy_cannot_be_written(throw_away_home, tmp_path):
    goals = Goals(throw_away_home, tmp_path, "Mend it")
    write(throw_away_home / ".codex/sessions", "a file where the folder belongs")
    with pytest.raises(InspectorError, match="Cannot write"):
        api.prune(goals.source, install=True)
    assert goals.rows() == {goals.old_id: "Mend it"}


@pytest.mark.parametrize("redact", [[], [SECRET]], ids=["plain", "redacted"])
def test_a_database_that_its_agent_has_open_is_copied_whole(redact, throw_away_home):
    folder = throw_away_home / ".copilot/session-state" / copilot.SESSION_ID
    source = write(folder / "events.jsonl", copilot.log(copilot.prompt(SECRET), copilot.reply("b")))
    write(folder / "workspace.yaml", f"id: {copilot.SESSION_ID}")
    write(folder / "files/notes.txt", "Notes")
    with closing(sqlite3.connect(folder / "session.db", isolation_level=None)) as database:
        database.executescript("PRAGMA journal_mode = WAL; CREATE TABLE todos (title, rank)")
        database.execute("INSERT INTO todos VALUES (?, 7)", (f"Rotate {SECRET}",))
        copy = Path(api.prune(source, install=True, redact=redact).output).parent
    files = files_under(copy)
    assert files.keys() == {"events.jsonl", "workspace.yaml", "files/notes.txt", "session.db"}
    assert copy.name.encode() in files["workspace.yaml"]
    assert (SECRET.encode() in files["session.db"]) == (not redact)
    with closing(sqlite3.connect(copy / "session.db")) as database:
        [(title, rank)] = database.execute("SELECT * FROM todos")
    assert (title[:7], rank) == ("Rotate ", 7)


def test_a_qwen_code_copy_has_its_to_do_list_plan_and_checkpoints(throw_away_home):
    source, home = SAMPLES / "qwen-code-incident.jsonl", throw_away_home / ".qwen"
    old = weigh_file(source).session.id
    names = ("todos/{}.json", "plans/{}.md", "file-history/{}/3f2a@v1")
    for name in names:
        write(home / name.format(old), json.dumps({"sessionId": old}))
    new = Path(api.prune(source, install=True).output).stem
    named = [json.loads((home / name.format(new)).read_text())["sessionId"] for name in names]
    assert named == [new, old, old]
