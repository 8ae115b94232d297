"""The list of a page's panels. A new panel is one module and one line here."""

from enum import Enum
from pkgutil import resolve_name
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from inspector.gui.state.workspace import Workspace


class Area(Enum):
    """A part of the page. It shows tabs if it has more than one panel."""

    LISTS = "Panels"
    DETAIL = "Detail"
    CASCADE = "Cascade"
    KEEP = "What to keep"


class Panel(NamedTuple):
    """Gives a widget its tab, its entry and key in the Go menu, and its place in the layout.

    If the widget has a `count` and a signal `count_changed(int)`, its tab shows that number.
    """

    name: str
    """What the saved layout calls it, and the page's attribute that holds it."""
    title: str
    key: str
    area: Area
    maker: str
    """As `module:class`, with a leading dot inside `inspector.gui`. It is given the workspace."""
    is_wide: bool = False
    """It takes the room of the detail area while it is in front."""

    def make(self, workspace: Workspace) -> QWidget:
        """Imports the panel only now, so that no panel holds up the first timeline."""
        inside = "inspector.gui" if self.maker.startswith(".") else ""
        widget: QWidget = resolve_name(inside + self.maker)(workspace)
        return widget


LISTS, DETAIL, CASCADE, KEEP = Area
PANELS = [
    Panel("cascade", "Cascade", "Ctrl+G", CASCADE, ".cascade.panel:CascadePanel"),
    Panel("detail", "Detail", "Ctrl+D", DETAIL, ".detail.pane:DetailPane"),
    Panel("table", "Messages", "Ctrl+1", LISTS, ".messages.table:MessageTable"),
    Panel("breakdown", "Breakdown", "Ctrl+2", LISTS, ".breakdown.panel:BreakdownPanel", True),
    Panel("usage", "Usage", "Ctrl+3", LISTS, ".usage.panel:UsagePanel"),
    Panel("replay", "Replay", "Ctrl+4", LISTS, ".replay.panel:ReplayPanel", True),
    Panel("strategies", "Strategies", "Ctrl+5", LISTS, ".strategies.panel:StrategiesPanel", True),
    Panel("archive", "Archive", "Ctrl+6", LISTS, ".archive.panel:ArchivePanel", True),
    Panel("problems", "Problems", "Ctrl+7", LISTS, ".problems.panel:ProblemsPanel"),
    Panel("keep", "Pins", "Ctrl+8", KEEP, ".pins.keep_panel:KeepPanel"),
    Panel("suggested", "Suggested", "Ctrl+9", KEEP, ".pins.suggested_panel:SuggestedPanel"),
    Panel("forgotten", "Forgotten", "Ctrl+0", KEEP, ".pins.forgotten_panel:ForgottenPanel"),
]
