"""What writers share to place the texts that a copy gains, and to name the messages for them."""

import uuid
from collections import defaultdict
from collections.abc import Callable, Container, Hashable, Iterable, Iterator
from itertools import count
from typing import TypeVar

from inspector.formats.kit.builder import PartBuilder
from inspector.jsonfile.values import JsonPath
from inspector.model.overlay import Insertion, Rewrite

_Place = TypeVar("_Place", bound=Hashable)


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
    """`place_of` is given the index of the part that an insertion precedes."""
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
