"""What is wrong with a session, and how each thing can be put right."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from msgspec import structs

from inspector.analysis.problems.structure import Fault, find_faults
from inspector.model.faults import Damage, FaultKind
from inspector.model.labels import counted
from inspector.model.overlay import DROP, INTERRUPTED, Change, Replace
from inspector.model.part import Kind, Part, Presence
from inspector.model.session import Session
from inspector.pruning.text.cache import per_session
from inspector.tokens.weights import Weights

_LONE_SURROGATE = re.compile("[\ud800-\udfff]")
# In a call's JSON a lone half is spelt as an escape, which follows an even run of backslashes.
_ESCAPED_HALF = re.compile(
    r"\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\ud[89a-f][0-9a-f]{2})", re.IGNORECASE
)
# Anthropic's limits; where its documents disagree, the lower figure.
_LONGEST_SIDE_PX, _LONGEST_SIDE_AMONG_MANY_PX = 8000, 2000
_MANY_IMAGES, _MOST_IMAGES, _MOST_BASE64_CHARS = 20, 100, 10_000_000

_CAME_LATE = "Interrupted: other messages came before this result was recorded. It was:"
_DAMAGE_FIXES = {
    FaultKind.BROKEN_LINK: "Link it to the record before it, if there is one",
    FaultKind.EMPTY_BLOCK: "Remove the empty block",
    FaultKind.TORN_LINE: "Keep its whole records, each on a line of its own",
}


@dataclass(frozen=True, slots=True)
class Problem:
    kind: FaultKind
    key: str
    """Names it by content, so that a saved choice never fixes something else."""
    description: str
    fix: str
    part: Part | None = None
    line: int | None = None
    changes: dict[int, Change] = field(default_factory=dict)
    answers: dict[int, str] = field(default_factory=dict)
    """By the index of a call, the failed result to add for it."""


def find_problems(weights: Weights) -> list[Problem]:
    session = weights.session
    problems = [
        *(_from_damage(weights, damage) for damage in session.damage),
        *(_from_fault(session, f) for f in _faults(session) if _is_refused(weights, f)),
        *_repeated_ids(weights),
        *_unsigned_reasoning(weights),
        *_lone_surrogates(session),
        *_oversized_images(weights),
        *_stale_usage(weights),
    ]
    return sorted(problems, key=lambda problem: problem.part.index if problem.part else -1)


def offered_fixes(session: Session) -> list[Problem]:
    """For trouble that no file reveals, so these are never faults and never applied unasked."""
    sealed = [
        p for p in session.live if p.sealed_chars and p.kind in (Kind.REASONING, Kind.SUMMARY)
    ]
    if not sealed:
        return []
    description = (
        f"Encrypted content in {counted(len(sealed), 'message')} can stop a session "
        "from resuming after a change of account or provider"
    )
    fix = "Remove those messages whole"
    if any(part.kind is Kind.SUMMARY for part in sealed):
        fix += ", although one may be the only summary of the earlier work"
    changes: dict[int, Change] = {part.index: DROP for part in sealed}
    return [
        Problem(
            FaultKind.ENCRYPTED, FaultKind.ENCRYPTED, description, fix, sealed[0], None, changes
        )
    ]


def _about(part: Part, kind: FaultKind, what: str, fix: str, changes: dict[int, Change]) -> Problem:
    return Problem(
        kind, f"{kind}:{part.digest}", f"#{part.number} {what}", fix, part, None, changes
    )


def _from_damage(weights: Weights, damage: Damage) -> Problem:
    session = weights.session
    near = None if damage.near is None else session.parts[min(damage.near, len(session.parts) - 1)]
    key = f"{damage.kind}:{damage.line or (near.digest if near else '')}"
    fix = _DAMAGE_FIXES.get(damage.kind, "Mend the record, or leave it out")
    if damage.kind is FaultKind.BROKEN_LINK:
        stranded = (part for part in session.parts if part.presence is Presence.STRANDED)
        if tokens := sum(
            weights.price(structs.replace(part, presence=Presence.LIVE)) for part in stranded
        ):
            fix = f"Link it to the record before it, which brings back about {tokens:,} tokens"
    return Problem(damage.kind, key, damage.description, fix, near, damage.line)


def _faults(session: Session) -> Iterable[Fault]:
    """A result of several parts has its fault once."""
    faults: dict[object, Fault] = {}
    for fault in find_faults(session):
        is_result = fault.kind in (FaultKind.ORPHAN_RESULT, FaultKind.SEPARATED_RESULT)
        key = _result_key(fault.part) if is_result else fault.part.index
        faults.setdefault((fault.kind, key), fault)
    return faults.values()


def _result_key(part: Part) -> object:
    """Without a call, only the message that holds it tells one result from another."""
    return (part.id.rpartition(".")[0], part.tool) if part.call is None else part.call


@per_session
def _orphans(session: Session) -> dict[object, list[Part]]:
    orphans: dict[object, list[Part]] = {}
    for part in session.parts:
        if part.tool and part.call is None:
            orphans.setdefault(_result_key(part), []).append(part)
    return orphans


def _is_refused(weights: Weights, fault: Fault) -> bool:
    """Other providers let an assistant open the conversation after a system prompt."""
    if fault.kind is not FaultKind.STARTS_WITH_ASSISTANT:
        return True
    return weights.scales.profile.is_claude or fault.part is weights.session.live[0]


def _from_fault(session: Session, fault: Fault) -> Problem:
    part = fault.part
    dropped: tuple[Part, ...] = ()
    if fault.kind is FaultKind.UNANSWERED_CALL and not _can_be_answered(session, part):
        fix, dropped = "Remove the call, since no result could name it", (part,)
    elif fault.kind is FaultKind.UNANSWERED_CALL:
        problem = _about(
            part, fault.kind, fault.what, "Add a result that marks it as interrupted", {}
        )
        return replace(problem, answers={part.index: INTERRUPTED})
    elif fault.kind is FaultKind.STARTS_WITH_ASSISTANT:
        fix = "Open with a note that says the start is missing"
    elif fault.kind is FaultKind.SEPARATED_RESULT:
        return _late_result(session, fault)
    elif fault.kind is FaultKind.ORPHAN_RESULT:
        fix = "Remove the result"
        dropped = tuple(_orphans(session)[_result_key(part)])
    else:
        fix, dropped = "Remove the reasoning", (part,)
    return _about(part, fault.kind, fault.what, fix, {p.index: DROP for p in dropped})


def _late_result(session: Session, fault: Fault) -> Problem:
    call, *result = session.pair_of(fault.part)
    if not _can_be_answered(session, call):
        changes: dict[int, Change] = {part.index: DROP for part in (call, *result)}
        return _about(fault.part, fault.kind, fault.what, "Remove the call and its result", changes)
    fix = "Put its text right after the call, marked as interrupted"
    problem = _about(fault.part, fault.kind, fault.what, fix, {part.index: DROP for part in result})
    return replace(
        problem, answers={call.index: "\n".join([_CAME_LATE, *(p.text for p in result)])}
    )


def _repeated_ids(weights: Weights) -> Iterator[Problem]:
    """Other providers take an id again once it has been answered."""
    session, seen = weights.session, set()
    for part in session.live:
        if (
            part.kind is Kind.TOOL_CALL
            and part.tool
            and part.tool.call_id
            and session.is_sent_as_it_is
        ):
            key = (part.tool.call_id, None if weights.scales.profile.is_claude else part.response)
            if key in seen:
                changes: dict[int, Change] = {p.index: DROP for p in session.pair_of(part)}
                what, fix = "has the id of an earlier call", "Remove it and its result"
                yield _about(part, FaultKind.REPEATED_ID, what, fix, changes)
            seen.add(key)


def _can_be_answered(session: Session, call: Part) -> bool:
    """Not without an id of its own, and not when only the provider writes the tool's results."""
    # An agent leaves out a call whose id it has sent before.
    call_id, uses = call.tool.call_id if call.tool else "", _live_call_ids(session)
    is_own = uses[call_id, call.response] <= 1 if call.live else not uses[call_id,]
    return bool(call_id) and is_own and (call.editable or call.sealed_chars > 0)


