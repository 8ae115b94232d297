"""Writes a plan to a new file, after proving that the file says what the preview showed."""

from inspector.engine.export.delivery import (
    CopyT,
    Exported,
    export_plan,
    free_name,
    hand_over,
    install_plan,
    kept_name,
    new_session_id,
    supplement_summary,
)
from inspector.engine.export.verification import previewed_content

__all__ = [
    "CopyT",
    "Exported",
    "export_plan",
    "free_name",
    "hand_over",
    "install_plan",
    "kept_name",
    "new_session_id",
    "previewed_content",
    "supplement_summary",
]
