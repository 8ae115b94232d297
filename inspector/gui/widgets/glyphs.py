"""Draws icons from the Material Design font that qtawesome ships.

qtawesome's own loader would import qtpy and read twelve fonts, which slows every launch.
"""

from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import cast

import orjson
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QPainter, QPixmap

_GLYPH_SHARE = 0.875


def glyph_pixmap(name: str, colour: str, side_px: int) -> QPixmap:
    family, codes = _icon_font()
    font, pixmap = QFont(family), QPixmap(side_px, side_px)
    font.setPixelSize(round(side_px * _GLYPH_SHARE))
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setFont(font)
        painter.setPen(QColor(colour))
        painter.drawText(pixmap.rect(), Qt.AlignmentFlag.AlignCenter, chr(int(codes[name], 16)))
    return pixmap


@cache
def _icon_font() -> tuple[str, dict[str, str]]:
    package = find_spec("qtawesome")
    if package is None:
        raise ModuleNotFoundError("No module named 'qtawesome'")
    folder = Path(cast(str, package.origin)).with_name("fonts")
    font, codes = (next(folder.glob(f"materialdesignicons6-*.{end}")) for end in ("ttf", "json"))
    added = QFontDatabase.addApplicationFontFromData(font.read_bytes())
    return QFontDatabase.applicationFontFamilies(added)[0], orjson.loads(codes.read_bytes())
