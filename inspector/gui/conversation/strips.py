"""What a row is stacked from: lines, pieces of text, pictures and gaps."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import (
    QAbstractTextDocumentLayout,
    QColor,
    QFont,
    QFontMetricsF,
    QImage,
    QPainter,
    QPalette,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextOption,
)
from PySide6.QtWidgets import QApplication

from inspector.gui.conversation.pieces import Piece
from inspector.gui.detail.rich_text import Sheet, gap_px
from inspector.gui.detail.traced_text import Range
from inspector.gui.widgets.builders import directed
from inspector.gui.widgets.theme import code_font, icon, small_font, theme, translucent
from inspector.model import Part

_ICON_PX, _SCISSORS_PX, _SPACE_PX, _BUTTON_PADDING_PX = 16, 12, 8, 7
_LEAST_TITLE_SHARE = 0.55
_MOST_PICTURE_PX = 320
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine

Marks = Sequence[tuple[Range, QTextCharFormat]]


class Strip:
    """By itself, a gap."""

    part: Part | None = None

    def __init__(self, height_px: float = 0) -> None:
        self._height_px = height_px

    def height(self, width_px: float) -> float:
        return self._height_px


class Button(NamedTuple):
    text: str
    hint: str
    is_quiet: bool = False
    """It shows only on the row that has the pointer or the keyboard."""


class Words(NamedTuple):
    text: str
    colour: str


class _Face(NamedTuple):
    font: QFont
    metrics: QFontMetricsF


@cache
def _faces(application_font: str) -> tuple[_Face, _Face, _Face]:
    """The usual face, the bold one and the small one."""
    bold = QApplication.font()
    bold.setWeight(QFont.Weight.DemiBold)
    usual, bold, small = QApplication.font(), bold, small_font()
    return (
        _Face(usual, QFontMetricsF(usual)),
        _Face(bold, QFontMetricsF(bold)),
        _Face(small, QFontMetricsF(small)),
    )


@dataclass(eq=False)
class Line(Strip):
    """One line of our own words. What does not fit gives way, the reason first."""

    name: str = ""
    title: str = ""
    sign: Words | None = None
    """An icon's name, and its colour."""
    is_open: bool | None = None
    """None if there is nothing to open."""
    reason: Words | None = None
    figures: list[Words] = field(default_factory=list)
    buttons: list[Button] = field(default_factory=list)
    is_faint: bool = False
    is_ruled: bool = False
    is_cut: bool = False
    """Scissors stand ahead of its reason."""
    part: Part | None = None

    def __post_init__(self) -> None:
        self._usual, self._bold, self._small = _faces(QApplication.font().key())

    @property
    def spoken(self) -> str:
        told = (words.text for words in (self.reason, *self.figures) if words)
        state = {True: "open", False: "folded", None: ""}[self.is_open]
        return ", ".join(filter(None, (f"{self.name} {self.title}".strip(), *told, state)))

    def height(self, width_px: float) -> float:
        return round(self._usual.metrics.height() * 1.5)

    def button_boxes(self, box: QRectF, is_active: bool) -> list[tuple[Button, QRectF]]:
        right, boxes = box.right(), []
        for button in reversed(self.buttons):
            if is_active or not button.is_quiet:
                width = self._small.metrics.horizontalAdvance(button.text) + 2 * _BUTTON_PADDING_PX
                boxes.append(
                    (button, QRectF(right - width, box.top() + 2, width, box.height() - 4))
                )
                right -= width + 2
        return boxes

    def paint(
        self, painter: QPainter, box: QRectF, is_active: bool, pointer: QPointF | None
    ) -> None:
        colours, room = theme(), QRectF(box)
        for button, place in self.button_boxes(box, is_active):
            if pointer is not None and place.contains(pointer):
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(translucent(colours.accent, 0.16))
                painter.drawRoundedRect(place, 5, 5)
            inside = place.adjusted(_BUTTON_PADDING_PX, 0, 0, 0)
            _write(painter, inside, Words(button.text, colours.accent), self._small)
            room.setRight(place.left() - 2)
        for figure in reversed(self.figures):
            left = room.right() - self._small.metrics.horizontalAdvance(figure.text)
            _write(painter, QRectF(left, box.top(), box.width(), box.height()), figure, self._small)
            room.setRight(left - _SPACE_PX)
        if self.is_open is not None:
            _draw_sign(
                painter, room, f"chevron-{'down' if self.is_open else 'right'}", colours.muted
            )
        if self.sign:
            _draw_sign(painter, room, *self.sign)
            room.setLeft(room.left() + 3)
        self._paint_words(painter, room)

    def _paint_words(self, painter: QPainter, room: QRectF) -> None:
        colours = theme()
        ink, face = (colours.muted, self._usual) if self.is_faint else (colours.text, self._bold)
        if self.is_faint and self.title and self.name:
            face = self._bold
        room.setLeft(room.left() + _write(painter, room, Words(self.name, ink), face))
        wanted = self._small.metrics.horizontalAdvance(self.reason.text) if self.reason else 0
        wanted += _SCISSORS_PX + 3 if self.is_cut else 0
        most = max(room.width() - wanted - 2 * _SPACE_PX, room.width() * _LEAST_TITLE_SHARE)
        for_title = QRectF(room.left(), room.top(), most if wanted else room.width(), room.height())
        title = Words(self.title, colours.muted if self.name else ink)
        room.setLeft(room.left() + _write(painter, for_title, title, self._usual))
        if self.reason:
            if self.name or self.title:
                room.setLeft(max(room.left(), room.right() - wanted - 1))
            if self.is_cut and room.width() > _SCISSORS_PX:
                _draw_sign(painter, room, "content-cut", colours.warning, _SCISSORS_PX)
            _write(painter, room, self.reason, self._small)
        elif self.is_ruled and room.width() > 0:
            rule = QRectF(room.left(), round(room.center().y()), room.width(), 1)
            painter.fillRect(rule, QColor(colours.border))


