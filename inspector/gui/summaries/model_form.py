"""Names an endpoint, and has its model write a summary."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QLineEdit, QProgressBar, QSpinBox, QWidget

from inspector.errors import InspectorError
from inspector.gui.state.worker import (
    Worker,
)
from inspector.gui.state.workspace import Workspace
from inspector.gui.widgets.builders import button, column, label, named, row, set_look
from inspector.model import Part
from inspector.model.labels import counted, printable
from inspector.summarising import (
    DEFAULT_WINDOW,
    LEAST_WINDOW,
    Endpoint,
    remember_endpoint,
    remembered_endpoint,
)

_MOST_WINDOW = 10_000_000


class ModelForm(QWidget):
    written = Signal(str, str)
    """The text and the model's name."""
    busy_changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._span: Sequence[Part] = ()
        self._worker = Worker(self)
        self._worker.progressed.connect(self._show_progress)
        self._asked: Endpoint | None = None
        self.url = QLineEdit(placeholderText="such as http://localhost:11434/v1")
        self.model = QLineEdit(placeholderText="as the server names it")
        self.key_variable = QLineEdit(placeholderText="none: no key is sent")
        self.key_variable.setToolTip("The name of the environment variable that holds the key")
        self.window_tokens = QSpinBox(minimum=LEAST_WINDOW, maximum=_MOST_WINDOW, singleStep=1024)
        self.window_tokens.setValue(DEFAULT_WINDOW)
        self.window_tokens.setSuffix(" tokens")
        self.window_tokens.setGroupSeparatorShown(True)
        self.window_tokens.setToolTip("The summariser's own; a longer range is sent in pieces")
        self.status = label(look="muted", wrap=True)
        self.progress = named(QProgressBar(textVisible=False), "Progress")
        self.write_button = button("", self._write_or_stop)
        last_line = row(self.status, self.write_button)
        last_line.setStretch(0, 1)
        self.setLayout(column(self._fields(), last_line, self.progress, spacing=6))
        self._show_state()
        self._recall()
        # A key that was meant for one server must not follow the user to another.
        self.url.textEdited.connect(self._withhold_key)
        self.url.textChanged.connect(self._say_where)

    @property
    def is_busy(self) -> bool:
        return self._worker.is_busy

    def show_span(self, span: Sequence[Part]) -> None:
        self._span = span
        self.write_button.setEnabled(bool(span))
        if self.status.property("look") != "warning":
            self._say_where()

    def stop(self) -> None:
        if self.is_busy:
            self._worker.cancel()
            self._show_state()
            self._say("Stopped. Nothing was changed.")

    def _fields(self) -> QGridLayout:
        grid = QGridLayout()
        self._inputs: dict[str, QWidget] = {
            "&Endpoint": self.url,
            "M&odel": self.model,
            "&Key variable": self.key_variable,
            "W&indow": self.window_tokens,
        }
        for position, (title, field) in enumerate(self._inputs.items()):
            caption = label(title, "muted")
            caption.setBuddy(named(field, title.replace("&", "")))
            line, pair = divmod(position, 2)
            grid.addWidget(caption, line, pair * 2)
            grid.addWidget(field, line, pair * 2 + 1)
        grid.setColumnStretch(1, 3)
        grid.setColumnStretch(3, 2)
        return grid

    def _recall(self) -> None:
        try:
            endpoint = remembered_endpoint()
        except InspectorError as error:
            self._say(str(error), "warning")
            return
        if endpoint:
            self.url.setText(endpoint.url)
            self.model.setText(endpoint.model)
            self.key_variable.setText(endpoint.key_variable or "")
            self.window_tokens.setValue(min(endpoint.window, _MOST_WINDOW))

    def _withhold_key(self) -> None:
        self.key_variable.clear()

    def _say_where(self) -> None:
        try:
            endpoint = Endpoint(url=self.url.text().strip(), model="any")
        except InspectorError:
            self._say("Name an OpenAI-compatible server. Nothing is sent until you ask.")
            return
        is_open = not endpoint.is_local and not endpoint.is_encrypted
        how = ", on this computer" if endpoint.is_local else ", unencrypted" if is_open else ""
        self._say(f"Sends {counted(len(self._span), 'message')} to {endpoint.host}{how}.")

    def _write_or_stop(self) -> None:
        if self.is_busy:
            self.stop()
            return
        try:
            self._workspace.derived.require_redactions()
            self._asked = Endpoint(
                url=self.url.text().strip(),
                model=self.model.text().strip(),
                window=self.window_tokens.value(),
                key_variable=self.key_variable.text().strip().removeprefix("$") or None,
            )
        except InspectorError as error:
            self._say(str(error), "bad")
            return
        # Imported late, since asyncio would slow every launch.
        from inspector.summarising.model_summary import model_summary

        work = partial(model_summary, self._workspace.weights, self._span, self._asked)
        self._worker.start(work, self._take, self._show_failure)
        self._show_state()

    def _show_state(self) -> None:
        for field in self._inputs.values():
            field.setEnabled(not self.is_busy)
        self.write_button.setText("&Stop" if self.is_busy else "&Send and write")
        self.progress.setVisible(self.is_busy)
        self.busy_changed.emit()

    def _show_progress(self, step: str, share: float) -> None:
        self._say(f"{step}…")
        self.progress.setMaximum(100 if share else 0)
        self.progress.setValue(round(share * 100))

    def _take(self, text: str) -> None:
        assert self._asked
        self._show_state()
        self._say("A model can be wrong: check its summary against the messages.")
        self.written.emit(text, self._asked.model)
        try:
            remember_endpoint(self._asked)
        except InspectorError as error:
            self._say(f"The endpoint is not remembered. {error}", "warning")

    def _show_failure(self, error: InspectorError) -> None:
        self._show_state()
        self._say(f"{error} Nothing was changed.", "bad")

    def _say(self, text: str, look: str = "muted") -> None:
        self.status.setText(printable(text))
        set_look(self.status, look)
