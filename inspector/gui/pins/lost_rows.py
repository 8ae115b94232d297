"""The row for something that the copy would lack, in the Suggested and Forgotten panels."""

from functools import partial

from inspector.analysis.losses import LossKind, Lost
from inspector.gui.pins.pinner import HINT_CHARS, TITLE_CHARS, add_pins, pin_command, place_of
from inspector.gui.pins.row_list import Row
from inspector.gui.state.workspace import Workspace
from inspector.model.labels import one_line
from inspector.pruning.text.lines import without_escapes

_LOOKS = {
    LossKind.CONSTRAINT: ("gavel", "warning"),
    LossKind.OPEN_WORK: ("format-list-checks", "warning"),
    LossKind.SUMMARY: ("text-box-outline", "warning"),
    LossKind.DISCUSSION: ("forum-outline", "accent"),
    LossKind.DECISION: ("source-branch", "good"),
    LossKind.ATTACHMENT: ("paperclip", "accent"),
    LossKind.REPORT: ("file-document-outline", "accent"),
    LossKind.ERROR: ("alert-circle-outline", "bad"),
    LossKind.PITFALL: ("lightbulb-outline", "warning"),
    LossKind.INSTRUCTIONS: ("book-open-outline", "accent"),
    LossKind.CHANGE: ("file-edit-outline", "muted"),
    LossKind.FILE: ("file-outline", "muted"),
    LossKind.IDENTIFIER: ("pound", "muted"),
}


def lost_row(workspace: Workspace, lost: Lost) -> Row:
    """Makes a row of two lines, or of one for a bare name."""
    text, place = without_escapes(lost.text), place_of(lost.part)
    icon, ink = _LOOKS[lost.loss]
    return Row(
        one_line(without_escapes(lost.title), TITLE_CHARS),
        lost.what and f"{lost.what} · {place}",
        aside="" if lost.what else place,
        icon=icon,
        ink=ink,
        hint=(one_line(text, HINT_CHARS), " · ".join(filter(None, (lost.what, place)))),
        activate=partial(_go_to, workspace, lost),
        commands=(pin_command(lambda: add_pins(workspace, [lost.pin()])),),
    )


def _go_to(workspace: Workspace, lost: Lost) -> None:
    workspace.go_to(lost.part.index)
    workspace.select_passage(lost.passage)
