"""The changes that our plug-in makes to each request, since opencode's database stays whole.

`plan_between` finds them in a pruned copy. `planned_export` makes them in an export, just as the
plug-in does in a request, and keeps what they replace as history.
"""

from collections.abc import Iterator

import msgspec

from inspector.formats.agents.opencode.messages import PLAN_MARK, Transcript, with_one_step_each
from inspector.jsonfile.values import JsonObject, as_list, as_object, as_text, dig, dumps, parse
from inspector.model.part import Presence


class RequestPlan(msgspec.Struct, frozen=True, kw_only=True):
    session: str
    summary: str
    """The id of opencode's own latest summary, if there was one. Another voids the plan."""
    through: str
    """The id of the newest message at the time. An undo that takes it voids the plan."""
    parts: dict[str, list[JsonObject]] = {}
    """By id of a part, the one that is sent in its place, or none."""
    before: dict[str, list[JsonObject]] = {}
    """By id of a message, the messages that are added ahead of it."""
    after: list[JsonObject] = []
    """The messages that are added behind `through`."""
    former: list[JsonObject] = []
    """Messages of earlier plans, which are not sent. Pins name texts that only they hold."""
    tokens: int = 0
    """The size of the request up to there, at the calibration `scale`."""
    scale: float = 1.0
    pruned_from: int = 0
    """The size before the batch. 0 if the plan only holds the user's edits and pins."""

    @classmethod
    def of(cls, text: str) -> "RequestPlan":
        return msgspec.convert(parse(text), cls)

    def as_text(self) -> str:
        return dumps(msgspec.structs.asdict(self))

    def fits(self, export: JsonObject) -> bool:
        """Whether the session still has the history that the plan was made for."""
        transcript = Transcript(export)
        held = {message.id for message in transcript.messages[transcript.start : transcript.end]}
        is_same = (self.session, self.summary) == (transcript.info.get("id"), transcript.summary_id)
        return is_same and held >= {self.through, *self.before}


def empty_plan(export: JsonObject) -> RequestPlan:
    transcript = Transcript(export)
    return RequestPlan(
        session=as_text(transcript.info.get("id")),
        summary=transcript.summary_id,
        through=transcript.messages[transcript.end - 1].id,
    )


def plan_between(export: JsonObject, copy: JsonObject) -> RequestPlan:
    """The plan that has the model sent a copy. What the copy has under another id is added."""
    originals = {_id_of(message): message for message in _sent(export)}
    kept: dict[str, JsonObject] = {}
    before: dict[str, list[JsonObject]] = {}
    added: list[JsonObject] = []
    for message in _sent(copy):
        if _id_of(message) not in originals:
            # Added messages stand in the order of sending, so a compaction among them has no tail.
            parts = [_without(part, "tail_start_id") for part in _parts_of(message)]
            added.append(_unbilled(message, parts))
            continue
        kept |= {part["id"]: part for part in _parts_of(message)}
        if added:
            before[_id_of(message)], added = added, []
    changed = {
        part["id"]: [kept[part["id"]]] if part["id"] in kept else []
        for message in originals.values()
        for part in _parts_of(message)
        if part["id"] not in kept or (kept[part["id"]] != part and part["type"] != "compaction")
    }
    return msgspec.structs.replace(empty_plan(export), parts=changed, before=before, after=added)


def cleared_parts(export: JsonObject) -> dict[str, JsonObject]:
    """By id, the calls whose output opencode's own pruning has cleared, as they were before."""
    parts = (part for message in _sent(export) for part in _parts_of(message))
    return {part["id"]: whole for part in parts if (whole := _uncleared(part)) is not part}


def with_history_uncleared(export: JsonObject) -> JsonObject:
    """Shows the cleared output behind opencode's summary, which the database still holds."""
    messages, start = export["messages"], Transcript(export).start
    behind = (m | {"parts": list(map(_uncleared, _parts_of(m)))} for m in messages[:start])
    return export | {"messages": [*behind, *messages[start:]]}


def _uncleared(part: JsonObject) -> JsonObject:
    times = as_object(dig(part, ("state", "time")))
    if not times.get("compacted"):
        return part
    return part | {"state": part["state"] | {"time": _without(times, "compacted")}}


