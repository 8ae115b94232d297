"""The hook ahead of each of Gemini CLI's requests, on a chat that is written as the agent does."""

import json
import subprocess
import sys

import pytest

from inspector import api
from inspector.engine import OpenSession
from inspector.live import hook
from inspector.live.agents.gemini_cli import request
from inspector.live.agents.gemini_cli.verbs import prepared_folder
from inspector.pruning.choices.pins import pin_on
from inspector.store.connected.records import record_of, record_path

SESSION = "5b1f0c2e-0000-4000-8000-000000000001"
CONTEXT = "<session_context>\nThe folder.\n</session_context>"
RULE = "Never touch the billing tables."
SECRET = "sk-live-4f9a8b7c6d5e4f3a2b1c"


class Chat:
    def __init__(self, folder):
        self.file, self.ids, self.opening, self.prepared = folder / "chat.jsonl", [], RULE, 0
        self.fields = {"session_id": SESSION, "transcript_path": str(self.file), "cwd": str(folder)}
        self.write({"sessionId": SESSION, "projectHash": "a" * 64})
        self.add("user", content=[{"text": RULE}])

    def write(self, record):
        with self.file.open("a") as file:
            print(json.dumps(record, separators=(",", ":")), file=file)

    def add(self, kind, name=None, **fields):
        self.ids.append(name or f"m{self.file.stat().st_size}")
        self.write({"id": self.ids[-1], "type": kind, "content": "", **fields})

    def call(self, name, output, tool="read_file", **arguments):
        self.add("gemini", toolCalls=[{"id": f"call-{name}", "name": tool, "args": arguments}])
        self.add("user", name, content=self.result(name, output, tool))

    def result(self, name, output, tool="read_file"):
        answer = {"id": f"call-{name}", "name": tool, "response": {"output": output}}
        return [{"functionResponse": answer}]

    def shorten(self, name, left="Masked"):
        self.write({"$patch": {"updates": [{"id": name, "content": self.result(name, left)}]}})

    def compress(self):
        gone, self.ids = self.ids, []
        self.opening = f"<state_snapshot>{gone[-1]}</state_snapshot>"
        self.add("user", content=[{"text": self.opening}])
        self.add("gemini", content=f"Got {gone[-1]}.")
        self.write({"$patch": {"removeIds": gone}})

    def answer(self, opening=None, command=("prepare",)):
        first = {"role": "user", "content": CONTEXT + (opening or self.opening)}
        call = self.fields | {
            "llm_request": {"messages": [first, {"role": "model", "content": "A"}]}
        }
        return request.answer(str(prepared_folder()), list(command), json.dumps(call).encode())

    def note(self, opening=None):
        if changed := self.answer(opening).get("hookSpecificOutput"):
            [first] = changed["llm_request"]["messages"]
            return first["content"].removeprefix(CONTEXT + self.opening)
        return ""

    def in_window(self, change):
        session = OpenSession.of_file(self.file)
        session.settle()
        session.choose(change(session), "change")
        session.save()

    def pin(self, words):
        def change(session):
            pin = pin_on([part for part in session.session.live if words in part.text])
            return session.choices.but(pins=(*session.choices.pins, pin))

        self.in_window(change)


@pytest.fixture
def chat(tmp_path, monkeypatch):
    chat, run = Chat(tmp_path), subprocess.run

    def run_here(command, **options):
        if command != ["prepare"]:
            return run(command, **options)
        chat.prepared += 1
        said = hook.answer("gemini-cli", "prepare", json.loads(options["input"]))
        return subprocess.CompletedProcess(command, 0, json.dumps(said))

    monkeypatch.setattr(subprocess, "run", run_here)
    return chat


def test_a_damaged_record_is_told_of_once_and_the_note_still_comes(chat):
    chat.call("a", "The first output")
    chat.pin("first output")
    chat.answer()
    record_path("gemini-cli", SESSION).write_text("{")
    chat.compress()

    assert "was damaged" in chat.answer()["systemMessage"]
    chat.compress()
    assert "systemMessage" not in chat.answer()
    assert "The first output" in chat.note()


