"""Names an agent or an endpoint, and has its model write a summary."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QGridLayout, QLineEdit, QProgressBar, QSpinBox, QWidget

from inspector.errors import InspectorError
from inspector.gui.state.worker import (
    Worker,
)
from inspector.gui.state.workspace import Workspace
from inspector.gui.widgets.builders import STRETCH, button, column, label, named, row, set_look
from inspector.model import Part
from inspector.model.labels import counted, printable
from inspector.summarising import (
    AGENT_TITLES,
    DEFAULT_WINDOW,
    LEAST_WINDOW,
    Endpoint,
    OwnAgent,
    Summariser,
    remember_endpoint,
    remembered_endpoint,
    writer_name,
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
        self._asked: Summariser | None = None
        self.writer = named(QComboBox(), "Writer")
        self._agents = [OwnAgent(name=name) for name in AGENT_TITLES]
        self.writer.addItems([f"{agent.title}, with your login" for agent in self._agents])
        self.writer.addItem("A server that you name")
        caption = label("As&k", "muted")
        caption.setBuddy(self.writer)
        self._server = QWidget()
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
        self._server.setLayout(self._fields())
        first_line = row(caption, self.writer, STRETCH)
        self.setLayout(column(first_line, self._server, last_line, self.progress, spacing=6))
        self._recall()
        self._show_state()
        self.writer.currentIndexChanged.connect(self._show_state)
        self.writer.currentIndexChanged.connect(self._say_where)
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
        grid.setContentsMargins(0, 0, 0, 0)
        self._inputs: dict[str, QWidget] = {
            "&Endpoint": self.url,
            "M&odel": self.model,
            "Key &variable": self.key_variable,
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

    @property
    def _agent(self) -> OwnAgent | None:
        return next(iter(self._agents[self.writer.currentIndex() :]), None)

    def _recall(self) -> None:
        """Offers the last endpoint, or else the session's own agent: it has seen the text."""
        own = self._workspace.weights.session.format
        usable = (n for n, a in enumerate(self._agents) if a.name == own and a.is_installed)
        self.writer.setCurrentIndex(next(usable, len(self._agents)))
        try:
            endpoint = remembered_endpoint()
        except InspectorError as error:
            self._say(str(error), "warning")
            return
        if endpoint:
            self.writer.setCurrentIndex(len(self._agents))
            self.url.setText(endpoint.url)
            self.model.setText(endpoint.model)
            self.key_variable.setText(endpoint.key_variable or "")
            self.window_tokens.setValue(min(endpoint.window, _MOST_WINDOW))

    def _withhold_key(self) -> None:
        self.key_variable.clear()

    def _say_where(self) -> None:
        if agent := self._agent:
            messages = counted(len(self._span), "message")
            sends = f"Sends {messages} through {agent.title} to its provider, with its tools off."
            self._say(sends if agent.is_installed else f"{agent.title} is not installed.")
            return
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
            self._asked = self._agent or Endpoint(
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
        self._server.setVisible(self._agent is None)
        for field in (self.writer, *self._inputs.values()):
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
        self.written.emit(text, writer_name(self._asked))
        try:
            if isinstance(self._asked, Endpoint):
                remember_endpoint(self._asked)
        except InspectorError as error:
            self._say(f"The endpoint is not remembered. {error}", "warning")

    def _show_failure(self, error: InspectorError) -> None:
        self._show_state()
        self._say(f"{error} Nothing was changed.", "bad")

    def _say(self, text: str, look: str = "muted") -> None:
        self.status.setText(printable(text))
        set_look(self.status, look)
