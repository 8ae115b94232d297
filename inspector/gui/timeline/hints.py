"""What the timeline's tooltips say."""

from PySide6.QtCore import QPointF

from inspector.analysis.usage import CATEGORY_HINTS, OVERHEAD_NAME
from inspector.gui.state.fates import hover_lines
from inspector.gui.state.workspace import Workspace
from inspector.gui.timeline.geometry import OVERHEAD, Holds, PinMark
from inspector.gui.timeline.plot import TimelinePlot
from inspector.gui.timeline.requests import describe_request
from inspector.gui.timeline.scene import Scene
from inspector.model.labels import counted, one_line
from inspector.pruning import NOTE


def hint_at(plot: TimelinePlot, point: QPointF) -> tuple[str, ...]:
    workspace, owner = plot.content.workspace, plot.owner_at(point)
    if plot.is_on_track(point):
        return ("The bar marks what the conversation shows. Drag it to scroll.",)
    if (position := plot.turn_at(point)) is not None:
        return _turn_hint(plot.content, position)
    if mark := plot.pin_at(point):
        return _pin_hint(workspace, mark)
    if batch := plot.batch_at(point):
        return batch.describe(), "Click to see what it cut, and what the agent has retrieved since."
    if plot.edge_at(point) is not None:
        return ("Drag to change how much is protected.",)
    if usage := plot.request_at(point):
        return describe_request(usage)
    if owner == OVERHEAD:
        return _overhead_hint(plot.content)
    if owner == NOTE:
        return ("The context note tells the model what was cut, and quotes pinned text.",)
    if owner < 0:
        return ()
    hits = int(plot.content.finder.hit_counts[owner])
    lines = hover_lines(workspace, workspace.session.parts[owner])
    return (*lines, counted(hits, "search hit")) if hits else lines


def _turn_hint(scene: Scene, position: int) -> tuple[str, ...]:
    turn, (before, after) = scene.turns.outline.turns[position], scene.turn_sizes(position)
    sizes = f"{before:,}{f' → {after:,}' if after != before else ''} tokens"
    return (
        f"Turn {turn.number} · {sizes}" if turn.number else sizes,
        one_line(turn.title, 90),
        "Click or drag to select turns. Right-click to reduce, summarise, drop or keep them.",
    )


def _overhead_hint(scene: Scene) -> tuple[str, ...]:
    fixed = scene.now.overhead
    split = [f"{name}: {tokens:,}" for name, tokens in fixed.split.items()]
    click = "It is folded. Click to draw it to scale." if scene.is_folded else "Click to fold it."
    return (
        f"{OVERHEAD_NAME} · {fixed.tokens:,} tokens",
        CATEGORY_HINTS["overhead"],
        *(split or ["This file does not itemise it."]),
        click if fixed.folded_tokens else "",
    )


def _pin_hint(workspace: Workspace, mark: PinMark) -> tuple[str, ...]:
    if mark.passage:
        return "A pinned passage, quoted in the context note:", one_line(mark.passage.text, 90)
    lines = hover_lines(workspace, mark.held[0])
    if mark.holds is Holds.MATCHES:
        return lines
    return *lines[:2], "Drag the pin to another message, or off the timeline to remove it."
