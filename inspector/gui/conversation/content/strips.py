"""What a row is stacked from: lines, pieces of text, pictures and gaps."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from math import inf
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
    QPixmap,
    QStaticText,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextOption,
)
from PySide6.QtWidgets import QApplication

from inspector.gui.conversation.content.pieces import Piece
from inspector.gui.detail.rich_text import Sheet, gap_px
from inspector.gui.detail.traced_text import Range
from inspector.gui.widgets.builders import directed, elision_for
from inspector.gui.widgets.glyphs import glyph_pixmap
from inspector.gui.widgets.theme import code_font, small_font, theme, translucent
from inspector.model import Part

_ICON_PX, _SCISSORS_PX, _SPACE_PX, _BUTTON_PADDING_PX = 16, 12, 8, 7
_LEAST_TITLE_SHARE = 0.55
_MOST_PICTURE_PX = 320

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


class _Face:
    def __init__(self, font: QFont) -> None:
        self.font, self.metrics = font, QFontMetricsF(font)
        self.height_px = self.metrics.height()


@cache
def _faces() -> tuple[_Face, _Face, _Face]:
    """The usual face, the bold one and the small one."""
    bold = QApplication.font()
    bold.setWeight(QFont.Weight.DemiBold)
    return _Face(QApplication.font()), _Face(bold), _Face(small_font())


@lru_cache(maxsize=1000)
def _fitted(text: str, face: _Face, most_px: float = inf) -> tuple[QStaticText, float]:
    """Shapes as much of a text as fits, which is most of the work of painting it."""
    if most_px < inf:
        text = face.metrics.elidedText(text, elision_for(text), most_px)
    shaped = QStaticText(directed(text))
    shaped.setTextFormat(Qt.TextFormat.PlainText)
    shaped.prepare(font=face.font)
    return shaped, shaped.size().width()


@cache
def _sign_pixmap(sign: Words, side_px: int, pixel_ratio: float) -> QPixmap:
    pixmap = glyph_pixmap(*sign, round(side_px * pixel_ratio))
    pixmap.setDevicePixelRatio(pixel_ratio)
    return pixmap


class _Pen:
    """Writes along one line, inwards from both of its ends."""

    def __init__(self, painter: QPainter, box: QRectF) -> None:
        self._painter, self.middle = painter, box.center().y()
        self.left, self.right = box.left(), box.right()

    @property
    def room(self) -> float:
        return self.right - self.left

    def write(self, words: Words, face: _Face, most_px: float = inf) -> None:
        most_px = min(most_px, self.room)
        if words.text and most_px > 0:
            shaped, width = _fitted(words.text, face)
            if width > most_px + 1:
                shaped, width = _fitted(words.text, face, most_px)
            self._draw(shaped, self.left, face, words.colour)
            self.left += width + _SPACE_PX

    def write_at_end(self, words: Words, face: _Face, gap_px: float) -> None:
        shaped, width = _fitted(words.text, face)
        self._draw(shaped, self.right - width, face, words.colour)
        self.right -= width + gap_px

    def draw_sign(self, sign: Words, side_px: int = _ICON_PX, gap_px: float = 3) -> None:
        pixmap = _sign_pixmap(sign, side_px, self._painter.device().devicePixelRatio())
        self._painter.drawPixmap(round(self.left), round(self.middle - side_px / 2), pixmap)
        self.left += side_px + gap_px

    def _draw(self, shaped: QStaticText, left: float, face: _Face, colour: str) -> None:
        self._painter.setFont(face.font)
        self._painter.setPen(QColor(colour))
        self._painter.drawStaticText(round(left), round(self.middle - face.height_px / 2), shaped)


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
        self._usual, self._bold, self._small = _faces()

    @property
    def spoken(self) -> str:
        told = (words.text for words in (self.reason, *self.figures) if words)
        state = {True: "open", False: "folded", None: ""}[self.is_open]
        return ", ".join(filter(None, (f"{self.name} {self.title}".strip(), *told, state)))

    def height(self, width_px: float) -> float:
        return round(self._usual.height_px * 1.5)

    def button_boxes(self, box: QRectF, is_active: bool) -> list[tuple[Button, QRectF]]:
        """From right to left. The last button's text ends where the figures of other lines do."""
        right, top, boxes = box.right() + _BUTTON_PADDING_PX, box.top() + 2, []
        for button in reversed(self.buttons):
            if is_active or not button.is_quiet:
                width = _fitted(button.text, self._small)[1] + 2 * _BUTTON_PADDING_PX
                right -= width
                boxes.append((button, QRectF(right, top, width, box.height() - 4)))
        return boxes

    def paint(
        self, painter: QPainter, box: QRectF, is_active: bool, pointer: QPointF | None
    ) -> None:
        colours, pen = theme(), _Pen(painter, box)
        for button, place in self.button_boxes(box, is_active):
            if pointer is not None and place.contains(pointer):
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(translucent(colours.accent, 0.16))
                painter.drawRoundedRect(place, 5, 5)
            pen.write_at_end(
                Words(button.text, colours.accent), self._small, 2 * _BUTTON_PADDING_PX
            )
        for figure in reversed(self.figures):
            pen.write_at_end(figure, self._small, _SPACE_PX)
        if self.is_open is not None:
            pen.draw_sign(Words("chevron-down" if self.is_open else "chevron-right", colours.muted))
        if self.sign:
            pen.draw_sign(self.sign, gap_px=6)
        self._paint_words(pen)
        if self.is_ruled and not self.reason and pen.room > 0:
            painter.fillRect(
                QRectF(pen.left, round(pen.middle), pen.room, 1), QColor(colours.border)
            )

    def _paint_words(self, pen: _Pen) -> None:
        colours = theme()
        ink = colours.muted if self.is_faint else colours.text
        pen.write(
            Words(self.name, ink), self._usual if self.is_faint and not self.title else self._bold
        )
        title = Words(self.title, colours.muted if self.name else ink)
        if self.reason is None:
            pen.write(title, self._usual)
            return
        wanted = _fitted(self.reason.text, self._small)[1] + (_SCISSORS_PX + 3) * self.is_cut
        pen.write(
            title,
            self._usual,
            max(pen.room - wanted - 2 * _SPACE_PX, pen.room * _LEAST_TITLE_SHARE),
        )
        if self.name or self.title:
            pen.left = max(pen.left, pen.right - wanted)
        if self.is_cut and pen.room > _SCISSORS_PX:
            pen.draw_sign(Words("content-cut", colours.warning), _SCISSORS_PX)
        pen.write(self.reason, self._small)


class Text(Strip):
    """A piece of text. It is laid out when it is first measured."""

    def __init__(self, piece: Piece, part: Part | None) -> None:
        self.piece, self.part, self._width_px = piece, part, 0.0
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
        if width_px != self._width_px:
            self._width_px, document = width_px, self._sheet.document
            document.setTextWidth(width_px)
            self._height_px = round(document.size().height()) + self._top_px
        return self._height_px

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
