import json

import pytest

from tests.builders import user


@pytest.fixture
def open_messages(open_file, tmp_path):
    """Opens messages after a first prompt, with nothing cut."""

    def run(*messages):
        path = tmp_path / "session.json"
        path.write_text(json.dumps({"messages": [user("task"), *messages]}))
        page = open_file(path)
        page.budget.slider.setValue(page.budget.slider.maximum())
        page.go_to(page.conversation)
        return page

    return run
