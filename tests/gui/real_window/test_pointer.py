"""Dragging, which the offscreen platform cannot do."""

from pathlib import Path

import pytest

from inspector.engine.opened_file import weigh_file
from tests.gui.real_window.desktop import driven_window
from tests.support import LONG_RUN, weighed


@pytest.fixture
def desktop(display, tmp_path):
    with driven_window(display, tmp_path, LONG_RUN) as desktop:
        yield desktop


def test_a_pin_dragged_with_a_real_pointer_survives_the_export(desktop):
    seen = desktop.settled()
    (first, first_block), (second, second_block), (third, third_block) = seen["blocks"][2:5]

    desktop.drag(seen["tray"], first_block)
    seen = desktop.settled(lambda s: first in s["pinned"] and s["marks"])
    desktop.drag(seen["marks"][0], second_block)
    seen = desktop.settled(lambda s: second in s["pinned"] and first not in s["pinned"])
    desktop.drag(seen["marks"][0], seen["head"])
    seen = desktop.settled(lambda s: not s["pinned"])
    desktop.drag(seen["tray"], third_block)
    seen = desktop.settled(lambda s: third in s["pinned"])
    desktop.drag(seen["marks"][0], (1550, 950))
    seen = desktop.settled(lambda s: not s["pinned"])

    row, margin = seen["margins"][0]
    desktop.drag(seen["tray"], margin)
    seen = desktop.settled(lambda s: row in s["pinned"])
    desktop.drag(dict(seen["margins"])[row], first_block)
    desktop.settled(lambda s: first in s["pinned"] and row not in s["pinned"])

    desktop.click("Export…")
    desktop.click("Export")
    copy = weigh_file(Path(desktop.until(lambda s: s["exported"])["exported"]))
    texts, parts = [part.text for part in copy.session.live], weighed(LONG_RUN).session.parts
    assert parts[first].text in texts
    assert parts[second].text not in texts
