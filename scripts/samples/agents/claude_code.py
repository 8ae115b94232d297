"""The long coding run, written as a Claude Code log with consistent token usage."""

import base64
import math
import uuid
from datetime import datetime, timedelta
from random import Random

from inspector.tokens.vocabulary import count_tokens
from scripts.samples import chart
from scripts.samples.screenplay import Cue, Json, compact, identifier, speech_block, turns
from scripts.samples.workspace import ROOT, Call, Workspace

FILE_NAME = "claude-code-long-run.jsonl"
MODEL = "claude-opus-4-5-20251101"
OVERHEAD = 17_500
TOKENS_PER_O200K = 1.22
TOKENS_PER_CALL = 60
REMINDER_EVERY = 11
REMINDER = (
    "<system-reminder>\nThe task list has not changed for several steps. If the work in hand has "
    "more than one part, bring the list up to date: tick off what is finished, mark what is under "
    "way and remove what no longer applies. If the list is already right, carry on. This note is "
    "automatic and needs no reply.\n</system-reminder>"
)


class Log:
    def __init__(self) -> None:
        self.rng = Random(1)
        self.records: list[Json] = []
        self.session = self._uuid()
        self.leaf: str | None = None
        self.now = self.turn_start = datetime(2026, 3, 3, 9, 12)
        self.context = float(OVERHEAD)
        self.cached = 0

    def _uuid(self) -> str:
        return str(uuid.UUID(int=self.rng.getrandbits(128), version=4))

    def _add(self, kind: str, **fields: object) -> str:
        self.now += timedelta(milliseconds=self.rng.randint(8_000, 21_000))
        parent, self.leaf = self.leaf, self._uuid()
        self.records.append(
            {
                "parentUuid": parent,
                "isSidechain": False,
                "userType": "external",
                "cwd": ROOT,
                "sessionId": self.session,
                "version": "2.1.159",
                "gitBranch": "fix/webhook-retries",
                "entrypoint": "cli",
                "type": kind,
                **fields,
                "uuid": self.leaf,
                "timestamp": self.now.isoformat(timespec="milliseconds") + "Z",
            }
        )
        return self.leaf

    def _count(self, text: str) -> float:
        tokens = TOKENS_PER_O200K * count_tokens(text)
        self.context += tokens
        return tokens

    def note(self, kind: str, **fields: object) -> None:
        self.records.append({"type": kind, **fields, "sessionId": self.session})

    def prompt(self, cue: Cue) -> None:
        self.now += timedelta(seconds=self.rng.randint(60, 900))
        self.turn_start = self.now
        content: str | list[Json] = cue.body
        if cue.argument == "image":
            data = base64.b64encode(chart.dashboard()).decode()
            source = {"type": "base64", "media_type": "image/png", "data": data}
            content = [{"type": "text", "text": cue.body}, {"type": "image", "source": source}]
            self.context += math.ceil(chart.WIDTH / 28) * math.ceil(chart.HEIGHT / 28)
        self._count(cue.body)
        self._add("user", message={"role": "user", "content": content})

    def remind(self) -> None:
        self._count(REMINDER)
        attachment = {"type": "task_reminder", "content": [], "itemCount": 0}
        self._add("attachment", attachment=attachment, rendered=[{"content": REMINDER}])

    def respond(self, speech: list[Cue], calls: list[Call]) -> None:
        size = round(self.context) + self.rng.randint(-12, 12)
        fresh = self.rng.randint(1, 9)
        blocks = [speech_block(cue, self.rng) for cue in speech]
        output = sum(self._count(cue.body) for cue in speech)
        ids = [identifier(self.rng, "toolu_01") for _ in calls]
        for call_id, call in zip(ids, calls, strict=True):
            blocks.append(
                {"type": "tool_use", "id": call_id, "name": call.name, "input": call.input}
            )
            output += self._count(call.name + compact(call.input)) + TOKENS_PER_CALL / 2
            self.context += TOKENS_PER_CALL
        message = {
            "model": MODEL,
            "id": identifier(self.rng, "msg_01"),
            "type": "message",
            "role": "assistant",
            "content": [],
            "stop_reason": "tool_use" if calls else "end_turn",
            "stop_sequence": None,
            "usage": {
                "input_tokens": fresh,
                "cache_creation_input_tokens": size - fresh - self.cached,
                "cache_read_input_tokens": self.cached,
                "output_tokens": round(output),
                "service_tier": "standard",
            },
        }
        self.cached = size - fresh
        request = identifier(self.rng, "req_01")
        owners = [
            self._add("assistant", message=message | {"content": [block]}, requestId=request)
            for block in blocks
        ]
        for owner, call_id, call in zip(owners[len(speech) :], ids, calls, strict=True):
            self._result(owner, call_id, call)
        if not calls and self.now - self.turn_start > timedelta(minutes=2):
            elapsed = (self.now - self.turn_start) // timedelta(milliseconds=1)
            self._add("system", subtype="turn_duration", durationMs=elapsed, isMeta=False)

    def _result(self, owner: str, call_id: str, call: Call) -> None:
        self._count(call.result)
        block: Json = {"tool_use_id": call_id, "type": "tool_result", "content": call.result}
        if call.failed:
            block["is_error"] = True
        # A result hangs off its own call, so parallel calls fork the tree.
        self.leaf = owner
        self._add(
            "user",
            message={"role": "user", "content": [block]},
            toolUseResult=call.display,
            sourceToolAssistantUUID=owner,
        )


def build() -> str:
    log, workspace = Log(), Workspace()
    for number, turn in enumerate(turns("billing_webhooks.txt", "billing_rounding.txt")):
        if turn[0].verb == "user":
            log.prompt(turn[0])
            continue
        calls = [workspace.run(cue) for cue in turn if cue.is_call]
        log.respond([cue for cue in turn if not cue.is_call], calls)
        if number == 1:
            log.note("ai-title", aiTitle="Make payment webhooks idempotent and fix tax rounding")
        if calls and number % REMINDER_EVERY == 0:
            log.remind()
    *_, last = (cue for cue, *_ in turns("billing_rounding.txt") if cue.verb == "user")
    log.note("last-prompt", lastPrompt=last.body, leafUuid=log.leaf)
    return "".join(compact(record) + "\n" for record in log.records)
