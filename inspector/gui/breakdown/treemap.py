"""Groups as tiles whose area is their tokens, each divided into its messages."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import squarify
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QBrush, QColor, QHelpEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QToolTip, QWidget

from inspector.analysis.usage import CATEGORY_HINTS, Context, Group, Grouping, Member
from inspector.gui.widgets.builders import elision_for, tooltip
from inspector.gui.widgets.theme import blend, ink_on, small_font, theme
from inspector.model.labels import KIND_NAMES, compact_number, describe
from inspector.pruning import Plan

# Anything smaller is merged, so the cost of painting does not grow with the session.
_LEAST_TILE_PX2 = 220
_LEAST_LABELLED_PX = 44
_GAP_PX = 2


class Tile(NamedTuple):
    box: QRectF
    group: Group | None
    """None for the groups that are too small to draw."""
    members: Sequence[Member]
    tokens: int
    is_heading: bool = False


def _divided(box: QRectF, sizes: Sequence[int]) -> list[QRectF]:
    """A box for each size that can be seen, and a last one for all the others if there are any."""
    area, total = box.width() * box.height(), sum(sizes)
    if box.isEmpty() or not total:
        return []
    shown = [size for size in sizes if size * area >= _LEAST_TILE_PX2 * total]
    if rest := total - sum(shown):
        shown.append(rest)
    areas = squarify.normalize_sizes(shown, box.width(), box.height())
    boxes = squarify.squarify(areas, box.x(), box.y(), box.width(), box.height())
    # On whole pixels, so that every gap is as wide as the next.
    corners = ((b["x"], b["y"], b["x"] + b["dx"], b["y"] + b["dy"]) for b in boxes)
    rounded = (tuple(map(round, each)) for each in corners)
    return [QRectF(left, top, right - left, bottom - top) for left, top, right, bottom in rounded]


class Treemap(QWidget):
    """Draws the tiles and answers the pointer. The table beside it serves the keyboard."""

    picked = Signal(object)
    opened = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._context: Context | None = None
        self._groups: list[Group] = []
        self._plan: Plan | None = None
        self._selection: Collection[int] = ()
        self._tiles: list[Tile] = []
        self._laid_out_in: QRectF | None = None
        self.setFont(small_font())
        self.setMinimumSize(160, 60)
        self.setAccessibleName("Treemap of the context")

    def show_groups(self, context: Context, groups: list[Group]) -> None:
        self._context, self._groups = context, [group for group in groups if group.tokens]
        self._laid_out_in = None
        self.update()

    def show_state(self, plan: Plan | None, selection: Collection[int]) -> None:
        self._plan, self._selection = plan, selection
        self.update()

    @property
    def tiles(self) -> list[Tile]:
        if self._laid_out_in != QRectF(self.rect()):
            self._laid_out_in = QRectF(self.rect())
            self._tiles = self._lay_out(self._laid_out_in)
        return self._tiles

    def tile_at(self, point: QPointF) -> Tile | None:
        return next((tile for tile in self.tiles if tile.box.contains(point)), None)

    def _lay_out(self, area: QRectF) -> list[Tile]:
        tiles: list[Tile] = []
        boxes = _divided(area, [group.tokens for group in self._groups])
        for position, outer in enumerate(boxes):
            box = outer.adjusted(1, 1, -_GAP_PX, -_GAP_PX)
            if position == len(boxes) - 1 < len(self._groups) - 1:
                rest = self._groups[position:]
                members = [member for group in rest for member in group.members]
                tiles.append(Tile(box, None, members, sum(group.tokens for group in rest)))
            else:
                tiles += self._tiles_of(self._groups[position], box)
        return tiles

    def _tiles_of(self, group: Group, box: QRectF) -> list[Tile]:
        heading_px = self.fontMetrics().height() + 3
        is_small = box.width() < _LEAST_LABELLED_PX or box.height() < 2.2 * heading_px
        if is_small or len(group.members) < 2 or self._context is None:
            return [Tile(box, group, group.members, group.tokens)]
        heading = QRectF(box.left(), box.top(), box.width(), heading_px)
        tiles = [Tile(heading, group, group.members, group.tokens, is_heading=True)]
        sizes = [m.share_of(self._context.tokens[m.part.index]) for m in group.members]
        boxes = _divided(box.adjusted(0, heading_px, 0, 0), sizes)
        for position, inner in enumerate(boxes):
            span = slice(position, None if position == len(boxes) - 1 else position + 1)
            tiles.append(Tile(inner, group, group.members[span], sum(sizes[span])))
        return tiles

    def _tokens_after(self, tile: Tile) -> int:
        if self._plan is None or not tile.members:
            return tile.tokens
        after = self._plan.part_tokens
        return sum(member.share_of(int(after[member.part.index])) for member in tile.members)

    def _name(self, tile: Tile) -> str:
        if tile.group is None or self._context is None:
            return "The rest"
        if tile.members is tile.group.members:
            return tile.group.name
        if len(tile.members) > 1:
            return f"{len(tile.members):,} more"
        part = tile.members[0].part
        if part.tool and tile.group.key.startswith(Grouping.FILE):
            return f"{part.tool.name} #{part.number}"
        return describe(part, self._context.session.working_folder)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            for tile in self.tiles:
                (self._paint_heading if tile.is_heading else self._paint_tile)(painter, tile)
            painter.setPen(QPen(QColor(theme().text), 2, j=Qt.PenJoinStyle.MiterJoin))
            for box in self._selected_boxes():
                painter.drawRect(box.toRect())

    def _selected_boxes(self) -> list[QRectF]:
        """One outline for a whole group, else one for each of its tiles."""
        boxes: list[QRectF] = []
        whole: Group | None = None
        for tile in self.tiles:
            if whole is not None and tile.group is whole:
                boxes[-1] = boxes[-1].united(tile.box)
            elif tile.members and all(m.part.index in self._selection for m in tile.members):
                boxes.append(tile.box)
                whole = tile.group if tile.is_heading else None
        return boxes

    def _paint_heading(self, painter: QPainter, tile: Tile) -> None:
        painter.fillRect(tile.box.toRect(), QColor(theme().border))
        painter.setFont(small_font(bold=True))
        painter.setPen(QColor(theme().text))
        line, size = tile.box.adjusted(4, 0, -4, 0), compact_number(tile.tokens)
        size_px = painter.fontMetrics().horizontalAdvance(size) + 6
        if line.width() > 2.5 * size_px:
            painter.drawText(
                line, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, size
            )
            line.setRight(line.right() - size_px)
        _draw_line(painter, line, self._name(tile))
        painter.setFont(self.font())

    def _paint_tile(self, painter: QPainter, tile: Tile) -> None:
        colours = theme()
        category = tile.group.category if tile.group else "unknown"
        if tile.group and tile.members and tile.members is not tile.group.members:
            category = tile.members[0].part.kind
        colour, box = QColor(colours.categories[category]), tile.box.adjusted(0, 1, -1, 0)
        painter.fillRect(box.toRect(), colour)
        cut, faint = QRectF(box), blend(colours.card, colour, 0.22)
        cut.setHeight(box.height() * max(0, 1 - self._tokens_after(tile) / max(1, tile.tokens)))
        if cut.height() >= 1:
            painter.fillRect(cut.toRect(), faint)
            hatching = QBrush(blend(colours.card, colour, 0.55), Qt.BrushStyle.BDiagPattern)
            painter.fillRect(cut.toRect(), hatching)
        if box.width() < _LEAST_LABELLED_PX:
            return
        line_px = painter.fontMetrics().height()
        lines = (self._name(tile), compact_number(tile.tokens))
        for number, text in enumerate(lines[: int((box.height() - 2) // line_px)]):
            line = QRectF(box.x() + 4, box.y() + 2 + number * line_px, box.width() - 7, line_px)
            is_hatched = line.center().y() < cut.bottom()
            if line.top() < cut.bottom() < line.bottom():
                # No one ink can be read on both grounds.
                strip = QRectF(box.x(), line.y(), box.width(), line_px).toRect()
                painter.fillRect(strip, faint if is_hatched else colour)
            painter.setPen(QColor(colours.text) if is_hatched else ink_on(colour))
            _draw_line(painter, line, text)

    def hover_lines(self, tile: Tile) -> tuple[str, ...]:
        after = self._tokens_after(tile)
        size = f"{tile.tokens:,}{'' if after == tile.tokens else f' → {after:,}'} tokens"
        if tile.group and tile.members is tile.group.members:
            about = f"{size}, {tile.group.remark}"
            return self._name(tile), about, CATEGORY_HINTS.get(tile.group.category, "")
        if len(tile.members) == 1:
            part = tile.members[0].part
            size = f"#{part.number}  {KIND_NAMES[part.kind]} · {size}"
        return self._name(tile), size

    def event(self, event: QEvent) -> bool:
        if not isinstance(event, QHelpEvent):
            return super().event(event)
        tile = self.tile_at(QPointF(event.pos()))
        QToolTip.showText(event.globalPos(), tooltip(*self.hover_lines(tile)) if tile else "", self)
        return True

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if tile := self.tile_at(event.position()):
            self.picked.emit(tile)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if tile := self.tile_at(event.position()):
            self.picked.emit(tile)
            self.opened.emit()


def _draw_line(painter: QPainter, box: QRectF, text: str) -> None:
    fitted = painter.fontMetrics().elidedText(text, elision_for(text), int(box.width()))
    painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, fitted)
