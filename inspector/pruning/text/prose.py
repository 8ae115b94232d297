"""The sentences that somebody wrote in a message, without what they pasted or quoted in it."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

_MOST_CHARS = 60_000
_LONGEST_SENTENCE = 600
_MOST_BREAKS = 3
_FENCED = re.compile(r"^[ \t]*(`{3,}|~{3,}).*?(?:^[ \t]*\1|\Z)", re.DOTALL | re.MULTILINE)
# A quotation of several lines, with its marks at the edges of lines.
_QUOTATION = re.compile(
    r'"""[^\0]{1,8000}?"""|(?:^|(?<=: ))(?:"[^"\n]{0,2000}\n[^"]{1,8000}"|“[^“”]{1,8000}”)[ .]*$',
    re.MULTILINE,
)
# With two of these, a message is the record of another conversation, up to its last paragraph.
_SPEAKER = re.compile(
    r"^(?:\[\d+\] [\w ]{1,40}:|\**(?:User|Human|Assistant|System|AI)\**:|\[\d?\d:\d\d[ APM]*\]|⏺ )",
    re.MULTILINE,
)
_PASTE_FOLLOWS = re.compile(
    r"(?:(?<!\buser )\b(?:says|(?<!\bI )(?:said|wrote)|writes|replied|prints|printed|got|getting)"
    r"(?: this| that| the following)?(?: \w+)?"
    r"|(?:\A|\b(?:the|this|these|following|full|see) )(?:\w+ )?(?:logs?|output|errors?|traceback)"
    r"|\b(?:review|comments?|findings|message|reply|text) (?:from|by) [\w @.-]{1,40}):\s*\Z",
    re.IGNORECASE,
)
_DIFF = re.compile(r"@@ |diff --git |--- a/")
_DOCUMENT_HEADING = re.compile(r"^#{1,4} \S", re.MULTILINE)
_LEAST_DOCUMENT_HEADINGS = 3
_LEAST_TEMPLATE_CHARS = 1500
_LEAST_TEMPLATE_SIGNS = 2
_TEMPLATE_SIGN = re.compile(
    r"\A(?P<role>You are )"
    r"|^#{1,4} [^\n]{0,30}?\b(?:(?P<procedure>workflow|process|instructions|guidelines|step 1)"
    r"|(?P<usage>usage|when to use|arguments)|(?P<reply>(?:output|response|report) format)"
    r"|(?P<task>your (?:task|role|job))|(?P<advice>tips|red flags|common mistakes))\b"
    r"|(?P<slot>\$ARGUMENTS|^ARGUMENTS:|\{\{?[a-z]+[-_][a-z_-]{1,30}\})"
    r"|(?P<skill>\bthis (?:skill|command|workflow)\b)|(?P<reader>\b(?:ask|tell) the user\b)",
    re.IGNORECASE | re.MULTILINE,
)
_PARAGRAPH = re.compile(r"[^\n]+(?:\n[^\n]+)*")
_ELEMENT = re.compile(r"(?<!`)<([A-Za-z][\w-]{2,40})(?: [^<>\n]{0,300})?>")
# Harnesses wrap the user's words in some elements, and their own in all the others.
_HOLDS_USER = re.compile(
    r"task|feedback|answer|command-args|rules?|constraints?|requirements?|important"
    r"|user[-_](?:message|query|request|input|prompt)",
    re.IGNORECASE,
)
_LINE = re.compile(r"[^\n]+")
_WRAPPED = re.compile(r"\n(?<=[^\n]{59}[a-z,]\n)(?=[a-z]+ [a-z]|[a-z]+\.(?:\s|\Z))")
_HEADING = re.compile(r"#+ .{1,60}|.{1,80}:\**\s*|\*\*.{1,60}\*\*\s*")
_LEAD = re.compile(r"\s*(?:[-*•]|\d{1,2}[.)])\s+")
_PASTED = re.compile(
    r"\s*(?:@@|[>|$#+{}\[⎿⏺│]|//|/\*|\d+[:→|\t]|\d{4}-\d\d-\d\d|\d\d:\d\d|at \S+ \(|E {3}|File \")"
    r"|\s*(?:[❯➜✗✓✔✘×]|npm (?:ERR!|WARN|error|warn)|remote:|time=)"
    r"|\s*\S+\.\w{1,5}:\d+|\s*[\"'][^\n]*[\"'],?\s*$|(?: {4}|\t)\s*+(?![-*•\d])"
)
_REPORTS = re.compile(
    r"\s*(?:\S+ )?(?:\w*(?:Error|Exception|Warning)|error|warning|fatal|hint)(?:\[\w+\])?:"
    r"|\s*(?:ERROR|WARN(?:ING)?|INFO|DEBUG|FAIL(?:ED)?)\b"
)
_ENDS_AS_CODE = re.compile(r"(?:[{}(\\]|\);|\):)\s*\Z")
_SENTENCE = re.compile(
    r"\S[^.!?。！？]*+(?:.[^.!?。！？]*+)*?"
    r"(?:(?<!\be\.g)(?<!\bi\.e)[.!?]{1,9}[*\"')]*(?=\s|\Z)|[。！？]|\Z)"
)
_INLINE_CODE = re.compile(r"`[^`]*`|\"[^\"]*\"|“[^”]*”|https?://\S+")
_SYMBOLS = re.compile(r"[=<>{}\[\]|;\\$]")


class Sentence(NamedTuple):
    start: int
    end: int
    words: str
    """Without its quotations and inline code, which are not the writer's own words."""
    heading: str
    """For an item of a list, the line that introduces the list."""
    in_document: bool
    """It stands under the headings of a plan, an issue or a manual that came with the message."""


