"""A transcript to read. Session text is fenced, so it can add no link, image or HTML."""

import re

from inspector.model.labels import KIND_NAMES, one_line, printable
from inspector.model.part import Part
from inspector.model.session import Session, Written

NAME = "markdown"
TITLE = "Markdown"
SUFFIX = ".md"
_REMARK = "Markdown is for reading: no agent resumes it, and images are only named."


def convert(session: Session) -> Written:
    """Writes the live context of any session as a transcript."""
    about = " · ".join(filter(None, (session.format_title, session.model, session.working_folder)))
    sections = [
        f"# {_inline(session.title or 'Session')}",
        _inline(about),
        *map(_section, session.live),
    ]
    return Written(("\n\n".join(sections) + "\n").encode(), (_REMARK,))


def _inline(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>&!#|~:@]", r"\\\g<0>", one_line(text, 200))


def _section(part: Part) -> str:
    tool = f": {_inline(part.tool.name)}" if part.tool else ""
    text = printable(part.text.replace("\r\n", "\n")) or "(no readable text)"
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"## {part.number}. {KIND_NAMES[part.kind]}{tool}\n\n{fence}text\n{text}\n{fence}"
