"""The types that every layer shares: a session, its parts, and the changes that make a copy.

They open no file themselves, but a `Source` writes copies and `Media` may read from a large log.
"""

from inspector.model.layers import Layer
from inspector.model.part import OUTPUT_KINDS, Action, Kind, Media, Part, Presence, Purpose
from inspector.model.progress import Progress, no_progress
from inspector.model.session import Compaction, Session, SubagentRun, Usage

__all__ = [
    "OUTPUT_KINDS",
    "Action",
    "Compaction",
    "Kind",
    "Layer",
    "Media",
    "Part",
    "Presence",
    "Progress",
    "Purpose",
    "Session",
    "SubagentRun",
    "Usage",
    "no_progress",
]
