"""What each provider refuses in a single item: its ids, its name, its media type and its size."""

import hashlib
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from inspector.jsonfile.values import dumps, parse
from inspector.model.faults import FaultKind, Provider
from inspector.model.overlay import DROP, Change, Correction, Field, Replace
from inspector.model.part import Kind, Media, Oddity, Part, ToolUse
from inspector.model.session import Session
from inspector.pruning.text.cache import per_session
from inspector.tokens.profiles import provider_of

LONGEST_SIDE_PX = 8000
_MOST_IMAGE_CHARS = 10_000_000
_NOT_PLAIN = re.compile(r"[^A-Za-z0-9_-]")
_LONGEST_OPENAI_ID, _LONGEST_KEY, _MOST_ARGUMENT_CHARS = 64, 256, 1_048_576
_LONGEST_NAME = {Provider.ANTHROPIC: 200, Provider.OPENAI: 128}
_NO_ERROR_TEXT = "The call failed, and gave no message."


@dataclass(frozen=True, slots=True)
class Flaw:
    """What a provider refuses in one part, and the least change that it accepts."""

    part: Part
    kind: FaultKind
    what: str
    """A clause that can follow the part's number."""
    remedy: str
    changes: dict[int, Change] = field(default_factory=dict)
    answers: dict[int, str] = field(default_factory=dict)
    corrections: Mapping[int, Correction] = field(default_factory=dict)


def provider_for(session: Session) -> Provider | None:
    """Who gets the next request, if it is a provider whose rules we know."""
    # After a change of model that failed at once, only the error tells of the new one.
    if session.closing_error and session.closing_error.provider:
        return session.closing_error.provider
    return provider_of(session.model) if session.model else session.usual_provider


@per_session
def item_flaws(session: Session) -> tuple[Flaw, ...]:
    provider = provider_for(session)
    flaws: list[Flaw] = []
    for part in session.live:
        if part.media:
            flaws += _media_flaws(session, part, part.media, provider)
        elif provider and part.kind is Kind.TOOL_CALL and part.tool and part.tool.call_id:
            flaws += _call_flaws(session, part, part.tool, provider)
        elif provider is Provider.ANTHROPIC and part.kind is Kind.ERROR:
            flaws += _empty_error(session, part)
        # A router, whose models are named `vendor/model`, writes such items and takes them back.
        if part.oddity and provider is Provider.OPENAI and "/" not in (session.model or ""):
            flaws.append(_foreign_item(part))
    return tuple(flaws)


def without_media(part: Part, kind: FaultKind, what: str, placeholder: str) -> Flaw:
    """A flaw that only taking an image or a document out can mend."""
    if part.editable:
        change = Replace(f"[pruned: {placeholder}]")
        return Flaw(part, kind, what, "Replace it by a placeholder", {part.index: change})
    return Flaw(part, kind, what, "Remove it", {part.index: DROP})


def oversized_image(part: Part, image: Media, longest_px: int, among: str = "") -> Flaw | None:
    size = f"{image.width_px}x{image.height_px}"
    if max(image.width_px, image.height_px) > longest_px:
        what = f"is an image of {size}; the limit{among} is {longest_px:,} pixels a side"
    elif not image.pages and (image.data_chars or 0) > _MOST_IMAGE_CHARS:
        what = "is an image of more than 10 MB"
    else:
        return None
    placeholder = f"an image of {size}, too much to send"
    return without_media(part, FaultKind.OVERSIZED_IMAGE, what, placeholder)


def _media_flaws(
    session: Session, part: Part, media: Media, provider: Provider | None
) -> Iterator[Flaw]:
    stated, found = media.stated_type, media.mime_type
    if media.data_chars == 0:
        what = f"{'a document' if media.pages else 'an image'} with no data"
        yield without_media(part, FaultKind.EMPTY_MEDIA, f"is {what}", what)
    elif provider is not Provider.ANTHROPIC:
        return
    elif media.is_in_error and not session.adapts_failed_results:
        what = "lies in a failed result, which may hold only text"
        yield without_media(part, FaultKind.MEDIA_IN_ERROR, what, "media in a failed result")
    elif media.pages:
        if media.is_locked or (media.data_chars and stated == "application/pdf" and not found):
            what = "is a PDF that needs a password" if found else "is sent as a PDF, but is none"
            yield without_media(part, FaultKind.UNREADABLE_DOCUMENT, what, "an unreadable document")
    elif media.data_chars and not media.is_raster:
        what = "is sent as an image, but is no PNG, JPEG, GIF or WebP"
        yield without_media(part, FaultKind.UNREADABLE_IMAGE, what, "an unreadable image")
    elif flaw := oversized_image(part, media, LONGEST_SIDE_PX):
        yield flaw
    elif found and "/" in stated and stated not in (found, "image/*"):
        what = f"is declared as {stated[:40]!r}, but its bytes are {found}"
        corrections = {part.index: Correction(Field.MEDIA_TYPE, stated, found)}
        yield Flaw(
            part, FaultKind.WRONG_MEDIA_TYPE, what, f"Declare it as {found}", {}, {}, corrections
        )


