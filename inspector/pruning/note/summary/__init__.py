"""The hand-off, a summary that quotes and needs no model. Here are the marks in its text."""

from inspector.pruning.note.summary.facts import Lead
from inspector.pruning.note.summary.quotations import GAP

__all__ = ["GAP", "Lead"]
