"""Turns an overlay on parts into edits of the JSON that holds them."""

from collections import Counter
from collections.abc import Sequence
from itertools import takewhile

from inspector.formats.kit.builder import Slot, Spelling
from inspector.jsonfile.patcher import Patch
from inspector.jsonfile.values import JsonPath
from inspector.model.faults import Fault
from inspector.model.overlay import Drop, Overlay
from inspector.model.part import Part


def overlay_patch(
    slots: Sequence[Slot], overlay: Overlay, blank_blocks: Sequence[tuple[Fault, JsonPath]] = ()
) -> Patch:
    patch = Patch()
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
