"""The export dialog's second page: the command that resumes the copy, and what was checked."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLayout, QLineEdit, QWidget

from inspector.engine import Exported
from inspector.gui.widgets.builders import STRETCH, button, column, label, named, row
from inspector.gui.widgets.theme import code_font
from inspector.model.labels import printable
from inspector.store.commands import command_line

_WIDTH_PX = 640


class Page(QWidget):
    def __init__(self, *items: QWidget | QLayout) -> None:
        super().__init__()
        self.setLayout(column(*items, spacing=10))
        self.setFixedWidth(_WIDTH_PX)


def outcome_page(
    exported: Exported,
    project: str | None,
    remarks: Iterable[str],
    cautions: Iterable[str],
    close: Callable[[], None],
) -> Page:
    items: list[QWidget | QLayout] = [label("Exported", "figure")]
    items += [label(caution, "warning", wrap=True) for caution in cautions]
    buttons = [button("Done", close)]
    if command := exported.resume_command:
        enter = _entering(project)
        command = f"{enter} && {command}" if enter else command
        where = "in a terminal" if enter else "from the project's folder"
        items.append(
            label(f"To resume it, quit the running agent and run this {where}:", "heading")
        )
        items.append(_copyable(command, "Resume command"))
        buttons.append(button("Copy command and close", lambda: _copy(command, close)))
    if exported.path:
        items += [label("The copy:", "heading"), _copyable(str(exported.path), "File")]
    checks = [label(f"✓  {check}", "good", wrap=True) for check in exported.checks]
    items.append(column(*checks, spacing=4))
    items += [label(remark, "muted", wrap=True) for remark in dict.fromkeys(remarks)]
    buttons[-1].setProperty("look", "primary")
    page = Page(*items, row(STRETCH, *buttons))
    page.setFocusProxy(buttons[-1])
    return page


def _entering(project: str | None) -> str | None:
    """The command that enters the session's folder, if that name is plain and really here."""
    if os.name == "nt" or not project or not project.isprintable():
        return None
    is_here = Path(project).is_absolute() and os.path.isdir(project)  # noqa: PTH112
    return command_line(["cd", project]) if is_here else None


def _copy(text: str, then: Callable[[], None]) -> None:
    QApplication.clipboard().setText(text)
    then()


def _copyable(text: str, name: str) -> QLayout:
    field = named(QLineEdit(printable(text), readOnly=True), name)
    field.setFont(code_font())
    field.setCursorPosition(0)
    copy = button("Copy", lambda: _copy(text, lambda: copy.setText("Copied")))
    copy.setAccessibleName(f"Copy the {name.lower()}")
    copy.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return row(field, copy)
