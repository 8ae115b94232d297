"""One line that tells a person what a message or a call is about."""

import re

from inspector.model.labels import describe, gist, one_line, short_path
from inspector.model.part import Action, Part
from inspector.model.session import Session

_TITLE_CHARS = 160
_TRACE = 0.2
_READ_CHARS = 2000
# An element around one word is a field for machines, such as an id or a status.
_FIELD = re.compile(r"^<((?!command-|path)[a-z][\w-]{1,40})>\S*</\1>$", re.MULTILINE)
_HEADING = re.compile(r"^#{1,6} (.+?):?\n(?=\n?.)", re.MULTILINE)
_LINK = re.compile(r"\[([^\]\n]{1,80})\]\([^)\s]{1,300}\)")
_FOLDERS = re.compile(r"(?<![\w:/.~<])(?:/[^/<\s]{1,80}){2,12}/")
_MARKUP = re.compile(
    r"^<[a-z][\w-]{2,40}(?: [^<>\n]{1,200})?>|</[a-z][\w-]{2,40}>|^#{1,6} |\*\*|^---$", re.MULTILINE
)
_DONE = re.compile(
    r"\W*(?:(?:excellent|perfect|great|good|ok|okay)\W+)?(?:"
    r"(?:done|fixed|implemented|added|updated|committed|pushed|merged|addressed|applied|launched"
    r"|zero|clean)\b|I(?:'ve| have)? (?:fixed|implemented|added|updated|addressed|made|applied)\b"
    r"|(?:all|both|everything|(?:the )?(?:implementation|changes|build|tests?|phase))\b"
    r"[^.:\n]{0,60}?\b(?:done|completed?|pass(?:es|ed|ing)?|green|clean|works?|resolved|verified|fixed"
    r"|addressed|implemented)\b)",
    re.IGNORECASE,
)
_SELF_EXPLAINING = (Action.QUESTION, Action.SUBAGENT, Action.SKILL, Action.PLAN, Action.TODO)


def title_of(text: str) -> str:
    """A text's opening, without markup and long paths."""
    opening = _LINK.sub(r"\1", _HEADING.sub(r"\1: ", _FIELD.sub("", text[:_READ_CHARS])))
    opening = _FOLDERS.sub("…/", opening)
    is_command = opening.lstrip().startswith("<command-")
    plain = gist(opening if is_command else _MARKUP.sub("", opening), _TITLE_CHARS)
    return plain or one_line(text, _TITLE_CHARS)


def headline_of(text: str) -> str:
    """The first line of a text that has something to say."""
    lines = _FIELD.sub("", text[:_READ_CHARS]).splitlines()
    plain = (line for line in lines if _MARKUP.sub("", line).strip()[:1] not in ("", "{"))
    return title_of(next(plain, text))


def says_it_is_done(text: str) -> bool:
    """Whether a text opens as an account of finished work, whose result is in the files."""
    return _DONE.match(text) is not None


def in_part(what: str, share_left: float) -> str:
    """Words for a thing of which the copy may keep a fair share."""
    return f"Much of {what[0].lower()}{what[1:]}" if share_left > _TRACE else what


def about_call(call: Part, session: Session) -> str:
    """Says what a call is about.

    The tool's name is left out where the entry already says what sort of call it is.
    """
    if call.tool and call.tool.target and call.tool.action in _SELF_EXPLAINING:
        return title_of(short_path(call.tool.target, session.working_folder))
    return describe(call, session.working_folder, _TITLE_CHARS)
