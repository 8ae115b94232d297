"""The timeline's actions, and the keys that go by their place on the keyboard."""

import sys
from functools import partial

import numpy as np
from PySide6.QtGui import QGuiApplication, QKeyEvent

from inspector.gui.state.workspace import Workspace
from inspector.gui.timeline.geometry import Ints
from inspector.gui.timeline.plot import TimelinePlot
from inspector.gui.widgets.actions import ActionSpec

_ZOOM_STEP = 1.5
_PAN_SHARE = 0.15
_REPEAT_STRENGTH = 0.25
_XKB_CODES = {25: "W", 38: "A", 39: "S", 40: "D"}
_CODES_BY_PLATFORM = {
    "xcb": _XKB_CODES,
    "wayland": _XKB_CODES,
    "windows": {17: "W", 30: "A", 31: "S", 32: "D"},
    "cocoa": {13: "W", 0: "A", 1: "S", 2: "D"},
}


def wasd_letter(event: QKeyEvent) -> str | None:
    """Which of W, A, S and D lies in this key's place on a US keyboard."""
    if event.modifiers() or not event.text():
        return None
    code = event.nativeVirtualKey() if sys.platform == "darwin" else event.nativeScanCode()
    return _CODES_BY_PLATFORM.get(QGuiApplication.platformName(), {}).get(code)


def move(plot: TimelinePlot, letter: str, *, is_repeat: bool = False) -> None:
    """Pans or zooms for a key. A held key takes small steps, so that the view glides."""
    step = (1 if letter in "WD" else -1) * (_REPEAT_STRENGTH if is_repeat else 1)
    if letter in "WS":
        plot.zoom(_ZOOM_STEP**step, plot.focal_offset())
    else:
        plot.pan(step * plot.frame.tokens * _PAN_SHARE)


def view_actions(plot: TimelinePlot) -> list[ActionSpec]:
    """The actions that zoom and pan, of which the first three have buttons."""
    return [
        ActionSpec("Zoom in", partial(move, plot, "W"), ("W", "+", "="), "magnify-plus-outline"),
        ActionSpec("Zoom out", partial(move, plot, "S"), ("S", "-"), "magnify-minus-outline"),
        ActionSpec("Fit all", lambda: plot.fit_all(), ("0",), "arrow-expand-horizontal"),
        ActionSpec("Fit the selection", lambda: plot.fit_selection(), ("F",)),
        ActionSpec("Pan left", partial(move, plot, "A"), ("A",)),
        ActionSpec("Pan right", partial(move, plot, "D"), ("D",)),
    ]


def selection_actions(plot: TimelinePlot) -> list[ActionSpec]:
    """The actions that move the selection. They pass over whatever the filters hide."""
    scene, workspace, finder = plot.content, plot.content.workspace, plot.content.finder

    def step(direction: int) -> None:
        _go_beside(workspace, finder.listed, direction)

    def step_prompts(direction: int) -> None:
        _go_beside(workspace, scene.prompts[finder.passing[scene.prompts]], direction)

    def go_to_end(end: int) -> None:
        if len(finder.listed):
            workspace.go_to(int(finder.listed[end]))

    def extend(direction: int) -> None:
        selection, current = workspace.selection, workspace.current
        index = _beside(finder.listed, current, direction)
        if index is not None:
            # Going back over the selection shrinks it.
            is_back = index in selection
            workspace.select(selection - {current} if is_back else selection | {index}, index)
            plot.reveal(index)

    return [
        ActionSpec("Next message", lambda: step(1), (".", "Right")),
        ActionSpec("Previous message", lambda: step(-1), (",", "Left")),
        ActionSpec("Your next prompt", lambda: step_prompts(1), ("Down",)),
        ActionSpec("Your previous prompt", lambda: step_prompts(-1), ("Up",)),
        ActionSpec("First message", lambda: go_to_end(0), ("Home",)),
        ActionSpec("Last message", lambda: go_to_end(-1), ("End",)),
        ActionSpec("Extend the selection right", lambda: extend(1), ("Shift+Right",)),
        ActionSpec("Extend the selection left", lambda: extend(-1), ("Shift+Left",)),
        ActionSpec(
            "Select all messages", lambda: workspace.select(finder.listed.tolist()), ("Ctrl+A",)
        ),
    ]


def _beside(indices: Ints, current: int | None, direction: int) -> int | None:
    if current is None:
        at = 0 if direction > 0 else len(indices) - 1
    elif direction > 0:
        at = int(np.searchsorted(indices, current, "right"))
    else:
        at = int(np.searchsorted(indices, current)) - 1
    return int(indices[at]) if 0 <= at < len(indices) else None


def _go_beside(workspace: Workspace, indices: Ints, direction: int) -> None:
    if (index := _beside(indices, workspace.current, direction)) is not None:
        workspace.go_to(index)