def sentences_in(text: str) -> Iterator[Sentence]:
    masked, heading = _WRAPPED.sub(" ", _own_text(text[:_MOST_CHARS])), ""
    headings = [found.start() for found in _DOCUMENT_HEADING.finditer(masked)]
    document_start = headings[0] if len(headings) >= _LEAST_DOCUMENT_HEADINGS else len(masked)
    for line in _LINE.finditer(masked):
        lead = _LEAD.match(masked, line.start(), line.end())
        if not lead and line[0].strip():
            heading = line[0].strip("#*: \r") if _HEADING.fullmatch(line[0]) else ""
        if _is_pasted(line[0]):
            continue
        for found in _SENTENCE.finditer(masked, lead.end() if lead else line.start(), line.end()):
            start, sentence = found.start(), found[0].rstrip()
            words = _INLINE_CODE.sub("_", sentence).replace("*", "").replace("\u2019", "'")
            if len(sentence) <= _LONGEST_SENTENCE and not _is_code(words):
                under = heading if lead else ""
                yield Sentence(start, start + len(sentence), words, under, start > document_start)


def is_template(text: str, least_signs: int = _LEAST_TEMPLATE_SIGNS) -> bool:
    """Whether it is a stored prompt, such as a command expands to, which some logs do not mark."""
    if len(text) < _LEAST_TEMPLATE_CHARS or not _DOCUMENT_HEADING.search(text):
        return False
    signs = {found.lastgroup for found in _TEMPLATE_SIGN.finditer(text, 0, _MOST_CHARS)}
    return len(signs) >= least_signs


def _own_text(text: str) -> str:
    """The text with line breaks in place of each block that is pasted or quoted."""
    text = _without_foreign_elements(_QUOTATION.sub(_blanked, _FENCED.sub(_blanked, text)))
    speakers = [found.start() for found in islice(_SPEAKER.finditer(text), 2)]
    if len(speakers) == 2:
        last_paragraph = text.rstrip().rfind("\n\n")
        is_request = last_paragraph > speakers[1] and not _SPEAKER.search(text, last_paragraph)
        end = last_paragraph if is_request else len(text)
        text = text[: speakers[0]].ljust(end, "\n") + text[end:]
    pieces, end, is_announced = [], 0, False
    for paragraph in _PARAGRAPH.finditer(text):
        # Where a block was blanked, that was what the lead-in announced.
        is_announced &= paragraph.start() - end <= _MOST_BREAKS
        lines = paragraph[0].split("\n")
        own = 0 if is_announced else _own_lines(lines)
        is_announced = own == len(lines) and _announces_a_paste(lines[-1])
        kept = "\n".join(lines[:own])
        pieces += [text[end : paragraph.start()], kept.ljust(len(paragraph[0]), "\n")]
        end = paragraph.end()
    return "".join(pieces)


def _own_lines(lines: list[str]) -> int:
    """How many of a paragraph's lines come ahead of a paste that fills the rest of it."""
    for count, line in enumerate(lines):
        if _announces_a_paste(line) and not _is_pasted(line):
            return count + 1
        if _DIFF.match(line):
            return count
        # A message that a terminal wrapped goes on in indented lines.
        if _REPORTS.match(line) and lines[-1].startswith(" "):
            return count
    return len(lines)


def _announces_a_paste(line: str) -> bool:
    return line.rstrip().endswith(":") and bool(_PASTE_FOLLOWS.search(line[-120:]))


def _is_pasted(line: str) -> bool:
    return bool(_PASTED.match(line) or _REPORTS.match(line) or _ENDS_AS_CODE.search(line))


def _is_code(words: str) -> bool:
    return len(_SYMBOLS.findall(words)) >= max(3, len(words.split()))


def _blanked(found: re.Match[str]) -> str:
    """Replaces a match by as many line breaks, so that positions stay those of the original."""
    return "\n" * len(found[0])


def _without_foreign_elements(text: str) -> str:
    pieces, position = [], 0
    for opening in _ELEMENT.finditer(text):
        closing = f"</{opening[1]}>"
        if opening.start() < position or (end := text.find(closing, opening.end())) < 0:
            continue
        inner = text[opening.end() : end]
        kept = inner if _HOLDS_USER.fullmatch(opening[1]) else "\n" * len(inner)
        pieces += [text[position : opening.start()], "\n" * len(opening[0]), kept]
        pieces.append("\n" * len(closing))
        position = end + len(closing)
    return "".join([*pieces, text[position:]])
