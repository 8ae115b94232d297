"""Picks what a summary quotes of a text too long to quote whole.

The unit is the passage: a paragraph with its heading, and with the list or block that it
introduces. So no quotation announces something that it then leaves out.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from inspector.pruning.text.prose import sentences_in

GAP = "[pruned]"
_ENOUGH_CHARS = 200
_BRIEF_CHARS = 700
_MOST_CHARS = 2400
_SEARCHED_CHARS = 20_000
_TERSE_CHARS, _SHORT_CHARS = 32, 240
_MOST_PARAGRAPHS = 1000
_MOST_PROSE_LINES = 12
_EXTRA_FOR_PROSE = 3
_LINE = re.compile(r"[^\n]+")
_FENCE = re.compile(r"[ \t]*(`{3,}|~{3,})")
_CONTINUES = re.compile(r"[ \t|>]|[-*•+] |\**\(?(?:\d{1,2}|[A-Za-z])[.)]|`{3}|~{3}")
_HEADING = re.compile(r"#{1,6} .*|\*\*[^*]{1,80}\*\*:?|[-*_]{3,}")
_ASKS = re.compile(r"[?\uff1f](?![\w/=.\[(;&])")
_LABELLED = re.compile(
    r"^(?:#{1,6} |[-*] |\| )?[*(\[#]{0,3}(?:[^\W\d]{3,12} (?=[\dA-H]\b))?"
    r"(\d{1,2}|[A-Za-z])(?:[.):](?=[ *])|\]|\*\*| [-—\u2013|(])",
    re.MULTILINE,
)
_LABEL = re.compile(r"(?<![\w'\u2019/.-])(\d{1,2}|[A-Za-z])(?![\w'\u2019/]|\.\w)")
_POINTS_BACK = re.compile(
    r"\W{0,9}(?:ok(?:ay)?\W{1,9})?(?:y|yes|yeah?|yep|yup|no|nope|sure|agreed?|approved?|both|neither|lgtm"
    r"|(?:let'?s |please )?(?:go|do) (?:ahead|with|for|it|that|them|both|all)|sounds|option"
    r"|the (?:first|second|third|last|former|latter)|oui|non|ja|nein|s[ií]|sim|não|да|нет)\b",
    re.IGNORECASE,
)


class QuotedRange(NamedTuple):
    start: int
    end: int

    @property
    def chars(self) -> int:
        return self.end - self.start


def asks(text: str) -> bool:
    """Whether a message ends on a question."""
    text = text[-_SEARCHED_CHARS:]
    return any(_ASKS.search(text, *passage) for passage in _passages(text)[-2:])


def leans_on(reply: str, answer: str) -> bool:
    """Whether the user's reply, such as "A" or "yes, both", says little without that answer."""
    if len(reply) <= _TERSE_CHARS or _POINTS_BACK.match(reply):
        return True
    if len(reply) <= _SHORT_CHARS and not _ASKS.search(reply) and asks(answer):
        return True
    is_brief = len(reply) <= _SHORT_CHARS or _LABELLED.match(reply)
    return bool(is_brief and _options_picked(answer[-_SEARCHED_CHARS:], reply))


def ending_of(answer: str, reply: str = "") -> str | None:
    """The closing passages, and the options that `reply` picks. None if they are too long."""
    if len(answer) <= _BRIEF_CHARS:
        return answer
    offset = max(0, len(answer) - _SEARCHED_CHARS)
    text = answer[offset:]
    passages = _passages(text)
    closing = _closing(text, passages)
    picked = _options_picked(text, reply)
    if picked:
        first = next(p for p in reversed(passages) if p.start <= picked[0].start)
        if len(text) - first.start <= _MOST_CHARS:
            picked = [QuotedRange(first.start, len(text))]
    spans = [span for span in (*picked, *closing) if span.chars <= _MOST_CHARS]
    return with_gaps(answer, (QuotedRange(s.start + offset, s.end + offset) for s in spans)) or None


def passage_around(text: str, position: int) -> str | None:
    """The passage that a position lies in, or None if it is too long."""
    around = (span for span in _passages(text) if span.start <= position < span.end)
    return next((text[slice(*span)] for span in around if span.chars <= _BRIEF_CHARS), None)


