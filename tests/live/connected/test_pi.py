"""Batches on pi's logs, with its entries stored as the agent stores them."""

import json
import uuid

import pytest

from inspector import api
from inspector.engine import OpenSession, open_file
from inspector.live.hook import answer
from inspector.model.part import Kind, Purpose
from tests.agents.connected.support import source_text
from tests.support import corpus_files

SECRET = "sk-live-4f9a8b7c6d5e4f3a2b1c"


class Log:
    def __init__(self, folder, point=50_000):
        self.file, self.point, self.leaf, self.reads = folder / "log.jsonl", point, None, 0
        header = {"type": "session", "version": 3, "id": "s1", "cwd": str(folder)}
        self.file.write_text(json.dumps(header) + "\n")

    def add(self, entry):
        parent, self.leaf = self.leaf, uuid.uuid4().hex[:8]
        with self.file.open("a") as log:
            log.write(json.dumps(entry | {"id": self.leaf, "parentId": parent}) + "\n")
        return self.leaf

    def say(self, role, content, **more):
        return self.add({"type": "message", "message": {"role": role, "content": content, **more}})

    def read(self, count, *, as_openai=False, usage=None):
        for number in range(self.reads, self.reads + count):
            name = f"call_{number}" + f"|fc_{number}" * as_openai
            item = json.dumps({"id": f"rs_{number}", "encrypted_content": "x" * 400})
            thought = {"type": "thinking", "thinking": "Hm.", "thinkingSignature": item}
            arguments = {"path": f"module_{number}.py"}
            call = {"type": "toolCall", "id": name, "name": "read", "arguments": arguments}
            model = "gpt-5.2" if as_openai else "claude-sonnet-4-6"
            self.say("assistant", [*[thought] * as_openai, call], model=model, usage=usage)
            result = [{"type": "text", "text": source_text(number, 100)}]
            self.say("toolResult", result, toolCallId=name, toolName="read")
        self.reads += count

    def ask(self, verb, **fields):
        job = {"session": "s1", "file": str(self.file), "leaf": self.leaf, "point": self.point}
        result = answer("pi", verb, job | fields)
        for entry in result["entries"]:
            self.add(entry)
        return result

    @property
    def live(self):
        return open_file(self.file).weights.session.live


@pytest.fixture
def log(tmp_path):
    log = Log(tmp_path)
    log.say("user", "Tidy the modules.")
    return log


def test_the_note_and_the_trail_are_read_as_ours_and_export_as_messages(log, tmp_path):
    for _ in range(3):
        log.read(24)
        assert log.ask("prune")["status"].startswith("Pruned")

    ours = [p for p in log.live if p.is_note or p.purpose is Purpose.TRAIL]
    assert sum(part.is_note for part in ours) == 1 < len(ours)
    assert [part.text for part in log.live if part.kind is Kind.USER] == ["Tidy the modules."]
    assert api.check(log.file).faults == []
    report = api.prune(log.file, output=tmp_path / "copy.jsonl")
    assert api.check(report.output).faults == []


def test_usage_from_before_a_batch_does_not_count_as_overhead(log):
    log.read(24)
    log.read(1, usage={"input": api.stats(log.file).tokens, "output": 10})
    log.ask("prune")

    assert api.stats(log.file).tokens < 25_000


def test_a_call_that_stays_keeps_the_reasoning_and_the_id_that_openai_needs(log):
    log.read(36, as_openai=True)
    entries = log.ask("prune")["entries"]

    assert any(entry.get("replacement") is None for entry in entries)
    kinds = [part.kind for part in log.live if part.response is not None]
    assert kinds == [Kind.REASONING, Kind.TOOL_CALL] * (len(kinds) // 2)
    assert '"type": "toolCall"' not in json.dumps(entries)


def test_a_summary_that_parts_a_turn_can_be_pruned_after_and_redacted(log):
    log.say("user", f"Use {SECRET}.")
    first_kept = log.say("assistant", [{"type": "text", "text": f"Using {SECRET}."}])
    log.read(2)
    session = OpenSession.of_file(log.file)
    session.choose(session.redacting(lambda _: [SECRET])(lambda *_: None), "redact")
    session.save()
    log.add(
        {"type": "compaction", "summary": f"The key is {SECRET}.", "firstKeptEntryId": first_kept}
    )

    log.ask("restore", cause="limit")
    assert log.live[0].text.startswith("The key is")
    assert not any(SECRET in part.text for part in log.live)
    log.read(24)
    assert log.ask("prune")["status"].startswith("Pruned")
    assert sum(part.is_note for part in log.live) == 1


def test_a_note_in_a_tools_output_is_no_note(log):
    log.read(24)
    log.ask("prune")
    [note] = (part.text for part in log.live if part.is_note)
    log.say("assistant", [{"type": "toolCall", "id": "c", "name": "bash", "arguments": {}}])
    block = {"type": "text", "text": note, "customType": "session-inspector"}
    log.say("toolResult", [block], toolCallId="c", toolName="bash")

    assert log.live[-1].kind is Kind.TOOL_RESULT


@pytest.mark.parametrize("path", corpus_files("pi"))
def test_a_real_log_is_pruned_without_a_fault(path, tmp_path):
    """These logs are of the first layout, which the agent gives ids when it loads one."""
    log, names = Log(tmp_path, open_file(path).weights.total), [None]
    for entry in map(json.loads, path.read_text(encoding="utf-8").splitlines()[1:]):
        if "firstKeptEntryIndex" in entry:
            entry["firstKeptEntryId"] = names[entry.pop("firstKeptEntryIndex")]
        names.append(log.add(entry))
    prompts = {part.text for part in log.live if part.kind is Kind.USER}
    faults = len(api.check(log.file).faults)

    assert log.ask("prune")["status"].startswith("Pruned")
    assert prompts <= {part.text for part in log.live}
    assert len(api.check(log.file).faults) <= faults
