"""What the agent learnt the hard way and said only in passing, so would have to learn again."""

import re
from collections.abc import Iterator

from inspector.analysis.losses.lost_item import LossKind, Lost
from inspector.analysis.losses.remains import Remains
from inspector.model.part import Kind
from inspector.model.session import Session
from inspector.pruning.choices.anchors import Passage
from inspector.pruning.text.cache import per_session
from inspector.pruning.text.prose import sentences_in

_OLD_FAILURE = "A failure that was there before"
_OLD = re.compile(
    r"\b(?:pre-?existing|flaky|(?:unrelated|not related) to (?:my|our|th\w+) (?:change|work|PR)"
    r"|(?:also|already) fail\w* on (?:main|master|the base))",
    re.IGNORECASE,
)
_FAILURE = re.compile(r"(?<!\b0 )(?<!\bno )\b(?:fail(?:s|ed|ing|ures?)?|errors?)\b", re.IGNORECASE)
_LIMIT = re.compile(
    r"(?<!\b[Ii]t )(?<!\b[Ww]e )(?<!\bI )(?<![Tt]his )(?<![Tt]hat )(?<!they )"
    r"\b(?:does|do)(?: not|n't) (?:support|allow|accept|auto-\w+)\b(?! (?:it|this|that|them)\b)"
)
# Each wording above has one of these, and few replies do.
_STEMS = ("existing", "flaky", "related to", "also fail", "already fail", "t support", "t allow",
          "t accept", "t auto-")  # fmt: skip
_UNSETTLED = re.compile(
    r"\AI(?:'m| am|'ll| will) |\b(?:let me"
    r"|whether|if|may|might|maybe|likely|probably|seems?|claims?|yet|currently"
    r"|warnings?|fix(?:ed|es|ing)?|not (?:a )?(?:pre-?existing|flaky))\b",
    re.IGNORECASE,
)
# The limit is one of the project's own code, and is about to be lifted.
_LIFTING = re.compile(r"\b(?:add|extend|implement)(?:ing)?\b", re.IGNORECASE)
_NAME = re.compile(r"`[^`]{3,}`|\b(?:Test[A-Z]|test_)\w+")
_LONGEST_REMARK_CHARS = 1000
"""A longer reply is a review or an account, whose points are about the work itself."""


@per_session
def pitfalls_in(session: Session) -> tuple[Lost, ...]:
    """The newest failure that the work did not cause, and the newest limit that it ran into.

    The agent tends to say such a thing several times, in other words.
    """
    newest: dict[str, Lost] = {}
    for what, passage in _remarks(session):
        newest[what] = Lost(LossKind.PITFALL, passage.text, passage.part, what, start=passage.start)
    return tuple(newest.values())


def is_retold(pitfall: Lost, remains: Remains) -> bool:
    """Whether a reply that stays tells of an old failure too, as a closing answer often does."""
    replies = (remains.texts[p.index] for p in remains.session.live if p.kind is Kind.ASSISTANT)
    return pitfall.what == _OLD_FAILURE and any(_OLD.search(text or "") for text in replies)


def _remarks(session: Session) -> Iterator[tuple[str, Passage]]:
    for part in session.live:
        if part.kind is not Kind.ASSISTANT or len(part.text) > _LONGEST_REMARK_CHARS:
            continue
        if not any(stem in part.text.lower() for stem in _STEMS):
            continue
        for sentence in sentences_in(part.text):
            passage, words = Passage(part, sentence.start, sentence.end), sentence.words
            if (
                words.endswith(("?", ":"))
                or _UNSETTLED.search(words)
                or not _NAME.search(passage.text)
            ):
                continue
            if _OLD.search(words) and _FAILURE.search(words):
                yield _OLD_FAILURE, passage
            elif _LIMIT.search(words) and not _LIFTING.search(part.text, sentence.start):
                yield "A limit that the agent ran into", passage
