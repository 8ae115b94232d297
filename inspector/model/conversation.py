"""Groups the live parts into messages, exchanges and turns, alike for every format."""

from collections.abc import Hashable, Iterator, Sequence
from enum import StrEnum

from msgspec import Struct

from inspector.model.part import Action, Kind, Part, Purpose

_AFTERTHOUGHT_RATIO = 3
_ADDRESSING_USER = (Action.QUESTION, Action.PLAN, Action.FINISH)


class Speaker(StrEnum):
    USER = "user"
    """The user's side, with all that the harness says there."""
    MODEL = "model"
    TOOLS = "tools"


class Message(Struct, frozen=True):
    """A prompt, a response, or all the results of one response, however the file stores them."""

    speaker: Speaker
    parts: tuple[Part, ...]


class Exchange(Struct, frozen=True):
    """One response, with what led to it and with its results. A session divides between two."""

    start: int
    """The index of its first part."""
    parts: tuple[Part, ...]
    is_answered: bool
    """False for what follows the last response's results, such as a prompt that still waits."""


class Turn(Struct, frozen=True):
    """A prompt and all that answers it."""

    prompts: tuple[Part, ...]
    """What the user typed. Empty for what comes ahead of the first prompt."""
    parts: tuple[Part, ...]
    answer: tuple[Part, ...]
    """The texts of the reply that ends it."""


def messages_in(live: Sequence[Part], parts: Sequence[Part]) -> tuple[Message, ...]:
    """Groups `live`, whose results name their calls among `parts`."""
    grouped: dict[tuple[Speaker, Hashable], list[Part]] = {}
    for part in live:
        key: tuple[Speaker, Hashable]
        if part.response is not None:
            key = Speaker.MODEL, part.response
        elif part.call is not None:
            key = Speaker.TOOLS, parts[part.call].response
        else:
            key = Speaker.USER, part.message_id
        grouped.setdefault(key, []).append(part)
    return tuple(Message(speaker, tuple(members)) for (speaker, _), members in grouped.items())


def exchanges_in(live: Sequence[Part]) -> tuple[Exchange, ...]:
    """Divides the live parts into exchanges.

    Text that lies between a response's results belongs to that response's exchange.
    """
    groups: list[list[Part]] = []
    waiting: list[Part] = []
    begun: set[int] = set()
    for part in live:
        waiting.append(part)
        if part.response is not None and part.response not in begun:
            begun.add(part.response)
            groups.append(waiting)
            waiting = []
        elif groups and (part.response is not None or part.call is not None):
            groups[-1] += waiting
            waiting = []
    answered = [Exchange(group[0].index, tuple(group), True) for group in groups]
    return (
        (*answered, Exchange(waiting[0].index, tuple(waiting), False)) if waiting else (*answered,)
    )


def turns_in(exchanges: Sequence[Exchange]) -> tuple[Turn, ...]:
    groups: list[list[Exchange]] = []
    for exchange in exchanges:
        if not groups or any(part.kind is Kind.USER for part in exchange.parts):
            groups.append([])
        groups[-1].append(exchange)
    return tuple(map(_turn_of, groups))


def _turn_of(exchanges: Sequence[Exchange]) -> Turn:
    parts = tuple(part for exchange in exchanges for part in exchange.parts)
    last = next((each.parts for each in reversed(exchanges) if each.is_answered), ())
    return Turn(tuple(part for part in parts if part.kind is Kind.USER), parts, closing_words(last))


def closing_words(exchange: Sequence[Part]) -> tuple[Part, ...]:
    """What the model said in an exchange after its last call, or without making one."""
    last_call = max((p.index for p in exchange if p.kind is Kind.TOOL_CALL), default=-1)
    return tuple(p for p in exchange if p.kind is Kind.ASSISTANT and p.index > last_call)


def answers_in(live: Sequence[Part]) -> Iterator[Part]:
    """What the model said to the user as it handed the conversation back.

    That is the reply ahead of each prompt and the last one, a call that finishes the work, and
    the words that lead up to a question or a plan.
    """
    replies: list[list[Part]] = []
    is_cut_off = False
    for part in live:
        if part.kind is Kind.ASSISTANT:
            if is_cut_off:
                replies, is_cut_off = [], False
            if not replies or replies[-1][0].response != part.response:
                replies.append([])
            replies[-1].append(part)
        elif part.kind is Kind.TOOL_CALL:
            action = part.tool.action if part.tool else None
            if action in _ADDRESSING_USER and replies and not is_cut_off:
                yield from replies[-1]
            if action is Action.FINISH:
                yield part
            replies = []
        elif part.kind is Kind.USER or _is_pasted(part):
            yield from _closing(replies)
            replies = []
        elif part.purpose is Purpose.TRAIL:
            # It stands for calls, so what came before it is narration if the model goes on.
            is_cut_off = True
    yield from _closing(replies)


def _is_pasted(part: Part) -> bool:
    return part.kind is Kind.MEDIA and part.tool is None and part.response is None


def _closing(replies: Sequence[list[Part]]) -> list[Part]:
    """The replies that make up a turn's answer.

    A late notification may draw a short afterthought, which does not replace the answer.
    """

    def length(reply: list[Part]) -> int:
        return sum(len(part.text) for part in reply)

    if not replies:
        return []
    longest, last = max(replies, key=length), replies[-1]
    return [*longest, *last] if length(longest) > _AFTERTHOUGHT_RATIO * length(last) else last
