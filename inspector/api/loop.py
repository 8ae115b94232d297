"""Automatic pruning for people who write agent loops."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, Generic, NamedTuple, TypeVar

from inspector.api.files import FilePath
from inspector.api.keep import Keep, pins_for
from inspector.engine import OpenSession
from inspector.errors import UsageError
from inspector.formats.message_objects import Codec, codec_for, dumped_messages, loaded_messages
from inspector.jsonfile.document import ReadOptions
from inspector.live.loop.history import Batch, Messages, Meter, batch_between
from inspector.live.loop.tool import RETRIEVAL, ToolApi, tool_schema
from inspector.live.policy import Policy
from inspector.live.trigger import AGGRESSIVENESS, PRESERVE_RECENT, Trigger
from inspector.model.report import Report
from inspector.model.session import Session
from inspector.pruning.plan import Plan
from inspector.store.archive import Archive
from inspector.tokens.profiles import window_of_model
from inspector.tokens.window import THRESHOLD

MessageT = TypeVar("MessageT")


class LoopReport(Report):
    """What one call of `AutoPruner.prune` did. Sizes are estimates of the next request."""

    pruned: bool
    """This call ran a batch, so the next request breaks the prompt cache."""
    tokens_before: int
    """With the earlier batches applied."""
    tokens_after: int
    window: int
    fits: bool
    """False when what is pinned or protected exceeds the window."""
    tokens_saved_by_stage: dict[str, int]
    batches: int
    """So far, this one included."""


class Pruned(NamedTuple, Generic[MessageT]):
    messages: list[MessageT]
    report: LoopReport


class AutoPruner:
    """Keeps one conversation inside a model's window. Call `prune` before each request.

    Args:
        model: Its name tells how text is counted, and the window unless that is given.
        window: The most tokens that a request may hold.
        threshold: The share of the window past which a batch is pruned.
        preserve_recent: How many of the newest responses stay, each with its prompt and results.
        aggressiveness: The share of the threshold that a batch frees.
        pins: What must survive word for word.
        retrieval: Keeps the cut text for `retrieve_pruned`: in memory, or in the file named.
        overhead: Tokens that each request holds beside the messages, such as tool definitions.
    """

    def __init__(
        self,
        model: str | None = None,
        *,
        window: int | None = None,
        threshold: float = THRESHOLD,
        preserve_recent: int = PRESERVE_RECENT,
        aggressiveness: float = AGGRESSIVENESS,
        pins: Iterable[Keep] = (),
        retrieval: bool | FilePath = False,
        overhead: int = 0,
    ) -> None:
        if not isinstance(model, str | None):
            raise UsageError(f"model is a name, not a {type(model).__name__}.")
        if window is None and (window := window_of_model(model)) is None:
            unknown = f"The window of {model!r} is not known" if model else "No model is named"
            raise UsageError(f"{unknown}; give window, in tokens.")
        if not isinstance(overhead, int) or overhead < 0:
            raise UsageError(f"overhead is a number of tokens, not {overhead!r}.")
        self._policy = Policy(window, threshold, preserve_recent, aggressiveness, pins_for(pins))
        self._archive = Archive(None if retrieval is True else retrieval) if retrieval else None
        self._meter = Meter(model, overhead)
        self._batches: list[Batch] = []
        self._trigger = Trigger(self._policy)

    def prune(self, messages: Sequence[MessageT]) -> Pruned[MessageT]:
        """The messages to send, as a new list; neither `messages` nor its items are changed.

        Pass either the full history each time, or the last result with the new messages added.
        Between batches, each result starts with the one before it.
        """
        if isinstance(messages, str | bytes) or not isinstance(messages, Sequence):
            raise UsageError(f"messages is a list, not a {type(messages).__name__}.")
        codec = codec_for(messages)
        options = ReadOptions(format=codec.format)
        current = Messages(list(messages), dumped_messages(codec, messages))
        for batch in self._batches:
            current = batch.applied_to(current)
        before = after = self._meter.tokens_of(current.dumped, options)
        plan = None
        if current.objects and self._trigger.is_due(before):
            weights = self._meter.weigh(current.dumped, options)
            before = after = weights.total
            if planned := self._policy.batch(weights, RETRIEVAL if self._archive else None):
                plan, current = planned.plan, self._carry_out(planned, current, codec)
                after = self._meter.tokens_of(current.dumped, options)
            self._trigger.note_attempt(after)
        self._trigger.note_size(after)
        report = LoopReport(
            pruned=plan is not None,
            tokens_before=before,
            tokens_after=after,
            window=self._policy.window,
            fits=after <= self._policy.window,
            tokens_saved_by_stage=_savings(plan) if plan else {},
            batches=len(self._batches),
        )
        return Pruned(current.objects, report)

    def pin(self, *pins: Keep) -> None:
        """Adds pins for the batches to come. Text that is cut already stays cut."""
        self._policy = replace(self._policy, pins=(*self._policy.pins, *pins_for(pins)))

    def retrieve_pruned(self, query: str, page: int = 1) -> str:
        """Get back text that was pruned from this conversation.

        Args:
            query: The ref in a "[pruned" mark, for that exact text, or words to search for.
            page: Which page of a long answer, from 1.
        """
        archive = self._required_archive()
        # The arguments are a model's, so it is told of a mistake and the loop goes on.
        if not isinstance(query, str) or not isinstance(page, int):
            return "Give query as a string, and page as a whole number."
        if archive.path and not archive.path.exists():
            return "Nothing has been pruned yet."
        try:
            return archive.retrieve(query, page).as_text()
        except UsageError as error:
            return str(error)

    def tool_schema(self, api: ToolApi) -> dict[str, Any]:
        """`retrieve_pruned`, as an item of that API's `tools`."""
        self._required_archive()
        return tool_schema(api)

    def _required_archive(self) -> Archive:
        if self._archive is None:
            raise UsageError("Cut text is not being kept; pass retrieval=True to AutoPruner.")
        return self._archive

    def _carry_out(self, batch: OpenSession, current: Messages, codec: Codec) -> Messages:
        def read_back(written: bytes) -> tuple[Messages, Session]:
            objects = loaded_messages(codec, written, current.objects, current.dumped)
            pruned = Messages(objects, dumped_messages(codec, objects))
            options = ReadOptions(format=batch.session.format)
            return pruned, self._meter.weigh(pruned.dumped, options).session

        pruned = batch.hand_over(batch.plan, read_back, self._archive)
        self._meter.record_batch(batch.plan)
        self._batches.append(batch_between(current, pruned))
        return pruned


def _savings(plan: Plan) -> dict[str, int]:
    saved: dict[str, int] = {}
    for round_ in plan.cascade.rounds:
        if tokens := plan.saved_in(round_):
            saved[round_.stage.name] = saved.get(round_.stage.name, 0) + tokens
    return saved
