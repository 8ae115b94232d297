"""The stage that collapses turns into a hand-off quoted from them, without a model."""

from collections.abc import Iterator, Sequence

from pydantic import Field

from inspector.model.labels import gist
from inspector.model.layers import Layer
from inspector.model.part import Kind, Part, Purpose
from inspector.pruning.note.entries import NoteEntry, Section, parse_note
from inspector.pruning.note.summary.earlier_summary import carried_over, newest_within
from inspector.pruning.note.summary.facts import Lead, Stretch, code, is_prompt, quoting
from inspector.pruning.note.summary.hand_off import shortened_prompt, summary_facts
from inspector.pruning.note.summary.next_step import next_step
from inspector.pruning.note.summary.room import Room
from inspector.pruning.stages.marks import EVERY_LAYER, Mark, Remnant
from inspector.pruning.stages.stage import (
    Draft,
    Pass,
    Settings,
    Stage,
    Suggestion,
    summarising,
)
from inspector.tokens.weights import Weights

_LABEL_CHARS = 60
_LEAD_TOKENS = 30
# Enough for dozens of questions, but not for a run that was told "continue" a thousand times.
_QUESTION_TOKENS = 8000


class SummarySettings(Settings):
    most_tokens: int = Field(
        default=4000, ge=100, le=100_000, title="Longest summary, your words aside (tokens)"
    )
    long_prompt_tokens: int = Field(
        default=2000, ge=100, le=1_000_000, title="Last of all, shorten prompts over (tokens)"
    )
    most_carried_tokens: int = Field(
        default=1_000_000, ge=100, le=1_000_000, title="Keep of an earlier summary (tokens)"
    )


def suggest(draft: Draft, settings: SummarySettings) -> Iterator[Suggestion]:
    """Collapses the exchanges into the summary, oldest first.

    Long prompts stay in place until all else has gone, so a budget with room keeps them.
    """
    weights, session = draft.weights, draft.session
    stretch = Stretch(
        session,
        frozenset(part.index for part in draft.scope),
        draft.outline.end,
        draft.is_archived,
        in_place=draft.held - draft.dropped,
    )
    excerpts = _excerpts(draft, stretch, settings.long_prompt_tokens)
    waiting = [session.parts[index] for index in excerpts if index not in draft.dropped]
    stand_ins = {
        index: quoting(f"{Lead.USER}{stretch.ref(session.parts[index])}", excerpt)
        for index, excerpt in excerpts.items()
    }
    for part in waiting:
        text = f"{Lead.USER} sent {_long_message(stretch, part)}, which stands further down"
        stand_ins[part.index] = NoteEntry(Section.SUMMARY, text)
    earlier = list(parse_note(session.note.text)) if session.note else []
    carried = _carried_over(weights, earlier, settings)
    # From the original text, so that it also covers what earlier stages took.
    facts = summary_facts(weights, stretch, _room(draft, stretch, settings), stand_ins, carried)
    steps = _steps(draft, {part.index for part in waiting})
    facts.reverse()
    for parts in steps:
        entries = []
        while facts and (facts[-1].at <= parts[-1].index or parts is steps[-1]):
            entries.append(facts.pop().entry)
        if parts is steps[-1]:
            entries += next_step(stretch, carries_a_prompt=any(map(is_prompt, carried)))
        yield _collapsing([part for part in parts if part.index not in excerpts], entries)
    for part in sorted(waiting, key=lambda part: -draft.tokens[part.index]):
        label = f"{Lead.USER}, in {_long_message(stretch, part)}"
        yield _collapsing([part], [quoting(label, excerpts[part.index], Section.LONG)])


def _carried_over(
    weights: Weights, earlier: list[NoteEntry], settings: SummarySettings
) -> list[NoteEntry]:
    carried = carried_over(weights, earlier, settings.most_tokens)
    return newest_within(weights, carried, settings.most_carried_tokens)


def _room(draft: Draft, stretch: Stretch, settings: SummarySettings) -> Room:
    """The tokens that the summary may take.

    A summary as long as what it replaces would save nothing, so it takes only a share of that.
    """
    freed = [part for part in draft.scope if not part.is_users_words and draft.tokens[part.index]]
    tokens = min(settings.most_tokens, sum(draft.tokens[part.index] for part in freed) // 3)
    # A question that is still there fits in the room that it leaves.
    layers = draft.session.layers
    asking = (p for p in freed if stretch.is_answer(p) or layers[p.index] is Layer.USER)
    left = tokens / 2 + sum(draft.tokens[part.index] + _LEAD_TOKENS for part in asking)
    most = min(max(_QUESTION_TOKENS, settings.most_tokens), settings.most_carried_tokens)
    return Room(tokens, min(left, most))


def _excerpts(draft: Draft, stretch: Stretch, most_tokens: int) -> dict[int, str]:
    """The excerpts of the long prompts, by index.

    The newest is the request in hand, so it keeps more.
    """
    prompts = [part for part in stretch.live if part.kind is Kind.USER]
    excerpts = (
        (part, shortened_prompt(draft.weights, part, most_tokens, prose_first=part is prompts[-1]))
        for part in prompts
        if part in stretch and draft.weights.tokens[part.index] > most_tokens
    )
    return {part.index: text for part, text in excerpts if len(text) < len(part.text) * 0.9}


def _long_message(stretch: Stretch, part: Part) -> str:
    return f"a long message that starts {code(gist(part.text, _LABEL_CHARS))}{stretch.ref(part)}"


def _collapsing(parts: list[Part], entries: Sequence[NoteEntry]) -> Suggestion:
    return summarising(parts, "summarised in the context note", entries)


def _steps(draft: Draft, spared: set[int]) -> list[list[Part]]:
    """Groups the exchanges into steps that each save something.

    The runner takes no step that saves nothing, so an emptied exchange joins a neighbour.
    """
    groups: list[list[Part]] = []
    emptied: list[Part] = []
    for exchange in draft.exchanges():
        emptied += exchange
        # A trail line may be gone by its turn, taken into a newer one.
        cut = (p for p in exchange if p.index not in spared and p.purpose is not Purpose.TRAIL)
        if any(draft.tokens[part.index] for part in cut):
            groups.append(emptied)
            emptied = []
    if groups:
        groups[-1] += emptied
    return groups


STAGE = Stage(
    name="summary",
    title="Summarise the rest",
    description="Summarises the remaining turns, oldest first, in a hand-off quoted from them: "
    "your messages, the last answers, the state of the work and what is open. No model is used.",
    told_to_model="The turns after this point that the summary below covers.",
    in_pass=Pass.LAST_RESORT,
    settings=SummarySettings,
    suggest=suggest,
    marks=(Mark(Remnant.NOTHING, layers=EVERY_LAYER),),
    carries_over=_carried_over,
)
