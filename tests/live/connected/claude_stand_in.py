"""Plays Claude Code's side of a compaction, as it was observed on version 2.1.358."""

import json
import uuid

from inspector.live.hook import answer
from tests.agents.connected.support import source_text

MODEL = "claude-opus-4-6"


class StandIn:
    """Holds the messages as the agent does, and writes its log."""

    def __init__(self, folder, session=None, point=40_000):
        self.session, self.point = session or str(uuid.uuid4()), point
        self.folder, self.file = folder, folder / f"{self.session}.jsonl"
        self.held, self.reads = [], 0

    def write(self, record, parent=...):
        last = self.held[-1]["uuid"] if self.held else None
        record = {"sessionId": self.session, "cwd": str(self.folder), **record}
        record |= {"uuid": str(uuid.uuid4()), "parentUuid": last if parent is ... else parent}
        self.held.append(record)
        with self.file.open("a", encoding="utf-8") as log:
            log.write(json.dumps(record, separators=(",", ":")) + "\n")
        return record

    def say(self, content, **more):
        return self.write({"type": "user", "message": {"role": "user", "content": content}, **more})

    def reply(self, *blocks):
        message = {"role": "assistant", "id": f"msg_{uuid.uuid4().hex}", "model": MODEL}
        lines = ({"type": "assistant", "message": message | {"content": [b]}} for b in blocks)
        return [self.write(line) for line in lines][-1]

    def attach(self, kind, text):
        rendered = [{"content": f"<system-reminder>\n{text}\n</system-reminder>"}]
        self.write({"type": "attachment", "attachment": {"type": kind}, "rendered": rendered})

    def call(self, name, arguments, content):
        call_id = f"toolu_{uuid.uuid4().hex}"
        line = self.reply({"type": "tool_use", "id": call_id, "name": name, "input": arguments})
        result = {"type": "tool_result", "tool_use_id": call_id, "content": content}
        return self.say([result], sourceToolAssistantUUID=line["uuid"])

    def read_files(self, count, lines=100):
        for number in range(self.reads, self.reads + count):
            path = str(self.folder / f"module_{number}.py")
            self.call("Read", {"file_path": path}, source_text(number, lines))
        self.reads += count

    def turn(self, prompt, reads=4, answer="That is done."):
        self.say(prompt)
        self.read_files(reads)
        self.reply({"type": "text", "text": answer})

    def fork(self):
        """Another session with the lines that are held now, under the same ids."""
        fork = StandIn(self.folder, point=self.point)
        fork.held = [record | {"sessionId": fork.session} for record in self.held]
        lines = (json.dumps(record, separators=(",", ":")) + "\n" for record in fork.held)
        fork.reads = self.reads
        fork.ask("check")
        fork.file.write_text("".join(lines))
        return fork

    @property
    def handles(self):
        return [record["uuid"] for record in self.held if _is_row(record)]

    @property
    def context(self):
        """All that the model would be sent, as one text."""
        said = (r.get("message", {}).get("content") or r.get("rendered") for r in self.held)
        return json.dumps(list(said), ensure_ascii=False)

    def ask(self, verb, **fields):
        job = {"session": self.session, "file": str(self.file), "folder": str(self.folder)}
        return answer("claude-code", verb, job | {"point": self.point} | fields)

    def compact(self, cause="limit", **fields):
        result = self.ask("compact", cause=cause, handles=self.handles, **fields)
        if result.get("rows"):
            self._start_over(result["rows"])
        elif cause != "threshold":
            rows = [
                {
                    "role": "user",
                    "text": "This session is being continued from a previous conversation.",
                }
            ]
            rows += [{"role": "user", "text": result["supplement"]}] * bool(result["supplement"])
            self._start_over(rows)
        return result

    def _start_over(self, rows):
        kept = {}
        for record in self.held:
            if _is_row(record):
                kept[leader := record["uuid"]] = [record]
            elif kept:
                kept[leader].append(record)
        self.held = []
        self.write({"type": "system", "subtype": "compact_boundary", "compactMetadata": {}})
        for row in rows:
            for record in kept[row["handle"]] if "handle" in row else [_built(row)]:
                if "usage" in record.get("message", ()):
                    record["message"]["usage"] = {"input_tokens": 0, "output_tokens": 0}
                # A kept result still names the old line of its call as its parent.
                self.write(record, record.get("sourceToolAssistantUUID", ...))


def _is_row(record):
    return record["type"] in ("user", "assistant") and not record.get("isMeta")


def _built(row):
    content = [{"type": "text", "text": row["text"]}] if row["text"] else []
    content += [
        {"type": "tool_use", "id": use["tool_use_id"], "name": use["tool"], "input": use["input"]}
        for use in row.get("toolUses", ())
    ]
    content += [
        {"type": "tool_result", "tool_use_id": r["tool_use_id"], "content": r["text"]}
        | {"is_error": r["isError"]}
        for r in row.get("toolResults", ())
    ]
    message = {"role": row["role"], "content": content}
    if row["role"] == "assistant":
        message |= {"id": str(uuid.uuid4()), "model": "<synthetic>"}
    return {"type": row["role"], "message": message}