def plan_with_text_after_summary(export: JsonObject, text: str) -> RequestPlan:
    """Adds a message straight after opencode's own summary, ahead of any tail that it kept."""
    plan, sent = empty_plan(export), _sent(export)
    ids = list(map(_id_of, sent))
    names = {"sessionID": plan.session, "id": f"{plan.summary}-note"}
    part = {"type": "text", "text": text, "synthetic": True, "messageID": names["id"]}
    part |= names | {"id": f"prt_{names['id']}"}
    added = {"info": sent[0]["info"] | names, "parts": [part]}
    following = ids[ids.index(plan.summary) + 1 :]
    if following:
        return msgspec.structs.replace(plan, before={following[0]: [added]})
    return msgspec.structs.replace(plan, after=[added])


def with_plan(export: bytes, plan: str) -> bytes:
    """What `opencode export` has printed, as the model is sent it under a stored plan."""
    return dumps(planned_export(as_object(parse(export)), RequestPlan.of(plan))).encode()


def planned_export(export: JsonObject, plan: RequestPlan) -> JsonObject:
    """Applies a plan, and marks what it replaces. If it does not fit, its own texts are history."""
    if plan.session != dig(export, ("info", "id")):
        return export
    fits = plan.fits(export)
    messages: list[JsonObject] = []
    replaced: list[int] = []
    own: list[int] = []
    mark: JsonObject = {"replaced": replaced, "own": own}

    def add(these: list[JsonObject], *kinds: list[int]) -> None:
        listed = {"messages": these}
        for message in (with_one_step_each(listed) or listed)["messages"]:
            for positions in kinds:
                positions.append(len(messages))
            messages.append(message)

    add([*plan.former, *(() if fits else _own_messages(export, plan))], replaced, own)
    if not fits:
        add(export["messages"])
        return export | {"messages": messages, PLAN_MARK: mark}
    for message in export["messages"]:
        add(plan.before.get(_id_of(message), []), own)
        parts = [_with_tail_moved(part, plan) for part in _parts_of(message)]
        if any(part.get("id") in plan.parts for part in parts):
            add([message], replaced)
            sent = [new for part in parts for new in plan.parts.get(part["id"], [part])]
            add([_unbilled(message, sent)] if sent else [], own)
        else:
            add([message | {"parts": parts}])
        if _id_of(message) == plan.through:
            add(plan.after, own)
            sizes = {"tokens": plan.tokens, "scale": plan.scale, "pruned_from": plan.pruned_from}
            mark |= {"end": len(messages), **sizes}
    return export | {"messages": messages, PLAN_MARK: mark}


def _own_messages(export: JsonObject, plan: RequestPlan) -> Iterator[JsonObject]:
    for message in export["messages"]:
        yield from plan.before.get(_id_of(message), ())
        if parts := [new for old in _parts_of(message) for new in plan.parts.get(old["id"], ())]:
            yield _unbilled(message, parts)
    yield from plan.after


def _with_tail_moved(part: JsonObject, plan: RequestPlan) -> JsonObject:
    """Has a compaction's kept tail start with what is added ahead of its first message."""
    added = plan.before.get(as_text(part.get("tail_start_id")))
    return part | {"tail_start_id": _id_of(added[0])} if added else part


def _sent(export: JsonObject) -> list[JsonObject]:
    transcript = Transcript(export)
    live = (m for m in transcript.in_order() if transcript.presence_of(m) is Presence.LIVE)
    return [export["messages"][message.position] for message in live]


def _unbilled(message: JsonObject, parts: list[JsonObject]) -> JsonObject:
    """A message with other parts. Its request is counted once, with the original."""
    info = _without(message["info"], "tokens", "cost")
    return {"info": info, "parts": [_without(part, "tokens", "cost") for part in parts]}


def _without(fields: JsonObject, *keys: str) -> JsonObject:
    return {key: value for key, value in fields.items() if key not in keys}


def _id_of(message: JsonObject) -> str:
    return as_text(dig(message, ("info", "id")))


def _parts_of(message: JsonObject) -> list[JsonObject]:
    return as_list(message.get("parts"))
