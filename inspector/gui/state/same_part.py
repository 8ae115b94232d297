"""Finds a part again in a later reading of its session."""

from inspector.model import Part, Session
from inspector.pruning.choices import anchor_on, find_part


def same_part(session: Session, part: Part) -> Part | None:
    """Finds a part of the session as it was before a repair, a redaction or more of its file."""
    in_place = session.parts[part.index] if part.index < len(session.parts) else None
    if in_place and (in_place.id, in_place.kind) != (part.id, part.kind):
        in_place = None
    if in_place and in_place.text == part.text:
        return _written_anew(session, in_place) if part.live and not in_place.live else in_place
    return find_part(session, anchor_on(part)) or in_place


def _written_anew(session: Session, old: Part) -> Part:
    """The copy that an agent has written of a part that a batch kept, or else the part itself.

    Replies repeat, so the search starts at the copy of the last prompt or call up to it.
    """
    live = session.live_by_digest
    if old.digest not in live or old.tool:
        return live.get(old.digest, old)
    earlier = (session.parts[at] for at in range(old.index, -1, -1))
    marks = (live.get(p.digest) for p in earlier if p.tool or (p.is_users_words and p is not old))
    start = next(filter(None, marks), session.live[0]).index
    copies = (part for part in session.parts[start:] if part.live and part.digest == old.digest)
    return next(copies, live[old.digest])
