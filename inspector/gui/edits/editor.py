"""Carries out an edit on the selection, and says what came of it."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QWidget

from inspector.engine import (
    Attempt,
    is_locked,
    lock_clause,
    numbers_of,
    restored,
    way_through,
    with_edit,
    without_lost_edits,
)
from inspector.gui.edits.rewrite_dialog import MOST_CHARS, RewriteDialog
from inspector.gui.edits.toast import Toast
from inspector.gui.state.workspace import Workspace
from inspector.model import Part, Session
from inspector.model.labels import compact_number, counted
from inspector.pruning import Choices, Plan, user_cuts
from inspector.pruning.choices import EditKind, Lock, place_of

_VERBS = {EditKind.STUB: "drop the content", EditKind.TRIM: "shorten"}
_DONE = {
    EditKind.DROP: "Dropped",
    EditKind.STUB: "Dropped the content of",
    EditKind.TRIM: "Shortened",
    EditKind.REWRITE: "Rewrote",
    EditKind.KEEP: "Kept",
}


class Editor(QObject):
    def __init__(self, page: QWidget, workspace: Workspace, toast: Toast) -> None:
        super().__init__(page)
        self._page, self._workspace, self._toast = page, workspace, toast
        self._awaited: tuple[Choices, Callable[[], None]] | None = None
        workspace.plan_changed.connect(self._when_settled)

    def edit(self, kind: EditKind, parts: list[Part], text: str | None = None) -> None:
        workspace = self._workspace
        workspace.settle()
        before = workspace.budget_plan
        attempt = with_edit(workspace.cascade, workspace.choices, parts, kind, text)
        verb = _VERBS.get(kind, kind.value)
        workspace.choose(attempt.choices, verb)
        if kind is EditKind.KEEP and attempt.done:
            self.once_settled(partial(self._tell_price, before, attempt))
        elif attempt.reasons:
            again = partial(self.edit, kind, attempt.locked, text)
            self._refuse(_left_alone(attempt, kind), attempt.locked, verb, again)

    def rewrite(self, part: Part) -> RewriteDialog | None:
        workspace = self._workspace
        workspace.settle()
        reason = user_cuts.why_whole(part) if part.live else "is not sent to the model as it is"
        if reason or len(part.text) > MOST_CHARS:
            self._toast.say(
                f"#{part.number} {reason or 'is too long to rewrite; shorten or drop it'}."
            )
            return None
        if is_locked(workspace.cascade, part):
            refusal = f"#{part.number} {lock_clause(workspace.cascade, part)}."
            self._refuse(refusal, [part], "rewrite", partial(self.rewrite, part))
            return None
        dialog = RewriteDialog(self._page, workspace, part)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.rewritten.connect(partial(self._take_rewrite, part))
        dialog.open()
        return dialog

    def _take_rewrite(self, part: Part, text: str) -> None:
        # A followed file may have been read again while the dialog was open.
        same = self._workspace.session.live_by_id.get(part.id)
        if same is None or same.digest != part.digest:
            self._toast.say(
                f"#{part.number} changed in the file meanwhile, so it is not rewritten."
            )
        elif text == part.text:
            self.restore([same])
        else:
            self.edit(EditKind.REWRITE, [same], text)

    def restore(self, parts: list[Part]) -> None:
        workspace = self._workspace
        workspace.settle()
        workspace.choose(restored(workspace.cascade, workspace.choices, parts), "restore")
        self.once_settled(partial(self._tell_still_cut, workspace.session, parts))

    def end_after(self, last: Part) -> None:
        workspace, session = self._workspace, self._workspace.session
        end = user_cuts.end_after(session, last)
        later = [part.index for part in session.live if part.index >= end]
        if not later:
            self._toast.say(f"Nothing follows #{last.number} but what belongs with it.")
            return
        ended = workspace.choices.but(ends_after=place_of(session, last))
        workspace.adjust(ended, "end the session")
        kept = max(part.number for part in session.live if part.index < end)
        why = "" if kept == last.number else f", which belongs with #{last.number}"
        pinned = len(workspace.pinned.intersection(later))
        quoted = f" The note quotes the {pinned:,} that you pinned." if pinned else ""
        dropped = counted(len(later), "later message")
        self._toast.say(f"The copy ends after #{kept}{why}, without {dropped}.{quoted}")

    def forget_lost(self) -> None:
        workspace = self._workspace
        choices = without_lost_edits(workspace.session, workspace.choices)
        workspace.choose(choices, "forget stale edits")

    def _refuse(
        self, text: str, locked: list[Part], verb: str, again: Callable[[], object]
    ) -> None:
        cascade = self._workspace.cascade
        if way := way_through(cascade, self._workspace.choices, locked) if locked else None:
            self._toast.say(
                text, f"{way.what} and {verb}", partial(self._go, way.choices, verb, again)
            )
            return
        advice = ""
        if any(cascade.locks[part.index] is Lock.PINNED for part in locked):
            advice = " A rule holds it; remove the rule under Pins."
        elif any(cascade.locks[part.index] is Lock.RECENT for part in locked):
            advice = " The last response always is; to lose it, end the session before it."
        elif locked:
            advice = " Only a redaction changes it."
        self._toast.say(text + advice)

    def _go(self, freed: Choices, verb: str, again: Callable[[], object]) -> None:
        with self._workspace.as_one_step(verb):
            self._workspace.choose(freed, verb)
            again()

    def once_settled(self, tell: Callable[[], None]) -> None:
        """Calls `tell` when the plan is up to date, unless the choices change again first."""
        self._awaited = (self._workspace.choices, tell)
        self._when_settled()

    def _when_settled(self) -> None:
        if self._awaited and self._workspace.is_settled:
            (choices, tell), self._awaited = self._awaited, None
            if choices is self._workspace.choices:
                tell()

    def _tell_price(self, before: Plan, attempt: Attempt) -> None:
        workspace, plan = self._workspace, self._workspace.budget_plan
        if plan.session is not before.session:
            return
        lost = np.maximum(before.part_tokens - plan.part_tokens, 0)
        instead = np.flatnonzero(lost).tolist()
        kept = f"Kept {numbers_of([part.index for part in attempt.done])}."
        price = "Nothing else has to go."
        if instead:
            tokens = compact_number(int(lost.sum()))
            price = f"In its place {tokens} tokens go from {numbers_of(instead)}."
        if not plan.met:
            over = f"The copy is {plan.tokens_after - (plan.budget or 0):,} tokens over budget."
            price = f"{price} {over}" if instead else over
        text = " ".join(filter(None, (kept, price, _first_reason(attempt))))

        def show() -> None:
            workspace.select(instead)
            workspace.reveal_requested.emit(instead[0])

        self._toast.say(text, "Show", show if instead else None)

    def _tell_still_cut(self, session: Session, parts: list[Part]) -> None:
        plan = self._workspace.budget_plan
        if plan.session is session and (cut := list(filter(plan.cuts_of, parts))):
            reason = plan.cuts_of(cut[0])[-1].reason
            text = f"{numbers_of([part.index for part in cut])} would still be cut: {reason}."
            self._toast.say(text, "Keep whole", partial(self.edit, EditKind.KEEP, cut))


def _first_reason(attempt: Attempt) -> str:
    if not attempt.reasons:
        return ""
    index = attempt.locked[0].index if attempt.locked else min(attempt.reasons)
    lead = f"{len(attempt.reasons):,} are left alone: " if len(attempt.reasons) > 1 else ""
    return f"{lead}#{index + 1}{', for one,' if lead else ''} {attempt.reasons[index]}."


def _left_alone(attempt: Attempt, kind: EditKind) -> str:
    done = f"{_DONE[kind]} {counted(len(attempt.done), 'message')}. " if attempt.done else ""
    return done + _first_reason(attempt)
