"""Choose what to redact: a text, a pattern, or secrets that were found."""

from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QLineEdit,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from inspector.engine import Cleaner, Haystack, likely_secrets
from inspector.errors import InspectorError
from inspector.gui.edits.redactor import Finder, Redactor
from inspector.gui.state.worker import (
    PAUSE_MS,
    Worker,
)
from inspector.gui.state.workspace import Workspace
from inspector.gui.widgets.builders import (
    STRETCH,
    button,
    column,
    framed,
    label,
    named,
    row,
    set_look,
)
from inspector.gui.widgets.theme import code_font
from inspector.model import Progress
from inspector.model.labels import counted, one_line
from inspector.pruning.choices import MARK, Redaction, Scrubber

WHAT, VALUE, WHERE = range(3)
_MOST_SUGGESTED = 100
_ABOUT = (
    f"The text becomes {MARK} everywhere in the copy and the archive, pinned and protected "
    "messages included. Your choices keep only where it stood."
)


class _Row(NamedTuple):
    what: str
    value: str | None
    where: str
    redaction: Redaction | None = None


class RedactDialog(QDialog):
    def __init__(self, parent: QWidget, workspace: Workspace, text: str = "") -> None:
        super().__init__(parent)
        self.setWindowTitle("Redact")
        workspace.settle()
        self._workspace, self._cleaner = workspace, workspace.derived.cleaner
        self._rows: list[_Row] = []
        self._counter = Worker(self)
        self._has_match = False
        self.redactor = Redactor(self, workspace)
        self.query = named(QLineEdit(placeholderText="Text to redact"), "Text to redact")
        self.query.setFont(code_font())
        self.is_pattern = QCheckBox("&Regular expression")
        self.count = label(" ", "muted", wrap=True)
        self.found = label("Looking for secrets…", "heading")
        self.list = _secrets_list()
        self.apply = button("Redact", self._apply, "primary")
        self.setLayout(
            column(
                label(_ABOUT, "muted", wrap=True),
                row(self.query, self.is_pattern),
                self.count,
                self.found,
                framed(column(self.list, margin=4)),
                row(STRETCH, button("Cancel", self.reject), self.apply),
                spacing=10,
                margin=18,
            )
        )
        self.resize(700, 440)
        self.apply.setDefault(True)
        self.query.textChanged.connect(self._retype)
        self.is_pattern.toggled.connect(self._retype)
        self.list.itemChanged.connect(self._enable)
        self.redactor.done.connect(self.accept)
        self.redactor.failed.connect(self._complain)
        self.rejected.connect(self.redactor.cancel)
        redactions = workspace.choices.redactions
        cleaner = self._cleaner
        Worker(self).start(partial(_rows, cleaner, redactions), self._list, self._complain)
        self.query.setText(text)
        self._enable()

    def _finder(self) -> Finder:
        text = self.query.text()
        if not text:
            return lambda _: []
        find = (
            Haystack.values_of_pattern if self.is_pattern.isChecked() else Haystack.values_of_text
        )
        return lambda haystack: find(haystack, text)

    def _retype(self) -> None:
        self._counter.cancel()
        self._has_match = bool(self.query.text())
        self._say("Counting…" if self.query.text() else " ")
        if self.query.text():
            count = partial(_count, self._cleaner, self._finder())
            self._counter.start(
                lambda _: count(), self._show_count, self._refuse_query, after_ms=PAUSE_MS
            )

    def _show_count(self, words: str | None) -> None:
        self._has_match = words is not None
        self._say(words or "Not found.")

    def _refuse_query(self, error: InspectorError) -> None:
        self._has_match = False
        self._complain(error)

    def _complain(self, error: InspectorError | str) -> None:
        self._say(str(error), "bad")

    def _say(self, text: str, look: str = "muted") -> None:
        self.count.setText(text)
        set_look(self.count, look)
        self._enable()

    def _list(self, rows: list[_Row]) -> None:
        for entry in rows:
            item = QTreeWidgetItem([entry.what, _masked(entry.value or ""), entry.where])
            item.setFont(VALUE, code_font())
            item.setSizeHint(WHAT, QSize(0, self.fontMetrics().height() + 10))
            state = Qt.CheckState.Checked if entry.redaction else Qt.CheckState.Unchecked
            item.setCheckState(WHAT, state)
            self.list.addTopLevelItem(item)
        self._rows = rows
        likely = sum(entry.redaction is None for entry in rows)
        heading = (
            f"{counted(likely, 'likely secret')} to tick" if likely else "No likely secret found"
        )
        self.found.setText(heading + ("; untick a redaction to undo it" * (likely < len(rows))))

    def _changed_rows(self) -> list[_Row]:
        items = map(self.list.topLevelItem, range(len(self._rows)))
        ticks = (bool(item and item.checkState(WHAT) == Qt.CheckState.Checked) for item in items)
        return [r for r, tick in zip(self._rows, ticks, strict=True) if tick != bool(r.redaction)]

    def _enable(self) -> None:
        changed = self._changed_rows()
        is_usable = self._has_match if self.query.text() else bool(changed)
        self.apply.setEnabled(is_usable)
        self.apply.setText("Apply" if any(entry.redaction for entry in changed) else "Redact")

    def _apply(self) -> None:
        changed, typed, has_query = self._changed_rows(), self._finder(), bool(self.query.text())
        ticked = [entry.value for entry in changed if entry.value and not entry.redaction]

        def find(haystack: Haystack) -> list[str]:
            values = typed(haystack)
            if has_query and not values:
                raise InspectorError("Not found.")
            return [*ticked, *values]

        self._say("Redacting…")
        self.apply.setEnabled(False)
        self.redactor.start(find, [entry.redaction for entry in changed if entry.redaction])


