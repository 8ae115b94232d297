"""Finds what is worth keeping, as exact passages: rules, decisions, ticket ids and open errors."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from inspector.model.part import Kind
from inspector.model.session import Session
from inspector.pruning.choices.anchors import Passage
from inspector.pruning.choices.pins import in_conversation
from inspector.pruning.note.open_errors import open_errors
from inspector.pruning.text.cache import per_session
from inspector.pruning.text.cues import (
    LIMITING,
    is_about_one_step,
    is_decision,
    leads_to_work,
    may_hold_a_decision,
    rule_strength,
)
from inspector.pruning.text.prose import is_template, sentences_in

_RECENT_RESPONSES = 20
_QUOTED_REPLIES = 3
_LEAST_COPIED_CHARS = 40
_TICKET = re.compile(
    r"(?<![\w/.-])(?!(?:UTF|SHA|ISO|GPT|AES|RFC|PEP|MD|RSA|TLS|HTTP|IEEE)-)"
    r"[A-Z]{2,10}-\d{2,7}(?:-\d+)?(?![\w-]|\.\d)"
    r"|(?i:\b(?:issue|ticket|bug|pr|pull request) ?#\d{1,7}\b)"
)
_TICKET_NUMBER = re.compile(r"[-#](?:(?<=#)|(?<=[A-Z]-))\d")


class Topic(StrEnum):
    RULE = "rule"
    DECISION = "decision"
    TICKET = "ticket"
    ERROR = "error"


class Finding(NamedTuple):
    topic: Topic
    passage: Passage
    strength: int = 1
    """2 where the wording leaves little doubt that it is meant to last, or an error is recent."""


@per_session
def findings_of(session: Session) -> tuple[Finding, ...]:
    """The findings in the context and behind its compactions, in the session's order.

    What was said twice is found once, where it was said last.
    """
    found = sorted((*_said(session), *_open_errors(session)), key=_position)
    # A ticket that the user named stays theirs, however often the assistant repeats it.
    by_strength = sorted(found, key=lambda finding: finding.strength)
    latest = {(finding.topic, finding.passage.text): finding for finding in by_strength}
    return tuple(sorted(latest.values(), key=_position))


def _position(finding: Finding) -> tuple[int, int]:
    return finding.passage.part.index, finding.passage.start


def _said(session: Session) -> Iterator[Finding]:
    replies: deque[str] = deque(maxlen=_QUOTED_REPLIES)
    for part in session.parts:
        is_spoken = part.is_users_words or part.kind is Kind.ASSISTANT
        if is_spoken and in_conversation(part):
            for topic, start, end, strength in _spans_in(part.text, part.is_users_words):
                passage = Passage(part, start, end)
                if not (topic is Topic.RULE and _is_copied(passage.text, replies)):
                    yield Finding(topic, passage, strength)
            if part.kind is Kind.ASSISTANT:
                replies.append(part.text)


def _is_copied(sentence: str, replies: Iterable[str]) -> bool:
    """Whether a sentence of the user's was copied from a reply.

    People paste a piece of a reply to point at it. A short match may be chance.
    """
    return len(sentence) >= _LEAST_COPIED_CHARS and any(sentence in reply for reply in replies)


@lru_cache(maxsize=1 << 13)
def _spans_in(text: str, is_users: bool) -> tuple[tuple[Topic, int, int, int], ...]:
    if is_users and is_template(text):
        return ()
    has_number = _TICKET_NUMBER.search(text)
    if not (is_users or has_number or may_hold_a_decision(text)):
        return ()
    spans = []
    for start, end, words, heading, in_document in sentences_in(text):
        if is_users and (strength := rule_strength(words, heading, in_document=in_document)):
            if not (strength == LIMITING and is_about_one_step(words)):
                spans.append((Topic.RULE, start, end, strength))
        elif is_decision(words, heading, by_user=is_users and not in_document):
            spans.append((Topic.DECISION, start, end, 1 + is_users))
        tickets = _TICKET.finditer(text, start, end) if has_number else ()
        spans += [
            (Topic.TICKET, *ticket.span(), 1 + is_users)
            for ticket in tickets
            if leads_to_work(text[start : ticket.start()], by_user=is_users)
        ]
    return tuple(spans)


def _open_errors(session: Session) -> Iterator[Finding]:
    recent = session.responses[-_RECENT_RESPONSES:]
    recent_start = recent[0][0].index if recent else 0
    for passage in open_errors(session):
        yield Finding(Topic.ERROR, passage, 1 + (passage.part.index >= recent_start))
