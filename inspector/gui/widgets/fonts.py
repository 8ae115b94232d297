"""The fonts that the window ships, so that it looks the same everywhere."""

from functools import cache

from PySide6.QtGui import QFont, QFontDatabase
from PySide6.QtWidgets import QApplication

from inspector.bundled import bundled_folder

CODE_FAMILY = "JetBrains Mono"
_TEXT_FAMILY = "Inter"
_LEAST_TEXT_PX = 13
_POINTS_PER_INCH = 72


@cache
def install_fonts() -> None:
    """Makes ours the application's font, in the system's size if that is the larger."""
    for file in sorted((bundled_folder("resources") / "fonts").glob("*.?tf")):
        QFontDatabase.addApplicationFont(str(file))
    # A point is a pixel on macOS, and a third more elsewhere.
    least_pt = _LEAST_TEXT_PX * _POINTS_PER_INCH / QApplication.primaryScreen().logicalDotsPerInch()
    QApplication.setFont(
        shipped_font(_TEXT_FAMILY, max(QApplication.font().pointSizeF(), least_pt))
    )


def shipped_font(family: str, size_pt: float) -> QFont:
    font = QFont(family)
    font.setPointSizeF(size_pt)
    # Full hinting changes the widths, and differently on each system.
    font.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    # A ligature would show other characters than the text holds.
    font.setFeature(QFont.Tag("calt"), 0)
    return font
