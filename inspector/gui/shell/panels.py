"""The list of a page's panels. A new panel is one module and one line here."""

from enum import Enum
from functools import partial
from pkgutil import resolve_name
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from inspector.gui.state.workspace import Workspace


class Area(Enum):
    """A part of the page. It shows tabs if it has more than one panel."""

    TURNS = "Turns"
    MAIN = "Panels"
    """Its first panel is the main view, and has the turns beside it."""
    DETAIL = "Detail"
    CASCADE = "Cascade"
    KEEP = "What to keep"


class Panel(NamedTuple):
    """Gives a widget its tab, its entry and key in the Go menu, and its place in the layout.

    If the widget has a `count` and a signal `count_changed(int)`, its tab shows that number.
    If it has `unfold(names)` and a signal `folding_changed(names)`, the layout keeps its folding.
    A control that it has as `corner` stands beside the tabs while it is in front.
    """

    name: str
    """What the saved layout calls it, and the page's attribute that holds it."""
    title: str
    key: str
    area: Area
    maker: str
    """As `module:class`, with a leading dot inside `inspector.gui`. It is given the workspace."""
    has_detail: bool = False
    """The detail area shows beside it."""
    is_tucked: bool = False
    """It waits under More, and has no tab until it is asked for."""

    def make(self, workspace: Workspace) -> QWidget:
        """Imports the panel only now, so that no panel holds up the first timeline."""
        inside = "inspector.gui" if self.maker.startswith(".") else ""
        widget: QWidget = resolve_name(inside + self.maker)(workspace)
        return widget


TURNS, MAIN, DETAIL, CASCADE, KEEP = Area
_tucked = partial(Panel, is_tucked=True)
PANELS = [
    Panel("conversation", "Conversation", "Ctrl+1", MAIN, ".conversation.view:ConversationView"),
    Panel("table", "Table", "Ctrl+Shift+M", MAIN, ".messages.table:MessageTable", has_detail=True),
    Panel("turns", "Turns", "Ctrl+Shift+L", TURNS, ".turns.panel:TurnsPanel"),
    Panel("cascade", "Cascade", "Ctrl+G", CASCADE, ".cascade.panel:CascadePanel"),
    Panel("detail", "Detail", "Ctrl+D", DETAIL, ".detail.pane:DetailPane"),
    Panel("breakdown", "Breakdown", "Ctrl+2", MAIN, ".breakdown.panel:BreakdownPanel"),
    _tucked("usage", "Usage", "Ctrl+3", MAIN, ".usage.panel:UsagePanel", has_detail=True),
    _tucked("replay", "Replay", "Ctrl+4", MAIN, ".replay.panel:ReplayPanel"),
    _tucked("strategies", "Strategies", "Ctrl+5", MAIN, ".strategies.panel:StrategiesPanel"),
    _tucked("archive", "Archive", "Ctrl+6", MAIN, ".archive.panel:ArchivePanel"),
    _tucked("problems", "Problems", "Ctrl+7", MAIN, ".problems.panel:ProblemsPanel", True),
    Panel("keep", "Pins", "Ctrl+8", KEEP, ".pins.keep_panel:KeepPanel"),
    Panel("suggested", "Suggested", "Ctrl+9", KEEP, ".pins.suggested_panel:SuggestedPanel"),
    Panel("forgotten", "What goes", "Ctrl+0", KEEP, ".pins.forgotten_panel:ForgottenPanel"),
]