def _draw_sign(
    painter: QPainter, room: QRectF, name: str, colour: str, side_px: int = _ICON_PX
) -> None:
    top = round(room.center().y() - side_px / 2)
    icon(name, colour).paint(painter, round(room.left()), top, side_px, side_px)
    room.setLeft(room.left() + side_px + 3)


def _write(painter: QPainter, room: QRectF, words: Words, face: _Face) -> float:
    """Writes as much as fits, and returns the width that it took with a space after it."""
    if not words.text or room.width() <= 0:
        return 0
    text = face.metrics.elidedText(words.text, Qt.TextElideMode.ElideRight, room.width())
    painter.setFont(face.font)
    painter.setPen(QColor(words.colour))
    painter.drawText(room, _LEFT, directed(text))
    return face.metrics.horizontalAdvance(text) + _SPACE_PX


class Text(Strip):
    """A piece of text. It is laid out when it is first measured."""

    def __init__(self, piece: Piece, part: Part | None) -> None:
        self.piece, self.part = piece, part
        self._top_px = gap_px(piece.earlier, piece.blocks[0]) if piece.earlier else 0
        self.is_coloured = not any(block.language for block in piece.blocks)
        self.marks: tuple[object, Marks] = None, ()
        """What shades it, and the state that this was worked out for."""

    @cached_property
    def _document(self) -> QTextDocument:
        document, option = QTextDocument(undoRedoEnabled=False, documentMargin=0), QTextOption()
        option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        option.setTabStopDistance(4 * QFontMetricsF(code_font()).horizontalAdvance(" "))
        document.setDefaultTextOption(option)
        return document

    @cached_property
    def _sheet(self) -> Sheet:
        return Sheet(self._document, self.piece.blocks)

    @cached_property
    def _colouring(self) -> Iterator[None]:
        return self._sheet.colouring()

    def colour_until(self, deadline: float) -> bool:
        """Colours its code until `time.perf_counter` reaches the deadline; True when it is done."""
        cursor = QTextCursor(self._document)
        cursor.beginEditBlock()
        self.is_coloured = all(time.perf_counter() < deadline for _ in self._colouring)
        cursor.endEditBlock()
        return self.is_coloured

    def height(self, width_px: float) -> float:
        document = self._sheet.document
        if document.textWidth() != width_px:
            document.setTextWidth(width_px)
        return round(document.size().height()) + self._top_px

    def offset_at(self, point: QPointF) -> int:
        """The place in the piece's text that is nearest to a point within the strip."""
        layout, inside = self._document.documentLayout(), point - QPointF(0, self._top_px)
        return self._sheet.offset_at(max(layout.hitTest(inside, Qt.HitTestAccuracy.FuzzyHit), 0))

    def box_of(self, offset: int) -> QRectF:
        """Where a character starts, within the strip."""
        cursor = self._sheet.cursor_over((offset, offset))
        block, position = cursor.block(), cursor.positionInBlock()
        corner = self._document.documentLayout().blockBoundingRect(block).topLeft()
        line = block.layout().lineForTextPosition(position)
        left: float = line.cursorToX(position)[0]  # type: ignore[index]
        return QRectF(left, line.y() + self._top_px, 1, line.height()).translated(corner)

    def hint_at(self, point: QPointF) -> str:
        """The address of the link at a point, if there is one."""
        return self._document.documentLayout().formatAt(point).toCharFormat().toolTip()

    def paint(self, painter: QPainter, box: QRectF, seen: QRectF, marks: Marks) -> None:
        context, selections = QAbstractTextDocumentLayout.PaintContext(), []
        for shown, style in marks:
            selection = QAbstractTextDocumentLayout.Selection()
            selection.cursor, selection.format = self._sheet.cursor_over(shown), style
            selections.append(selection)
        corner = box.topLeft() + QPointF(0, self._top_px)
        context.selections, context.clip = selections, seen.translated(-corner)
        context.palette.setColor(QPalette.ColorRole.Text, QColor(theme().text))
        painter.save()
        painter.translate(corner)
        self._document.documentLayout().draw(painter, context)
        painter.restore()


class Picture(Strip):
    """Shrinks its image to fit, and never enlarges it."""

    def __init__(self, image: QImage, part: Part) -> None:
        self.image = self._scaled = image
        self.part = part

    def height(self, width_px: float) -> float:
        return round(self._size(width_px).height()) + _SPACE_PX

    def paint(self, painter: QPainter, box: QRectF) -> None:
        size = self._size(box.width())
        pixels = (size * painter.device().devicePixelRatio()).toSize()
        if self._scaled.size() != pixels:
            self._scaled = self.image.scaled(
                pixels, mode=Qt.TransformationMode.SmoothTransformation
            )
        painter.drawImage(QRectF(box.topLeft() + QPointF(0, _SPACE_PX / 2), size), self._scaled)

    def _size(self, width_px: float) -> QSizeF:
        whole = QSizeF(self.image.size())
        room = whole.boundedTo(QSizeF(width_px, _MOST_PICTURE_PX))
        return whole.scaled(room, Qt.AspectRatioMode.KeepAspectRatio)