@per_session
def _live_call_ids(session: Session) -> Counter[tuple[object, ...]]:
    """How often each is used: in all, and in each response."""
    uses: Counter[tuple[object, ...]] = Counter()
    for part in session.live:
        if part.kind is Kind.TOOL_CALL and part.tool:
            uses.update([(part.tool.call_id,), (part.tool.call_id, part.response)])
    return uses


def _unsigned_reasoning(weights: Weights) -> Iterator[Problem]:
    blocks = [part for part in weights.session.live if part.kind is Kind.REASONING]
    if weights.scales.profile.is_claude and any(part.sealed_chars for part in blocks):
        for part in (part for part in blocks if not part.sealed_chars):
            what = "is reasoning without its signature"
            yield _about(
                part, FaultKind.UNSIGNED_REASONING, what, "Remove the reasoning", {part.index: DROP}
            )


def _lone_surrogates(session: Session) -> Iterator[Problem]:
    for part in session.live:
        text = part.text
        if not text.isascii():
            text = _LONE_SURROGATE.sub("\ufffd", text)
        if part.kind is Kind.TOOL_CALL and "\\u" in text:
            text = _ESCAPED_HALF.sub(lambda found: "\ufffd" if found[1] else found[0], text)
        if text != part.text and (part.editable or not part.fixed):
            what = "holds half of a surrogate pair"
            if part.editable:
                yield _about(
                    part,
                    FaultKind.LONE_SURROGATE,
                    what,
                    "Replace it by U+FFFD",
                    {part.index: Replace(text)},
                )
            else:
                changes: dict[int, Change] = {p.index: DROP for p in session.pair_of(part)}
                yield _about(
                    part, FaultKind.LONE_SURROGATE, what, "Remove it: it cannot be edited", changes
                )


