"""Gives a fork the user's decisions, since opencode copies a session's whole history into it."""

import os

from inspector.engine.redaction.haystack import Haystack
from inspector.formats.agents.opencode.database import source_of_new_fork
from inspector.jsonfile.values import JsonObject
from inspector.live.agents.opencode import NAME
from inspector.model.session import Session
from inspector.pruning.presets import MODERATE
from inspector.pruning.session_choices import Choices
from inspector.store.identity import identity_by_id
from inspector.store.saved_choices import SavedChoices


def inherit_choices(export: JsonObject, session: Session) -> None:
    """Copies the pins, edits and redactions of a fork's source, until the fork has a reply."""
    source = source_of_new_fork(export, os.environ)
    theirs = SavedChoices(identity_by_id(NAME, source)).load() if source else None
    if theirs is None:
        return
    # A value that came after the point of forking is not there to redact.
    haystack = Haystack([export], (part.text for part in session.parts))
    redactions = tuple(filter(haystack.value_of, theirs.redactions))

    def update(own: Choices | None) -> Choices:
        own = own or MODERATE.choices
        return own.but(
            pins=tuple(dict.fromkeys((*theirs.pins, *own.pins))),
            edits=tuple(dict.fromkeys((*theirs.edits, *own.edits))),
            redactions=tuple(dict.fromkeys((*redactions, *own.redactions))),
        )

    SavedChoices(identity_by_id(NAME, session.id or "")).change(update)
