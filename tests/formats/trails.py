"""Drops calls and puts trail lines in their place by hand, without the cascade."""

from typing import NamedTuple

from inspector.model.overlay import DROP, Insertion, Rewrite
from inspector.model.part import Kind, Purpose
from inspector.model.session import Session
from tests.formats.rewrites import NEW_ID, NOTE


class Cut(NamedTuple):
    session: Session
    rewrite: Rewrite
    tokens: int

    @property
    def content(self):
        """The role and text of each part that the copy must hold."""
        added = [((i.before, 0), ("user", i.text)) for i in self.rewrite.insertions]
        kept = (part for part in self.session.live if not self.rewrite.drops(part.index))
        own = [((part.index, 1), (part.role, part.text)) for part in kept]
        return [pair for _, pair in sorted([*added, *own], key=lambda entry: entry[0])]

    @property
    def data(self):
        return self.session.source.write(self.rewrite).data


def line(number):
    return f"[pruned: {number} calls: read a.py; ran make (failed); ref 3efe86a9]"


def cut_of(weights, dropped, note, trail, new_id=NEW_ID):
    session, overlay = weights.session, {part.index: DROP for part in dropped}
    added = [0] * (len(session.parts) + 1)
    for insertion in (note, *trail) if note else trail:
        added[insertion.before] += weights.scaled(weights.scales.count(insertion.text))
    size, sizes = weights.overhead, []
    for index, tokens in enumerate(added):
        sizes.append(size := size + tokens)
        if index < len(session.parts) and session.parts[index].live and index not in overlay:
            size += int(weights.tokens[index])
    rewrite = Rewrite(overlay, note, sizes, weights.calibration.scale, new_id, trail=trail)
    return Cut(session, rewrite, size)


def cut_by_hand(weights, chance, *, share=0.5, new_id=NEW_ID):
    """Some responses lose their calls, or go whole. Earlier lines stay or go at random."""
    session, dropped, places = weights.session, [], []
    exchanges = [exchange for exchange in session.exchanges if exchange.is_answered]
    ends = [*(exchange.start for exchange in session.exchanges[1:]), len(session.parts)]
    for exchange, end in zip(exchanges[:-1], ends, strict=False):
        dropped += [
            p for p in exchange.parts if p.purpose is Purpose.TRAIL and chance.random() < 0.5
        ]
        if chance.random() >= share:
            continue
        places += [end] * chance.choice((1, 1, 1, 2))
        keeps_text = chance.random() < 0.5
        tied = [p for p in exchange.parts if p.response is not None or p.call is not None]
        going = [
            p for p in tied if p.call is not None or p.kind is not Kind.ASSISTANT or not keeps_text
        ]
        is_whole = all(set(session.pair_of(part)) <= set(going) for part in going)
        if is_whole and not any(part.fixed for part in going):
            dropped += going
    if session.exchanges[-1].parts[-1].kind is not Kind.TOOL_CALL and chance.random() < share:
        places.append(len(session.parts))
    place = session.note or (session.responses[0][0] if session.responses else None)
    note = Insertion(NOTE, place.index if place else len(session.parts))
    dropped += [session.note] if session.note else []
    trail = [Insertion(line(number), place) for number, place in enumerate(places, 2)]
    return cut_of(weights, dropped, note, trail, new_id)
