import pytest
from PySide6.QtCore import Qt

from inspector.gui.widgets.builders import elision_for


@pytest.mark.parametrize(
    ("line", "keeps_its_end"),
    [
        ("cmd/cli/hooks.go", True),
        ("Read C:\\app\\main.py", True),
        ("git add src/db.py", False),
        ("fetch https://example.com/a", False),
        ("Fix the build", False),
    ],
)
def test_only_a_path_gives_way_at_its_start(line, keeps_its_end):
    assert (elision_for(line) == Qt.TextElideMode.ElideLeft) == keeps_its_end
