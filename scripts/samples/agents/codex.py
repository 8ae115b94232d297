"""The on-call session, as a paginated Codex rollout whose tools come from an MCP server."""

import uuid
from collections import Counter
from datetime import datetime, timedelta
from random import Random

from scripts.samples.formats.responses_items import call_id, message, model_items, output_item
from scripts.samples.retelling import Call, Reply, incident_story
from scripts.samples.screenplay import Json, compact

FILE_NAME = "codex-incident.jsonl"
MODEL = "gpt-5.5"
FOLDER = "/home/dev/on-call"
WINDOW = 258_400
BUILT_IN_TOOL_TOKENS = 1_100


class Rollout:
    def __init__(self, instructions: str) -> None:
        self.rng = Random(12)
        self.records: list[Json] = []
        self.now = datetime(2026, 5, 12, 18, 58)
        self.thread, self.turn = self._uuid(), ""
        self.totals: Counter[str] = Counter()
        header = {
            "id": self.thread,
            "timestamp": self._stamp(),
            "cwd": FOLDER,
            "originator": "codex_cli_rs",
            "cli_version": "0.177.3",
            "source": "cli",
            "model_provider": "openai",
            "base_instructions": {"text": instructions},
            "history_mode": "paginated",
        }
        self._add("session_meta", header)

    def _uuid(self) -> str:
        return str(uuid.UUID(int=self.rng.getrandbits(128), version=4))

    def _stamp(self) -> str:
        return self.now.isoformat(timespec="milliseconds") + "Z"

    def _add(self, kind: str, payload: Json) -> None:
        self.now += timedelta(milliseconds=self.rng.randint(1_000, 9_000))
        envelope = {"timestamp": self._stamp(), "ordinal": len(self.records), "type": kind}
        self.records.append(envelope | {"payload": payload})

    def _event(self, kind: str, **fields: object) -> None:
        self._add("event_msg", {"type": kind, **fields})

    def _show(self, kind: str, item_id: str, **fields: object) -> None:
        item = {"type": kind, "id": item_id, **fields}
        self._event("item_completed", thread_id=self.thread, turn_id=self.turn, item=item)

    def start_turn(self, prompt: str) -> None:
        is_first, self.turn = not self.turn, self._uuid()
        self._event("task_started", turn_id=self.turn, model_context_window=WINDOW)
        if is_first:
            context = f"<environment_context>\n  <cwd>{FOLDER}</cwd>\n</environment_context>"
            self._add("response_item", message("user", context))
        settings = {"approval_policy": "on-request", "sandbox_policy": {"type": "read-only"}}
        turn = {"turn_id": self.turn, "cwd": FOLDER, "model": MODEL, "summary": "auto"}
        self._add("turn_context", turn | settings)
        self._add("response_item", message("user", prompt))
        self._show("UserMessage", self._uuid(), content=[{"type": "text", "text": prompt}])

    def respond(self, reply: Reply) -> None:
        for item in model_items(reply, self.rng):
            if item["type"] == "reasoning":
                self._show("Reasoning", item["id"], summary_text=[reply.thinking], raw_content=[])
            elif item["type"] == "message":
                content = [{"type": "Text", "text": reply.text}]
                self._show("AgentMessage", item["id"], content=content)
            self._add("response_item", item)
        for call in reply.calls:
            self._run(call)
        self._count(reply)
        if not reply.calls:
            self._event("task_complete", turn_id=self.turn, last_agent_message=reply.text)

    def _run(self, call: Call) -> None:
        self._show(
            "McpToolCall",
            call_id(call),
            server="ops",
            tool=call.name,
            arguments=call.arguments,
            status="failed" if call.failed else "completed",
            result={"content": [{"type": "text", "text": call.output}]},
        )
        self._add("response_item", output_item(call))

    def _count(self, reply: Reply) -> None:
        last = {
            "input_tokens": reply.input_tokens,
            "cached_input_tokens": reply.cached_tokens,
            "output_tokens": reply.output_tokens,
            "reasoning_output_tokens": len(reply.thinking) // 5,
            "total_tokens": reply.input_tokens + reply.output_tokens,
        }
        self.totals.update(last)
        usage = {"total_token_usage": dict(self.totals), "last_token_usage": last}
        self._event("token_count", info=usage | {"model_context_window": WINDOW}, rate_limits=None)


def build() -> str:
    story = incident_story(overhead=BUILT_IN_TOOL_TOKENS)
    rollout = Rollout(story.system)
    for reply in story.replies:
        if reply.prompt:
            rollout.start_turn(reply.prompt)
        rollout.respond(reply)
    return "".join(compact(record) + "\n" for record in rollout.records)
