"""The conversation's state: its rows under the plan, their folds, and the place being read."""

from functools import partial

from PySide6.QtCore import QObject, QSizeF, Signal

from inspector.gui.conversation.content.bodies import Bodies
from inspector.gui.conversation.content.cards import Cards, Frame
from inspector.gui.conversation.content.folds import Folds
from inspector.gui.conversation.content.pieces import number_showing
from inspector.gui.conversation.content.rows import (
    Rows,
    SentRows,
    Skeleton,
    Slot,
    index_of,
    key_of,
    slot_of,
)
from inspector.gui.conversation.content.strips import Text
from inspector.gui.conversation.scroller import Placed, Scroller, Spot
from inspector.gui.search.finder import finder_of
from inspector.gui.state.same_part import same_part
from inspector.gui.state.workspace import Workspace
from inspector.model import Session
from inspector.pruning import NOTE
from inspector.pruning.choices import Passage

_MARGIN_PX = 6
_REVEALED_AT = 0.2
"""Of the height. What leads up to a revealed row shows above it."""


class Transcript(QObject):
    """It does its work only when its `scroller` is asked for, so a hidden view costs nothing."""

    changed = Signal()
    replanned = Signal()
    """Only the plan has changed, so each card that it leaves as it was stays the same object."""

    def __init__(self, workspace: Workspace, parent: QObject) -> None:
        super().__init__(parent)
        self._workspace, self._finder = workspace, finder_of(workspace)
        self.folds, self._bodies = Folds(), Bodies()
        self.shows_sent = False
        """It shows exactly what the model will get."""
        self._skeleton = Skeleton(workspace.session, workspace.shows_history)
        self._scroller = Scroller(self._cards(), QSizeF())
        self._is_stale, self._is_holding = True, True
        self._is_only_replanned = False
        workspace.plan_changed.connect(self._follow_plan)
        workspace.history_toggled.connect(self.refresh)
        self._finder.changed.connect(self.refresh)

    @property
    def scroller(self) -> Scroller:
        if self._is_stale:
            self._is_stale = False
            self._rebuild()
        return self._scroller

    @property
    def cards(self) -> Cards:
        return self.scroller.cards

    @property
    def rows(self) -> Rows:
        return self.cards.rows

    @property
    def bodies(self) -> Bodies:
        return self._bodies

    @property
    def in_view(self) -> range:
        rows, placed = self.rows, self.scroller.placed
        if not placed:
            return range(0)
        first, last = placed[0].spot.key, placed[-1].spot.key
        inside = rows.indices_in(last)
        end = int(inside[-1]) if len(inside) and slot_of(last) >= Slot.RUN else index_of(last)
        return range(index_of(first), min(end + 1, len(rows.plan.session.parts)))

    def refresh(self) -> None:
        self._is_stale, self._is_only_replanned = True, False
        self.changed.emit()

    def restyle(self) -> None:
        self._bodies = Bodies()
        self.refresh()

    def resize(self, size: QSizeF) -> None:
        self._scroller.size = size
        self.refresh()

    def show_sent(self, shown: bool) -> None:
        if best := self._worth_holding():
            self._hold(Spot(best.spot.key), max(best.box.top(), 0))
        self.shows_sent = shown
        self.refresh()

    def scroll(self, down_px: float) -> None:
        self.scroller.scroll(down_px)
        self.moved()

    def scroll_to(self, index: int) -> None:
        """Puts a part's row at the top, under its heading if it opens a turn."""
        if len(rows := self.rows):
            key = rows.nearest(key_of(index))
            above = rows.beside(key, -1)
            is_first = above is not None and slot_of(above) is Slot.HEADING
            self.scroller.go(Spot(above if above is not None and is_first else key))
            self.moved()

    def moved(self) -> None:
        """Call it when the reader has scrolled or chosen a row, so that this place is held."""
        self._is_holding = False
        self.changed.emit()

    def set_open(self, key: int, is_open: bool) -> None:
        """Opens or folds a row, whose first line stays where it is or comes into view."""
        rows, slot = self.rows, slot_of(key)
        shown = next((placed for placed in self.scroller.placed if placed.spot.key == key), None)
        if shown and (is_open or (shown.spot.strip == 0 and shown.box.top() >= 0)):
            self._hold(shown.spot, shown.box.top())
        else:
            self._hold(Spot(key), 0)
        if slot is Slot.RUN and is_open:
            self.folds.listed.add(index_of(key))
        elif slot is Slot.RUN:
            self.folds.forget(rows.leads_in(key).tolist())
        else:
            self.folds.set_open(NOTE if slot is Slot.NOTE else index_of(key), is_open)
            if slot is Slot.PART and rows.run_around(index_of(key)) is not None:
                self.folds.listed.add(index_of(key))
        self.refresh()

    def reveal(self, index: int, passage: Passage | None = None) -> None:
        """Unfolds a part or the note, and brings it into view."""
        if not self._skeleton.is_for(self._workspace.session, self._workspace.shows_history):
            self._rebuild()
        lead = NOTE if index == NOTE else int(self._skeleton.lead_of[index])
        placed, key = self._scroller.placed, key_of(index if self.shows_sent else lead)
        is_far = index != NOTE and not (placed and placed[0].spot.key <= key <= placed[-1].spot.key)
        if is_far:
            # Or else the place that is being left would be laid out once more.
            self._hold(Spot(key), round(self._scroller.size.height() * _REVEALED_AT))
        if is_far or (lead, None) != (self.folds.revealed, self.folds.as_plain):
            self.folds.revealed, self.folds.as_plain = lead, None
            self.refresh()
        if not len(self.rows):
            return
        if is_far and self.scroller.is_at_end:
            self.scroller.go_to_end()
        key = self.key_for(index)
        if passage and not self._show_passage(key, passage):
            self.folds.as_plain = passage.part
            self.refresh()
        if not (passage and self._show_passage(key, passage)):
            self.show_row(key)

    def key_for(self, index: int) -> int:
        """The row that shows a part or the note, or that stands for it."""
        rows = self.rows
        return rows.nearest(rows.note_key if index == NOTE else key_of(index))

    def show_row(self, key: int, *, gently: bool = False) -> None:
        """Scrolls until a row's start can be read; `gently`, by no more than that takes."""
        card, wanted = self.cards[key], 0.0
        most = self.scroller.size.height() * (1 - _REVEALED_AT if gently else 0.5)
        for number in range(len(card)):
            if (wanted := wanted + self.scroller.height_of(Spot(key, number))) > most:
                break
        self.show(Spot(key), 0, min(wanted, most), gently=gently)

    def show(self, spot: Spot, top_px: float, bottom_px: float, *, gently: bool = False) -> None:
        """Scrolls until a band is on screen, which is measured from the top of a strip."""
        scroller, height = self.scroller, self.scroller.size.height()
        if spot.strip and self.cards[spot.key].frame is Frame.PANEL:
            # The row's first line would stick at the top, and cover it.
            top_px -= scroller.height_of(Spot(spot.key))
        is_above = bool(scroller.placed) and spot < scroller.placed[0].spot
        if placed := scroller.find(spot):
            is_above = placed.box.top() + top_px < 0
            if not is_above and placed.box.top() + bottom_px <= height:
                return
        if not gently:
            scroller.go(spot, round(height * _REVEALED_AT - top_px))
        else:
            scroller.go(spot, round(-top_px if is_above else height - bottom_px - _MARGIN_PX))
        self.moved()

    def _follow_plan(self) -> None:
        self._is_only_replanned |= not self._is_stale
        self._is_stale = True
        self.replanned.emit()

    def _show_passage(self, key: int, passage: Passage) -> bool:
        stretch = passage.start, passage.end
        if not (found := self.cards[key].body_of(passage.part)):
            return False
        first, body = found
        number = number_showing(body.pieces, stretch)
        if number is None or not (shown := body[number].piece.text.showing([stretch])[0]):
            return False
        self.scroller.height_of(spot := Spot(key, first + number))
        line = body[number].box_of(shown[0][0])
        # Its row's first line says what it lies in, so that comes along if there is room.
        if number == 0 and not self.scroller.find(spot):
            self.show_row(key)
        self.show(spot, line.top(), line.bottom())
        return True

    def _hold(self, spot: Spot, y_px: float) -> None:
        self._scroller.hold(spot, y_px)
        self._is_holding = True

    def _worth_holding(self) -> Placed | None:
        """What is most likely being read: the current row, or else the first prompt or reply."""
        placed, current = self._scroller.placed, self._workspace.current
        middle = self._scroller.size.height() / 2

        def rank(each: Placed) -> tuple[bool, bool, bool]:
            is_text = isinstance(each.strip, Text)
            is_current = any(part.index == current for part in each.card.parts)
            is_lasting = each.card.is_lasting and is_text and each.box.top() < middle
            return is_current, is_lasting, is_current and is_text and each.card.is_spoken

        return max(placed, key=rank, default=None)

    def _cards(self) -> Cards:
        workspace, folds = self._workspace, self.folds
        found = self._finder.hit_counts > 0
        rows = (
            SentRows(self._skeleton, workspace.plan)
            if self.shows_sent
            else Rows(self._skeleton, workspace.plan, folds.opened - {NOTE}, folds.listed, found)
        )
        return Cards(workspace, rows, self._bodies, folds)

    def _rebuild(self) -> None:
        workspace, scroller, earlier = self._workspace, self._scroller, self._skeleton
        is_at_top = scroller.is_at_start and not workspace.selection
        if not (self._is_holding or is_at_top) and (best := self._worth_holding()):
            self._hold(best.spot, best.box.top())
        follows_end = scroller.is_at_end and not scroller.is_at_start
        session = workspace.session
        if not earlier.is_for(session, workspace.shows_history):
            self._skeleton = Skeleton(session, workspace.shows_history)
        if session is not earlier.session:
            self._carry_over(earlier.session)
        earlier_cards, scroller.cards = scroller.cards, self._cards()
        if self._is_only_replanned:
            scroller.cards.take_over(earlier_cards)
        if follows_end and len(session.parts) > len(earlier.session.parts):
            scroller.go_to_end()
        elif is_at_top and session is not earlier.session and len(rows := scroller.cards.rows):
            scroller.hold(Spot(rows.key_at(0)), 0)
        scroller.lay_out()

    def _carry_over(self, earlier: Session) -> None:
        new_index = partial(_index_in, self._workspace.session, earlier)
        self.folds, self._bodies = self.folds.renumbered(new_index), Bodies()
        key, strip = self._scroller.anchor
        index, parts = new_index(index_of(key)), self._workspace.session.parts
        is_hidden = index is not None and index >= 0 and not parts[index].live
        if is_hidden and not self._workspace.shows_history:
            # A batch has cut it, so the next message that stayed takes its place.
            later = (new_index(part.index) for part in earlier.live if part.index > index_of(key))
            if stayed := next((at for at in later if at is not None and parts[at].live), None):
                self._scroller.anchor = Spot(key_of(stayed))
                return
        if index is not None:
            self._scroller.anchor = Spot(key_of(index, slot_of(key)), strip)


def _index_in(session: Session, earlier: Session, index: int) -> int | None:
    if not 0 <= index < len(earlier.parts):
        return NOTE if index == NOTE else None
    part = same_part(session, earlier.parts[index])
    return part.index if part else None
