"""One row of controls and figures, above one line that says what fills it and what will go."""

from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QLayout, QPushButton, QSizePolicy, QWidget

from inspector.analysis.usage import CATEGORY_NAMES, Composition
from inspector.gui.connections.chip import Chip, Offer
from inspector.gui.head.notices import Notices
from inspector.gui.head.outcome import filling_of
from inspector.gui.state.workspace import Workspace
from inspector.gui.widgets.builders import (
    ElidedLabel,
    button,
    column,
    label,
    named,
    on_theme_change,
    row,
    set_look,
    tooltip,
)
from inspector.gui.widgets.popup import Popup
from inspector.gui.widgets.theme import icon, theme
from inspector.model.labels import compact_number
from inspector.tokens.window import NEAR, describe_point, window_for

if TYPE_CHECKING:
    from inspector.gui.usage.gauge import Gauge

DETAILS = "Size, window and cost"


class Head(QWidget):
    def __init__(self, workspace: Workspace, notices: Notices, export: QAction) -> None:
        super().__init__()
        self._workspace = workspace
        self._weights: object = None
        # It reads every recorded request, and each move of the slider asks.
        self._window_for = lru_cache(maxsize=1)(window_for)
        self.controls = row()
        """For the preset and the budget, which are made once the timeline is on screen."""
        self.figure, self.saving = ElidedLabel("total"), ElidedLabel("muted")
        self.details = self._details_button()
        self.filling, self.compaction = label(), label()
        self.indicators = row(spacing=10)
        """For small signs of state, ahead of Export."""
        self.chip, self.offer = Chip(workspace, self), Offer(workspace, self)
        self.indicators.addWidget(self.chip)
        self.export_button = button("Export…", export.trigger, "primary")
        self.export_button.setToolTip(export.toolTip())
        first = row(
            self.controls,
            self.details,
            self.compaction,
            self.indicators,
            self.export_button,
            spacing=14,
        )
        self.controls.addStretch()
        first.setStretch(0, 1)
        self.links = row()
        """For ways to related sessions, at the end of the second line."""
        second = row(self.filling, notices.line, self.offer, self.links, spacing=8)
        for words in (self.filling, notices.line, self.offer):
            second.setAlignment(words, Qt.AlignmentFlag.AlignTop)
        second.setStretch(1, 1)
        for line in (second, notices):
            line.setContentsMargins(4, 0, 2, 0)
        self.setLayout(column(first, second, notices, spacing=5))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        workspace.plan_changed.connect(self._refresh)
        workspace.link.changed.connect(self._refresh)
        self._refresh()

    @cached_property
    def gauge(self) -> "Gauge":
        """It is made when first asked for, which spares a launch the price table."""
        from inspector.gui.usage.gauge import Gauge

        popup = Popup(self, DETAILS)
        popup.setLayout(layout := column(gauge := Gauge(self._workspace), margin=14))
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        return gauge

    def show_details(self) -> None:
        popup = self.gauge.window()
        left_px = max(0, self.width() - popup.sizeHint().width())
        popup.move(self.mapToGlobal(QPoint(left_px, self.details.geometry().bottom() + 4)))
        popup.show()

    def _details_button(self) -> QPushButton:
        made, arrow = named(QPushButton(), DETAILS), label()
        set_look(made, "bare")
        made.clicked.connect(self.show_details)
        on_theme_change(
            made, lambda: arrow.setPixmap(icon("chevron-down", theme().muted).pixmap(16))
        )
        self.figure.setAlignment(Qt.AlignmentFlag.AlignRight)
        # One width each, or the slider would change its length under the pointer.
        for words, widest in ((self.figure, "88.8k → 88.8k"), (self.saving, "est., 88% fewer")):
            words.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
            words.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
            words.ensurePolished()
            words.setFixedWidth(words.fontMetrics().horizontalAdvance(widest) + 4)
        made.setLayout(inside := row(self.figure, self.saving, arrow, spacing=6))
        inside.setContentsMargins(2, 3, 5, 3)
        made.setFixedSize(inside.sizeHint())
        return made

    def _show_filling(self, sizes: dict[str, int]) -> None:
        kinds = sorted(sizes, key=lambda kind: -sizes[kind])
        self.filling.setText(filling_of(sizes))
        self.filling.setToolTip(
            tooltip(*(f"{CATEGORY_NAMES[kind]}: {sizes[kind]:,} tokens" for kind in kinds))
        )

    def _refresh(self) -> None:
        workspace, plan, weights = self._workspace, self._workspace.plan, self._workspace.weights
        before, after = plan.tokens_before, plan.tokens_after
        self.figure.setText(f"{compact_number(before)} → {compact_number(after)}")
        change = f"est., {1 - after / before:.0%} fewer" if after < before else "est. tokens"
        self.saving.setText("counting…" if workspace.is_estimate else change)
        self.details.setToolTip(
            f"An estimated {before:,} → {after:,} tokens. Click for the window and the cost."
        )
        if weights is not self._weights:
            self._weights = weights
            self._show_filling(Composition(weights).now)
        self._show_point(before)

    def _show_point(self, before: int) -> None:
        workspace, followed = self._workspace, self._workspace.link.followed
        if followed and (due_past := followed.due_past):
            self.compaction.setText(f"Prunes past {compact_number(due_past)}")
            set_look(self.compaction, "muted")
            return
        window = self._window_for(workspace.weights, workspace.choices.window)
        point = window.compacts_at(before)
        agent, size = workspace.session.format_title, compact_number(point) if point else None
        self.compaction.setText(describe_point(agent, size, window.point_source))
        set_look(self.compaction, "warning" if window.share_used(before) >= NEAR else "muted")