def excerpt_of(
    prompt: str, most_chars: int, rules: Sequence[QuotedRange], *, prose_first: bool
) -> str:
    """The rules of a long prompt, then its prose from both ends, then the ends of what is pasted.

    With `prose_first`, the prose may take several times the room.
    """
    paragraphs = list(_paragraphs(prompt))
    kept, room = list(rules), most_chars - sum(rule.chars for rule in rules)
    extra = most_chars * _EXTRA_FOR_PROSE if prose_first else 0
    for span in islice(_from_both_ends(paragraphs), _MOST_PARAGRAPHS):
        if span.chars <= room + extra and _is_prose(prompt[slice(*span)]):
            kept.append(span)
            room -= span.chars
    # A request is often one line ahead of a log or after it, with no blank line between them.
    left = sorted(set(paragraphs).difference(kept))
    lines = [QuotedRange(*line.span()) for span in left for line in _LINE.finditer(prompt, *span)]
    room = min(room, most_chars // 2)
    for line in _from_both_ends(lines):
        if line.chars > room:
            break
        kept.append(line)
        room -= line.chars + 1
    if not kept:
        # One endless line has no better place to divide.
        kept = [
            QuotedRange(0, most_chars // 2),
            QuotedRange(len(prompt) - most_chars // 2, len(prompt)),
        ]
    return with_gaps(prompt, kept)


def with_gaps(text: str, spans: Iterable[QuotedRange]) -> str:
    """The spans in order, with a mark wherever text is left out. Empty if there are none."""
    pieces: list[str] = []
    end = 0
    for span in sorted(spans):
        if text[end : span.start].strip():
            pieces.append(f"\n{GAP}\n" if pieces else f"{GAP}\n")
            end = span.start
        pieces.append(text[end : span.end])
        end = max(end, span.end)
    return "".join(pieces) + (f"\n{GAP}" if pieces and text[end:].strip() else "")


def _paragraphs(text: str) -> Iterator[QuotedRange]:
    """Divides a text into paragraphs. A blank line within a fenced block divides nothing."""
    start, end, fence = None, 0, ""
    for line in _LINE.finditer(text):
        if not line[0].strip():
            continue
        if start is not None and not fence and text.count("\n", end, line.start()) > 1:
            yield QuotedRange(start, end)
            start = None
        start, end = line.start() if start is None else start, line.end()
        if (marks := _FENCE.match(line[0])) and line[0].count(marks[1]) == 1:
            fence = ("" if marks[1].startswith(fence) else fence) if fence else marks[1]
    if start is not None:
        yield QuotedRange(start, end)


def _passages(text: str) -> list[QuotedRange]:
    passages: list[QuotedRange] = []
    introduces = False
    for span in _paragraphs(text):
        if passages and (introduces or _CONTINUES.match(text, span.start)):
            passages[-1] = QuotedRange(passages[-1].start, span.end)
        else:
            passages.append(span)
        paragraph = text[slice(*span)].strip()
        is_lead_in = paragraph.rstrip("*").endswith((":", "\uff1a"))
        introduces = is_lead_in or bool(_HEADING.fullmatch(paragraph))
    return passages


def _closing(text: str, passages: list[QuotedRange]) -> list[QuotedRange]:
    """The last question, what follows it, and what a question as bare as "Which?" is about."""
    last = len(passages) - 1
    recent = range(last, max(last - 3, -1), -1)
    first = next((n for n in recent if _ASKS.search(text, *passages[n])), last)
    while first > 0 and len(text) - passages[first].start < _ENOUGH_CHARS:
        most = _MOST_CHARS if _ASKS.search(text, passages[first].start) else _BRIEF_CHARS
        if len(text) - passages[first - 1].start > most:
            break
        first -= 1
    return passages[first:]


def _options_picked(answer: str, reply: str) -> list[QuotedRange]:
    """The whole items that the reply names by number or letter, from the last list with each."""
    opening = reply[:_SHORT_CHARS]
    labels = {found[1].lower() for found in _LABELLED.finditer(reply[:_SEARCHED_CHARS])}
    labels.update(
        label.lower()
        for label in _LABEL.findall(opening)
        # Among other words, "a" and "I" are words too.
        if label not in "aiI" or len(opening.split()) <= 3
    )
    items = list(_LABELLED.finditer(answer)) if labels else []
    last = {item[1].lower(): place for place, item in enumerate(items)}
    return sorted(_item(answer, items[last[label] :]) for label in labels & last.keys())


def _item(text: str, items: Sequence[re.Match[str]]) -> QuotedRange:
    """The first of these, which reaches to the next of its list or else to its passage's end."""
    item, label = items[0], items[0][1]
    following = str(int(label) + 1) if label.isdigit() else chr(ord(label) + 1)
    start = item.start()
    end = next((other.start() for other in items if other[1] == following), None)
    if end is None or end - start > _MOST_CHARS:
        end = start + _passages(text[start:])[0].end
    return QuotedRange(start, start + len(text[start:end].rstrip()))


def _is_prose(paragraph: str) -> bool:
    """Whether a paragraph is written text and no paste.

    Many lines that make no list are a log, whatever their words.
    """
    lines = paragraph.split("\n")
    if sum(not _CONTINUES.match(line) for line in lines) > _MOST_PROSE_LINES:
        return False
    written = sum(sentence.end - sentence.start for sentence in sentences_in(paragraph))
    return written * 2 >= len(paragraph) or bool(_HEADING.fullmatch(lines[0]))


def _from_both_ends(spans: Sequence[QuotedRange]) -> Iterator[QuotedRange]:
    return islice(chain.from_iterable(zip(spans, reversed(spans), strict=True)), len(spans))
