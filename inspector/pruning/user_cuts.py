"""Turns the user's own edits into cuts, which apply before any stage and whatever the budget."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from inspector.jsonfile.values import dumps, parse
from inspector.model.labels import counted
from inspector.model.overlay import Replace, is_note
from inspector.model.part import OUTPUT_KINDS, Action, Kind, Part
from inspector.model.session import Session
from inspector.pruning.choices.edits import TURN_EDITS, EditKind, part_at, parts_at
from inspector.pruning.choices.protection import outline_of
from inspector.pruning.choices.redactions import MARK
from inspector.pruning.session_choices import Choices
from inspector.pruning.stages.evidence import inputs
from inspector.pruning.stages.evidence.clear import stub_for
from inspector.pruning.stages.evidence.trim import media_stub
from inspector.pruning.stages.marks import EVERY_LAYER, Mark, Remnant
from inspector.pruning.stages.reason import Effect, Reason
from inspector.pruning.stages.stage import (
    Draft,
    Pass,
    Settings,
    Stage,
    Suggestion,
    dropping,
    shortening,
    stubbing,
)
from inspector.pruning.steps import Cut
from inspector.pruning.text.lines import MARK_OPENING, head_and_tail

_TRIMMED_SHARE = 0.25
_INPUT_SETTINGS = {
    EditKind.STUB: inputs.InputSettings(over_tokens=20, keep_chars=20, keep_items=1),
    EditKind.TRIM: inputs.InputSettings(over_tokens=20),
}
_WORDS = {
    EditKind.DROP: "dropped by you",
    EditKind.STUB: "you dropped its content",
    EditKind.TRIM: "shortened by you",
    EditKind.REWRITE: "rewritten by you",
}


def _gained_redaction(original: Part, text: str) -> bool:
    return MARK_OPENING not in text and text.count(MARK) > original.text.count(MARK)


STAGE: Stage[Any] = Stage(
    name="manual",
    title="Your edits",
    description="What you dropped, shortened, rewrote or summarised yourself.",
    told_to_model="Messages that the user removed, shortened or rewrote by hand.",
    in_pass=Pass.LAST_RESORT,
    settings=Settings,
    suggest=lambda draft, settings: (),
    marks=(Mark(Remnant.NOTHING | Remnant.ANY_TEXT, layers=EVERY_LAYER),),
    leaves_trail=False,
    is_users=True,
)
REDACTION = replace(
    STAGE,
    name="redaction",
    title="Redaction",
    description="Signed messages that a redaction has voided.",
    told_to_model=f"Secrets, each shown as {MARK}; never write that mark into a file or a command.",
    marks=(Mark(Remnant.UNMARKED_TEXT, layers=EVERY_LAYER, signature=_gained_redaction),),
)
TURNS = replace(
    STAGE,
    told_to_model="Turns that the user dropped, summarised, or reduced to their prompt and answer. "
    "A line in their place says what was done.",
    marks=(Mark(Remnant.NOTHING, layers=EVERY_LAYER),),
    leaves_trail=True,
)
STAGES = (STAGE, TURNS, REDACTION)


class UnfitEditError(Exception):
    """An edit that cannot be made to a part.

    Its message is a clause that can follow a message's number.
    """


def is_deletion(cut: Cut) -> bool:
    """Whether the user took the text out for good, so that it is not archived."""
    return cut.stage is STAGE and cut.reason.effect in (Effect.DROPPED, Effect.REWRITTEN)


def end_of(session: Session, choices: Choices) -> int:
    last = part_at(session, choices.ends_after) if choices.ends_after else None
    return end_after(session, last) if last else len(session.parts)


def end_after(session: Session, last: Part) -> int:
    """The index at which the copy ends. The opening stays, and so do a response's results."""
    outline = outline_of(session, len(session.parts))
    task = outline.task.index if outline.task else 0
    opening_end = min(end for end in outline.opening_ends if end > task)
    end = max(opening_end, last.index + 1)
    for part in session.live:
        if part.index >= end:
            return part.index
        tied = (*session.pair_of(part), *session.response_of(part))
        end = max(end, 1 + max(other.index for other in tied if other.live))
    return len(session.parts)


def vetoed_parts(session: Session, choices: Choices) -> set[int]:
    vetoes = (edit.anchor for edit in choices.edits if edit.kind is EditKind.KEEP)
    return {part.index for part in parts_at(session, vetoes)}


