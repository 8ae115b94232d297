"""The conversation as a widget."""

import time
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt, QTimer, Signal
from PySide6.QtGui import (
    QAccessible,
    QAccessibleAnnouncementEvent,
    QContextMenuEvent,
    QFocusEvent,
    QHideEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QShowEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea, QApplication, QFrame, QMenu

from inspector.analysis.turns import OutlinedTurn
from inspector.gui.conversation.content.cards import Card
from inspector.gui.conversation.content.rows import Slot, index_of, slot_of
from inspector.gui.conversation.content.strips import Text
from inspector.gui.conversation.keys import key_actions
from inspector.gui.conversation.painting import Painting
from inspector.gui.conversation.pointer import Pointer
from inspector.gui.conversation.scroller import Spot
from inspector.gui.conversation.selector import Selector
from inspector.gui.conversation.transcript import Transcript
from inspector.gui.messages.menu import add_message_entries
from inspector.gui.search.finder import finder_of
from inspector.gui.state.workspace import Workspace
from inspector.gui.turns.selection import Verb, act_on_turns, show_turn_menu
from inspector.gui.widgets.actions import ActionSpec, Menu, actions_of, make_action
from inspector.gui.widgets.builders import on_theme_change, tool_button

_LINE_PX, _NOTCH = 24, 120
_SLICE_SECONDS, _COLOURING_DELAY_MS = 0.006, 20


class _Band(NamedTuple):
    """Where a strip of a card lies on screen."""

    card: Card
    is_current: bool
    top_px: float
    bottom_px: float


class ConversationView(QAbstractScrollArea):
    _outdated = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.transcript = transcript = Transcript(workspace, self)
        self.selector = selector = Selector(workspace, transcript)
        self.pointer = Pointer(self.viewport(), workspace, transcript, selector)
        self._is_syncing = self._is_due = False
        self._painted: set[_Band] = set()
        self._colourer = QTimer(self, singleShot=True)
        self._colourer.timeout.connect(self._colour_some)
        # Unlike a timer it comes ahead of the repaint, which the other views then share.
        self._outdated.connect(self._sync_if_due, Qt.ConnectionType.QueuedConnection)
        self.setAccessibleName("Conversation")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setAcceptDrops(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        bar = self.verticalScrollBar()
        bar.setAccessibleName("Place in the conversation")
        bar.actionTriggered.connect(self._follow_bar)
        bar.sliderReleased.connect(self._changed)
        self.as_sent = make_action(
            self,
            ActionSpec(
                "As the model gets it",
                self._show_sent,
                ("V",),
                "eye-outline",
                "Show exactly what the copy holds, with its note and its trail",
                checkable=True,
                menu=Menu.VIEW,
            ),
        )
        self.corner = tool_button(self.as_sent, with_text=True)
        for spec in key_actions(workspace, transcript, selector):
            make_action(self, spec, local=True)
        transcript.changed.connect(self._changed)
        transcript.replanned.connect(self._sync_soon)
        selector.changed.connect(self._changed)
        workspace.scroll_requested.connect(self._scroll_to)
        finder_of(workspace).views.append(self)
        self.pointer.commanded.connect(self._command)
        on_theme_change(self, transcript.restyle)

    def sync(self) -> None:
        """Catches up with the workspace, and tells it and the scroll bar what is on screen."""
        if not self.isVisible() or self._is_syncing:
            return
        self._is_syncing, self._is_due = True, False
        self.selector.catch_up()
        self._place_bar()
        self._tell_current()
        self._update_changed_cards()
        self._is_syncing = False
        self._workspace.set_in_view(self.transcript.in_view)

    def menu(self) -> QMenu:
        """The actions that apply to the selected text and rows."""
        menu, page = QMenu(self), self._workspace.parent()
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        if self.selector.attention.highlight or self._workspace.passage:
            menu.addAction("Copy the selected text", self.selector.copy)
        if page:
            menu.addActions([a for a in actions_of(page, Menu.PASSAGE) if a.isEnabled()])
            add_message_entries(menu, page)
        menu.addSeparator()
        menu.addAction(self.as_sent)
        return menu

    def paintEvent(self, event: QPaintEvent) -> None:
        self._sync_if_due()
        with QPainter(self.viewport()) as painter:
            painting = Painting(painter, self._workspace, self.transcript, self.selector.attention)
            painting.paint(self.hasFocus(), event.region())
        self._painted = self._bands()
        self._colourer.start(_COLOURING_DELAY_MS)

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        """The bar only follows what has been laid out, so there is nothing to paint again."""

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.transcript.resize(QSizeF(self.viewport().size()))

    def showEvent(self, event: QShowEvent) -> None:
        self._changed()

    def hideEvent(self, event: QHideEvent) -> None:
        self._colourer.stop()
        self._workspace.set_in_view(range(0))

    def focusInEvent(self, event: QFocusEvent) -> None:
        self.viewport().update()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.viewport().update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        notches = event.angleDelta().y() / _NOTCH
        up_px = event.pixelDelta().y() or notches * QApplication.wheelScrollLines() * _LINE_PX
        self.transcript.scroll(-round(up_px))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        selector, where = self.selector, event.globalPos()
        if event.reason() == QContextMenuEvent.Reason.Keyboard:
            rows = (p for p in self.transcript.scroller.placed if p.spot.key == selector.current)
            if shown := next(rows, None):
                where = self.viewport().mapToGlobal(shown.box.bottomLeft().toPoint())
        elif placed := self.pointer.placed_at(QPointF(event.pos())):
            highlight, passage = selector.attention.highlight, self._workspace.passage
            is_on_text = (passage and passage.part is placed.strip.part) or (
                highlight and min(highlight).spot <= placed.spot <= max(highlight).spot
            )
            if not (is_on_text or selector.is_selected(placed.spot.key)):
                selector.choose(placed.spot.key)
        key = selector.current
        if key is not None and slot_of(key) is Slot.HEADING:
            show_turn_menu(self, self._workspace, self._turn_of(key), where)
        else:
            self.menu().popup(where)

    def _changed(self) -> None:
        if self.isVisible():
            # The frame goes first, and its repaint starts the colouring again.
            self._colourer.stop()
            self.viewport().update()
            self._sync_soon()

    def _sync_soon(self) -> None:
        if self.isVisible() and not self._is_syncing:
            self._is_due = True
            self._outdated.emit()

    def _update_changed_cards(self) -> None:
        """Repaints only these, since most moves of the budget and most pins change few of them.

        Repainting all would add a fifth to the time that each takes.
        """
        width = self.viewport().width()
        for band in self._painted ^ self._bands():
            box = QRectF(0, band.top_px, width, band.bottom_px - band.top_px)
            self.viewport().update(box.toAlignedRect())

    def _bands(self) -> set[_Band]:
        current = self.selector.attention.current
        return {
            _Band(card, spot.key == current, box.top(), box.bottom())
            for spot, card, _, box in self.transcript.scroller.placed
        }

    def _sync_if_due(self) -> None:
        if self._is_due:
            self.sync()

    def _show_sent(self, shown: bool) -> None:
        self.selector.attention.highlight = None
        self.transcript.show_sent(shown)

    def _scroll_to(self, index: int) -> None:
        self.selector.forget_reveal()
        self.transcript.scroll_to(index)

    def _command(self, key: int, command: str) -> None:
        if slot_of(key) is Slot.HEADING:
            act_on_turns(self._workspace, [self._turn_of(key)], Verb(command))
        elif page := self._workspace.parent():
            for action in actions_of(page, Menu.MESSAGE):
                if command in (action.property("recovers"), action.objectName()):
                    action.trigger()

    def _turn_of(self, key: int) -> OutlinedTurn:
        return self.transcript.rows.skeleton.turn_at(index_of(key))

    def _place_bar(self) -> None:
        scroller, bar = self.transcript.scroller, self.verticalScrollBar()
        if bar.isSliderDown():
            return
        height = self.viewport().height()
        value = 0 if scroller.is_at_start else max(round(scroller.guessed_y), 1)
        most = max(round(scroller.cards.rows.guessed_tops[-1]) - height, value + _LINE_PX)
        bar.setRange(0, value if scroller.is_at_end else most)
        bar.setPageStep(height)
        bar.setValue(value)
        bar.setEnabled(bar.maximum() > 0)

    def _follow_bar(self, action: int) -> None:
        bar, scroller = self.verticalScrollBar(), self.transcript.scroller
        if not scroller.placed:
            return
        if bar.sliderPosition() == bar.maximum():
            scroller.go_to_end()
        elif bar.sliderPosition() == 0:
            scroller.go(Spot(0))
        elif bar.isSliderDown() or abs(bar.sliderPosition() - bar.value()) > bar.pageStep():
            scroller.go_to_guessed(bar.sliderPosition())
        else:
            scroller.scroll(bar.sliderPosition() - bar.value())
        self.transcript.moved()

    def _tell_current(self) -> None:
        """Says to a screen reader what the current row is."""
        key = self.selector.attention.current
        text = "" if key is None else self.transcript.cards[key].spoken
        if text != self.accessibleDescription():
            self.setAccessibleDescription(text)
            if self.hasFocus() and QAccessible.isActive():
                QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, text))

    def _colour_some(self) -> None:
        """Colours the code on screen, a slice at a time between frames."""
        deadline = time.perf_counter() + _SLICE_SECONDS
        for placed in self.transcript.scroller.placed:
            if isinstance(placed.strip, Text) and not placed.strip.is_coloured:
                if not placed.strip.colour_until(deadline):
                    self._colourer.start(0)
                    return
                self.viewport().update()
