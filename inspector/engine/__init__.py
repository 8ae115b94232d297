"""One open session, from its file to its export, as every front end drives it.

`OpenSession` is the way in. Front ends import from here, and from none of the modules below.
"""

from inspector.engine.attempts import (
    Attempt,
    WayThrough,
    is_locked,
    lock_clause,
    numbers_of,
    restored,
    text_to_rewrite,
    way_through,
    with_edit,
    without_lost_edits,
)
from inspector.engine.caches import weigh_for_pruning
from inspector.engine.copy_review import review_files
from inspector.engine.derived import Derived, with_redactions
from inspector.engine.export import Exported
from inspector.engine.listing.entries import Entry, entries
from inspector.engine.listing.text_search import Excerpt, Phrase
from inspector.engine.open_session import Derivation, OpenSession
from inspector.engine.opened_file import (
    ChooseFormatError,
    OpenedFile,
    open_bytes,
    open_file,
    read_again,
    stamp_of,
)
from inspector.engine.redaction.cleaner import Cleaner
from inspector.engine.redaction.haystack import Haystack
from inspector.engine.redaction.secrets import Secret, likely_secrets
from inspector.engine.starting_choices import SavedUse, Start, settings_for
from inspector.engine.turn_edits import parts_to_summarise, spared_parts, what_stays, with_turn_edit
from inspector.jsonfile.document import ReadOptions

__all__ = [
    "Attempt",
    "ChooseFormatError",
    "Cleaner",
    "Derivation",
    "Derived",
    "Entry",
    "Excerpt",
    "Exported",
    "Haystack",
    "OpenSession",
    "OpenedFile",
    "Phrase",
    "ReadOptions",
    "SavedUse",
    "Secret",
    "Start",
    "WayThrough",
    "entries",
    "is_locked",
    "likely_secrets",
    "lock_clause",
    "numbers_of",
    "open_bytes",
    "open_file",
    "parts_to_summarise",
    "read_again",
    "restored",
    "review_files",
    "settings_for",
    "spared_parts",
    "stamp_of",
    "text_to_rewrite",
    "way_through",
    "weigh_for_pruning",
    "what_stays",
    "with_edit",
    "with_redactions",
    "with_turn_edit",
    "without_lost_edits",
]
