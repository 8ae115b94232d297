"""Keeps the stored plan of an opencode session true to its history."""

import os
from collections.abc import Iterable
from contextlib import suppress
from functools import partial

from msgspec import structs

from inspector.engine import OpenedFile, ReadOptions, open_bytes, weigh_for_pruning
from inspector.engine.redaction.haystack import Haystack
from inspector.errors import InspectorError
from inspector.formats.agents.opencode.database import source_of_new_fork
from inspector.formats.agents.opencode.messages import PLAN_MARK, Transcript
from inspector.formats.agents.opencode.request_plan import (
    RequestPlan,
    cleared_parts,
    empty_plan,
    plan_between,
    plan_with_text_after_summary,
    planned_export,
    with_history_uncleared,
)
from inspector.formats.agents.opencode.usage import without_usage_after_a_fall
from inspector.formats.agents.opencode.writer import ExportSource
from inspector.formats.registry import read_session
from inspector.jsonfile.values import JsonObject, as_text, dig, dumps, parse
from inspector.live.agents.opencode import NAME, TOOL
from inspector.live.connected.batches import Batches
from inspector.live.connected.forks import inherit_choices
from inspector.live.connected.session import ConnectedSession
from inspector.model.part import Part
from inspector.model.session import Session
from inspector.pruning.plan import Plan
from inspector.store.connected.plans import plan_path, store_plan, stored_plan
from inspector.store.connected.records import Cause, Outcome
from inspector.store.identity import identity_by_id
from inspector.store.saved_choices import SavedChoices
from inspector.tokens.weights import Weights

_OPTIONS = ReadOptions(format=NAME)
_DAMAGED = "The stored plan was damaged, so the history was weighed anew."
_SUMMARY_PROMPT = """\
Summarise the conversation below for an agent that will carry on with nothing else to go by. \
State the goal, the user's constraints, what is done, what is still open, and the files and names \
that matter. Keep all that still holds of this summary of its earlier part:

"""


