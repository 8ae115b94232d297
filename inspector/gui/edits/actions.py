"""The actions that edit messages by hand, redact, and save or load the choices."""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from inspector.analysis.turns import TurnState
from inspector.gui.edits.choice_files import ask_to_load, ask_to_save
from inspector.gui.edits.editor import Editor
from inspector.gui.edits.redact_dialog import RedactDialog
from inspector.gui.edits.redactor import Redactor
from inspector.gui.edits.toast import Toast
from inspector.gui.edits.turn_actions import add_turn_actions
from inspector.gui.edits.turn_editor import TurnEditor
from inspector.gui.state.workspace import Workspace
from inspector.gui.turns.selection import meant_turns, states_of
from inspector.gui.widgets.actions import Action, ActionSpec, Menu, make_action
from inspector.model import Part
from inspector.pruning import NO_CUT, Cascade, user_cuts
from inspector.pruning.choices import EditKind, Lock


def add_edit_actions(page: QWidget, workspace: Workspace) -> None:
    toast = Toast(page, workspace)
    editor = Editor(page, workspace, toast)
    turn_editor = TurnEditor(workspace, toast, editor)
    _add_message_actions(page, workspace, editor, turn_editor)
    add_turn_actions(page, workspace, editor, turn_editor)
    _add_redaction_actions(page, workspace, toast)
    for text, ask, key in (
        ("&Save choices as…", ask_to_save, "Ctrl+S"),
        ("&Load choices…", ask_to_load, "Ctrl+Shift+O"),
    ):
        run = partial(ask, page, workspace, toast)
        make_action(page, ActionSpec(text, run, (key,), menu=Menu.FILE))


def _add_message_actions(
    page: QWidget, workspace: Workspace, editor: Editor, turn_editor: TurnEditor
) -> None:
    def edit(kind: EditKind) -> Callable[[], None]:
        return lambda: editor.edit(kind, workspace.selected_parts)

    def has_live() -> bool:
        return any(workspace.session.parts[index].live for index in workspace.selection)

    def is_one() -> bool:
        return len(workspace.selection) == 1 and has_live()

    def keepable() -> Iterator[int]:
        """The selected messages that a stage cuts, or that go with their turn."""
        positions = workspace.plan.last_cut[list(workspace.selection)]
        cuts = (workspace.cascade.cuts[at] for at in positions[positions != NO_CUT].tolist())
        return (cut.part for cut in cuts if not cut.stage.is_users or cut.stage is user_cuts.TURNS)

    @lru_cache(maxsize=1)
    def edited_in(cascade: Cascade) -> set[int]:
        cut = (cut.part for cut in cascade.cuts if cut.stage in (user_cuts.STAGE, user_cuts.TURNS))
        vetoed = (index for index, lock in cascade.locks.items() if lock is Lock.VETO)
        return {*cut, *vetoed, *cascade.refused}

    def drop() -> None:
        """A prompt stands for its turn. Without it, the work would seem to answer another."""
        workspace.settle()
        if turns := meant_turns(workspace):
            turn_editor.edit(EditKind.DROP_TURN, turns, selected=workspace.selected_parts)
        else:
            editor.edit(EditKind.DROP, workspace.selected_parts)

    def keep() -> None:
        workspace.settle()
        if turns := meant_turns(workspace, by_prompts=False):
            turn_editor.edit(EditKind.KEEP, turns)
        else:
            editor.edit(EditKind.KEEP, [workspace.session.parts[i] for i in sorted(keepable())])

    def decided_turns() -> list[Part]:
        """The messages of the turns that the selection stands for, if those were edited whole."""
        turns = meant_turns(workspace)
        states = states_of(workspace, turns)
        is_decided = any(state.is_cut or state is TurnState.KEPT for state in states)
        return [part for turn in turns for part in turn.parts] if is_decided else []

    def is_edited() -> bool:
        if not workspace.selection:
            return False
        is_own = not edited_in(workspace.cascade).isdisjoint(workspace.selection)
        return is_own or bool(decided_turns())

    def end() -> None:
        editor.end_after([part for part in workspace.selected_parts if part.live][-1])

    def add(
        text: str, run: Callable[[], object], key: str, hint: str, applies: Callable[[], bool]
    ) -> Action:
        spec = ActionSpec(text, run, (key,), hint=hint, menu=Menu.MESSAGE, applies=applies)
        return make_action(page, spec)

    add(
        "&Drop",
        drop,
        "Del",
        "Leave it out. A call takes its result along, and a prompt its turn",
        has_live,
    )
    add(
        "Drop the &content",
        edit(EditKind.STUB),
        "X",
        "Replace it by a line that says what was there",
        has_live,
    )
    add(
        "Shor&ten", edit(EditKind.TRIM), "T", "Keep a quarter, from its start and its end", has_live
    )
    add(
        "Re&write…",
        lambda: editor.rewrite(workspace.selected_parts[0]),
        "R",
        "Type its new text",
        is_one,
    )
    add(
        "&Keep whole",
        keep,
        "K",
        "Undo the cut, and see what goes in its place",
        lambda: next(keepable(), None) is not None,
    ).setProperty("recovers", "Keep")
    add(
        "&Restore",
        lambda: editor.restore(decided_turns() or workspace.selected_parts),
        "Backspace",
        "Take back your edit, keep, summary or cut-off",
        is_edited,
    ).setProperty("recovers", "Restore")
    add("&End the session here", end, "Shift+Del", "Leave out all that follows", has_live)
    forget = ActionSpec(
        "Forget stale edits",
        editor.forget_lost,
        hint="Remove the edits whose message has changed or left the context",
        menu=Menu.EDIT,
    )
    make_action(page, forget)


def _add_redaction_actions(page: QWidget, workspace: Workspace, toast: Toast) -> None:
    redactor = Redactor(page, workspace)
    redactor.done.connect(toast.say)
    redactor.failed.connect(toast.say)

    def selected_text() -> str:
        return workspace.passage.text.strip() if workspace.passage else ""

    def redact_passage() -> None:
        text = selected_text()
        redactor.start(lambda haystack: haystack.values_of_text(text))

    def open_dialog() -> None:
        dialog = RedactDialog(page, workspace, selected_text() * selected_text().isprintable())
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.redactor.done.connect(toast.say)
        dialog.open()

    hint = "Take a secret, or any text, out of the whole session"
    make_action(
        page,
        ActionSpec(
            "Reda&ct…", open_dialog, ("Ctrl+Shift+R",), "eye-off-outline", hint, menu=Menu.EDIT
        ),
    )
    make_action(
        page,
        ActionSpec(
            "Redact everywhere",
            redact_passage,
            hint=hint,
            menu=Menu.PASSAGE,
            applies=lambda: bool(selected_text()),
        ),
    )
