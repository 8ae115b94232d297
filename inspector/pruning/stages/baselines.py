"""The stages of the strategies other than the cascade. They have no settings."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from inspector.model.labels import counted
from inspector.model.part import Kind, Part
from inspector.model.session import Session
from inspector.pruning.stages.evidence import clear, scaffolding
from inspector.pruning.stages.stage import (
    Draft,
    Pass,
    Settings,
    Stage,
    Suggestion,
    dropping,
    stubbing,
)
from inspector.pruning.text.lines import is_stub
from inspector.pruning.text.search import rank


def _trim_oldest(draft: Draft, settings: Settings) -> Iterator[Suggestion]:
    for exchange in draft.exchanges():
        yield dropping(exchange, "among the oldest turns")


def _clear_unmatched(draft: Draft, settings: Settings) -> Iterator[Suggestion]:
    """Stubs the outputs, the worst match for the latest turn first.

    Clearing the worst matches until it fits is clearing all and putting back the best.
    """
    outputs = [part for part in draft.outputs() if not is_stub(draft.text(part))]
    for part in _weakest_first(draft, outputs):
        yield stubbing(part, clear.stub_for(draft, part), "a weak match for the latest turn")


def _drop_unmatched(draft: Draft, settings: Settings) -> Iterator[Suggestion]:
    for part in _weakest_first(draft, list(draft.remaining(Kind.TOOL_CALL, Kind.INJECTED))):
        yield dropping([part], "a weak match for the latest turn")


def _weakest_first(draft: Draft, parts: list[Part]) -> list[Part]:
    """Sorts calls with their results by the archive's ranking, weakest match first.

    What matches nothing goes by age.
    """
    texts = ["\n".join(p.text for p in draft.session.pair_of(part)) for part in parts]
    places = {position: place for place, position in enumerate(rank(texts, _latest_turn(draft)))}
    order = sorted(range(len(parts)), key=lambda position: -places.get(position, len(parts)))
    return [parts[position] for position in order]


def _latest_turn(draft: Draft) -> str:
    """The last prompt, and what the model last wrote."""
    kept = [part for part in draft.session.live if part.index < draft.outline.end]
    prompts = [part for part in kept if part.is_users_words]
    start = max(draft.outline.exchange_starts, default=0)
    written = (part for part in kept if part.index >= start and part.response is not None)
    return "\n".join(part.text for part in (*prompts[-1:], *written))


TRIM_OLDEST = Stage(
    name="trim_oldest",
    title="Drop whole turns",
    description="Drops whole turns, oldest first, your words included.",
    told_to_model="The oldest turns after this point, user messages included.",
    in_pass=Pass.LAST_RESORT,
    settings=Settings,
    suggest=_trim_oldest,
)
CLEAR_UNMATCHED = Stage(
    name="clear_unmatched",
    title="Drop unrelated outputs",
    description="Drops the output of calls, from the worst match for the latest turn on.",
    told_to_model=clear.STAGE.told_to_model,
    in_pass=Pass.LAST_RESORT,
    settings=Settings,
    suggest=_clear_unmatched,
)
DROP_UNMATCHED = Stage(
    name="drop_unmatched",
    title="Drop unrelated calls",
    description="Drops those calls too, and injected context, worst match first.",
    told_to_model=scaffolding.STAGE.told_to_model,
    in_pass=Pass.LAST_RESORT,
    settings=Settings,
    suggest=_drop_unmatched,
)


def drop_calls(kept_messages: int) -> Stage[Settings]:
    """The AI SDK's `pruneMessages` with `toolCalls: "before-last-N-messages"`."""
    last = "the last message" if kept_messages == 1 else f"the last {kept_messages} messages"

    def suggest(draft: Draft, settings: Settings) -> Iterator[Suggestion]:
        # One step, since this strategy knows no budget.
        parts = _calls_before_last(draft, kept_messages)
        yield dropping(parts, f"tool call before the last {counted(kept_messages, 'message')}")

    return Stage(
        name="drop_calls",
        title="Drop tool calls",
        description=f"Drops every tool call and result before {last}, however far below the "
        "budget that goes, as the AI SDK's pruneMessages does.",
        told_to_model="Old tool calls with their results. No mark is left of them.",
        in_pass=Pass.LAST_RESORT,
        settings=Settings,
        suggest=suggest,
        leaves_trail=False,
    )


def _calls_before_last(draft: Draft, kept_messages: int) -> list[Part]:
    session = draft.session
    recent = _messages(session, draft.outline.end)[-kept_messages:]
    free = {part.index for part in draft.scope} | draft.dropped
    free -= {part.index for message in recent for part in message}
    dropped: list[Part] = []
    for response in session.responses:
        for reasoning, outcomes in _thoughts(response):
            calls = [
                part
                for part in outcomes
                if part.call is not None and free.issuperset(p.index for p in session.pair_of(part))
            ]
            # Reasoning goes with the last of what it led to, so when it is held they stay too.
            if calls and free.issuperset(part.index for part in reasoning):
                dropped += [*reasoning, *calls] if len(calls) == len(outcomes) else calls
    return dropped


def _thoughts(response: Sequence[Part]) -> list[tuple[list[Part], list[Part]]]:
    """Each run of reasoning, with the parts that follow it."""
    thoughts: list[tuple[list[Part], list[Part]]] = [([], [])]
    for is_reasoning, run in groupby(response, key=lambda part: part.kind is Kind.REASONING):
        if is_reasoning:
            thoughts.append((list(run), []))
        else:
            thoughts[-1][1].extend(run)
    return thoughts


def _messages(session: Session, end: int) -> list[list[Part]]:
    """The messages that the AI SDK would count: none past the end, and none of a harness."""
    spoken = (
        [part for part in message.parts if part.index < end and part.kind is not Kind.INJECTED]
        for message in session.messages
    )
    return list(filter(None, spoken))