def overriding(draft: Draft, choices: Choices) -> Iterator[tuple[Stage[Any], Suggestion]]:
    """What no lock holds back: the agent's state past a cut-off, and what a redaction voids."""
    session = draft.session
    if late := [p for p in session.live if p.index >= draft.outline.end and p is not session.note]:
        yield STAGE, dropping(late, "after the point where you ended the session")
    if choices.redactions:
        marked = [part for part in session.live if MARK in part.text]
        signed = [part for part in marked if part.sealed_chars]
        yield REDACTION, dropping(signed, "signed, and it held a redacted value")
        if marked and draft.weights.scales.profile.binds_reasoning:
            later = (part for part in session.live if part.index > marked[0].index)
            bound = [part for part in later if part.kind is Kind.REASONING and part.sealed_chars]
            yield REDACTION, dropping(bound, "signed reasoning that is bound to redacted text")


def suggestions(draft: Draft, choices: Choices) -> Iterator[tuple[Stage[Any], Suggestion]]:
    """The user's edits of single messages, which a lock holds back."""
    for edit in choices.edits:
        if edit.kind is EditKind.KEEP or edit.kind in TURN_EDITS:
            continue
        if (part := part_at(draft.session, edit.anchor)) and part.index not in draft.dropped:
            try:
                yield STAGE, edited(draft, part, edit.kind, edit.text)
            except UnfitEditError:
                # The window makes no such edit, and `unapplied_edits` reports one from a file.
                continue


def edited(draft: Draft, part: Part, kind: EditKind, text: str | None = None) -> Suggestion:
    """The suggestion that carries out one edit. Raises UnfitEditError."""
    if kind is EditKind.DROP:
        return dropping([part], _WORDS[kind])
    if reason := why_whole(part):
        raise UnfitEditError(reason)
    if text is not None:
        overlay = {part.index: Replace(rewritten(part, text))}
        return Suggestion(overlay, Reason(Effect.REWRITTEN, _WORDS[kind]))
    if part.kind is Kind.TOOL_CALL:
        for shorter in inputs.suggest(replace(draft, scope=[part]), _INPUT_SETTINGS[kind]):
            return Suggestion(shorter.overlay, Reason(Effect.SHORTENED, _WORDS[kind]))
        raise UnfitEditError("is a call with nothing to shorten but its paths and commands")
    shorter_text = _stub(draft, part) if kind is EditKind.STUB else _trimmed(draft, part)
    if len(shorter_text) >= len(part.text) and not part.media:
        raise UnfitEditError("is too short for that to save anything")
    return (stubbing if kind is EditKind.STUB else shortening)(part, shorter_text, _WORDS[kind])


def why_whole(part: Part) -> str | None:
    """Says why a part's text cannot be changed, or gives None if it can."""
    if part.sealed_chars:
        return "is signed by the provider, so it stays whole or goes whole"
    if part.kind is Kind.TOOL_CALL and (part.tool is None or part.tool.action is Action.WRITE):
        return "is a write, which stays whole or goes whole so that the model imitates no gap"
    if part.kind is Kind.REASONING or not part.editable:
        return "is stored in a form that stays whole or goes whole"
    return None


def rewritten(part: Part, text: str) -> str:
    """The text as the copy will hold it. Raises UnfitEditError."""
    if not text.strip():
        raise UnfitEditError("cannot be blank; drop it instead")
    if is_note(text):
        raise UnfitEditError("cannot take the form of the context note")
    if part.kind is not Kind.TOOL_CALL or not _is_json(part.text):
        return text
    try:
        arguments = json.loads(text)
        json.dumps(arguments, allow_nan=False, ensure_ascii=False).encode()
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise UnfitEditError(f"is a call and must stay valid JSON; see {place}") from None
    except (ValueError, RecursionError):
        raise UnfitEditError("is a call and must stay valid JSON") from None
    if not isinstance(arguments, dict):
        raise UnfitEditError("is a call, whose input must be a JSON object")
    return dumps(parse(text))


def _is_json(text: str) -> bool:
    try:
        parse(text)
    except ValueError:
        return False
    return True


def _stub(draft: Draft, part: Part) -> str:
    if part.media:
        return media_stub(draft, part)
    if part.kind in OUTPUT_KINDS:
        return stub_for(draft, part)
    lines = counted(part.text.rstrip("\n").count("\n") + 1, "line")
    return f"[pruned: a message of {lines}{draft.ref(part)}]"


def _trimmed(draft: Draft, part: Part) -> str:
    if part.media:
        raise UnfitEditError("is media, which can be dropped but not shortened")
    return head_and_tail(
        part.text, max(40, int(len(part.text) * _TRIMMED_SHARE)), ref=draft.ref(part)
    )
