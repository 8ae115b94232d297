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
)
from PySide6.QtWidgets import QFrame, QInputDialog, QSizePolicy, QToolTip, QWidget

from inspector.analysis.usage import (
    CATEGORY_HINTS,
    CATEGORY_NAMES,
    Composition,
    counting_method,
)
from inspector.gui.state.workspace import Workspace
from inspector.gui.usage.cache_cost import CacheCost
from inspector.gui.widgets.badges import draw_swatch
from inspector.gui.widgets.builders import STRETCH, ElidedLabel, button, column, row, tooltip
from inspector.gui.widgets.theme import small_font, theme
from inspector.model.labels import compact_number
from inspector.tokens.window import THRESHOLD, window_for

_NAME_PX, _PERCENT_PX, _BAR_PX, _TOP_PX, _GAP_PX, _LEGEND_ROW_PX = 40, 46, 13, 15, 5, 18
_MIDDLE = Qt.AlignmentFlag.AlignVCenter


class Gauge(QFrame):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.setProperty("look", "card")
        self._workspace = workspace
        self.figure = ElidedLabel("figure")
        self.saving = ElidedLabel("muted")
        self.window_button = button("", self._ask_for_window, "link")
        self.window_button.setToolTip("Set the size of the context window")
        self.bars = _Bars()
        self._composition = Composition(workspace.weights)
        self._headline = headline = QWidget()
        headline.setLayout(
            column(STRETCH, self.figure, self.saving, self.window_button, STRETCH, spacing=1)
        )
        self.cost = CacheCost(workspace)
        layout = row(headline, self.bars, self.cost, spacing=16)
        layout.setContentsMargins(14, 6, 12, 6)
        self.setLayout(layout)
        self.cost.setVisible(workspace.session.model is not None)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        workspace.plan_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        plan, weights = self._workspace.plan, self._workspace.weights
        window = window_for(weights, self._workspace.choices.window)
        before, after = plan.tokens_before, plan.tokens_after
        self.figure.setText(f"{compact_number(before)} → {compact_number(after)}")
        self.figure.setToolTip(tooltip(f"{before:,} → {after:,} tokens", counting_method(weights)))
        change = f"{1 - after / before:.0%} smaller" if after < before else "nothing saved"
        change = "counting…" if self._workspace.is_estimate else change
        self.saving.setText(f"estimated tokens, {change}")
        self.window_button.setText(f"{compact_number(window.tokens)} window, {window.explanation}")
        widest = (self.window_button.text(), "estimated tokens, nothing saved")
        self.figure.ensurePolished()
        figure_px = self.figure.fontMetrics().horizontalAdvance(f"{compact_number(before)} → 88.8M")
        widest_px = max(figure_px, *map(self.fontMetrics().horizontalAdvance, widest))
        self._headline.setFixedWidth(widest_px + 12)
        if self._composition.weights is not weights:
            self._composition = Composition(weights)
        self.bars.show_figures(self._composition.now, self._composition.after(plan), window.tokens)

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
    def __init__(self) -> None:
        super().__init__()
        self._before: dict[str, int] = {}
        self._after: dict[str, int] = {}
        self._window = 1
        self._hot_spots: list[tuple[QRectF, str]] = []
        self.setFont(small_font())
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setAccessibleName("Context by kind, now and after pruning")

    def show_figures(self, before: dict[str, int], after: dict[str, int], window: int) -> None:
        is_new_legend = before != self._before
        self._before, self._after, self._window = before, after, window
        if is_new_legend:
            self._fit_legend()
        self.update()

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
        lines: tuple[str, ...] = ()
        if category:
            sizes = f"{self._before.get(category, 0):,} → {self._after.get(category, 0):,} tokens"
            lines = (f"{CATEGORY_NAMES[category]}: {sizes}", CATEGORY_HINTS.get(category, ""))
        QToolTip.showText(event.globalPos(), tooltip(*lines), self)
        return True

    def paintEvent(self, event: QPaintEvent) -> None:
        self._hot_spots = []
        track_px = self.width() - _NAME_PX - _PERCENT_PX
        px_per_token = track_px / max(self._window, sum(self._before.values()))
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for line, (name, sizes) in enumerate((("Now", self._before), ("After", self._after))):
                track = QRectF(_NAME_PX, _TOP_PX + line * (_BAR_PX + _GAP_PX), track_px, _BAR_PX)
                self._paint_bar(painter, track, name, sizes, px_per_token)
            x = _NAME_PX + THRESHOLD * self._window * px_per_token
            painter.setPen(QPen(QColor(theme().warning), 1.5))
            painter.drawLine(QPointF(x, 3), QPointF(x, _TOP_PX + 2 * _BAR_PX + _GAP_PX + 2))
            text = f"{THRESHOLD:.0%}: agents compact from about here"
            has_room = x - _NAME_PX > self.fontMetrics().horizontalAdvance(text)
            caption = QRectF(0, 0, x - 5, _TOP_PX - 1)
            painter.drawText(
                caption,
                Qt.AlignmentFlag.AlignRight | _MIDDLE,
                text if has_room else f"{THRESHOLD:.0%}",
            )
            painter.setPen(QColor(theme().text))
            for box, category, text in self._legend():
                draw_swatch(painter, box.left(), box.center().y(), category)
                painter.drawText(box.adjusted(14, 0, 0, 0), _MIDDLE, text)
                self._hot_spots.append((box, category))

    def _paint_bar(
        self,
        painter: QPainter,
        track: QRectF,
        name: str,
        sizes: dict[str, int],
        px_per_token: float,
    ) -> None:
        colours, fullness = theme(), sum(sizes.values()) / self._window
        painter.setPen(QColor(colours.muted))
        painter.drawText(QRectF(0, track.top() - 2, _NAME_PX, _BAR_PX + 4), _MIDDLE, name)
        painter.setPen(QColor(colours.warning if fullness >= THRESHOLD else colours.good))
        percent = QRectF(track.right(), track.top() - 2, _PERCENT_PX, _BAR_PX + 4)
        painter.drawText(percent, Qt.AlignmentFlag.AlignRight | _MIDDLE, f"{fullness:.0%}")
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