class Planner:
    def __init__(self, connected: ConnectedSession, export: JsonObject) -> None:
        self._connected, self._id = connected, connected.job.session
        self._export = with_history_uncleared(export)
        stored = stored_plan(NAME, self._id)
        is_damaged = stored is None and plan_path(NAME, self._id).exists()
        self.warning = _DAMAGED if is_damaged else ""
        self._take(RequestPlan.of(stored) if stored else None)
        if not self._fitting and (source := source_of_new_fork(export, os.environ)):
            texts = (part.text for part in self._batches.opened.weights.session.parts)
            inherit_choices(NAME, source, self._id, lambda: Haystack([export], texts))

    def _take(self, plan: RequestPlan | None) -> None:
        """Looks at the session as the model is sent it under a plan."""
        self._fitting = plan if plan and plan.fits(self._export) else None
        export = self._export if self._fitting else without_usage_after_a_fall(self._export)
        self._view = planned_export(export, plan) if plan else export
        self._batches = Batches(self._connected, partial(self._read, self._view), TOOL)

    def _read(self, view: JsonObject) -> OpenedFile:
        return open_bytes(dumps(view).encode(), self._id, _OPTIONS, weigh_for_pruning)

    def update(self) -> None:
        """Makes a plan for a history that has changed under its own, and prunes if that is due."""
        if self.warning:
            self._connected.log(self.warning)
        reported = self._connected.job.tokens or 0
        if not self._fitting:
            # The last request may have been pruned by a plan that is gone.
            reported = max(reported, self._batches.opened.weights.total)
            self._start_over()
        self._restore_pinned_output()
        if self._connected.check(reported).is_due:
            self._prune()

    def _start_over(self) -> None:
        """Follows a summary, an undo, a fork or a lost plan with the user's pins and edits."""
        transcript, supplement = Transcript(self._export), ""
        if transcript.compaction:
            is_automatic = any(part.get("auto") for part in transcript.compaction.parts)
            cause = Cause.LIMIT if is_automatic else Cause.ASKED
            supplement = self._batches.supplement(cause, is_done=True)
            if self._connected.record.batches[-1].outcome is Outcome.FAILED:
                return
        weights, former = self._batches.opened.weights, self._pinned_messages()
        if supplement:
            plan = plan_with_text_after_summary(self._export, supplement)
            self._take(structs.replace(plan, former=former))
        plan = self._edited()
        if plan.summary or plan.parts or former:
            self._store(plan, weights.total + weights.size_of_draft(supplement), weights)
        else:
            with suppress(OSError):
                plan_path(NAME, self._id).unlink()

    def _restore_pinned_output(self) -> None:
        """opencode can be set to clear old output itself, and knows nothing of the pins."""
        plan = self._fitting or empty_plan(self._export)
        cleared = {n: [p] for n, p in cleared_parts(self._export).items() if n not in plan.parts}
        if not cleared:
            return
        whole = planned_export(self._export, structs.replace(plan, parts=plan.parts | cleared))
        pinned = Batches(self._connected, partial(self._read, whole), TOOL).pinned_parts()
        calls = {part.tool.call_id for part in pinned if part.tool}
        restored = {name: new for name, new in cleared.items() if new[0]["callID"] in calls}
        if restored:
            weights = self._batches.opened.weights
            outputs = "".join(new[0]["state"]["output"] for new in restored.values())
            tokens = weights.total + weights.size_of_draft(outputs)
            self._take(structs.replace(plan, parts=plan.parts | restored))
            self._store(self._edited(), tokens, weights)

    def _edited(self) -> RequestPlan:
        """The plan in force, up to the newest message and with the user's edits and redactions."""
        copy = self._batches.edited_copy()
        return plan_between(self._export, parse(copy) if copy else self._view)

    def _prune(self) -> None:
        plan = self._batches.run(Cause.THRESHOLD, lambda _: _Editor(self._export)).edits
        if plan is None:
            return
        batch = self._connected.record.batches[-1]
        plan = structs.replace(plan, pruned_from=batch.tokens_before)
        try:
            self._store(plan, batch.tokens_after, self._batches.opened.weights)
        except InspectorError as error:
            failure = {"outcome": Outcome.FAILED, "reason": str(error), "is_fault": True}
            failed = batch.model_copy(update=failure | {"tokens_after": 0, "cut": ()})
            self._connected.note_batch(failed, in_place_of_last=True)

    def _store(self, plan: RequestPlan, tokens: int, weights: Weights) -> None:
        """`tokens` is the size of the request in hand, once the plan is applied."""
        former, scale = self._pinned_messages(), weights.calibration.scale
        plan = structs.replace(plan, former=former, tokens=tokens, scale=scale)
        store_plan(NAME, self._id, plan.as_text())
        self._take(plan)

    def _pinned_messages(self) -> list[JsonObject]:
        """The messages of our own making that hold a pinned text which opencode's do not."""
        saved = SavedChoices(identity_by_id(NAME, self._id)).load()
        pinned = {anchor.digest for pin in (saved.pins if saved else ()) for anchor in pin.anchors}
        session = self._batches.opened.weights.session
        own = set(dig(self._view, (PLAN_MARK, "own")) or ())
        source = session.source
        assert isinstance(source, ExportSource)
        holders: dict[str, set[int]] = {}
        for part in (part for part in session.parts if part.digest in pinned):
            holders.setdefault(part.digest, set()).add(source.message_of(part.index).position)
        needed = {min(positions) for positions in holders.values() if positions <= own}
        return [self._view["messages"][position] for position in sorted(needed)]

    def for_summary(self) -> tuple[RequestPlan, str | None]:
        """The plan for the summariser's input, and a prompt to use in place of opencode's.

        Its own prompt quotes the earlier summary from the database, past any redaction.
        """
        plan = self._edited()
        summary = Transcript(self._export).summary
        parts = summary.parts if summary else []
        if not any(part["id"] in plan.parts for part in parts):
            return plan, None
        sent = (new for part in parts for new in plan.parts.get(part["id"], [part]))
        texts = (as_text(part.get("text")) for part in sent if part["type"] == "text")
        return plan, _SUMMARY_PROMPT + "\n\n".join(texts)


class _Editor:
    def __init__(self, export: JsonObject) -> None:
        self._export = export

    def obstacles(self, plan: Plan) -> Iterable[Part]:
        return ()

    def read_back(self, copy: bytes) -> tuple[RequestPlan, Session]:
        plan = plan_between(self._export, parse(copy))
        return plan, read_session(dumps(planned_export(self._export, plan)).encode(), _OPTIONS)
