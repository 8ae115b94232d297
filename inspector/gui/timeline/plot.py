"""The timeline's plot: its axes, its range, and what lies under a point."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QCursor, QPainter, QPixmap, QWheelEvent
from PySide6.QtWidgets import QFrame

from inspector.gui.timeline.batch_marks import batch_marks
from inspector.gui.timeline.frame import STAGE_ROW_PX, Frame
from inspector.gui.timeline.geometry import NOTHING, NowLayout, PinMark, Strip
from inspector.gui.timeline.painting.landing import LandingPainter
from inspector.gui.timeline.painting.lanes import LanePainter
from inspector.gui.timeline.painting.marks import MarkPainter
from inspector.gui.timeline.painting.turn_band import TurnPainter, paint_in_view
from inspector.gui.timeline.scene import Scene
from inspector.gui.widgets.builders import on_theme_change
from inspector.gui.widgets.theme import small_font, theme
from inspector.live.monitor import Batch
from inspector.model import Part, Usage
from inspector.model.labels import compact_number

_GUTTER_PX = 42
_NARROWEST_VIEW_TOKENS = 50
_LEAST_HEIGHT_PX = 140
_GRAB_PX = 7
_PROMPT_PULL_PX = 14
_SLIVER_PX = 14
_WHEEL_NOTCH = 120
_GESTURE_STARTS = (Qt.ScrollPhase.NoScrollPhase, Qt.ScrollPhase.ScrollBegin)


class _TokenAxis(pg.AxisItem):  # type: ignore[misc]
    def __init__(self, content: Scene) -> None:
        super().__init__("bottom", maxTickLength=3)
        self._content = content

    def tickStrings(self, values: Sequence[float], scale: float, spacing: float) -> list[str]:
        spell = compact_number if spacing >= 1000 else "{:,.0f}".format
        return [spell(value) if value >= self._content.now.origin else "" for value in values]


class _Lanes(pg.GraphicsObject):  # type: ignore[misc]
    def __init__(self, plot: "TimelinePlot") -> None:
        super().__init__()
        self._plot = plot
        self._picture = QPixmap()
        self.drawn_for: tuple[Frame, float] | None = None
        """The picture's frame and pixel ratio, or None once it is out of date."""

    def boundingRect(self) -> QRectF:
        return QRectF(self.viewRect() or QRectF())

    def viewRangeChanged(self) -> None:
        self.prepareGeometryChange()

    def paint(self, painter: QPainter, *options: Any) -> None:
        """Keeps the lanes as a picture, since scrolling the conversation moves only its mark."""
        frame, ratio = self._plot.frame, painter.device().devicePixelRatio()
        if self.drawn_for != (frame, ratio):
            self._draw(frame, ratio)
            self.drawn_for = frame, ratio
        painter.save()
        painter.resetTransform()
        painter.setClipRect(frame.area)
        painter.drawPixmap(0, 0, self._picture)
        paint_in_view(painter, self._plot.content, frame)
        painter.restore()

    def _draw(self, frame: Frame, ratio: float) -> None:
        plot = self._plot
        if self._picture.size() != (size := plot.viewport().size() * ratio):
            self._picture = QPixmap(size)
        self._picture.setDevicePixelRatio(ratio)
        self._picture.fill(QColor(theme().card))
        with QPainter(self._picture) as painter:
            painter.setClipRect(frame.area)
            painter.setFont(small_font())
            TurnPainter(painter, plot.content, frame).paint(plot.hovered_turn)
            LanePainter(painter, plot.content, frame).paint(plot.hovered)
            MarkPainter(painter, plot.content, frame).paint()
            if plot.drop_target:
                LandingPainter(painter, plot.content, frame).paint(plot.drop_target)


