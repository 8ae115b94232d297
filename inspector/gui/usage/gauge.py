"""The context by kind against the model's window, before and after."""

from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import (
    QColor,
    QHelpEvent,
    QPainter,
    QPainterPath,
    QPaintEvent,
    QPen,
    QResizeEvent,
    QShowEvent,
)
from PySide6.QtWidgets import QInputDialog, QSizePolicy, QToolTip, QWidget

from inspector.analysis.usage import (
    CATEGORY_HINTS,
    CATEGORY_NAMES,
    Composition,
    counting_method,
)
from inspector.gui.state.workspace import Workspace
from inspector.gui.usage.cache_cost import CacheCost
from inspector.gui.widgets.badges import draw_swatch
from inspector.gui.widgets.builders import STRETCH, button, column, label, row, tooltip
from inspector.gui.widgets.theme import small_font, theme
from inspector.model.labels import compact_number
from inspector.tokens.window import NEAR, Window, WindowSource, describe_point, window_for

_NAME_PX, _PERCENT_PX, _BAR_PX, _TOP_PX, _GAP_PX, _LEGEND_ROW_PX = 40, 46, 13, 15, 5, 18
_WIDTH_PX = 720
_MIDDLE = Qt.AlignmentFlag.AlignVCenter


class Gauge(QWidget):
    """The sizes against the window, how they were counted, and what the prune is worth."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.figure, self.method = label(look="heading"), label(look="muted", wrap=True)
        self.about_window = label(look="muted")
        self.window_button = button("Set the window…", self._ask_for_window)
        self.bars = _Bars(workspace.session.format_title)
        self.cost = CacheCost(workspace)
        about = row(self.figure, STRETCH, self.about_window, self.window_button)
        self.setLayout(column(about, self.bars, self.method, self.cost, spacing=10))
        self.setFixedWidth(_WIDTH_PX)
        self.cost.setVisible(workspace.session.model is not None)
        workspace.plan_changed.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        plan, weights = self._workspace.plan, self._workspace.weights
        window = window_for(weights, self._workspace.choices.window)
        self.figure.setText(f"{plan.tokens_before:,} → {plan.tokens_after:,} tokens")
        self.method.setText(
            "Counting…" if self._workspace.is_estimate else counting_method(weights)
        )
        self.about_window.setText(f"{compact_number(window.tokens)} window, {window.explanation}")
        composition = Composition(weights)
        self.bars.show_figures(composition.now, composition.after(plan), window)

    def _ask_for_window(self) -> None:
        choices = self._workspace.choices
        present = window_for(self._workspace.weights, choices.window).tokens
        prompt = "Tokens that the model accepts (0 to work it out):"
        tokens, accepted = QInputDialog.getInt(
            self, "Context window", prompt, present, 0, 100_000_000, 1000
        )
        if accepted:
            self._workspace.choose(choices.but(window=tokens or None), "window")


class _Bars(QWidget):
    def __init__(self, agent: str) -> None:
        super().__init__()
        self._agent = agent
        self._before: dict[str, int] = {}
        self._after: dict[str, int] = {}
        self._window = Window(1, WindowSource.ASSUMED)
        self._hot_spots: list[tuple[QRectF, str]] = []
        self.setFont(small_font())
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setAccessibleName("Context by kind, now and after pruning")

    def show_figures(self, before: dict[str, int], after: dict[str, int], window: Window) -> None:
        is_new_legend = before != self._before
        self._before, self._after, self._window = before, after, window
        if is_new_legend:
            self._fit_legend()
        self.update()

    def captions(self) -> list[str]:
        """What is said of the compaction point, in ever shorter wordings."""
        window, now, after = self._window, sum(self._before.values()), sum(self._after.values())
        point, copys_point = window.compacts_at(now), window.compacts_at(after)
        clause = describe_point(
            self._agent, compact_number(point) if point else None, window.point_source
        )
        if point is None or copys_point is None:
            return [clause]
        if copys_point != point:
            clause += f", and the copy at {compact_number(copys_point)}"
        way = f"{now / point:.0%} of the way now, {after / copys_point:.0%} after"
        return [f"{clause}: {way}", clause, compact_number(point)]

    def sizeHint(self) -> QSize:
        return QSize(500, self.minimumHeight())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_legend()

    def _fit_legend(self) -> None:
        self.setMinimumHeight(int(max((box.bottom() for box, _, _ in self._legend()), default=0)))

    def _legend(self) -> list[tuple[QRectF, str, str]]:
        """Lays out the legend.

        The note's entry is always there, so that nothing shifts with the budget.
        """
        entries, x, y = [], _NAME_PX, _TOP_PX + 2 * (_BAR_PX + _GAP_PX)
        for category, name in CATEGORY_NAMES.items():
            if category in self._before or category == "summary":
                text = (
                    f"{name} {compact_number(self._before[category])}"
                    if category in self._before
                    else "Note"
                )
                width = self.fontMetrics().horizontalAdvance(text) + 26
                if x + width - 12 > self.width() and x > _NAME_PX:
                    x, y = _NAME_PX, y + _LEGEND_ROW_PX
                entries.append((QRectF(x, y, width, _LEGEND_ROW_PX), category, text))
                x += width
        return entries

    def event(self, event: QEvent) -> bool:
        if not isinstance(event, QHelpEvent):
            return super().event(event)
        category = next((name for box, name in self._hot_spots if box.contains(event.pos())), None)
        lines: tuple[str, ...] = (self.captions()[0],)
        if category:
            sizes = f"{self._before.get(category, 0):,} → {self._after.get(category, 0):,} tokens"
            lines = (f"{CATEGORY_NAMES[category]}: {sizes}", CATEGORY_HINTS.get(category, ""))
        QToolTip.showText(event.globalPos(), tooltip(*lines), self)
        return True

    def paintEvent(self, event: QPaintEvent) -> None:
        self._hot_spots = []
        track_px = self.width() - _NAME_PX - _PERCENT_PX
        px_per_token = track_px / max(self._window.tokens, sum(self._before.values()))
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for line, (name, sizes) in enumerate((("Now", self._before), ("After", self._after))):
                track = QRectF(_NAME_PX, _TOP_PX + line * (_BAR_PX + _GAP_PX), track_px, _BAR_PX)
                self._paint_bar(painter, track, name, sizes, px_per_token)
            self._paint_caption(painter, px_per_token)
            painter.setPen(QColor(theme().text))
            for box, category, text in self._legend():
                draw_swatch(painter, box.left(), box.center().y(), category)
                painter.drawText(box.adjusted(14, 0, 0, 0), _MIDDLE, text)
                self._hot_spots.append((box, category))

    def _paint_caption(self, painter: QPainter, px_per_token: float) -> None:
        """Writes the caption so that it ends above the mark, as far as there is room."""
        point = self._window.compacts_at(sum(self._before.values())) or self._window.tokens
        captions, width_of = self.captions(), self.fontMetrics().horizontalAdvance
        text = next((c for c in captions if width_of(c) <= self.width() - _NAME_PX), captions[-1])
        end = min(_NAME_PX + point * px_per_token, self.width())
        box = QRectF(max(_NAME_PX, end - width_of(text)), 0, self.width(), _TOP_PX - 2)
        painter.setPen(QColor(theme().warning))
        painter.drawText(box, _MIDDLE, text)

    def _paint_bar(
        self,
        painter: QPainter,
        track: QRectF,
        name: str,
        sizes: dict[str, int],
        px_per_token: float,
    ) -> None:
        colours, window, total = theme(), self._window, sum(sizes.values())
        painter.setPen(QColor(colours.muted))
        painter.drawText(QRectF(0, track.top() - 2, _NAME_PX, _BAR_PX + 4), _MIDDLE, name)
        painter.setPen(
            QColor(colours.warning if window.share_used(total) >= NEAR else colours.good)
        )
        percent = QRectF(track.right(), track.top() - 2, _PERCENT_PX, _BAR_PX + 4)
        painter.drawText(
            percent, Qt.AlignmentFlag.AlignRight | _MIDDLE, f"{total / window.tokens:.0%}"
        )
        outline = QPainterPath()
        outline.addRoundedRect(track, 4, 4)
        painter.save()
        painter.setClipPath(outline)
        painter.fillRect(track, QColor(colours.window))
        x = track.left()
        for category, tokens in sizes.items():
            box = QRectF(x, track.top(), tokens * px_per_token, _BAR_PX)
            painter.fillRect(box, QColor(colours.categories[category]))
            self._hot_spots.append((box, category))
            x = box.right()
        painter.restore()
        if point := window.compacts_at(total):
            x = track.left() + point * px_per_token
            painter.setPen(QPen(QColor(colours.warning), 1.5))
            painter.drawLine(QPointF(x, track.top() - 2), QPointF(x, track.bottom() + 2))
