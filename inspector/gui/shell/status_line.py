"""The facts at the foot of the window."""

import time

from PySide6.QtWidgets import QStatusBar

from inspector.gui.shell.session_page import SessionPage
from inspector.gui.widgets.builders import ElidedLabel, label, set_look
from inspector.model.labels import counted, one_line


class StatusLine(QStatusBar):
    def __init__(self) -> None:
        super().__init__(sizeGripEnabled=False)
        self.facts, self.following = ElidedLabel("muted"), label()
        """`following` is for the header, which a short window still shows."""
        self.addWidget(self.facts, 1)
        self.following.setToolTip("File > Follow the file switches this on and off")
        self.setContentsMargins(12, 0, 12, 0)

    def describe(self, page: SessionPage | None) -> None:
        self.facts.setText("  ·  ".join(facts_of(page)) if page else "")
        self.following.setText(_following(page) if page else "")
        set_look(self.following, "good" if page and page.follower.is_on else "muted")


def facts_of(page: SessionPage) -> tuple[str, ...]:
    session = page.workspace.session
    return (
        session.format_title,
        one_line(session.model or "model not stated", 60),
        counted(len(session.responses), "response"),
    )


def _following(page: SessionPage) -> str:
    follower = page.follower
    if not follower.is_on:
        return "Not following"
    if follower.updated_at is None:
        return ""
    return f"● Updated at {time.strftime('%H:%M:%S', time.localtime(follower.updated_at))}"
