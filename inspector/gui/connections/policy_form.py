"""The policy of connected agents, for all projects or for one, with the sizes that it comes to."""

from pathlib import PureWindowsPath
from typing import NamedTuple

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QComboBox, QFrame, QSpinBox

from inspector.errors import InspectorError
from inspector.gui.widgets.builders import STRETCH, button, column, label, named, row, tooltip
from inspector.live.monitor import PolicySettings, Sizes, save_policy, saved_policies
from inspector.model.labels import compact_number, one_line, printable

_ABOUT = "Where the cascade runs, it prunes rarely and deeply, so that the prompt cache holds."
_WIDTH_PX, _BOX_PX = 320, 84


class Subject(NamedTuple):
    """Whom the sizes are worked out for."""

    agent: str = "an agent"
    point: int = 200_000
    """Where it compacts."""
    project: str | None = None


class _Field(NamedTuple):
    title: str
    about: str
    scale: int
    """What the box multiplies the setting by."""


_FIELDS = {
    "threshold": _Field(
        "Threshold", "How near to its compaction an agent gets before a batch.", 100
    ),
    "aggressiveness": _Field("Aggressiveness", "How much of that size a batch frees.", 100),
    "preserve_recent": _Field("Recent responses", "A batch leaves these as they are.", 1),
}


class PolicyForm(QFrame):
    """Saves each change at once."""

    saved = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("look", "card")
        self.setFixedWidth(_WIDTH_PX)
        self._subject = Subject()
        self.scope = named(QComboBox(), "Whose policy")
        self.scope.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.boxes = {name: self._box(name) for name in _FIELDS}
        self.sizes, self.standing = label(wrap=True), label(look="muted", wrap=True)
        self.error = label(look="bad", wrap=True)
        self.reset = button("", lambda: self._save(None))
        self.reset.setAutoDefault(False)
        fields = (
            column(
                row(label(field.title), STRETCH, self.boxes[name]),
                label(field.about, "muted", wrap=True),
                spacing=0,
            )
            for name, field in _FIELDS.items()
        )
        self.setLayout(
            column(
                column(label("Policy", "heading"), label(_ABOUT, "muted", wrap=True), spacing=2),
                *(self.scope, self.standing),
                *fields,
                *(self.sizes, self.error, STRETCH, self.reset),
                spacing=12,
                margin=14,
            )
        )
        self.scope.activated.connect(self._load)

    def set_subject(self, subject: Subject) -> None:
        """Starts on the policy that is in force for it."""
        self._subject = subject
        self.scope.clear()
        self.scope.addItem("For all projects")
        if project := subject.project:
            # This kind of path knows both separators.
            name = one_line(PureWindowsPath(project).name or project, 30)
            self.scope.addItem(f"For the project “{name}”", project)
            self.scope.setToolTip(tooltip(project))
        self.scope.setEnabled(bool(project))
        self._load()
        if self._has_own:
            self.scope.setCurrentIndex(1)
            self._load()

    def _box(self, name: str) -> QSpinBox:
        field, limits = _FIELDS[name], PolicySettings.model_json_schema()["properties"][name]
        box = named(QSpinBox(), field.title)
        box.setKeyboardTracking(False)
        box.setRange(*(round(limits[end] * field.scale) for end in ("minimum", "maximum")))
        box.setFixedWidth(_BOX_PX)
        if field.scale > 1:
            box.setSuffix("%")
            box.setSingleStep(5)
        box.valueChanged.connect(lambda: self._save(self._typed()))
        return box

    def _typed(self) -> PolicySettings:
        values = {name: box.value() / _FIELDS[name].scale for name, box in self.boxes.items()}
        return PolicySettings.model_validate(values)

    def _save(self, settings: PolicySettings | None) -> None:
        try:
            save_policy(settings, self.scope.currentData())
        except InspectorError as error:
            self._load()
            self._complain(f"The policy was not changed. {error}")
        else:
            self._load()
            self.saved.emit()

    def _load(self) -> None:
        project, self._has_own, settings = self.scope.currentData(), False, PolicySettings()
        try:
            policies = saved_policies()
        except InspectorError as error:
            self._complain(str(error))
        else:
            self._complain("")
            settings = policies.in_force(project)
            self._has_own = policies.of_project(self._subject.project) is not None
        for name, box in self.boxes.items():
            with QSignalBlocker(box):
                box.setValue(round(getattr(settings, name) * _FIELDS[name].scale))
        self._describe(settings, is_for_project=bool(project))

    def _describe(self, settings: PolicySettings, *, is_for_project: bool) -> None:
        sizes = Sizes(self._subject.point, **dict(settings))
        point, limit, target = map(compact_number, (sizes.window, sizes.limit, sizes.target))
        self.sizes.setText(
            f"With {self._subject.agent} compacting at {point} tokens, a batch runs past {limit}"
            f" and prunes to about {target}."
        )
        if is_for_project:
            standing = "" if self._has_own else "It follows all projects until you change it here."
            self.reset.setText("Follow all projects again")
            self.reset.setVisible(self._has_own)
        else:
            standing = "This session's project has a policy of its own." * self._has_own
            self.reset.setText("Restore the defaults")
            self.reset.setVisible(settings != PolicySettings())
        self.standing.setText(standing)
        self.standing.setVisible(bool(standing))

    def _complain(self, text: str) -> None:
        self.error.setText(printable(text))
        self.error.setVisible(bool(text))