def _oversized_images(weights: Weights) -> Iterator[Problem]:
    if weights.session.model and not weights.scales.profile.is_claude:
        return
    images = [(p, p.media) for p in weights.session.live if p.media and not p.media.pages]
    longest = _LONGEST_SIDE_AMONG_MANY_PX if len(images) > _MANY_IMAGES else _LONGEST_SIDE_PX
    for position, (part, image) in enumerate(images):
        size = f"{image.width_px}x{image.height_px}"
        if max(image.width_px, image.height_px) > longest:
            among = f" among {len(images)} images" if longest < _LONGEST_SIDE_PX else ""
            what = f"is an image of {size}; the limit{among} is {longest:,} pixels a side"
        elif len(image.base64) > _MOST_BASE64_CHARS:
            what = "is an image of more than 10 MB"
        elif position < len(images) - _MOST_IMAGES:
            what = f"is one of {len(images)} images; the limit is {_MOST_IMAGES}"
        else:
            continue
        change = (
            Replace(f"[pruned: an image of {size}, too much to send]") if part.editable else DROP
        )
        yield _about(
            part,
            FaultKind.OVERSIZED_IMAGE,
            what,
            "Replace it by a placeholder",
            {part.index: change},
        )


def lost_history_warning(weights: Weights) -> str | None:
    """Says that the size is not the recorded one, and what it rests on."""
    if (description := _lost_history(weights)) is None:
        return None
    overhead = weights.recorded_overhead
    basis = "as is usual" if overhead.is_usual else "going by an earlier request"
    allowance = f"about {overhead.tokens:,}, {basis}" if overhead.tokens else "nothing"
    return (
        f"{description}. A resume does not send that history, so it is not counted or written "
        f"into a copy. The size is an estimate, in which system prompt and tools add {allowance}."
    )


def _lost_history(weights: Weights) -> str | None:
    if not (overhead := weights.recorded_overhead).lost_tokens:
        return None
    return (
        f"The last recorded request, {weights.session.usage[-1].prompt_tokens:,} tokens, counts "
        f"about {overhead.lost_tokens:,} of history that is no longer there ({overhead.evidence}), "
        "so an agent may compact needlessly"
    )


def _stale_usage(weights: Weights) -> Iterator[Problem]:
    if description := _lost_history(weights):
        parts, kind = weights.session.parts, FaultKind.STALE_USAGE
        part = parts[min(weights.session.usage[-1].before, len(parts) - 1)]
        yield Problem(kind, kind, description, "Replace it by an estimate", part)
