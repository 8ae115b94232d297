"""Turns a rewrite into edits of the JSON: what parts become, and where new texts go."""

import uuid
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Hashable, Iterable, Iterator, Sequence
from itertools import count, takewhile
from typing import TypeVar

from inspector.formats.kit.builder import PartBuilder, Slot, Spelling
from inspector.formats.kit.intent.citations import void_citations
from inspector.jsonfile.patcher import Patch
from inspector.jsonfile.values import JsonPath
from inspector.model.faults import Fault
from inspector.model.overlay import DROP, Drop, Insertion, Overlay, Rewrite
from inspector.model.part import Part

_Place = TypeVar("_Place", bound=Hashable)


def overlay_patch(
    slots: Sequence[Slot], overlay: Overlay, blank_blocks: Sequence[tuple[Fault, JsonPath]] = ()
) -> Patch:
    """The patch that carries out the changes, with all that would point at nothing after them."""
    patch = Patch()
    if scripted := [
        index
        for index, slot in enumerate(slots)
        if slot.script is not None and overlay.get(slot.script) == DROP
    ]:
        overlay = {**overlay, **dict.fromkeys(scripted, DROP)}
    for index, slot in enumerate(slots):
        if slot.citations:
            for path in void_citations(slot.citations, index in overlay, overlay):
                patch.delete(path)
    survivors = Counter(
        holder
        for index, slot in enumerate(slots)
        if not isinstance(overlay.get(index), Drop)
        for holder in slot.holders
    )
    for index, change in overlay.items():
        slot = slots[index]
        if isinstance(change, Drop):
            # An empty result has no JSON of its own, so it stays if its message holds more.
            if emptied := next((each for each in slot.holders if not survivors[each]), None):
                patch.delete(emptied)
        elif slot.text_path is None:
            raise ValueError(f"part {index} cannot be edited")
        elif slot.spelling is Spelling.JSON:
            patch.set_json(slot.text_path, change.text)
        elif slot.spelling is Spelling.TEXT_BLOCK:
            patch.set(slot.text_path, {"type": "text", "text": change.text})
        else:
            patch.set(slot.text_path, change.text)
    if blank_blocks:
        kept = [s for index, s in enumerate(slots) if not isinstance(overlay.get(index), Drop)]
        _omit(patch, [path for _, path in blank_blocks], kept)
    return patch


def dropped_tail(parts: Sequence[Part], overlay: Overlay) -> list[Part]:
    """The live parts after the last one that the copy keeps."""
    newest_first = (part for part in reversed(parts) if part.live)
    return list(takewhile(lambda part: isinstance(overlay.get(part.index), Drop), newest_first))[
        ::-1
    ]


def _omit(patch: Patch, blanks: Sequence[JsonPath], kept: Sequence[Slot]) -> None:
    """Deletes each blank, along with whatever encloses it and holds no part."""
    places = {slot.holders[-1] for slot in kept}
    occupied = {place[:depth] for place in places for depth in range(1, len(place) + 1)}
    for path in blanks:
        enclosing = [path[:depth] for depth in range(1, len(path) + 1)]
        if places.isdisjoint(enclosing):
            patch.delete(next((outer for outer in enclosing if outer not in occupied), path))
        else:
            patch.delete(path)


def place_within(builder: PartBuilder, rewrite: Rewrite, index: int) -> JsonPath | None:
    """The place just ahead of a part, if the copy keeps an earlier part of the same message.

    It lies in the innermost list that holds both. None means that a new message can go ahead.
    """
    if index >= len(builder.parts):
        return None
    holders = builder.slots[index].holders
    for earlier in reversed(range(index)):
        others = builder.slots[earlier].holders
        if others[0] != holders[0]:
            break
        if builder.parts[earlier].live and not rewrite.drops(earlier):
            own = (holder for holder in holders if holder not in others)
            return next((holder for holder in own if isinstance(holder[-1], int)), None)
    return None


def texts_by_place(
    insertions: Iterable[Insertion], place_of: Callable[[int], _Place]
) -> dict[_Place, list[str]]:
    """Groups the new texts by `place_of` the index of the part that each precedes."""
    texts: defaultdict[_Place, list[str]] = defaultdict(list)
    for insertion in insertions:
        texts[place_of(insertion.before)].append(insertion.text)
    return dict(texts)


def fresh_ids(new_id: str, taken: Container[str], digits: int | None = None) -> Iterator[str]:
    """Ids for new messages, alike on every run. A loop's rounds all share one `new_id`."""
    for number in count():
        fresh = str(uuid.uuid5(uuid.NAMESPACE_OID, f"{new_id}/{number}"))[:digits]
        if fresh not in taken:
            yield fresh
