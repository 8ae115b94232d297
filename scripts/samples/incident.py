"""The on-call session, written as an Anthropic Messages request body."""

import json
from datetime import datetime, timedelta
from random import Random

from scripts.samples.screenplay import (
    Json,
    expand,
    identifier,
    speech_block,
    string_schema,
    table,
    turns,
)

FILE_NAME = "anthropic-messages-incident.json"
SYSTEM = (
    "You assist the on-call engineer of an online ticket shop. Use the tools to read metrics, logs "
    "and configuration; all times are UTC on 2026-04-14. Separate what you measured from what you "
    "infer, and keep updates short enough to read during an incident. Change production only when "
    "the engineer has approved that specific change."
)
TOOLS = {
    "query_metrics": ("Return a metric per minute over a time range.", "metric", "range"),
    "search_logs": ("Return a sample of a service's log lines.", "service", "range"),
    "list_changes": ("List deploys and flag changes in a time range.", "range"),
    "get_config": ("Return a service's live configuration.", "service"),
    "describe_pods": ("List a service's pods and their resource use.", "service"),
    "run_sql": ("Run a read-only query on a database.", "database", "sql"),
    "set_flag": ("Change a feature flag in production.", "flag", "value"),
}
ONSET, RECOVERY = "18:42", "19:14"
MESSAGES = {
    "checkout": [
        "POST /v2/orders status=201 duration_ms={slow} cart_items={small}",
        "upstream=inventory op=ReserveSeats duration_ms={slow} attempt=1",
        "upstream=payments op=Authorize duration_ms={fast} attempt=1",
        "GET /v2/cart status=200 duration_ms={small}",
    ],
    "inventory": [
        "rpc=ReserveSeats show={show} seats={small} pool_wait_ms={slow}",
        "rpc=GetSeatMap show={show} source={source} duration_ms={slow}",
        "rpc=ReleaseHold show={show} reason=expired pool_wait_ms={slow}",
        "cache=prices result=hit show={show} age_s={fast}",
    ],
}


def _clock(time: str) -> datetime:
    return datetime.fromisoformat(f"2026-04-14T{time}")


def _degraded(now: datetime) -> bool:
    return _clock(ONSET) <= now < _clock(RECOVERY)


def series(start: str, minutes: int, *columns: str) -> str:
    """Each column is `name:normal value:value during the incident`."""
    rng = Random(start + columns[0])
    specs = [column.split(":") for column in columns]
    rows = []
    for minute in range(minutes):
        now = _clock(start) + timedelta(minutes=minute)
        levels = [int(spec[2 if _degraded(now) else 1]) for spec in specs]
        values = [round(level * rng.uniform(0.93, 1.07)) for level in levels]
        rows.append([f"{now:%H:%M}", *values])
    return table(["time", *(spec[0] for spec in specs)], rows)


def logs(service: str, start: str, count: int) -> str:
    rng = Random(service + start)
    now, lines = _clock(start), []
    for _ in range(count):
        now += timedelta(milliseconds=rng.randint(40, 900))
        message = rng.choice(MESSAGES[service]).format(
            slow=rng.randint(1400, 2950) if _degraded(now) else rng.randint(2, 60),
            fast=rng.randint(70, 190),
            small=rng.randint(1, 6),
            show=rng.choice([7731, 7731, 7731, 6402, 7118, 5960]),
            source="db" if _degraded(now) else "cache",
        )
        trace = f"{rng.getrandbits(32):08x}"
        lines.append(f"{now.time().isoformat('milliseconds')} INFO trace={trace} {message}")
    return "\n".join(lines)


def pods(service: str, count: int) -> str:
    rng = Random(service)
    rows = [
        [identifier(rng, f"{service}-", 5).lower(), "Running", 0, *rng.sample(range(22, 48), 2)]
        for _ in range(count)
    ]
    return table(["pod", "state", "restarts", "cpu_pct", "memory_pct"], rows)


def activity(count: int) -> str:
    rng = Random(3)
    seat_map = "SELECT s.id, s.row, h.expires_at FROM seats s LEFT JOIN holds h"
    rows: list[list[object]] = []
    for number in range(count):
        query, took = (seat_map, rng.randint(90, 900))
        if number % 9 == 4:
            query, took = "INSERT INTO holds (seat_id, cart_id, expires_at)", rng.randint(1, 8)
        rows.append([rng.randint(20000, 29999), "active", "none", took, query])
    return table(["pid", "state", "blocked_by", "ms", "query"], rows)


def build() -> str:
    rng = Random(2)
    generators = {function.__name__: function for function in (series, logs, pods, activity)}
    messages: list[Json] = []
    for turn in turns("incident.txt"):
        if turn[0].verb == "user":
            messages.append({"role": "user", "content": turn[0].body})
            continue
        blocks = [speech_block(cue, rng) for cue in turn if not cue.is_call]
        results = []
        for cue in (cue for cue in turn if cue.is_call):
            call_id = identifier(rng, "toolu_01")
            arguments = dict(zip(TOOLS[cue.verb][1:], cue.argument.split(" | "), strict=True))
            blocks.append({"type": "tool_use", "id": call_id, "name": cue.verb, "input": arguments})
            content = expand(cue.body, generators)
            result: Json = {"type": "tool_result", "tool_use_id": call_id, "content": content}
            results.append(result | {"is_error": True} if cue.fails else result)
        messages.append({"role": "assistant", "content": blocks})
        if results:
            messages.append({"role": "user", "content": results})
    body = {
        "model": "claude-sonnet-4-6",
        "max_tokens": 16000,
        "thinking": {"type": "adaptive"},
        "system": SYSTEM,
        "tools": [
            {"name": name, "description": description, "input_schema": string_schema(*fields)}
            for name, (description, *fields) in TOOLS.items()
        ],
        "messages": messages,
    }
    return json.dumps(body, ensure_ascii=False, indent=1) + "\n"
