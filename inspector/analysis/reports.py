"""What the commands report. The fields are also the command line's JSON."""

from collections.abc import Iterable
from pathlib import Path

from pydantic import Field

from inspector.analysis.faults.fixes import Fix, closing_error_warning, lost_history_warning
from inspector.analysis.losses.floor import explain_floor, floor_holders
from inspector.analysis.losses.forgotten_report import ForgottenReport, forgotten_report
from inspector.analysis.usage.composition import Composition, counting_method
from inspector.analysis.usage.cost import Request, UsageTotals, bill_of
from inspector.analysis.usage.fixed_overhead import fixed_overhead
from inspector.model.report import Report
from inspector.pruning.cascade import Round
from inspector.pruning.plan import Plan
from inspector.pruning.session_choices import Choices
from inspector.tokens.weights import Weights
from inspector.tokens.window import window_for


class Stats(Report):
    file: str
    format: str
    model: str | None
    tokens: int
    """The estimated size of the next request."""
    tokens_by_kind: dict[str, int]
    fixed_overhead: dict[str, int]
    """By section. `tokens_by_kind` counts it under `overhead`, `system` and `injected`."""
    recorded_tokens: int | None
    """The last request's size as the provider reported it."""
    scale: float
    basis: str
    counting: str
    window: int
    window_source: str
    compacts_at: int | None
    """The size from which the agent compacts this session; None if it is set not to."""
    compacts_at_source: str
    responses: int
    messages: int
    history_messages: int
    """In the file but not sent."""
    compactions: int
    """The agent's own, without the batches of a connected session."""
    conversations: list[str]
    """A line for each conversation, when the file holds several."""
    usage: UsageTotals
    requests: list[Request]
    warnings: list[str]


class StageReport(Report):
    name: str
    title: str
    enabled: bool
    tokens_saved: int
    in_pass: str
    messages_cut: int


class PruneReport(Report):
    file: str
    format: str
    output: str | None = None
    tokens_before: int
    tokens_after: int
    budget: int | None
    met: bool
    compacts_at: int | None = None
    """The size from which the agent compacts the copy; None if no agent does."""
    compacts_at_once: bool = False
    strategy: str
    stages: list[StageReport]
    stopped_at: str | None
    note_tokens: int
    edit_tokens_saved: int
    """By manual edits, which come before the stages."""
    pinned_messages: int
    redacted_values: int
    forgotten: ForgottenReport
    floor: dict[str, int] | None
    """What the remaining tokens belong to, when the budget is not met."""
    floor_explanation: str | None
    checks: list[str] = Field(default=[])
    resume_command: str | None = None
    warnings: list[str]
    saved_pins: int = 0
    """This and the next two count what was taken over from the window."""
    saved_edits: int = 0
    """With summaries, fixes and a cut-off."""
    saved_redactions: int = 0
    archive: str | None = None
    """The id of the archive that took the cut text."""
    archive_file: str | None = None


class FaultReport(Report):
    kind: str
    description: str
    fix: str
    message: int | None
    """Its number, as the window shows it."""
    line: int | None


class CheckReport(Report):
    file: str
    format: str
    faults: list[FaultReport]
    warnings: list[str]
    provider_error: str | None = None
    """The error with which the last request failed."""
    provider_error_message: int | None = None
    """The number of the message that it names."""


class RepairReport(Report):
    file: str
    format: str
    output: str
    fixed: list[FaultReport]
    faults: list[FaultReport]
    """Those that remain in the output."""
    tokens_before: int
    tokens_after: int
    resume_command: str | None
    warnings: list[str]
    saved_redactions: int = 0
    """How many of the window's were applied."""


def fault_reports(fixes: Iterable[Fix]) -> list[FaultReport]:
    return [
        FaultReport(
            kind=fix.fault.kind.value,
            description=fix.fault.description,
            fix=fix.words,
            message=fix.part.number if fix.part else None,
            line=fix.fault.line,
        )
        for fix in fixes
    ]


def session_warnings(weights: Weights) -> list[str]:
    session = weights.session
    warnings = [*session.warnings, *filter(None, [lost_history_warning(weights)])]
    warnings += closing_error_warning(session)
    if len(session.conversations) < 2:
        return warnings
    which = f"This is conversation {session.conversation + 1} of {len(session.conversations)}"
    return [*warnings, f"{which}; choose another with --conversation."]


def stats_report(path: Path, weights: Weights, chosen_window: int | None = None) -> Stats:
    session, window = weights.session, window_for(weights, chosen_window)
    recorded = [usage for usage in session.usage if not usage.estimated_at_scale]
    requests, totals = bill_of(session, window.tokens)
    return Stats(
        file=str(path),
        format=session.format,
        model=session.model,
        tokens=weights.total,
        tokens_by_kind=Composition(weights, by_kind=True).now,
        fixed_overhead=fixed_overhead(weights).sections,
        recorded_tokens=recorded[-1].prompt_tokens if recorded else None,
        scale=weights.calibration.scale,
        basis=weights.calibration.basis.value,
        counting=counting_method(weights),
        window=window.tokens,
        window_source=window.source.value,
        compacts_at=window.compacts_at(weights.total),
        compacts_at_source=window.point_source.value,
        responses=len(session.responses),
        messages=len(session.live),
        history_messages=len(session.parts) - len(session.live),
        compactions=sum(not each.is_batch for each in session.compactions),
        conversations=list(session.conversations),
        usage=totals,
        requests=requests,
        warnings=session_warnings(weights),
    )


def prune_report(
    path: Path, plan: Plan, choices: Choices, redacted: int, warnings: list[str]
) -> PruneReport:
    return PruneReport(
        file=str(path),
        format=plan.session.format,
        tokens_before=plan.tokens_before,
        tokens_after=plan.tokens_after,
        budget=plan.budget,
        met=plan.met,
        compacts_at=plan.compacts_at,
        compacts_at_once=plan.compacts_at_once,
        strategy=choices.strategy.value,
        stages=[_stage_report(plan, round_) for round_ in plan.cascade.rounds],
        stopped_at=plan.stopped_in.stage.name if plan.stopped_in else None,
        note_tokens=plan.note_tokens,
        edit_tokens_saved=plan.cascade.manual_saving,
        pinned_messages=len(plan.cascade.pinned),
        redacted_values=redacted,
        forgotten=forgotten_report(plan),
        floor=None if plan.met else floor_holders(plan),
        floor_explanation=None if plan.met else explain_floor(plan),
        warnings=warnings,
    )


def _stage_report(plan: Plan, round_: Round) -> StageReport:
    return StageReport(
        name=round_.stage.name,
        title=round_.stage.title,
        enabled=round_.enabled,
        in_pass=round_.in_pass.value,
        tokens_saved=plan.saved_in(round_),
        messages_cut=len({cut.part for cut in plan.cuts if cut.stage is round_.stage}),
    )
