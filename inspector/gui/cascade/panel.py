"""Each stage's saving, where the cascade stopped, and a preview of any stage."""

from functools import partial

from PySide6.QtCore import QPoint, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QBrush, QColor
from PySide6.QtWidgets import QFrame, QTreeWidgetItem

from inspector.gui.cascade.stage_form import StageForm
from inspector.gui.cascade.stage_tree import GROUP, NAME, ROW_PX, SAVING, SETTINGS, StageTree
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
    tooltip,
)
from inspector.gui.widgets.theme import icon, small_font, theme
from inspector.model.labels import compact_number
from inspector.pruning import (
    NOTE,
    PASS_DESCRIPTIONS,
    PASS_TITLES,
    STAGES,
    STRATEGIES,
    Cascade,
    Pass,
    Plan,
    Round,
    Strategy,
    user_cuts,
)

_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class CascadePanel(QFrame):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.setProperty("look", "card")
        self._workspace = workspace
        self._cascade: Cascade | None = None
        self._rows: list[tuple[bool, Pass, str]] = []
        self._shown: dict[int, object] = {}
        self.tree = StageTree()
        self.back = button("Back to the budget", lambda: workspace.preview(None), "link")
        self.note = button("Context note", lambda: workspace.select((), NOTE), "link")
        self.note_size = ElidedLabel("muted")
        self.note_size.setAlignment(_RIGHT)
        self.note.setToolTip("Show the note that tells the model what was cut")
        self._hint = label("click to preview, drag to reorder", "muted")
        self.to_cascade = button("Back to the cascade", self._use_cascade)
        self._strategy_words = label(wrap=True)
        self.strategy = framed(
            column(
                self._strategy_words,
                row(self.to_cascade, STRETCH),
                margin=8,
            ),
            "banner",
        )
        self.items: list[QTreeWidgetItem] = []
        self._headings: list[QTreeWidgetItem] = []
        self.edits = QTreeWidgetItem()
        header = row(label("Cascade", "heading"), STRETCH, self._hint, self.back)
        footer = row(self.note, self.note_size)
        footer.setStretch(1, 1)
        self.setLayout(column(header, self.strategy, self.tree, footer, spacing=4, margin=10))
        self.tree.itemChanged.connect(self._switch)
        self.tree.itemClicked.connect(self._click)
        self.tree.itemSelectionChanged.connect(self._preview_selected)
        self.tree.settings_wanted.connect(lambda item: self._click(item, SETTINGS))
        self.tree.moved.connect(self._move)
        for text, rows, key in (("earlier", -1, "Alt+Up"), ("later", 1, "Alt+Down")):
            move = partial(self.tree.move_current, rows)
            make_action(self.tree, ActionSpec(f"Run the stage {text}", move, (key,)), local=True)
        self.tree.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        workspace.plan_changed.connect(self._refresh)
        on_theme_change(self, self._restyle)

    def open_settings(self, item: QTreeWidgetItem) -> StageForm:
        stage = self._workspace.cascade.rounds[self.items.index(item)].stage
        form = StageForm(self, self._workspace, stage)
        corner = self.tree.viewport().mapToGlobal(self.tree.visualItemRect(item).bottomRight())
        lowest = self.screen().availableGeometry().bottom() - form.height()
        form.move(QPoint(max(0, corner.x() - form.width()), min(corner.y(), lowest)))
        form.show()
        return form

    def _follow_cascade(self) -> None:
        cascade = self._cascade = self._workspace.cascade
        is_cascade = self._workspace.derived.choices.strategy is Strategy.CASCADE
        rows = [(is_cascade, round_.in_pass, round_.stage.name) for round_ in cascade.rounds]
        with QSignalBlocker(self.tree):
            if rows != self._rows or not self.tree.topLevelItemCount():
                current = dict(zip(self._rows, self.items, strict=True))
                followed = [key for key, item in current.items() if item is self.tree.currentItem()]
                self._rows = rows
                self._fill(adjustable=is_cascade)
                self._colour()
                if followed and followed[0] in rows:
                    self.tree.setCurrentItem(self.items[rows.index(followed[0])])
            saving = cascade.manual_saving
            first_cuts = cascade.cuts[: cascade.steps[cascade.first_step].cuts_end]
            self.edits.setHidden(not any(cut.stage.is_users for cut in first_cuts))
            self.edits.setText(SAVING, f"{'+' if saving < 0 else '−'}{compact_number(abs(saving))}")
            self.tree.fit_headings()

    def _fill(self, *, adjustable: bool) -> None:
        self.tree.clear()
        self.items, self._headings = [], []
        self.edits = self._add_row(user_cuts.STAGE.title, user_cuts.STAGE.description)
        self.edits.setFlags(Qt.ItemFlag.ItemIsEnabled)
        self.edits.setToolTip(SAVING, "Click to select the edited messages")
        in_pass = None
        for round_ in self._workspace.cascade.rounds:
            if adjustable and round_.in_pass is not in_pass:
                in_pass = round_.in_pass
                heading = self._add_row(PASS_TITLES[in_pass], PASS_DESCRIPTIONS[in_pass])
                heading.setFlags(Qt.ItemFlag.NoItemFlags)
                heading.setFirstColumnSpanned(True)
                heading.setFont(NAME, small_font(bold=True))
                heading.setSizeHint(NAME, QSize(0, ROW_PX - 2))
                self._headings.append(heading)
            item = self._add_row(round_.stage.title, round_.stage.description)
            if adjustable and round_.stage.name in STAGES:
                item.setData(NAME, GROUP, round_.in_pass.value)
                item.setToolTip(SETTINGS, "Settings (Enter)")
            self.items.append(item)

    def _add_row(self, title: str, description: str) -> QTreeWidgetItem:
        item = QTreeWidgetItem(self.tree, [title])
        item.setSizeHint(NAME, QSize(0, ROW_PX))
        item.setToolTip(NAME, tooltip(description))
        item.setTextAlignment(SAVING, _RIGHT)
        return item

    def _restyle(self) -> None:
        with QSignalBlocker(self.tree):
            self._colour()
        self._refresh()

    def _colour(self) -> None:
        self.edits.setIcon(NAME, stage_pixmap(user_cuts.STAGE.name, faint=False))
        for heading in self._headings:
            heading.setForeground(NAME, QColor(theme().muted))
        for item in filter(_is_adjustable, self.items):
            item.setIcon(SETTINGS, icon("tune-variant", theme().muted))
        self._shown.clear()

    def _refresh(self) -> None:
        workspace, plan = self._workspace, self._workspace.plan
        if workspace.cascade is not self._cascade:
            self._follow_cascade()
        is_cascade = workspace.choices.strategy is Strategy.CASCADE
        with QSignalBlocker(self.tree):
            for position, round_ in enumerate(workspace.cascade.rounds):
                enabled = round_.enabled
                if _is_adjustable(self.items[position]):
                    enabled = workspace.choices.settings(round_.stage.name).enabled
                # Past the previewed stage, the rows go on telling what the budget does.
                in_preview = workspace.previewed is not None and position <= workspace.previewed
                basis = plan if in_preview else workspace.budget_plan
                state = (enabled, basis.saved_in(round_), *self._status(basis, round_))
                if self._shown.get(position) != state:
                    self._shown[position] = state
                    self._show_round(self.items[position], round_, *state)
                if self.items[position].isSelected() != (position == workspace.previewed):
                    self.items[position].setSelected(position == workspace.previewed)
        self.back.setVisible(workspace.previewed is not None)
        self._hint.setVisible(workspace.previewed is None and is_cascade)
        self.strategy.setVisible(not is_cascade)
        title = STRATEGIES[workspace.choices.strategy].title
        self._strategy_words.setText(f"“{title}” is applied in place of the cascade.")
        self.note.setEnabled(bool(plan.note_tokens))
        without = "counting…" if workspace.is_estimate else "none: nothing is cut"
        self.note_size.setText(f"+{plan.note_tokens:,} tokens" if plan.note_tokens else without)

    def _status(self, plan: Plan, round_: Round) -> tuple[str, bool]:
        """The words beside a round, and whether the cascade stops in it."""
        saved = plan.saved_in(round_)
        stops_here = round_ is self._workspace.budget_plan.stopped_in
        if saved:
            stops_here &= saved == self._workspace.budget_plan.saved_in(round_)
            stop = "stops here  " if stops_here else ""
            return f"{stop}−{compact_number(saved)}", stops_here
        if not round_.enabled:
            return "off", False
        return ("not needed" if round_.steps else "nothing to cut"), False

    def _show_round(
        self,
        item: QTreeWidgetItem,
        round_: Round,
        enabled: bool,
        saved: int,
        status: str,
        stops: bool,
    ) -> None:
        colours = theme()
        if _is_adjustable(item):
            item.setCheckState(NAME, Qt.CheckState.Checked if enabled else Qt.CheckState.Unchecked)
        item.setIcon(NAME, stage_pixmap(round_.stage.name, faint=not saved))
        item.setText(SAVING, status)
        item.setForeground(NAME, QColor(colours.text if saved else colours.muted))
        item.setForeground(
            SAVING,
            QBrush(QColor(colours.accent if stops else colours.text if saved else colours.muted)),
        )

    def _switch(self, item: QTreeWidgetItem) -> None:
        stage = self._workspace.cascade.rounds[self.items.index(item)].stage
        enabled = item.checkState(NAME) == Qt.CheckState.Checked
        choices = self._workspace.choices.with_setting(stage.name, "enabled", enabled)
        self._workspace.choose(choices, f"switch {'on' if enabled else 'off'} {stage.title}")

    def _click(self, item: QTreeWidgetItem, clicked_column: int) -> None:
        if item is self.edits:
            cuts = self._workspace.cascade.cuts
            self._workspace.select(cut.part for cut in cuts if cut.stage.is_users)
        elif clicked_column == SETTINGS and _is_adjustable(item):
            self.open_settings(item)

    def _move(self, item: QTreeWidgetItem, onto: QTreeWidgetItem) -> None:
        workspace = self._workspace
        moved, displaced = (workspace.cascade.rounds[self.items.index(i)] for i in (item, onto))
        workspace.preview(None)
        choices = workspace.choices.with_stage_moved(moved.stage.name, displaced.stage.name)
        workspace.choose(choices, f"move {moved.stage.title}")

    def _use_cascade(self) -> None:
        self._workspace.preview(None)
        self._workspace.choose(self._workspace.choices.but(strategy=Strategy.CASCADE), "strategy")

    def _preview_selected(self) -> None:
        selected = self.tree.selectedItems()
        self._workspace.preview(self.items.index(selected[0]) if selected else None)


def _is_adjustable(item: QTreeWidgetItem) -> bool:
    """Whether the stages may be set and reordered, which another strategy's may not."""
    return bool(item.data(NAME, GROUP))
