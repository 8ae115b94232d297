import pytest

from tests.gui.real_window.desktop import x_server


@pytest.fixture
def display(throw_away_home):
    with x_server() as environment:
        yield environment
