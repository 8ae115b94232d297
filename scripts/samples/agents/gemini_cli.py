"""The on-call session, written as Gemini CLI's log, with a rewind and a resume in it."""

import hashlib
import json
import uuid
from collections.abc import Iterator
from datetime import datetime, timedelta
from random import Random

from scripts.samples.retelling import Call, Reply, Story, incident_story
from scripts.samples.screenplay import Json

FILE_NAME = "gemini-cli-incident.jsonl"
FOLDER = "/home/dev/oncall"
MODEL = "gemini-2.5-pro"


def call_part(call: Call) -> Json:
    return {"functionCall": {"id": call_id(call), "name": call.name, "args": call.arguments}}


def call_id(call: Call) -> str:
    return f"{call.name}_{call.id[-8:]}"


def result_part(call: Call) -> Json:
    response = {"error" if call.failed else "output": call.output}
    return {"functionResponse": {"id": call_id(call), "name": call.name, "response": response}}


class _Log:
    def __init__(self) -> None:
        self.rng = Random(7)
        self.now = datetime.fromisoformat("2026-04-14T18:58:00")
        self.updates: list[Json] = []

    def time(self) -> str:
        self.now += timedelta(milliseconds=self.rng.randint(4000, 30000))
        return self.now.isoformat(timespec="milliseconds") + "Z"

    def new_id(self) -> str:
        return str(uuid.UUID(int=self.rng.getrandbits(128), version=4))

    def message(self, kind: str, content: object) -> Json:
        return {"id": self.new_id(), "timestamp": self.time(), "type": kind, "content": content}

    def reply(self, reply: Reply) -> Iterator[Json]:
        message = self.message("gemini", reply.text)
        thought = {"subject": "Next step", "description": reply.thinking}
        thoughts = [thought | {"timestamp": message["timestamp"]}] if reply.thinking else []
        tokens = {"input": reply.input_tokens, "output": reply.output_tokens}
        tokens |= {"cached": reply.cached_tokens, "thoughts": 0, "tool": 0}
        tokens["total"] = reply.input_tokens + reply.output_tokens
        message |= {"thoughts": thoughts, "tokens": tokens, "model": MODEL}
        yield message
        if reply.calls:
            yield message | {"toolCalls": [self.record(call) for call in reply.calls]}
            yield self.message("user", [result_part(call) for call in reply.calls])
            content = [{"text": f"**Next step** {reply.thinking}", "thought": True}] * len(thoughts)
            content += [{"text": reply.text}] if reply.text else []
            content += map(call_part, reply.calls)
            self.updates.append({"id": message["id"], "content": content})
        yield {"$set": {"lastUpdated": self.time()}}

    def record(self, call: Call) -> Json:
        return {
            **call_part(call)["functionCall"],
            "result": [result_part(call)],
            "status": "error" if call.failed else "success",
            "timestamp": self.time(),
            "resultDisplay": "\n".join(call.output.split("\n")[:6]),
            "displayName": call.name,
            "description": json.dumps(call.arguments),
        }

    def records(self, story: Story) -> Iterator[Json]:
        session_id, started = self.new_id(), self.time()
        project = hashlib.sha256(FOLDER.encode()).hexdigest()
        header = {"sessionId": session_id, "projectHash": project, "startTime": started}
        yield header | {"lastUpdated": started, "kind": "main"}
        context = f"<session_context>\nFolders:\n  - {FOLDER}\n</session_context>"
        yield self.message("user", [{"text": context}])
        prompts = 0
        for reply in story.replies:
            prompts += bool(reply.prompt)
            if reply.prompt and prompts == 2:
                slip = self.message("user", [{"text": "Restart checkout."}])
                yield from (slip, {"$rewindTo": slip["id"]})
            if reply.prompt and prompts == 3:
                # On resume the agent rewrites its replies so far with their calls inside.
                yield {"$set": {"sessionId": session_id}}
                yield {"$patch": {"updates": list(self.updates)}}
            if reply.prompt:
                yield self.message("user", [{"text": reply.prompt}])
            yield from self.reply(reply)
        yield {"$set": {"summary": "Find why checkout is slow"}}


def build(story: Story | None = None) -> str:
    records = _Log().records(story or incident_story(scale=1.17, overhead=9000))
    lines = (json.dumps(record, ensure_ascii=False, separators=(",", ":")) for record in records)
    return "\n".join(lines) + "\n"