def _secrets_list() -> QTreeWidget:
    tree = named(QTreeWidget(), "Likely secrets and redactions")
    tree.setHeaderLabels(["What", "Value", "Where"])
    tree.setRootIsDecorated(False)
    tree.setColumnWidth(WHAT, tree.fontMetrics().horizontalAdvance("Password in an address") + 48)
    tree.setColumnWidth(VALUE, QFontMetrics(code_font()).horizontalAdvance("0" * 19))
    return tree


def _rows(cleaner: Cleaner, redactions: tuple[Redaction, ...], progress: Progress) -> list[_Row]:
    rows, values = [], cleaner.values_of(redactions)
    for redaction in redactions:
        value = values.get(redaction)
        where = _where(cleaner, [value]) if value else "its source changed; untick it, redact anew"
        rows.append(_Row("Redacted", value, where, redaction))
    for secret in likely_secrets(cleaner.haystack, values.values(), progress)[:_MOST_SUGGESTED]:
        rows.append(_Row(secret.what, secret.value, _where(cleaner, [secret.value])))
    return rows


def _count(cleaner: Cleaner, find: Finder) -> str | None:
    values = find(cleaner.haystack)
    if not values:
        return None
    examples = ", ".join(one_line(value, 24) for value in values[:3]) + ", …" * (len(values) > 3)
    different = f" {len(values):,} different texts: {examples}" if len(values) > 1 else ""
    return f"Found {_where(cleaner, values)}.{different}"


def _where(cleaner: Cleaner, values: list[str]) -> str:
    scrubber = Scrubber(values)
    numbers = [p.number for p in cleaner.unredacted(()).parts if scrubber.holds(p.text)]
    places = max(cleaner.haystack.places(scrubber), len(numbers))
    times = "once" if places == 1 else f"{places:,} times"
    if not numbers:
        return f"{times}, outside the messages"
    if len(numbers) == 1:
        return f"{times}, in #{numbers[0]}"
    return f"{times}, in {len(numbers):,} messages from #{numbers[0]} on"


def _masked(value: str) -> str:
    """Shows enough of a secret to recognise it by, and too little to use it."""
    line, shown = " ".join(value.split()), min(8, len(value) // 4)
    return one_line(f"{line[:shown]}••••{line[len(line) - shown // 2 :]}", 24) if line else ""
