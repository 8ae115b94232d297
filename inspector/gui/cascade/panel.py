"""What each group and stage saves, where the cascade stops, and a walk through any stage's cuts."""

from collections.abc import Collection
from functools import partial
from typing import Any

from PySide6.QtCore import QPoint, QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QFrame, QTreeWidgetItem

from inspector.gui.cascade.cut_stepper import CutStepper
from inspector.gui.cascade.stage_form import StageForm
from inspector.gui.cascade.stage_rows import (
    GroupRow,
    Row,
    StageRow,
    group_status,
    saving_words,
    statuses,
)
from inspector.gui.cascade.stage_tree import NAME, SAVING, SETTINGS, StageTree
from inspector.gui.state.workspace import Workspace
from inspector.gui.widgets.actions import ActionSpec, make_action
from inspector.gui.widgets.badges import stage_pixmap
from inspector.gui.widgets.builders import (
    STRETCH,
    ElidedLabel,
    button,
    column,
    framed,
    label,
    on_theme_change,
    row,
)
from inspector.gui.widgets.theme import small_font
from inspector.pruning import (
    NOTE,
    STRATEGIES,
    Cascade,
    Pass,
    Stage,
    Strategy,
    schedule_for,
    user_cuts,
)

_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_HEADER_PX = 22