def _call_flaws(session: Session, call: Part, tool: ToolUse, provider: Provider) -> Iterator[Flaw]:
    def corrected(kind: FaultKind, what: str, remedy: str, correction: Correction) -> Flaw:
        corrections = {part.index: correction for part in session.pair_of(call)}
        return Flaw(call, kind, what, remedy, corrections=corrections)

    is_openai, name, call_id = provider is Provider.OPENAI, tool.name, tool.call_id
    is_bad_id = len(call_id) > _LONGEST_OPENAI_ID if is_openai else _NOT_PLAIN.search(call_id)
    if is_bad_id and not session.adapts_call_ids:
        rule = f"over {_LONGEST_OPENAI_ID} characters" if is_openai else "with other characters"
        rule += "" if is_openai else " than letters, digits, _ and -"
        yield corrected(
            FaultKind.BAD_CALL_ID,
            f"has the id {call_id[:40]!r}, and {provider} refuses one {rule}",
            "Give the call and its result a valid id",
            Correction(Field.CALL_ID, call_id, _plain_id(call_id)),
        )
    is_nameless = not name and call.editable
    if (
        is_nameless
        or len(name) > _LONGEST_NAME[provider]
        or (is_openai and _NOT_PLAIN.search(name))
    ):
        plain = _NOT_PLAIN.sub("_", name)[:64] or "unnamed"
        yield corrected(
            FaultKind.BAD_TOOL_NAME,
            f"calls a tool named {name[:40]!r}, a name that {provider} refuses",
            f"Name it {plain}",
            Correction(Field.TOOL_NAME, name, plain),
        )
    if is_openai and call.editable and len(call.text) > _LONGEST_KEY and call.text[0] == "{":
        yield from _argument_flaws(call)
    # Agents and libraries wrap such an input themselves.
    is_native = (
        session.is_sent_as_it_is and session.usual_provider is provider is Provider.ANTHROPIC
    )
    if is_native and call.editable and not call.text.startswith("{"):
        what, remedy = "has an input that is no object", "Put it into one"
        changes: dict[int, Change] = {call.index: Replace(f'{{"input":{call.text}}}')}
        yield Flaw(call, FaultKind.BAD_ARGUMENTS, what, remedy, changes)


def _hash(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=4).hexdigest()


def _plain_id(call_id: str) -> str:
    """An id that every provider takes. The hash keeps apart those that differ only in what goes."""
    return f"{_NOT_PLAIN.sub('_', call_id)[:31]}_{_hash(call_id)}"


def _argument_flaws(call: Part) -> Iterator[Flaw]:
    if len(call.text) > _MOST_ARGUMENT_CHARS:
        what = f"has {len(call.text):,} characters of arguments; the limit is "
        what += f"{_MOST_ARGUMENT_CHARS:,}"
        remedy, arguments = "Replace them by a placeholder", {"pruned": "too much to send"}
    else:
        try:
            stored = parse(call.text)
        except ValueError:
            return
        if (longest := _longest_key(stored)) <= _LONGEST_KEY:
            return
        what = f"has an argument whose name is {longest:,} characters; the limit is {_LONGEST_KEY}"
        remedy, arguments = "Give it a short name", _with_short_keys(stored)
    changes: dict[int, Change] = {call.index: Replace(dumps(arguments))}
    yield Flaw(call, FaultKind.BAD_ARGUMENTS, what, remedy, changes)


def _longest_key(value: Any) -> int:
    if isinstance(value, dict):
        return max((*map(len, value), *map(_longest_key, value.values())), default=0)
    return max(map(_longest_key, value), default=0) if isinstance(value, list) else 0


def _with_short_keys(value: Any) -> Any:
    if isinstance(value, dict):
        return {
            key if len(key) <= _LONGEST_KEY else f"pruned_{_hash(key)}": _with_short_keys(member)
            for key, member in value.items()
        }
    return list(map(_with_short_keys, value)) if isinstance(value, list) else value


def _empty_error(session: Session, part: Part) -> Iterator[Flaw]:
    if part.text.strip() or part.call is None or len(session.pair_of(part)) != 2:
        return
    what, remedy = "is a failed result with no content", "Give it a text that says so"
    if part.editable:
        yield Flaw(part, FaultKind.EMPTY_ERROR, what, remedy, {part.index: Replace(_NO_ERROR_TEXT)})
    elif session.parts[part.call].editable:
        answers = {part.call: _NO_ERROR_TEXT}
        yield Flaw(part, FaultKind.EMPTY_ERROR, what, remedy, {part.index: DROP}, answers)


def _foreign_item(part: Part) -> Flaw:
    if part.kind is Kind.REASONING:
        mark = "plain text" if part.oddity is Oddity.PLAIN_REASONING else "id"
        what = f"is another provider's reasoning, whose {mark} OpenAI refuses"
        changes: dict[int, Change] = {part.index: DROP}
        return Flaw(part, FaultKind.FOREIGN_REASONING, what, "Remove the reasoning", changes)
    if part.oddity is Oddity.EMPTY_NAME:
        what = "calls a tool with an empty name, which OpenAI refuses"
        corrections = {part.index: Correction(Field.TOOL_NAME, "", "unnamed")}
        return Flaw(part, FaultKind.BAD_TOOL_NAME, what, "Name it unnamed", corrections=corrections)
    what = "has an item id that OpenAI refuses for its type of item"
    corrections = {part.index: Correction(Field.ITEM_ID)}
    remedy = "Remove the id, which is optional"
    return Flaw(part, FaultKind.BAD_ITEM_ID, what, remedy, corrections=corrections)
