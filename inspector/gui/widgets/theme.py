"""Colours and styling. Qt reports no colour scheme on many Linux desktops, so we set our own."""

from dataclasses import dataclass
from functools import cache
from typing import cast

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from inspector.bundled import bundled_folder
from inspector.gui.widgets.fonts import CODE_FAMILY, shipped_font
from inspector.gui.widgets.glyphs import glyph_pixmap
from inspector.sharing import PAPER


@dataclass(frozen=True, slots=True)
class Theme:
    window: str
    card: str
    raised: str
    border: str
    text: str
    muted: str
    accent: str
    on_accent: str
    selection: str
    pin: str
    good: str
    warning: str
    bad: str
    categories: dict[str, str]
    """Neighbouring kinds differ in lightness as well as hue, for colour-blind readers."""
    ramp: tuple[str, ...]
    """From mild to severe: stages by how much they destroy, parts by how much they weigh."""

    def on_ramp(self, share: float) -> QColor:
        position = min(max(share, 0), 1) * (len(self.ramp) - 1)
        low = min(int(position), len(self.ramp) - 2)
        return blend(self.ramp[low], self.ramp[low + 1], position - low)


DARK = Theme(
    window="#111318",
    card="#191c23",
    raised="#242832",
    border="#2f3441",
    text="#e6e9f0",
    muted="#949cad",
    accent="#6ea8fe",
    on_accent="#0b1220",
    selection="#283b5e",
    pin="#ff7ab8",
    good="#4fd1a1",
    warning="#f5b84d",
    bad="#ff8266",
    categories={
        "overhead": "#4b5263",
        "system": "#7d879c",
        "user": "#ffd84d",
        "injected": "#b39a6b",
        "assistant": "#3ecf9b",
        "reasoning": "#c3a6ff",
        "hidden_reasoning": "#8468cf",
        "tool_call": "#8fd6ff",
        "tool_result": "#3f7fe0",
        "error": "#f2643d",
        "media": "#e58fc5",
        "summary": "#e8e2cf",
        "unknown": "#6b7280",
    },
    ramp=("#3d9b9b", "#6fb36b", "#d9b84a", "#ee8445", "#e5506b"),
)
LIGHT = Theme(
    window="#eef0f4",
    card="#ffffff",
    raised="#f3f5f9",
    border="#d5d9e2",
    text="#1a1e27",
    muted="#5d6678",
    accent="#2563eb",
    on_accent="#ffffff",
    selection="#d8e5ff",
    pin="#d1237a",
    good="#0a8058",
    warning="#9a6200",
    bad="#c4391a",
    categories=dict(PAPER.categories),
    ramp=PAPER.ramp,
)

_ICON_SIDES_PX = (12, 16, 19, 38)
_active = [DARK]
_chosen = ["system"]


def theme() -> Theme:
    return _active[0]


def blend(first: str | QColor, second: str | QColor, share_of_second: float) -> QColor:
    one, other = QColor(first), QColor(second)
    pairs = ((one.red(), other.red()), (one.green(), other.green()), (one.blue(), other.blue()))
    red, green, blue = (round(a + (b - a) * share_of_second) for a, b in pairs)
    return QColor(red, green, blue)


def translucent(colour: str, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


def ink_on(background: QColor) -> QColor:
    lightness = 0.3 * background.red() + 0.59 * background.green() + 0.11 * background.blue()
    return QColor("#10131a" if lightness > 135 else "#ffffff")


def icon(name: str, colour: str | None = None) -> QIcon:
    return _rendered_icon(
        name, colour or theme().text, blend(theme().muted, theme().card, 0.5).name()
    )


@cache
def _rendered_icon(name: str, colour: str, disabled_colour: str) -> QIcon:
    rendered = QIcon()
    for side_px in _ICON_SIDES_PX:
        for mode, ink in ((QIcon.Mode.Normal, colour), (QIcon.Mode.Disabled, disabled_colour)):
            rendered.addPixmap(glyph_pixmap(name, ink, side_px), mode)
    return rendered


def small_font(*, bold: bool = False) -> QFont:
    font = QApplication.font()
    font.setPointSizeF(font.pointSizeF() * 0.86)
    font.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return font


def code_font() -> QFont:
    font = shipped_font(CODE_FAMILY, QApplication.font().pointSizeF() * 0.92)
    font.setStyleHint(QFont.StyleHint.Monospace)
    return font


def apply_theme(name: str) -> None:
    """Takes "light", "dark" or "system"."""
    app = cast(QApplication, QApplication.instance())
    _chosen[0] = name
    if name == "system":
        name = "light" if app.styleHints().colorScheme() == Qt.ColorScheme.Light else "dark"
    chosen = _active[0] = LIGHT if name == "light" else DARK
    app.setPalette(_palette(chosen))
    resources = bundled_folder("resources")
    sheet = (resources / "style.qss").read_text(encoding="utf-8")
    values = {field: getattr(chosen, field) for field in Theme.__slots__}
    values |= {"icons": (resources / "icons").as_posix(), "name": name}
    for field in sorted(values, key=len, reverse=True):
        sheet = sheet.replace(f"@{field}", str(values[field]))
    app.setStyleSheet(sheet)


def chosen_theme() -> str:
    return _chosen[0]


def follow_system_theme() -> None:
    """Applies the theme again, when the system's colour scheme has changed."""
    if chosen_theme() == "system":
        apply_theme("system")


def _palette(chosen: Theme) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(chosen.raised), QColor(chosen.window))
    colours = {
        (role.Base,): chosen.card,
        (role.AlternateBase, role.ToolTipBase): chosen.raised,
        (
            role.Text,
            role.WindowText,
            role.ButtonText,
            role.ToolTipText,
            role.HighlightedText,
        ): chosen.text,
        (role.Highlight,): chosen.selection,
        (role.Accent, role.Link): chosen.accent,
        (role.PlaceholderText,): chosen.muted,
    }
    for roles, colour in colours.items():
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.Text, role.WindowText, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, blend(chosen.muted, chosen.card, 0.35))
    return palette
