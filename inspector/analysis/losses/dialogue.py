"""What the user and the agent said to each other, and what the user attached."""

import math
import re
from collections.abc import Iterator, Sequence

from inspector.analysis.losses.lost_item import LossKind, Lost
from inspector.analysis.losses.remains import MOST_OF_IT, Remains
from inspector.analysis.losses.task import could_state_a_task
from inspector.analysis.losses.titles import about_call, in_part, says_it_is_done, title_of
from inspector.model.conversation import Turn
from inspector.model.labels import target_of
from inspector.model.layers import Layer
from inspector.model.part import Action, Kind, Part
from inspector.pruning.text.prose import is_template, sentences_in

_LEAST_ANSWER_CHARS = 600
"""A shorter one mostly says that something was done."""
_LEAST_ACCOUNT_CHARS = 1500
"""The same, for the answer of a turn that changed files."""
_LEAST_EXPLANATION_CHARS = 1000
_LEAST_ATTACHED_CHARS = 300
"""Shorter text is what a harness wraps around an attachment."""
_NAMED_CHARS = 24
_ALL_OF_IT = 0.95
_MUSING = re.compile(r"\A(?:I see|I notice|Actually|Hm+)\b|(?:\A|[.\n]\s*)(?:But w|W)ait\b")
_QUESTION = re.compile(r"[?\uff1f](?:\s|\Z)")


def lost_discussions(remains: Remains) -> list[Lost]:
    """The discussions that a copy loses, the weightiest first: long, lately held, and more talk
    than work.
    """
    turns = remains.session.turns
    weighed = [
        (_weight_of(lost, turn) + number / len(turns), lost)
        for number, turn in enumerate(turns, 1)
        for lost in _discussion_in(turn, remains)
    ]
    return [lost for _, lost in sorted(weighed, key=lambda each: -each[0])]


def _weight_of(lost: Lost, turn: Turn) -> float:
    chars = sum(len(part.text) for part in lost.messages)
    was_asked = any(_QUESTION.search(prompt.text[:2000]) for prompt in turn.prompts)
    is_account = _changes_files(turn) + says_it_is_done(lost.part.text)
    return math.log(min(chars, 6000)) + was_asked / 2 - is_account


def _changes_files(turn: Turn) -> bool:
    return any(part.tool and part.tool.changed_files for part in turn.parts)


def _discussion_in(turn: Turn, remains: Remains) -> Iterator[Lost]:
    """What a copy loses of one turn.

    It is one entry at most, since a prompt and its answer are one thing to a person.
    """
    least_answer = _LEAST_ACCOUNT_CHARS if _changes_files(turn) else _LEAST_ANSWER_CHARS
    replies = [
        part
        for part in turn.parts
        if _is_weighty_reply(part, least_answer, remains) and remains.share_of([part]) < MOST_OF_IT
    ]
    cut_prompts = [part for part in turn.prompts if _is_cut(part, remains)]
    telling = [part for part in _prompts_of(turn, remains) if could_state_a_task(part.text)]
    longest = max(replies, key=lambda part: len(part.text), default=None)
    if request := next((part for part in telling if part in cut_prompts), None):
        is_in_part = remains.share_of([request]) > 0
        what = "Part of your message" if is_in_part else "Your message"
        messages = (*cut_prompts, *dict.fromkeys((*replies, *turn.answer)))
        what = "A discussion" if longest else what
        yield Lost(LossKind.DISCUSSION, title_of(request.text), request, what, messages)
    elif longest:
        is_answer = remains.session.layers[longest.index] is Layer.ANSWER
        if telling and is_answer and not is_template(telling[-1].text, least_signs=1):
            what, about = "The answer to this", telling[-1]
        else:
            what, about = "An answer" if is_answer else "An explanation", longest
        what = in_part(what, remains.share_of([longest]))
        yield Lost(
            LossKind.DISCUSSION, title_of(about.text), longest, what, (*cut_prompts, *replies)
        )


