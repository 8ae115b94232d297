"""An export beside its original: each difference, and the stage that made it."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from inspector.analysis.review.alignment import Pair, aligned
from inspector.analysis.review.attribution import Attribution
from inspector.analysis.usage.past_requests import as_sent
from inspector.errors import InspectorError
from inspector.model.overlay import DROP, Replace
from inspector.model.part import Part, Purpose
from inspector.pruning.cascade import Cascade
from inspector.pruning.plan import Plan
from inspector.pruning.stages.reason import Effect
from inspector.pruning.text.lines import is_stub
from inspector.tokens.weights import Weights

UNCHANGED = "Unchanged"


@dataclass(frozen=True, slots=True)
class Difference:
    original: Part | None
    copy: Part | None
    tokens_before: int
    tokens_after: int
    cause: str
    """The title of the stage that decided it, or what else accounts for it."""
    stage: str | None = None
    reason: str = ""
    effect: Effect | None = None
    """What the cut did, where a plan reproduces the copy."""

    @property
    def part(self) -> Part:
        part = self.original or self.copy
        assert part is not None
        return part

    @property
    def outcome(self) -> str:
        if self.copy is None:
            return "dropped" if self.stage else "absent"
        if self.original is None:
            return "added"
        if self.copy.text == self.original.text:
            return "kept"
        if self.effect is Effect.STUBBED if self.effect else is_stub(self.copy.text):
            return Effect.STUBBED.word_for(self.original)
        return "shortened" if self.tokens_after < self.tokens_before and self.stage else "changed"


@dataclass(frozen=True, slots=True)
class ExportReview:
    original: Weights
    copy: Weights
    differences: list[Difference]
    """Unchanged messages included."""
    reproduced_by: str | None

    @property
    def basis(self) -> str:
        if all(difference.cause == UNCHANGED for difference in self.differences):
            return "The two files hold the same messages."
        if self.reproduced_by:
            return (
                f"Stages and reasons are exact: the export is reproduced by {self.reproduced_by}."
            )
        return (
            "No saved choices or preset reproduce this export, "
            "so the stages are inferred from its marks and its context note."
        )

    def by_cause(self) -> dict[str, list[Difference]]:
        """Groups the differences by their cause, with those that saved most first."""
        grouped: dict[str, list[Difference]] = {}
        for difference in self.differences:
            grouped.setdefault(difference.cause, []).append(difference)
        order = sorted(grouped, key=lambda cause: (cause == UNCHANGED, -saving(grouped[cause])))
        return {cause: grouped[cause] for cause in order}


def saving(differences: Iterable[Difference]) -> int:
    return sum(difference.tokens_before - difference.tokens_after for difference in differences)


def review_export(
    original: Weights, copy: Weights, candidates: Iterable[tuple[str, Cascade]] = ()
) -> ExportReview:
    """Compares a copy with its original, message by message.

    `candidates` are cascades over `original` that may have made the copy, each with a name.
    """
    pairs = aligned(original, copy.session)
    if not pairs:
        raise InspectorError("These files share no message, so neither is an export of the other.")
    end = 1 + max(at for at, pair in enumerate(pairs) if all(pair))
    # Past the last message that they share, either file may have grown since.
    shared, tail = pairs[:end], pairs[end:]
    sources = [pair.original for pair in shared if pair.original and not _ours(pair)]
    copies = [pair.copy for pair in shared if pair.copy and not _ours(pair)]
    plans = ((name, _reproduction(cascade, sources, copies)) for name, cascade in candidates)
    name, plan = next((found for found in plans if found[1]), (None, None))
    if plan:
        shared = list(_as_planned(shared, plan, copies))
    attribution = Attribution(original, copy.session)

    def difference(pair: Pair, *, is_shared: bool) -> Difference:
        before, after = pair
        # On the original's scales, so that a message which did not change weighs the same.
        sizes = as_sent(original, before) if before else 0, original.price(after) if after else 0
        if before and after and before.text == after.text:
            return Difference(before, after, sizes[0], sizes[0], UNCHANGED)
        if ours := _ours(pair):
            return Difference(before, after, *sizes, ours)
        if before is None:
            return Difference(None, after, *sizes, "Only in the export")
        if plan and (cuts := plan.cuts_of(before)):
            last = cuts[-1]
            earlier = dict.fromkeys(cut.stage.title for cut in cuts if cut.stage is not last.stage)
            reason = str(last.reason) + (f" (after: {', '.join(earlier)})" if earlier else "")
            stage, effect = last.stage, last.reason.effect
            return Difference(before, after, *sizes, stage.title, stage.name, reason, effect)
        if not is_shared:
            reason = "after the export's last message: added since, or cut off"
            return Difference(before, None, *sizes, "Only in the original", None, reason)
        stages = attribution.likely_stages(before, after.text if after else None)
        cause = " or ".join(stage.title for stage in stages) or "Unknown"
        return Difference(before, after, *sizes, cause, stages[0].name if stages else None)

    differences = [difference(pair, is_shared=True) for pair in shared]
    differences += (difference(pair, is_shared=False) for pair in tail)
    return ExportReview(original, copy, differences, name)


def _reproduction(cascade: Cascade, before: list[Part], after: list[Part]) -> Plan | None:
    """The first step, whatever the budget was, that turns the one into the other."""
    texts: dict[int, str | None] = {part.index: part.text for part in before}
    surplus = Counter(texts.values())
    surplus.subtract(part.text for part in after)
    wrong = {text for text, count in surplus.items() if count}
    done = 0
    for number, step in enumerate(cascade.steps):
        for cut in cascade.cuts[done : step.cuts_end]:
            if cut.part in texts:
                text = cut.change.text if isinstance(cut.change, Replace) else None
                for changed, by in ((texts[cut.part], -1), (text, 1)):
                    surplus[changed] += by
                    (wrong.add if changed is not None and surplus[changed] else wrong.discard)(
                        changed
                    )
                texts[cut.part] = text
        done = step.cuts_end
        if not wrong and [t for t in texts.values() if t is not None] == [p.text for p in after]:
            return Plan(cascade, number)
    return None


def _as_planned(pairs: list[Pair], plan: Plan, after: list[Part]) -> Iterator[Pair]:
    """Pairs the messages again as the plan cut them.

    Among equal texts, only the plan knows which one went.
    """
    copies = iter(after)
    for pair in pairs:
        if _ours(pair):
            yield pair
        elif part := pair.original:
            cuts = plan.cuts_of(part)
            yield Pair(part, None if cuts and cuts[-1].change == DROP else next(copies))


def _ours(pair: Pair) -> str | None:
    """The name of a text that an export adds."""
    part = pair.copy or pair.original
    if part and part.is_note:
        return "Context note"
    return "Trail" if part and part.purpose is Purpose.TRAIL else None
