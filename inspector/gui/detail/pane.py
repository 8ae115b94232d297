"""One message: what it is, what happens to it and why, the way to get it back, and its text."""

import html

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QLabel, QPushButton, QWidget

from inspector.gui.detail.body import DetailBody, current_part
from inspector.gui.state.fates import Outcome, fate_of, size_change
from inspector.gui.state.workspace import Workspace
from inspector.gui.widgets.actions import Menu, actions_of
from inspector.gui.widgets.builders import (
    ElidedLabel,
    button,
    column,
    label,
    on_theme_change,
    row,
    set_look,
)
from inspector.gui.widgets.theme import theme
from inspector.model import Part
from inspector.model.labels import KIND_NAMES, counted, describe, printable


class DetailPane(QFrame):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.setProperty("look", "card")
        self.setAccessibleName("Detail")
        self._workspace = workspace
        self._selected: tuple[object, str] = (None, "")
        self.title, self.facts = ElidedLabel("heading"), ElidedLabel("muted")
        self.partner, self.reason = self._linking_label(), self._linking_label()
        self.partner.setToolTip("Jump between call and result ([ or ])")
        self.reason.setWordWrap(True)
        self.remedies: dict[QAction, QPushButton] = {}
        self._remedy_row = row(spacing=4)
        self._remedy_bar = QWidget()
        self._remedy_bar.setLayout(self._remedy_row)
        self.body = DetailBody(workspace)
        self.tabs, self.text = self.body.tabs, self.body.text
        facts = row(self.facts, self.partner)
        facts.setStretchFactor(self.facts, 1)
        heading = row(self.title, self._remedy_bar)
        heading.setStretchFactor(self.title, 1)
        layout = column(heading, facts, self.reason, self.body, spacing=2)
        layout.setContentsMargins(10, 8, 6, 6)
        layout.setStretchFactor(self.body, 1)
        layout.addStretch()
        self.setLayout(layout)
        workspace.selection_changed.connect(self._refresh)
        workspace.plan_changed.connect(self._refresh)
        on_theme_change(self, self._refresh)

    def _linking_label(self) -> QLabel:
        """Makes a label of rich text, so escape what goes into it.

        Its links are message numbers.
        """
        made = label()
        made.setTextFormat(Qt.TextFormat.RichText)
        made.setTextInteractionFlags(
            Qt.TextInteractionFlag.LinksAccessibleByMouse
            | Qt.TextInteractionFlag.LinksAccessibleByKeyboard
        )
        made.linkActivated.connect(lambda number: self._workspace.go_to(int(number) - 1))
        return made

    def _refresh(self) -> None:
        if part := current_part(self._workspace):
            self._show_part(part)
        else:
            self._show_heading("", "", "Select a message to see it, and what happens to it.")
            self.partner.hide()
            self._remedy_bar.hide()
        self.body.setVisible(part is not None)
        self.body.refresh()

    def _show_part(self, part: Part) -> None:
        workspace, fate = self._workspace, fate_of(self._workspace, part)
        facts = f"#{part.number} · {KIND_NAMES[part.kind]} · {size_change(workspace, part)}"
        title = describe(part, workspace.session.working_folder)
        look = "warning" if fate.outcome is Outcome.CUT else "muted"
        self._show_heading(self._selection_size() + title, facts, fate.reason, look, fate.points_at)
        pair = workspace.session.pair_of(part)
        self.partner.setVisible(len(pair) > 1)
        if len(pair) > 1:
            other, way = (pair[1], "Result #{} →") if part is pair[0] else (pair[0], "← Call #{}")
            self.partner.setText(_link(other.number, way.format(other.number)))
        self._offer_remedies(fate.outcome in (Outcome.CUT, Outcome.HISTORY))

    def _selection_size(self) -> str:
        selection, tokens = self._workspace.selection, self._workspace.weights.tokens
        if selection is not self._selected[0]:
            total = sum(tokens[index] for index in selection)
            size = f"{counted(len(selection), 'message')}, {total:,} tokens · "
            self._selected = selection, size if len(selection) > 1 else ""
        return self._selected[1]

    def _show_heading(
        self, title: str, facts: str, reason: str, look: str = "muted", points_at: int | None = None
    ) -> None:
        markup = html.escape(printable(reason), quote=False)
        if points_at is not None:
            number = f"#{points_at + 1}"
            markup = markup.replace(number, _link(points_at + 1, number), 1)
        self.title.setText(title)
        self.facts.setText(facts)
        self.facts.setVisible(bool(facts))
        self.reason.setText(markup)
        set_look(self.reason, look)

    def _offer_remedies(self, is_lost: bool) -> None:
        """Shows a button for each action that gets the message back.

        An action that gets a message back has its button's label as the property `recovers`.
        """
        page = self._workspace.parent()
        if is_lost and page and not self.remedies:
            for action in actions_of(page, Menu.MESSAGE):
                if action.property("recovers"):
                    self._add_remedy(action)
        self._remedy_bar.setVisible(is_lost and bool(self.remedies))

    def _add_remedy(self, action: QAction) -> None:
        self.remedies[action] = made = button(action.property("recovers"), action.trigger)
        # The button is about to go, and Qt would pass the focus out of the session.
        made.clicked.connect(self.text.setFocus)
        made.setStyleSheet("padding: 1px 8px")
        made.setToolTip(action.toolTip())
        self._remedy_row.addWidget(made)
        made.setVisible(action.isEnabled())
        action.enabledChanged.connect(made.setVisible)


def _link(number: int, text: str) -> str:
    return f'<a href="{number}" style="color:{theme().accent}">{text}</a>'
