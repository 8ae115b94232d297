"""What opencode's plug-in may ask."""

from collections.abc import Callable
from datetime import UTC, datetime

import msgspec

from inspector.jsonfile.values import JsonObject
from inspector.live.agents.opencode import NAME
from inspector.live.connected.session import ConnectedSession, Job, Typed, job_from
from inspector.store.connected.records import Batch, Cause, Outcome


class _History(Job, frozen=True):
    export: JsonObject
    """The session as `opencode export` would print it, up to the request in hand."""


def _plan(fields: JsonObject) -> JsonObject:
    """Brings the stored plan up to date with the history, and runs a batch if one is due."""
    from inspector.live.agents.opencode.planner import Planner

    job = job_from(fields, _History)
    connected = ConnectedSession(NAME, job)
    earlier = connected.record.batches[-1:]
    planner = Planner(connected, job.export)
    planner.update()
    is_news = connected.record.batches[-1:] != earlier
    warnings = (planner.warning, connected.warning if is_news else None)
    return {
        "due_past": connected.check().due_past,
        "shown": connected.status if is_news and not connected.warning else None,
        "told": " ".join(filter(None, warnings)),
    }


def _summarise(fields: JsonObject) -> JsonObject:
    """Gives the `plan` for the summariser's input, and a `prompt` where its own will not do."""
    from inspector.live.agents.opencode.planner import Planner

    job = job_from(fields, _History)
    plan, prompt = Planner(ConnectedSession(NAME, job), job.export).for_summary()
    return {"plan": msgspec.structs.asdict(plan), "prompt": prompt}


def _fail(fields: JsonObject) -> JsonObject:
    """Records that a call came to nothing, which that call could not do itself."""
    job = job_from(fields, Typed)
    connected = ConnectedSession(NAME, job)
    batch = Batch(
        time=datetime.now(UTC),
        cause=Cause.THRESHOLD,
        outcome=Outcome.FAILED,
        reason=job.text,
        is_fault=True,
        tokens_before=connected.record.tokens,
    )
    connected.note_batch(batch)
    return {"due_past": connected.check().due_past}


VERBS: dict[str, Callable[[JsonObject], object]] = {
    "plan": _plan,
    "summarise": _summarise,
    "fail": _fail,
}
