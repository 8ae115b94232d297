"""The app as its own process, on a real X server."""

import subprocess
import sys
import time
from pathlib import Path

import pytest
from PySide6.QtGui import QImage

from inspector.engine.opened_file import weigh_file
from tests.gui.real_display import bare_environment, driven_window, x_server
from tests.support import LONG_RUN, weighed

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these need Linux")
APP = [sys.executable, "-m", "inspector"]


@pytest.fixture
def display():
    with x_server() as environment:
        yield environment


@pytest.fixture
def driver(display, tmp_path):
    with driven_window(display, LONG_RUN, tmp_path) as driver:
        yield driver


def test_a_pin_dragged_with_a_real_pointer_survives_the_export(driver):
    driver.until()
    time.sleep(0.5)
    state = driver.until()
    (first, first_point), (second, second_point), (third, third_point) = state["targets"]

    driver.drag(state["tray"], first_point)
    state = driver.until(lambda s: first in s["pinned"] and s["marks"])
    driver.drag(state["marks"][0], second_point)
    state = driver.until(lambda s: second in s["pinned"] and first not in s["pinned"])
    driver.drag(state["marks"][0], state["gauge"])
    state = driver.until(lambda s: not s["pinned"])
    driver.drag(state["tray"], third_point)
    state = driver.until(lambda s: third in s["pinned"])
    driver.drag(state["marks"][0], (1550, 950))
    state = driver.until(lambda s: s["settled"] and not s["pinned"])

    row = min(map(int, state["gutters"]))
    driver.drag(state["tray"], state["gutters"][str(row)])
    state = driver.until(lambda s: s["settled"] and row in s["pinned"])
    driver.drag(state["gutters"][str(row)], first_point)
    state = driver.until(lambda s: first in s["pinned"] and row not in s["pinned"])

    driver.click(state["export"])
    driver.until(lambda s: s["dialog"])
    time.sleep(0.5)
    driver.click(driver.until()["export"])
    copy = weigh_file(Path(driver.until(lambda s: s["exported"])["exported"]))
    texts, parts = [part.text for part in copy.session.live], weighed(LONG_RUN).session.parts
    assert parts[first].text in texts
    assert parts[second].text not in texts


def test_a_screenshot_needs_no_display_and_follows_the_theme(tmp_path):
    lightness = []
    for theme in ("light", "dark"):
        subprocess.run(
            [*APP, LONG_RUN, "--screenshot", tmp_path / "a.png", "--theme", theme],
            env=bare_environment(),
            check=True,
        )
        picture = QImage(str(tmp_path / "a.png"))
        lightness.append(picture.pixelColor(700, 4).lightness())
        assert len({picture.pixel(x, 330) for x in range(picture.width())}) > 30
    assert lightness[0] > 200 > 50 > lightness[1]


def refusal(environment, *arguments):
    done = subprocess.run(
        [*APP, *arguments], env=environment, capture_output=True, text=True, timeout=120
    )
    assert (done.returncode, "Traceback" in done.stderr) == (1, False)
    return done.stderr


def test_no_display_is_advice_and_not_an_abort():
    assert "There is no display" in refusal(bare_environment())
    assert "does not answer" in refusal(bare_environment(DISPLAY=":64001"))


@pytest.mark.parametrize("library", ["libxcb-cursor.so.0", "libEGL.so.1"])
def test_a_missing_library_is_named_with_the_command_that_installs_it(display, tmp_path, library):
    (tmp_path / library).touch()
    advice = refusal(display | {"LD_LIBRARY_PATH": str(tmp_path)})
    assert library in advice
    assert "sudo apt-get install" in advice


def test_a_screenshot_of_a_bad_file_fails_without_a_picture(tmp_path):
    assert "Cannot open" in refusal(
        bare_environment(), tmp_path / "absent", "--screenshot", tmp_path / "a.png"
    )
    assert not (tmp_path / "a.png").exists()