def test_a_pin_made_or_removed_counts_from_the_next_request_and_is_no_batch(chat):
    chat.call("a", "The first output")
    chat.pin("first output")
    assert chat.note() == ""
    chat.compress()
    assert chat.note().count("The first output") == 1

    [first, _] = api.pin(chat.file, pins=[api.Keep(note="Ask before deleting.")]).pins
    assert "Ask before deleting." in chat.note()
    api.pin(chat.file, remove=[first.id])
    assert "The first output" not in chat.note()
    assert len(record_of("gemini-cli", SESSION).batches) == 1


def test_requests_that_change_nothing_for_the_pins_prepare_nothing(chat):
    chat.call("a", "The first output")
    chat.pin("first output")
    chat.compress()
    note = chat.note()
    for name in "bcd":
        chat.call(name, "More output")
        chat.shorten(name)
        assert chat.note() == note
    assert chat.prepared == 1


def test_the_quick_way_loads_only_the_standard_library():
    script = f"import sys, {request.__name__}; print({{'msgspec', 'pydantic'}} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


@pytest.mark.parametrize("by", ["message", "rule", "shortened message"])
def test_pinned_output_returns_whole_when_the_agent_shortens_it(chat, by):
    chat.call("a", "Other output")
    chat.shorten("a")
    if by == "rule":
        api.pin(chat.file, pins=[api.Keep(path="limits.py")])
    assert chat.note() == ""
    chat.call("b", "The limits, to their end", file_path="limits.py")
    if by == "message":
        chat.pin("The limits")
    assert chat.note() == ""
    chat.shorten("b", "The limits")
    if by == "shortened message":
        chat.pin("The limits")
        chat.shorten("b")

    assert chat.note().count("The limits") == chat.note().count("to their end") == 1
    assert "summary" not in chat.note()


def test_a_prompt_that_the_agent_merged_into_its_context_is_not_sent_twice(chat):
    chat.pin(RULE)
    [prompt] = chat.ids
    chat.call("a", "The first output")
    chat.add("user", content=[{"text": CONTEXT}, {"text": RULE}])
    chat.write({"$patch": {"removeIds": [prompt]}})
    assert chat.note() == ""
    chat.compress()
    assert chat.note().count(RULE) == 1


def test_open_work_returns_until_it_is_restated(chat):
    todo = {"description": "Mend the count", "status": "pending"}
    chat.call("a", "Updated", "write_todos", todos=[todo])
    chat.compress()
    assert "Mend the count" in chat.note()
    chat.call("b", "Updated", "write_todos", todos=[todo | {"status": "completed"}])
    assert "Mend the count" not in chat.note()


def test_a_redaction_leaves_the_note_and_the_prepared_file(chat):
    chat.call("a", f"The key is {SECRET}")
    chat.pin("The key")
    chat.compress()
    assert SECRET in chat.note()
    chat.in_window(lambda session: session.redacting(lambda _: [SECRET])(lambda *_: None))

    assert "The key is" in chat.note()
    assert SECRET not in chat.note() + next(prepared_folder().iterdir()).read_text()


def test_a_subagent_gets_no_note(chat):
    chat.compress()
    assert chat.note()
    assert chat.note("Find the callers.") == ""


def test_the_changes_of_a_hook_of_the_users_are_handed_on(chat, tmp_path):
    (tmp_path / ".gemini").mkdir(exist_ok=True)
    (tmp_path / ".gemini/settings.json").write_text('{"hooks": {"BeforeModel": [{}]}}')
    chat.compress()
    assert chat.answer()["hookSpecificOutput"]["llm_request"]["messages"][1]["content"] == "A"


def test_a_failure_is_told_once_and_tried_again_later(chat, monkeypatch):
    chat.compress()
    assert "failed" in chat.answer(command=["no-such-program"])["systemMessage"]
    assert (chat.answer(), chat.prepared) == ({}, 0)
    monkeypatch.setattr(request, "_RETRY_SECONDS", 0)
    assert chat.note()
