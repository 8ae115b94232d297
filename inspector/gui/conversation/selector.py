"""Keeps the conversation's current row and selected text in step with the workspace."""

import re
from collections.abc import Iterable

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QApplication

from inspector.gui.conversation.content.rows import Slot, index_of, slot_of
from inspector.gui.conversation.content.strips import Text
from inspector.gui.conversation.highlight import Caret, Highlight, unit_beside
from inspector.gui.conversation.painting import Attention
from inspector.gui.conversation.scroller import Spot
from inspector.gui.conversation.transcript import Transcript
from inspector.gui.state.workspace import Workspace
from inspector.model import Part
from inspector.pruning import NOTE


class Selector(QObject):
    changed = Signal()

    def __init__(self, workspace: Workspace, transcript: Transcript) -> None:
        super().__init__(transcript)
        self._workspace, self._transcript = workspace, transcript
        self.attention = Attention()
        self._chosen: int | None = None
        self._range_start: int | None = None
        self._is_publishing = False
        self._to_reveal = workspace.current
        self._followed: tuple[object, ...] = ()
        workspace.selection_changed.connect(self._follow)
        workspace.passage_changed.connect(self._follow)
        workspace.reveal_requested.connect(self._ask_to_reveal)

    @property
    def current(self) -> int | None:
        """The key of the row that the keyboard is on."""
        rows, current = self._transcript.rows, self._workspace.current
        if not len(rows):
            return None
        if self._chosen is not None:
            return rows.nearest(self._chosen)
        return None if current is None else self._transcript.key_for(current)

    def catch_up(self) -> None:
        """Reveals what was chosen elsewhere. A hidden view leaves that until it is shown."""
        index, self._to_reveal = self._to_reveal, None
        if index is not None and index < len(self._workspace.session.parts):
            passage = self._workspace.passage
            is_inside = passage and passage.part.index == index
            self._transcript.reveal(index, passage if is_inside else None)
        self.attention.current = self.current
        highlight, transcript = self.attention.highlight, self._transcript
        for key, strip in (caret.spot for caret in highlight or ()):
            if key not in transcript.rows or strip >= len(transcript.cards[key]):
                self.attention.highlight = None

    def forget_reveal(self) -> None:
        self._to_reveal = None

    def choose(self, key: int, part: Part | None = None) -> None:
        """Selects a row, or one part of it."""
        self._range_start = key
        self._publish([part.index] if part else self._indices_in(key), key)

    def extend_to(self, key: int) -> None:
        rows, start = self._transcript.rows, self._range_start
        start = self.current if start is None else rows.nearest(start)
        self._range_start = start = key if start is None else start
        first, last = sorted(map(rows.position_of, (start, key)))
        # A heading stands for its whole turn, which would reach past the range.
        keys = (k for k in rows.keys[first : last + 1].tolist() if slot_of(k) is not Slot.HEADING)
        whole = self._indices_in(start) if slot_of(start) is Slot.HEADING else []
        shown = (index for k in keys for index in self._indices_in(k))
        self._publish([*whole, *shown, *rows.passed_over(*sorted((start, key))).tolist()], key)

    def toggle(self, key: int) -> None:
        own, selection = set(self._indices_in(key)), self._workspace.selection
        self._publish(selection - own if own <= selection else selection | own, key)

    def is_selected(self, key: int) -> bool:
        selection, own = self._workspace.selection, self._indices_in(key)
        return selection.issuperset(own) and bool(own)

    def step(self, direction: int, *, extends: bool = False) -> None:
        """Goes to the next row, once the rest of this one has been scrolled through."""
        transcript, key = self._transcript, self.current
        scroller = transcript.scroller
        if not scroller.placed:
            return
        edge = scroller.placed[-1 if direction > 0 else 0]
        if not extends and key not in {placed.spot.key for placed in scroller.placed}:
            self.go_to(scroller.placed[0 if direction > 0 else -1].spot.key)
        elif not extends and key == edge.spot.key and scroller.runs_on(direction):
            transcript.scroll(direction * min(scroller.size.height() / 3, 120))
        elif key is not None and (following := transcript.rows.beside(key, direction)) is not None:
            (self.extend_to if extends else self.choose)(following)
            transcript.show_row(following, gently=True)

    def step_turn(self, direction: int) -> None:
        transcript = self._transcript
        placed, outline = transcript.scroller.placed, transcript.rows.skeleton.outline
        if not (placed and outline.turns):
            return
        on_screen = {each.spot.key for each in placed}
        here = self.current if self.current in on_screen else None
        position = outline.position_of(index_of(placed[0].spot.key if here is None else here))
        head = outline.turns[position].head.index
        is_past_head = here is not None and here > transcript.key_for(head)
        position += direction + (direction < 0 and is_past_head)
        if 0 <= position < len(outline.turns):
            self.choose(transcript.key_for(head := outline.turns[position].head.index))
            transcript.scroll_to(head)

    def go_to(self, key: int) -> None:
        self.choose(key)
        self._transcript.show_row(key, gently=True)

    def go_to_end(self, position: int) -> None:
        if len(rows := self._transcript.rows):
            self.go_to(rows.key_at(position))
            if position < 0:
                self._transcript.scroller.go_to_end()
                self._transcript.moved()

    def set_open(self, is_open: bool | None) -> None:
        """Opens or folds the current row; None switches. From a folded row, folding goes up."""
        if (key := self.current) is None:
            return
        transcript, card = self._transcript, self._transcript.cards[key]
        if card.is_open is not None and card.is_open is not is_open:
            self.fold(key, not card.is_open)
        elif is_open is False and card.is_in_run:
            self.go_to(transcript.rows.run_around(index_of(key)) or key)

    def fold(self, key: int, is_open: bool) -> None:
        self.attention.highlight = None
        self._transcript.set_open(key, is_open)
        if is_open and not self._transcript.cards[key].is_spoken:
            self._transcript.show_row(key, gently=True)

    def highlight(self, highlight: Highlight | None) -> None:
        """Selects text, and offers it as the passage if it is one."""
        has_text = highlight and highlight.anchor != highlight.head
        passage = highlight.passage(self._transcript.scroller) if highlight and has_text else None
        if highlight and passage and self._workspace.current != passage.part.index:
            self.choose(highlight.head.spot.key, passage.part)
        self._is_publishing = True
        self._workspace.select_passage(passage)
        self._is_publishing = False
        self.attention.highlight = highlight if has_text else None
        self.changed.emit()

    def step_text(self, unit: re.Pattern[str], direction: int, *, extends: bool = False) -> None:
        """Selects the next word or paragraph of the current row, or takes it in."""
        if (key := self.current) is None:
            return
        transcript, earlier = self._transcript, self.attention.highlight
        if transcript.cards[key].is_open is False and slot_of(key) is not Slot.RUN:
            transcript.set_open(key, True)
        caret = Caret(Spot(key))
        if earlier:
            caret = earlier.head if extends else (max if direction > 0 else min)(earlier)
        found = unit_beside(transcript.scroller, caret, unit, direction if earlier else 1)
        if found is None:
            return
        if earlier and extends:
            found = Highlight(earlier.anchor, found.head if direction > 0 else found.anchor)
        self.highlight(found)
        spot = found.head.spot
        if isinstance(strip := transcript.cards[spot.key][spot.strip], Text):
            transcript.scroller.height_of(spot)
            line = strip.box_of(found.head.offset)
            transcript.show(spot, line.top(), line.bottom(), gently=True)

    def copy(self) -> None:
        """Copies the selected text, or else the selected messages."""
        workspace, highlight = self._workspace, self.attention.highlight
        if highlight:
            text = highlight.text(self._transcript.scroller)
        elif workspace.passage:
            text = workspace.passage.text
        elif workspace.current == NOTE and workspace.plan.note:
            text = workspace.plan.note.text
        else:
            text = "\n\n".join(part.text for part in workspace.selected_parts)
        if text:
            QApplication.clipboard().setText(text)

    def _indices_in(self, key: int) -> list[int]:
        indices: list[int] = self._transcript.rows.indices_in(key).tolist()
        return indices

    def _publish(self, indices: Iterable[int], key: int) -> None:
        workspace, selection = self._workspace, frozenset(indices)
        own = next((index for index in self._indices_in(key) if index in selection), None)
        self._chosen, self.attention.highlight, self._is_publishing = key, None, True
        workspace.select(selection, NOTE if slot_of(key) is Slot.NOTE else own)
        workspace.select_passage(None)
        if own is not None:
            workspace.reveal_requested.emit(own)
        self._is_publishing = False
        self._transcript.moved()

    def _follow(self) -> None:
        """Reveals a new choice. The same one is announced again each time that the file grows."""
        workspace, earlier = self._workspace, self._followed
        current, passage = workspace.current, workspace.passage
        part_id = current if current in (None, NOTE) else workspace.session.parts[current or 0].id
        self._followed = part_id, len(workspace.selection), passage and passage[1:]
        if self._is_publishing:
            return
        self._chosen = self._range_start = self.attention.highlight = None
        if self._followed[:2] != earlier[:2] or (passage and self._followed != earlier):
            self._to_reveal = passage.part.index if passage else current
        self.changed.emit()

    def _ask_to_reveal(self, index: int) -> None:
        if not self._is_publishing:
            self._to_reveal = index
            self.changed.emit()
