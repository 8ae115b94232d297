"""One line that tells a person what a message or a call is about."""

import re

from inspector.model.labels import describe, gist, one_line
from inspector.model.part import Action, Part
from inspector.model.session import Session

_TITLE_CHARS = 160
_READ_CHARS = 2000
# An element around one word is a field for machines, such as an id or a status.
_FIELD = re.compile(r"^<((?!command-|path)[a-z][\w-]{1,40})>\S*</\1>$", re.MULTILINE)
_HEADING = re.compile(r"^#{1,6} (.+?):?\n(?=\n?.)", re.MULTILINE)
_LINK = re.compile(r"\[([^\]\n]{1,80})\]\([^)\s]{1,300}\)")
_MARKUP = re.compile(r"^</?[a-z][\w-]{2,40}>|</[a-z][\w-]{2,40}>|^#{1,6} |\*\*|^---$", re.MULTILINE)
_SELF_EXPLAINING = (Action.QUESTION, Action.SUBAGENT, Action.SKILL, Action.PLAN, Action.TODO)


def title_of(text: str) -> str:
    """Its opening, without markup."""
    opening = _LINK.sub(r"\1", _HEADING.sub(r"\1: ", _FIELD.sub("", text[:_READ_CHARS])))
    is_command = opening.lstrip().startswith("<command-")
    plain = gist(opening if is_command else _MARKUP.sub("", opening), _TITLE_CHARS)
    return plain or one_line(text, _TITLE_CHARS)


def about_call(call: Part, session: Session) -> str:
    """The tool's name is left out where the entry already says what sort of call it is."""
    if call.tool and call.tool.target and call.tool.action in _SELF_EXPLAINING:
        return title_of(call.tool.target)
    return describe(call, session.working_folder, _TITLE_CHARS)