class CascadePanel(QFrame):
    folding_changed = Signal(tuple)
    """The names of the groups that are unfolded."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.setProperty("look", "card")
        self._workspace = workspace
        self._cascade: Cascade | None = None
        self._listed: tuple[bool, list[Stage[Any]]] | None = None
        self._unfolded: set[str] = set()
        self.items: list[StageRow] = []
        self.groups: dict[Pass, GroupRow] = {}
        self.tree = StageTree()
        self.stepper = CutStepper(workspace, self)
        self.stop, self.note_size = ElidedLabel("muted"), ElidedLabel("muted")
        for each in (self.stop, self.note_size):
            each.setAlignment(_RIGHT)
        self.about = label(wrap=True)
        self.about.setFont(small_font())
        self.note = button("Context note", lambda: workspace.select((), NOTE), "link")
        self.note.setToolTip("Show the note that tells the model what was cut")
        self.to_cascade = button("Back to the cascade", self._use_cascade)
        self._strategy_words = label(wrap=True)
        self.strategy = framed(
            column(self._strategy_words, row(self.to_cascade, STRETCH), margin=8), "banner"
        )
        self._lay_out()
        self._connect_tree()
        workspace.plan_changed.connect(self._refresh)
        on_theme_change(self, self._restyle)

    def _lay_out(self) -> None:
        heading = label("Cascade", "heading")
        heading.setMinimumHeight(_HEADER_PX)
        header, footer = row(heading, self.stop, self.stepper), row(self.note, self.note_size)
        for line in (header, footer):
            line.setStretch(1, 1)
        layout = column(header, self.strategy, self.tree, self.about, footer, spacing=3)
        layout.setContentsMargins(8, 3, 6, 4)
        self.setLayout(layout)

    def _connect_tree(self) -> None:
        tree = self.tree
        tree.itemChanged.connect(self._switch)
        tree.row_activated.connect(self._activate)
        tree.itemSelectionChanged.connect(self._choose_selected)
        tree.itemExpanded.connect(self._note_folding)
        tree.itemCollapsed.connect(self._note_folding)
        tree.moved.connect(self._move)
        for text, rows, key in (("earlier", -1, "Alt+Up"), ("later", 1, "Alt+Down")):
            move = partial(tree.move_current, rows)
            make_action(tree, ActionSpec(f"Run the stage {text}", move, (key,)), local=True)
        tree.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)

    def unfold(self, names: Collection[str]) -> None:
        """Unfolds these groups, and folds the rest."""
        self._unfolded = set(names)
        with QSignalBlocker(self.tree):
            for in_pass, group in self.groups.items():
                group.setExpanded(in_pass in names)
                group.show_folding()

    def open_settings(self, item: StageRow) -> StageForm:
        form = StageForm(self, self._workspace, item.stage)
        corner = self.tree.viewport().mapToGlobal(self.tree.visualItemRect(item).bottomRight())
        lowest = self.screen().availableGeometry().bottom() - form.height()
        form.move(QPoint(max(0, corner.x() - form.width()), min(corner.y(), lowest)))
        form.show()
        return form

    def _list_stages(self) -> None:
        """Lists the stages that ran, or while tokens are counted, those that will."""
        workspace = self._workspace
        choices = workspace.choices if workspace.is_estimate else workspace.derived.choices
        stages = [stage for stage, _ in schedule_for(choices)]
        is_cascade = choices.strategy is Strategy.CASCADE
        if (is_cascade, stages) == self._listed:
            return
        self._listed, current = (is_cascade, stages), self.tree.currentItem()
        followed = current.stage if isinstance(current, StageRow) else None
        self.tree.clear()
        self.edits = Row(self.tree, user_cuts.STAGE.title, user_cuts.STAGE.description)
        self.edits.setFlags(Qt.ItemFlag.ItemIsEnabled)
        self.edits.setToolTip(SAVING, "Click to select the edited messages")
        passes = dict.fromkeys(stage.in_pass for stage in stages if is_cascade)
        self.groups = {in_pass: GroupRow(self.tree, in_pass) for in_pass in passes}
        self.items = [StageRow(self.groups.get(s.in_pass, self.tree), s) for s in stages]
        self.unfold(self._unfolded)
        for item in self.items:
            if item.stage is followed:
                self.tree.setCurrentItem(item)

    def _show_edits(self, cascade: Cascade) -> None:
        first_cuts = cascade.cuts[: cascade.steps[cascade.first_step].cuts_end]
        self.edits.setHidden(not any(cut.stage.is_users for cut in first_cuts))
        self.edits.setText(SAVING, saving_words(cascade.manual_saving))
        self.edits.setIcon(NAME, stage_pixmap(user_cuts.STAGE.name, faint=False))

    def _show_statuses(self) -> None:
        stages = [item.stage for item in self.items]
        found = statuses(self._workspace, stages, adjustable=bool(self.groups))
        for position, (item, status) in enumerate(zip(self.items, found, strict=True)):
            item.show_status(status)
            if item.isSelected() != (position == self._workspace.previewed):
                item.setSelected(position == self._workspace.previewed)
        for in_pass, group in self.groups.items():
            members = zip(stages, found, strict=True)
            group.show_status(group_status([s for stage, s in members if stage.in_pass is in_pass]))

    def _restyle(self) -> None:
        self._cascade = None
        for item in (*self.items, *self.groups.values()):
            item.status = None
        self._refresh()

    def _refresh(self) -> None:
        workspace, plan = self._workspace, self._workspace.plan
        with QSignalBlocker(self.tree):
            if workspace.cascade is not self._cascade or workspace.is_estimate:
                self._cascade = workspace.cascade
                self._list_stages()
                self._show_edits(workspace.cascade)
            self._show_statuses()
        stop, is_chosen = workspace.budget_plan.stopped_in, workspace.previewed is not None
        self.stop.setText(f"stops at “{stop.stage.title}”" if stop and not is_chosen else "")
        self.about.setText(self._about_chosen())
        self.stepper.setVisible(is_chosen)
        self.about.setVisible(is_chosen)
        self.note.setHidden(is_chosen)
        self.note_size.setHidden(is_chosen)
        self.strategy.setVisible(workspace.settings.strategy is not Strategy.CASCADE)
        title = STRATEGIES[workspace.choices.strategy].title
        self._strategy_words.setText(f"“{title}” is applied in place of the cascade.")
        self.note.setEnabled(bool(plan.note_tokens))
        without = "counting…" if workspace.is_estimate else "none: nothing is cut"
        self.note_size.setText(f"+{plan.note_tokens:,} tokens" if plan.note_tokens else without)

    def _about_chosen(self) -> str:
        """What the chosen stage does, and whether the preview shows more than the budget takes."""
        workspace = self._workspace
        if not (round_ := workspace.previewed_round):
            return ""
        taken, offered = workspace.budget_plan.saved_in(round_), workspace.plan.saved_in(round_)
        if not round_.enabled and not offered:
            return f"{round_.stage.description} It is switched off."
        needs = "only some" if taken else "none"
        remark = f" Your budget needs {needs} of these cuts." if taken != offered else ""
        return round_.stage.description + remark

    def _switch(self, item: QTreeWidgetItem) -> None:
        rows = [each for each in self.items if item is each or item is each.parent()]
        enabled, choices = item.checkState(NAME) == Qt.CheckState.Checked, self._workspace.choices
        for each in rows:
            choices = choices.with_setting(each.stage.name, "enabled", enabled)
        self._workspace.adjust(choices, f"switch {'on' if enabled else 'off'} {item.text(NAME)}")

    def _activate(self, item: QTreeWidgetItem, at_column: int) -> None:
        if item is self.edits:
            cuts = self._workspace.cascade.cuts
            self._workspace.select(cut.part for cut in cuts if cut.stage.is_users)
        elif isinstance(item, GroupRow):
            item.setExpanded(not item.isExpanded())
        elif isinstance(item, StageRow) and item.is_adjustable and at_column == SETTINGS:
            self.open_settings(item)

    def _note_folding(self) -> None:
        names = tuple(name.value for name, group in self.groups.items() if group.isExpanded())
        self.unfold(names)
        self.folding_changed.emit(names)

    def _move(self, item: StageRow, onto: StageRow) -> None:
        workspace = self._workspace
        workspace.preview(None)
        choices = workspace.choices.with_stage_moved(item.stage.name, onto.stage.name)
        workspace.adjust(choices, f"move {item.stage.title}")

    def _use_cascade(self) -> None:
        self._workspace.preview(None)
        self._workspace.adjust(self._workspace.choices.but(strategy=Strategy.CASCADE), "strategy")

    def _choose_selected(self) -> None:
        chosen = next((at for at, item in enumerate(self.items) if item.isSelected()), None)
        if not self._workspace.is_estimate:
            self._workspace.preview(chosen)
            self.stepper.go_to_first()
