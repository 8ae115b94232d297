"""The window brings its own fonts, and borrows the system's for what they lack."""

import pytest
from PySide6.QtGui import QFont, QFontDatabase, QFontInfo, QRawFont, QTextLayout

from inspector.gui.widgets.theme import code_font, small_font


def runs_of(text, font):
    layout = QTextLayout(text, font)
    layout.beginLayout()
    layout.createLine()
    layout.endLayout()
    return layout.glyphRuns(0, len(text), QTextLayout.GlyphRunRetrievalFlag.RetrieveAll)


def test_text_and_code_are_set_in_the_shipped_fonts(window):
    assert QFontInfo(window.font()).family() == "Inter"
    assert QFontInfo(small_font(bold=True)).weight() == QFont.Weight.DemiBold
    assert QFontInfo(code_font()).family() == "JetBrains Mono"


def test_no_ligature_hides_what_a_text_holds(window):
    for font in (window.font(), code_font()):
        [run] = runs_of("a->b != 3x4", font)
        assert run.glyphIndexes() == QRawFont.fromFont(font).glyphIndexesForString("a->b != 3x4")


@pytest.mark.parametrize("text", ["שלום", "مرحبا", "日本語", "😀"])
def test_other_scripts_and_emoji_come_from_the_system(window, text):
    fonts = (QRawFont.fromFont(QFont(family)) for family in QFontDatabase.families())
    if not any(font.supportsCharacter(ord(text[0])) for font in fonts):
        pytest.skip("no installed font has these characters")
    for font in (window.font(), code_font()):
        glyphs = [glyph for run in runs_of(text, font) for glyph in run.glyphIndexes()]
        assert glyphs
        assert 0 not in glyphs
