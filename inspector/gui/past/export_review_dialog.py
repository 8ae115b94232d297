"""An export beside its original, stage by stage."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QSplitter

from inspector.analysis.review.differences import UNCHANGED, Difference, ExportReview, saving
from inspector.engine import review_files
from inspector.gui.past.side_window import (
    SideWindow,
    TextPair,
    above_and_below,
    plain_button,
)
from inspector.gui.state.jumps import jump_to
from inspector.gui.state.workspace import Workspace
from inspector.gui.widgets.badges import stage_pixmap
from inspector.gui.widgets.builders import ElidedLabel, column, label, named, row, set_look
from inspector.gui.widgets.tables import Column, SortedTable, swatch
from inspector.gui.widgets.theme import theme
from inspector.model import Part
from inspector.model.labels import compact_number, describe, printable


class ExportReviewDialog(SideWindow):
    def __init__(self, workspace: Workspace, other: Path) -> None:
        super().__init__(workspace, "An export beside its original", 660)
        self.review: ExportReview | None = None
        self._other, self._own = other, workspace.weights
        self._groups: list[list[Difference]] = []
        self.figure = label("Comparing…", "figure")
        self.files, self.basis = ElidedLabel(), label(look="muted", wrap=True)
        self.stages = named(QListWidget(), "Stages")
        self.stages.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.table = SortedTable("Messages", self._columns())
        self.texts = TextPair("Original", "Export")
        self.reason = ElidedLabel("warning")
        self.go_button = plain_button("&Go to message", self._go_to)
        self.go_button.setEnabled(False)
        buttons = row(self.reason, self.go_button, plain_button("Close", self.close))
        buttons.setStretchFactor(self.reason, 1)
        lists = QSplitter(childrenCollapsible=False, handleWidth=8)
        lists.addWidget(self.stages)
        lists.addWidget(self.table)
        lists.setSizes([300, 800])
        facts = column(self.figure, self.files, self.basis, spacing=2)
        layout = column(facts, above_and_below(lists, self.texts), buttons, margin=12)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.stages.currentRowChanged.connect(self._fill)
        self.table.chosen.connect(self._show_pair)
        self.table.opened.connect(self._go_to)
        workspace.session_changed.connect(self._close_if_redacted)
        self._redacted = workspace.derived.redacted
        opened, derived = workspace.opened, workspace.derived
        self.work(
            lambda progress: review_files(opened, derived, other, progress), self._show_review
        )

    def _columns(self) -> list[Column[Difference]]:
        def what(difference: Difference) -> str:
            return describe(difference.part, self._own.session.working_folder, 200)

        return [
            Column("#", lambda d: d.part.number, "88,888"),
            Column("What", what, picture=lambda d: swatch(d.part.kind)),
            Column("Before", lambda d: d.tokens_before, "8,888,888"),
            Column("After", lambda d: d.tokens_after, "888,888"),
            Column("Fate", lambda d: d.outcome, "output dropped", colour=lambda d: theme().muted),
            Column("Stage", lambda d: d.cause, "mmOnly in the original", _badge),
        ]

    def _close_if_redacted(self) -> None:
        if self.workspace.derived.redacted != self._redacted:
            self.close()

    def show_failure(self, error: Exception) -> None:
        self.figure.setText("Nothing to compare")
        self.basis.setText(printable(str(error)))
        set_look(self.basis, "bad")

    def _show_review(self, review: ExportReview) -> None:
        self.review = review
        names = [self.workspace.path.name, self._other.name]
        original, copy = names if review.original is self._own else reversed(names)
        sizes = map(compact_number, (review.original.total, review.copy.total))
        self.figure.setText(f"{' → '.join(sizes)} estimated tokens")
        self.files.setText(f"{original}  →  {copy}")
        self.basis.setText(review.basis)
        changes = [d for d in review.differences if d.cause != UNCHANGED]
        groups = {"All changes": changes, **review.by_cause()}
        self._groups = list(groups.values())
        for cause, differences in groups.items():
            saved = saving(differences)
            change = f" · {'−' if saved > 0 else '+'}{compact_number(abs(saved))}" if saved else ""
            item = QListWidgetItem(f"{cause} ({len(differences):,}){change}", self.stages)
            item.setToolTip(item.text())
            if differences is not changes and (badge := _badge(differences[0])):
                item.setIcon(badge)
        self.stages.setCurrentRow(0 if changes else 1)
        self.table.setFocus()

    def _fill(self, position: int) -> None:
        self.table.show_rows(self._groups[position] if position >= 0 else [])
        self.table.mark(next(iter(self.table.rows), None))
        self._show_pair()

    def _show_pair(self) -> None:
        if not self.table.selected:
            self.go_button.setEnabled(False)
            return
        difference = self.table.selected[0]
        for pane, name, part, tokens in (
            (self.texts.left, "Original", difference.original, difference.tokens_before),
            (self.texts.right, "Export", difference.copy, difference.tokens_after),
        ):
            heading = (
                f"{name} · #{part.number} · {tokens:,} tokens"
                if part
                else f"Not in the {name.lower()}"
            )
            pane.show_text(heading, part.text if part else "", part)
        if difference.original and difference.copy:
            self.texts.tint_differences()
        reason = f": {difference.reason}" if difference.reason else ""
        self.reason.setText("" if difference.cause == UNCHANGED else f"{difference.cause}{reason}")
        self.go_button.setEnabled(bool(self._own_parts()))

    def _own_parts(self) -> list[Part]:
        """The selected messages, as the file that is open in the main window has them."""
        is_original = self.review is not None and self.review.original is self._own
        parts = (d.original if is_original else d.copy for d in self.table.selected)
        return [part for part in parts if part]

    def _go_to(self) -> None:
        """Goes to the selected messages. The review took a while to make, so it stays open."""
        jump_to(self.workspace, self._own.session, self._own_parts())


def _badge(difference: Difference) -> QPixmap | None:
    return stage_pixmap(difference.stage, faint=False) if difference.stage else None
