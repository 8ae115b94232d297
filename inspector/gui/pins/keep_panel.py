"""What must survive: the two protected edges, and a row for each pin."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QMenu, QSpinBox, QToolButton, QWidget

from inspector.gui.pins.dialogs import NoteDialog, RuleDialog
from inspector.gui.pins.pinner import HINT_CHARS, TITLE_CHARS, place_of, remove_pin, replace_pin
from inspector.gui.pins.row_list import Command, Row, RowList
from inspector.gui.state.workspace import Workspace
from inspector.gui.widgets.builders import STRETCH, column, label, named, on_theme_change, row
from inspector.gui.widgets.keys import key_text
from inspector.gui.widgets.theme import icon, theme
from inspector.model.labels import compact_number, counted, describe_all, one_line
from inspector.pruning.choices import (
    ORIGIN_NAMES,
    Pin,
    PinKind,
    PinOrigin,
    Protection,
    Rule,
    anchored_parts,
    held_parts,
    passage_of,
    undecided_parts,
)

_SPIN_FRAME_PX = 14
_QUOTED = "Quoted word for word in the context note."
_RULE_TITLES = {"pattern": "Text matches", "tool": "Tool is", "path": "Path is"}
_ORIGINS = {
    PinOrigin.SESSION: "Made for this session.",
    PinOrigin.PROJECT: "Stands for every session of the project.",
    PinOrigin.CARRIED: "Carried over from an earlier export.",
    PinOrigin.COMMAND_LINE: "Made for this session on the command line.",
}


class KeepPanel(QWidget):
    count_changed = Signal(int)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._listed: tuple[Pin, ...] = ()
        self.opening = named(QSpinBox(minimum=0, maximum=999), "Opening responses to protect")
        self.opening.setToolTip("Responses to protect after the system prompt and the task")
        self.recent = named(QSpinBox(minimum=1, maximum=999), "Recent responses to protect")
        self.recent.setToolTip("The most recent model responses to protect, with their results")
        self.pins = RowList(
            "Pins",
            f"No pins yet. Select a message and press P, or {key_text('Shift+P')} for a passage."
            " + adds a note or a rule.",
        )
        self.add = self._add_button()
        edges = row(
            label("Protect first"),
            self.opening,
            label("last"),
            self.recent,
            label("responses", "muted"),
            STRETCH,
            self.add,
            spacing=4,
        )
        self.setLayout(column(edges, self.pins, spacing=4, margin=4))
        self.setFocusProxy(self.pins)
        for spin in (self.opening, self.recent):
            spin.setFixedWidth(spin.fontMetrics().horizontalAdvance("999") + _SPIN_FRAME_PX)
            spin.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
            spin.setKeyboardTracking(False)
            spin.valueChanged.connect(self._protect)
        workspace.choices_changed.connect(self._refresh)
        workspace.plan_changed.connect(self._refresh)
        workspace.session_changed.connect(self._list_pins)
        self._refresh()

    @property
    def count(self) -> int:
        return len(self._listed)

    def _add_button(self) -> QToolButton:
        made, menu = named(QToolButton(), "Pin a note or a rule"), QMenu(self)
        menu.addAction("Pin a &note…\tN", lambda: NoteDialog(self, self._workspace).open())
        menu.addAction("Pin by &rule…", lambda: RuleDialog(self, self._workspace).open())
        made.setToolTip("Pin a note, or pin by pattern, tool or path")
        made.clicked.connect(lambda: menu.popup(made.mapToGlobal(made.rect().bottomLeft())))
        on_theme_change(made, lambda: made.setIcon(icon("plus", theme().pin)))
        return made

    def _protect(self) -> None:
        protection = Protection(
            opening_responses=self.opening.value(), recent_responses=self.recent.value()
        )
        self._workspace.adjust(
            self._workspace.choices.but(protection=protection), "protection", dragging=False
        )

    def _refresh(self) -> None:
        choices, protection = self._workspace.choices, self._workspace.settings.protection
        for spin, value in zip((self.opening, self.recent), dict(protection).values(), strict=True):
            if spin.value() != value:
                with QSignalBlocker(spin):
                    spin.setValue(value)
        if choices.pins != self._listed:
            self._list_pins()

    def _list_pins(self) -> None:
        earlier, self._listed = self._listed, self._workspace.choices.pins
        self.pins.show_rows([pin_row(self, self._workspace, pin) for pin in self._listed])
        if earlier and self._listed[:-1] == earlier:
            self.pins.scrollToBottom()
        self.count_changed.emit(self.count)


class _Content(NamedTuple):
    text: str
    icon: str
    place: str
    explanation: str
    tokens: int = 0
    show: Callable[[], object] | None = None
    is_faulty: bool = False
    is_rough: bool = False


_GONE = _Content(
    "Its message changed or left the file",
    "alert-outline",
    "holds nothing",
    "A pin never moves to other text.",
    is_faulty=True,
)


def pin_row(parent: QWidget, workspace: Workspace, pin: Pin) -> Row:
    def edit() -> None:
        (RuleDialog if pin.rule else NoteDialog)(parent, workspace, pin).open()

    content = _content_of(workspace, pin)
    size = (
        f" · {'~' * content.is_rough}{compact_number(content.tokens)} tokens"
        if content.tokens
        else ""
    )
    editing = (Command("Edit…", edit, (Qt.Key.Key_F2,), "pencil-outline"),)
    keys = (Qt.Key.Key_Delete, Qt.Key.Key_Backspace)
    removes = "Remove it from the project" if pin.is_standing else "Remove the pin"
    removal = Command(removes, partial(remove_pin, workspace, pin), keys, "close")
    origin = workspace.engine.origin_of(pin)
    return Row(
        one_line(content.text, TITLE_CHARS),
        f"{content.place}{size}",
        aside=ORIGIN_NAMES[origin],
        icon=content.icon,
        ink="warning" if content.is_faulty else "pin",
        hint=(
            one_line(content.text, HINT_CHARS),
            f"{content.place}{size}",
            content.explanation,
            _ORIGINS[origin],
        ),
        activate=edit if pin.note else content.show,
        commands=(*(() if pin.anchors else editing), *_moves(workspace, pin), removal),
        chip=pin.kind.title(),
        chip_commands=tuple(
            Command(
                f"Mark as {kind}",
                partial(replace_pin, workspace, pin, pin.model_copy(update={"kind": kind})),
            )
            for kind in PinKind
            if kind is not pin.kind
        ),
    )


def _moves(workspace: Workspace, pin: Pin) -> tuple[Command, ...]:
    """The command that gives a note or a rule to the project, or takes it back."""
    if pin.anchors or not workspace.engine.project:
        return ()
    text, origin = "Keep for the whole project", PinOrigin.PROJECT
    if pin.is_standing:
        text, origin = "Keep for this session only", PinOrigin.SESSION
    return (Command(text, partial(replace_pin, workspace, pin, pin.from_(origin))),)


def _content_of(workspace: Workspace, pin: Pin) -> _Content:
    session, weights = workspace.session, workspace.weights
    if pin.note is not None:
        tokens = weights.scaled(weights.scales.count(pin.note))
        return _Content(pin.note, "note-text-outline", "note", _QUOTED, tokens)
    if pin.rule:
        return _rule_content(workspace, pin, pin.rule)
    if pin.holds_messages:
        return _messages_content(workspace, pin)
    if passage := passage_of(session, pin):
        tokens = weights.scaled(weights.scales.count(passage.text))
        show = partial(workspace.go_to_passage, passage)
        return _Content(
            passage.text, "format-quote-open", place_of(passage.part), _QUOTED, tokens, show
        )
    return _GONE


def _rule_content(workspace: Workspace, pin: Pin, rule: Rule) -> _Content:
    held = held_parts(workspace.session, [pin])
    is_slow = bool(undecided_parts(workspace.session, rule))
    return _Content(
        f"{_RULE_TITLES[rule.by]} {rule.value}",
        "alert-outline" if is_slow else "filter-outline",
        "too slow" if is_slow else f"{len(held):,} held",
        f"Holds {counted(len(held), 'message')} now, and any later one that matches.",
        sum(workspace.weights.tokens[index] for index in held),
        partial(_select, workspace, pin),
        is_slow,
    )


def _messages_content(workspace: Workspace, pin: Pin) -> _Content:
    session = workspace.session
    parts = anchored_parts(session, pin)
    if not parts:
        return _GONE
    first, last = parts[0], parts[-1]
    # A message that the agent wrote anew after a batch is in the history too, and is sent once.
    held = (session.parts[index] for index in held_parts(session, [pin]))
    sent = (part for part in held if part.live or part.digest not in session.live_by_digest)
    return _Content(
        describe_all(parts, session.working_folder, HINT_CHARS),
        "map-marker" if first.live else "history",
        f"#{first.number}" + ("" if last is first else f"–{last.number}"),
        "Stays in its place, word for word." if first.live else f"Back from history. {_QUOTED}",
        sum(workspace.weights.sizes[part.index] for part in sent),
        partial(_select, workspace, pin),
        is_rough=not first.live,
    )


def _select(workspace: Workspace, pin: Pin) -> None:
    if parts := anchored_parts(workspace.session, pin):
        workspace.go_to(parts[0].index)
        workspace.select(part.index for part in parts)
