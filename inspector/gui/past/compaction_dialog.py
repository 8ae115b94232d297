"""What the agent's own compaction kept and dropped, and a way to bring a message back."""

from collections.abc import Callable

from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QComboBox

from inspector.analysis.usage import Compacted, CompactionReview, review_compaction
from inspector.analysis.usage.past_requests import Past
from inspector.gui.past.side_window import (
    SideWindow,
    TextPair,
    above_and_below,
    plain_button,
)
from inspector.gui.state.jumps import jump_to, same_parts
from inspector.gui.state.workspace import Workspace
from inspector.gui.widgets.builders import STRETCH, ElidedLabel, column, label, named, row
from inspector.gui.widgets.tables import Column, SortedTable, swatch
from inspector.gui.widgets.theme import theme
from inspector.model import Part
from inspector.model.labels import KIND_NAMES, describe

_FILTERS: dict[str, Callable[[Compacted], bool]] = {
    "Your words": lambda message: message.part.is_users_words,
    "All that was dropped": lambda message: not message.survives,
    "All that survived": lambda message: message.survives,
    "Everything": lambda message: True,
}
_MOST_NAMES_SHOWN = 12


class CompactionDialog(SideWindow):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "What the agent's compaction kept", 660)
        self._session = workspace.session
        self.review: CompactionReview | None = None
        self.figure, self.outcome = label(look="figure"), label(look="muted", wrap=True)
        self.which, self.filter = named(QComboBox(), "Compaction"), named(QComboBox(), "Show")
        self.filter.addItems(list(_FILTERS))
        self.table = SortedTable("Messages from before the compaction", self._columns())
        self.texts = TextPair("Message", "Summary")
        self.names = ElidedLabel("muted")
        self.pin_button = plain_button("&Pin back", self._toggle_pin, "primary")
        self.pin_button.setToolTip("Quotes the message word for word in the export's context note")
        self.go_button = plain_button("&Go to message", self._go_to)
        self.summary_button = plain_button("Go to &summary", self._go_to_summary)
        close = plain_button("Close", self.close)
        buttons = row(self.names, self.summary_button, self.go_button, self.pin_button, close)
        buttons.setStretchFactor(self.names, 1)
        header = row(self.figure, STRETCH, self.which, label("Show", "muted"), self.filter)
        halves = above_and_below(self.table, self.texts)
        layout = column(header, self.outcome, halves, buttons, margin=12)
        layout.setStretch(2, 1)
        self.setLayout(layout)
        self.which.activated.connect(self._review)
        self.filter.currentIndexChanged.connect(self._fill)
        self.table.chosen.connect(self._show_message)
        self.table.opened.connect(self._go_to)
        workspace.choices_changed.connect(self._show_pins)
        workspace.session_changed.connect(self._follow_session)
        self._follow_session()
        self.table.setFocus()

    def _columns(self) -> list[Column[Compacted]]:
        def fate(message: Compacted) -> str:
            return "pinned back" if self._is_pinned_back(message) else message.fate

        def colour(message: Compacted) -> str:
            if self._is_pinned_back(message):
                return theme().pin
            return theme().good if message.survives else theme().warning

        return [
            Column("#", lambda m: m.part.number, "88,888"),
            Column("Kind", lambda m: KIND_NAMES[m.part.kind], "mmTool result", _swatch),
            Column("What", lambda m: describe(m.part, self._session.working_folder, 200)),
            Column("Tokens", lambda m: m.tokens, "8,888,888"),
            Column("Fate", fate, "dropped; 888 of 888 names kept", colour=colour),
        ]

    def _follow_session(self) -> None:
        summaries, position = self.workspace.link.summaries, self.which.currentIndex()
        total, in_file = len(summaries), self.workspace.session.compactions
        self.which.clear()
        for number, summary in enumerate(summaries, 1):
            self.which.addItem(f"Compaction {number} of {total}", in_file.index(summary))
        self.which.setCurrentIndex(position if 0 <= position < total else total - 1)
        self.which.setVisible(total > 1)
        if total:
            self._review()
        else:
            self.close()

    def _review(self) -> None:
        weights, number = self.workspace.weights, self.which.currentData()
        self.work(lambda progress: review_compaction(Past(weights), number), self._show_review)

    def _show_review(self, review: CompactionReview) -> None:
        self.review, self._session = review, self.workspace.session
        self.figure.setText(review.sizes)
        self.outcome.setText(review.describe())
        absent = "The file holds no summary that can be read; some agents encrypt theirs."
        self.texts.right.show_text("The agent's summary", review.summary or absent)
        self.summary_button.setEnabled(bool(review.summaries))
        self._fill()

    def _fill(self) -> None:
        earlier = {message.part.id for message in self.table.selected}
        messages = self.review.messages if self.review else []
        self.table.show_rows(list(filter(_FILTERS[self.filter.currentText()], messages)))
        rows = self.table.rows
        self.table.mark(next((m for m in rows if m.part.id in earlier), rows[0] if rows else None))
        self._show_message()

    def _show_message(self) -> None:
        self._show_pins()
        self.go_button.setEnabled(bool(self.table.selected))
        if not self.table.selected:
            self.texts.left.show_text("No message is selected", "")
            self.names.setText("")
            return
        message = self.table.selected[0]
        part, kept = message.part, set(message.surviving_names)
        self.texts.left.show_text(f"#{part.number}: {message.fate}", part.text, part)
        lost = [name for name in message.names if name not in kept][:_MOST_NAMES_SHOWN]
        self.names.setText(f"Not in the summary: {', '.join(lost)}" if lost else "")

    def _is_pinned_back(self, message: Compacted) -> bool:
        return not message.part.live and message.part.index in self.workspace.pinned

    def _pinnable(self) -> list[Part]:
        parts = (m.part for m in self.table.selected if not m.part.live and m.part.text.strip())
        return same_parts(self.workspace, self._session, parts)

    def _all_pinned(self) -> bool:
        parts = self._pinnable()
        return bool(parts) and all(part.index in self.workspace.pinned for part in parts)

    def _show_pins(self) -> None:
        self.pin_button.setEnabled(bool(self._pinnable()))
        self.pin_button.setText("Un&pin" if self._all_pinned() else "&Pin back")
        self.table.viewport().update()

    def _toggle_pin(self) -> None:
        (self.workspace.unpin if self._all_pinned() else self.workspace.pin)(self._pinnable())

    def _go_to(self) -> None:
        jump_to(self.workspace, self._session, [message.part for message in self.table.selected])
        self.close()

    def _go_to_summary(self) -> None:
        jump_to(self.workspace, self._session, self.review.summaries if self.review else ())
        self.close()


def _swatch(message: Compacted) -> QPixmap:
    return swatch(message.part.kind)