def _is_cut(prompt: Part, remains: Remains) -> bool:
    """Whether the copy lacks something that the user wrote in a prompt.

    A pasted log may be shortened, as long as the user's own sentences stay.
    """
    if (share := remains.share_of([prompt])) >= _ALL_OF_IT:
        return False
    own = (prompt.text[sentence.start : sentence.end] for sentence in sentences_in(prompt.text))
    return not share or not all(map(remains.hold, own))


def _prompts_of(turn: Turn, remains: Remains) -> list[Part]:
    return [part for part in turn.prompts if part.index not in remains.deleted]


def _is_weighty_reply(part: Part, least_answer: int, remains: Remains) -> bool:
    is_answer = remains.session.layers[part.index] is Layer.ANSWER
    least = least_answer if is_answer else _LEAST_EXPLANATION_CHARS
    is_prose = part.kind is Kind.ASSISTANT and not part.text.startswith("{")
    finishes = part.kind is Kind.TOOL_CALL and is_answer
    if not (is_prose or finishes) or len(part.text) < least:
        return False
    return is_answer or not (says_it_is_done(part.text) or _MUSING.search(part.text))


def lost_replies_to_calls(remains: Remains) -> Iterator[Lost]:
    """The user's answers to questions, and the calls that they refused; the latest first."""
    session = remains.session
    for pair in session.pairs_of(
        part for part in reversed(remains.cut_parts) if part.quotes_user or part.refused
    ):
        said = [part for part in pair if part.quotes_user or part.refused]
        about = about_call(pair[0], session)
        if any(part.quotes_user for part in said):
            if remains.share_of(said) < MOST_OF_IT:
                what = "Why you refused this" if said[0].refused else "Your reply to this"
                yield Lost(LossKind.DECISION, about, said[0], what, pair)
        elif remains.texts[said[0].index] is None and _is_unnamed_deed(pair[0], remains):
            yield Lost(LossKind.DECISION, about, said[0], "A call that was refused", pair)


def _is_unnamed_deed(call: Part, remains: Remains) -> bool:
    """Whether the copy is silent on a call that the user refused.

    A trail line that names a refused call says so. To wave a question away decides nothing.
    """
    if call.tool is None or call.tool.action is Action.QUESTION:
        return False
    target = target_of(call.tool, remains.session.working_folder, _NAMED_CHARS)
    return not remains.hold(target.partition("\n")[0].strip() or call.tool.name)


def lost_attachments(remains: Remains) -> Iterator[Lost]:
    """The attachments that a copy loses, the latest first.

    The images of one prompt are one entry.
    """
    layers = remains.session.layers
    for turn in reversed(remains.session.turns):
        attached = [
            part
            for part in turn.parts
            if layers[part.index] is Layer.USER
            and part.kind in (Kind.MEDIA, Kind.INJECTED)
            and remains.share_of([part]) < MOST_OF_IT
        ]
        if media := [part for part in attached if part.kind is Kind.MEDIA]:
            prompt = min(
                _prompts_of(turn, remains),
                key=lambda p: abs(p.index - media[0].index),
                default=media[0],
            )
            what = f"{_called(media)} that you attached"
            yield Lost(LossKind.ATTACHMENT, title_of(prompt.text), media[0], what, (*media,))
        for part in attached:
            if part.kind is Kind.INJECTED and len(part.text) >= _LEAST_ATTACHED_CHARS:
                what = "Text that came with your message"
                yield Lost(LossKind.ATTACHMENT, title_of(part.text), part, what, (part,))


def _called(media: Sequence[Part]) -> str:
    types = (part.media.mime_type if part.media else "" for part in media)
    is_image = all(not mime_type or mime_type.startswith("image/") for mime_type in types)
    if len(media) == 1:
        return "An image" if is_image else "A document"
    return f"{len(media)} {'images' if is_image else 'files'}"
