"""What the timeline says about the point under the pointer."""

from PySide6.QtCore import QPointF

from inspector.analysis.usage.composition import CATEGORY_HINTS
from inspector.gui.state.fates import hover_lines
from inspector.gui.state.workspace import Workspace
from inspector.gui.timeline.geometry import OVERHEAD
from inspector.gui.timeline.pin_marks import Holds, PinMark
from inspector.gui.timeline.plot import TimelinePlot
from inspector.gui.timeline.requests import describe_request
from inspector.model.labels import counted, one_line
from inspector.pruning.plan import NOTE


def hint_at(plot: TimelinePlot, point: QPointF) -> tuple[str, ...]:
    workspace, owner = plot.content.workspace, plot.owner_at(point)
    if mark := plot.pin_at(point):
        return _pin_hint(workspace, mark)
    if plot.edge_at(point) is not None:
        return ("Drag to change how much is protected.",)
    if usage := plot.request_at(point):
        return describe_request(usage)
    if owner == OVERHEAD:
        return (f"{workspace.weights.overhead:,} tokens", CATEGORY_HINTS["overhead"])
    if owner == NOTE:
        return ("The context note tells the model what was cut, and quotes pinned text.",)
    if owner < 0:
        return ()
    hits = int(plot.content.finder.hit_counts[owner])
    lines = hover_lines(workspace, workspace.session.parts[owner])
    return (*lines, counted(hits, "search hit")) if hits else lines


def _pin_hint(workspace: Workspace, mark: PinMark) -> tuple[str, ...]:
    if mark.passage:
        return "A pinned passage, quoted in the context note:", one_line(mark.passage.text, 90)
    lines = hover_lines(workspace, mark.held[0])
    if mark.holds is Holds.MATCHES:
        return lines
    return *lines[:2], "Drag the pin to another message, or off the timeline to remove it."
