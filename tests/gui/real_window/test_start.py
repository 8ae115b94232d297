"""Starting the app as its own process, with and without a display."""

import subprocess
import sys

import pytest
from PySide6.QtGui import QImage

from tests.gui.real_window.desktop import bare_environment
from tests.support import LONG_RUN

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these need Linux")
APP = [sys.executable, "-m", "inspector"]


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