class TimelinePlot(pg.PlotWidget):  # type: ignore[misc]
    view_changed = Signal()

    def __init__(self, content: Scene) -> None:
        super().__init__(axisItems={"bottom": _TokenAxis(content)}, enableMenu=False)
        self.content = content
        self.drop_target: Part | None = None
        self.hovered_turn: int | None = None
        self._in_view_box = QRectF()
        self.hovered: int | None = None
        self._wheel_zooms = False
        self._box = self.getPlotItem().getViewBox()
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setMinimumHeight(_LEAST_HEIGHT_PX)
        self.getPlotItem().hideButtons()
        self.getPlotItem().layout.setContentsMargins(0, 0, 0, 0)
        self._box.disableAutoRange()
        self._box.invertY(True)
        self._box.setYRange(0, 1, padding=0)
        self.getAxis("left").setWidth(_GUTTER_PX)
        self.getAxis("left").setStyle(tickLength=0, tickTextOffset=6)
        self.getAxis("bottom").setStyle(maxTickLevel=0, maxTextLevel=0, tickTextOffset=1)
        self.getAxis("bottom").setHeight(self.fontMetrics().height() + 2)
        self.getAxis("bottom").setTickDensity(1.6)
        self._lanes = _Lanes(self)
        self.addItem(self._lanes, ignoreBounds=True)
        self._box.sigResized.connect(self._name_lanes)
        content.changed.connect(self.redraw)
        content.extent_changed.connect(self._follow_extent)
        content.workspace.in_view_changed.connect(self._follow_in_view)
        on_theme_change(self, self._restyle)
        self.fit_all()

    @property
    def frame(self) -> Frame:
        left, right = self._box.viewRange()[0]
        area = self._box.mapRectToScene(self._box.rect())
        return Frame(area, float(left), float(right), self.content.requests.is_curve)

    def redraw(self) -> None:
        self._lanes.drawn_for = None
        self._update_lanes()

    def _update_lanes(self) -> None:
        # Updating the item would paint the window at once, ahead of views that are yet to follow.
        self.viewport().update(self.frame.area.toAlignedRect())

    def show_range(self, left: float, right: float) -> None:
        now = self.content.now
        width = min(max(right - left, _NARROWEST_VIEW_TOKENS), now.end - now.start)
        left = min(max((left + right - width) / 2, now.start), now.end - width)
        self._box.setXRange(left, left + width, padding=0)
        # Left until the paint, this would ask for a second one.
        self._box.updateMatrix()
        self.view_changed.emit()

    def fit_all(self) -> None:
        self.show_range(self.content.now.start, self.content.now.end)

    def fit_selection(self) -> None:
        if selected := list(self.content.workspace.selection):
            left, right = (
                self.content.now.left[selected].min(),
                self.content.now.right[selected].max(),
            )
            margin = max((right - left) * 0.25, 100)
            self.show_range(left - margin, right + margin)

    def pan(self, tokens: float) -> None:
        self.show_range(self.frame.left + tokens, self.frame.right + tokens)

    def zoom(self, factor: float, anchor: float | None = None) -> None:
        frame = self.frame
        anchor = (frame.left + frame.right) / 2 if anchor is None else anchor
        factor = min(factor, frame.tokens / _NARROWEST_VIEW_TOKENS)
        self.show_range(
            anchor - (anchor - frame.left) / factor, anchor + (frame.right - anchor) / factor
        )

    def scroll_by(self, event: QWheelEvent, anchor: float | None) -> None:
        """Pans or zooms for the wheel.

        On a touchpad a gesture stays a pan or a zoom, whatever Ctrl does while it coasts.
        """
        if event.phase() in _GESTURE_STARTS:
            self._wheel_zooms = bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier)
        frame, angle, pixels = self.frame, event.angleDelta(), event.pixelDelta()
        notches = max(angle.x(), angle.y(), key=abs) / _WHEEL_NOTCH
        if self._wheel_zooms:
            self.zoom(1.3**notches, anchor)
        elif event.phase() != Qt.ScrollPhase.NoScrollPhase and not pixels.isNull():
            self.pan(-max(pixels.x(), pixels.y(), key=abs) * frame.tokens / frame.area.width())
        else:
            self.pan(-notches * frame.tokens * 0.1)

    def focal_offset(self) -> float | None:
        """What a key zooms about: the pointer, else the current message if that is in view."""
        frame, now, current = self.frame, self.content.now, self.content.workspace.current
        if self.underMouse():
            pointer = QPointF(self.mapFromGlobal(QCursor.pos()))
            if frame.area.contains(pointer):
                return frame.token_offset(pointer.x())
        if current is None or current < 0:
            return None
        middle = float(now.left[current] + now.right[current]) / 2
        return middle if frame.left <= middle <= frame.right else None

    def reveal(self, index: int) -> None:
        frame, now = self.frame, self.content.now
        if index >= 0 and (now.right[index] <= frame.left or now.left[index] >= frame.right):
            self.pan((now.left[index] + now.right[index] - frame.left - frame.right) / 2)

    def point_of(self, index: int) -> QPointF:
        """The middle of a part in the now lane."""
        middle = (self.content.now.left[index] + self.content.now.right[index]) / 2
        return QPointF(self.frame.x_px(middle), self.frame.now.center().y())

    def is_on_track(self, point: QPointF) -> bool:
        return bool(self.content.workspace.in_view) and self.frame.track.contains(point)

    def turn_at(self, point: QPointF) -> int | None:
        """The position in the outline of the turn whose label is at a point."""
        frame = self.frame
        position = self.content.turns.strip.owner_at(frame.token_offset(point.x()))
        return position if position >= 0 and frame.turns.contains(point) else None

    def owner_at(self, point: QPointF) -> int:
        frame = self.frame
        if (
            not frame.area.contains(point)
            or not frame.pins.top() <= point.y() <= frame.after.bottom()
        ):
            return NOTHING
        # Above the lane, a prompt's marker stands for the prompt, however narrow that is.
        if point.y() < frame.now.top() and (prompt := self._prompt_near(point, _GRAB_PX)):
            return prompt.index
        strip, shift = self.lane_at(point)
        return strip.owner_at(frame.token_offset(point.x()) - shift)

    def lane_at(self, point: QPointF) -> tuple[Strip, float]:
        """The strip at a point's height, and by how many tokens it is slid."""
        frame, after = self.frame, self.content.after
        if point.y() >= frame.after.top():
            return after.strip, after.shift_at(frame.left)
        return self.content.now.strip, 0.0

    def landing_at(self, point: QPointF) -> Part | None:
        """Where a pin that is dropped at a point lands.

        A prompt takes it from anything right under its marker, and from a sliver further off.
        """
        content, frame, owner = self.content, self.frame, self.owner_at(point)
        if (position := self.turn_at(point)) is not None:
            return self._prompt_near(point, _GRAB_PX) or content.turns.outline.turns[position].head
        if owner == NOTHING:
            return None
        part = content.workspace.session.parts[owner] if owner >= 0 else None
        if part and part.is_users_words:
            return part
        strip, shift = self.lane_at(point)
        segment = strip.segments_at(np.array([frame.token_offset(point.x()) - shift]))[0]
        left, right = map(frame.x_px, strip.edges[segment : segment + 2] + shift)
        reach_px = _PROMPT_PULL_PX if right - left < _SLIVER_PX else _GRAB_PX
        return self._prompt_near(point, reach_px) or part

    def _prompt_near(self, point: QPointF, reach_px: float) -> Part | None:
        content, frame = self.content, self.frame
        prompts, offsets = content.prompts, content.prompt_offsets
        strip, shift = self.lane_at(point)
        if strip is content.after.strip:
            segments = strip.segments_of(content.is_prompt)
            prompts = strip.owners[segments]
            offsets = (strip.edges[segments] + strip.edges[segments + 1]) / 2 + shift
        distances = np.abs(offsets - frame.token_offset(point.x()))
        if not len(distances) or distances.min() > reach_px * frame.tokens / frame.area.width():
            return None
        return content.workspace.session.parts[int(prompts[distances.argmin()])]

    def pin_at(self, point: QPointF) -> PinMark | None:
        frame = self.frame
        if not frame.pins.contains(point):
            return None
        distances = np.abs(self.content.pin_offsets - frame.token_offset(point.x()))
        if not len(distances) or distances.min() > _GRAB_PX * frame.tokens / frame.area.width():
            return None
        return self.content.pin_marks[int(distances.argmin())]

    def batch_at(self, point: QPointF) -> Batch | None:
        marks = batch_marks(self.content, self.frame)
        return next((mark.batch for mark in marks if mark.flag.contains(point)), None)

    def request_at(self, point: QPointF) -> Usage | None:
        frame = self.frame
        is_inside = frame.requests.contains(point)
        return self.content.requests.at(frame.token_offset(point.x())) if is_inside else None

    def edge_at(self, point: QPointF) -> int | None:
        """The edge at a point: 0 ends the protected opening, 1 starts the recent responses."""
        frame = self.frame
        distances = [abs(frame.x_px(edge) - point.x()) for edge in self.content.protected_edges()]
        reach = _GRAB_PX if point.y() < frame.now.top() else 2
        if not frame.pins.top() <= point.y() <= frame.now.bottom() or min(distances) > reach:
            return None
        if distances[0] == distances[1]:
            return int(point.x() > frame.x_px(self.content.protected_edges()[0]))
        return distances.index(min(distances))

    def _follow_in_view(self) -> None:
        """Keeps what the conversation shows in a zoomed view, and repaints only if that moved."""
        frame, stretch = self.frame, self.content.in_view()
        if (
            stretch
            and not self.underMouse()
            and (stretch[1] < frame.left or stretch[0] > frame.right)
        ):
            self.pan((sum(stretch) - frame.left - frame.right) / 2)
        if (box := self.content.in_view_box(self.frame)) != self._in_view_box:
            self._in_view_box = box
            self._update_lanes()

    def _follow_extent(self, earlier: NowLayout) -> None:
        """Follows a new extent at the same zoom.

        A view of all, or of the end, goes on showing that.
        """
        frame, now = self.frame, self.content.now
        self.hovered = self.hovered_turn = self.drop_target = None
        shows_end = frame.right >= earlier.end - 0.5
        if shows_end and frame.left <= earlier.start + 0.5:
            self.fit_all()
        elif np.array_equal(earlier.strip.owners, now.strip.owners):
            # The same messages have new sizes, and the view stays on those that it showed.
            view = frame.left, frame.right
            self.show_range(*np.interp(view, earlier.strip.edges, now.strip.edges).tolist())
        else:
            self.pan(now.end - earlier.end if shows_end else 0)
        self._name_lanes()

    def _name_lanes(self) -> None:
        frame = self.frame
        rows = {
            "Turns": frame.turns,
            "Now": frame.now,
            "Stage": frame.stages,
            "After": frame.after,
            "Sent": frame.requests,
        }
        height = max(frame.area.height(), 1)
        ticks = [
            ((row.center().y() - frame.area.top()) / height, name)
            for name, row in rows.items()
            if row.height() >= STAGE_ROW_PX
        ]
        self.getAxis("left").setTicks([ticks])

    def _restyle(self) -> None:
        self.setBackground(theme().card)
        for name in ("left", "bottom"):
            axis = self.getAxis(name)
            axis.setTextPen(theme().muted)
            axis.setPen(theme().border if name == "bottom" else theme().card)
            axis.setTickFont(small_font())
        self.content.follow_theme()
