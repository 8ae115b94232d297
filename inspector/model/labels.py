"""Short words for parts and numbers, shared by reasons, reports and the window."""

import re
from collections.abc import Iterable, Sequence

from inspector.model.part import Kind, Part, Presence, ToolUse

KIND_NAMES = {
    Kind.SYSTEM: "System",
    Kind.USER: "You",
    Kind.INJECTED: "Injected",
    Kind.ASSISTANT: "Assistant",
    Kind.REASONING: "Reasoning",
    Kind.TOOL_CALL: "Tool call",
    Kind.TOOL_RESULT: "Tool result",
    Kind.ERROR: "Error",
    Kind.MEDIA: "Media",
    Kind.SUMMARY: "Summary",
    Kind.UNKNOWN: "Other",
}

PRESENCE_NAMES = {
    Presence.LIVE: "in the context",
    Presence.COMPACTED: "behind a compaction",
    Presence.ABANDONED: "on an abandoned branch",
    Presence.SUBAGENT: "in a subagent's run",
    Presence.STRANDED: "behind a broken link",
    Presence.NOT_SENT: "left out by the agent",
    Presence.IN_SCRIPT: "seen only by a script",
}

# Controls could drive a terminal, direction overrides could disguise text, and a lone surrogate
# cannot be encoded.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_CHANGE_OF_FOLDER = re.compile(r"\A(?:(?:ba|z)sh -lc )?(?:cd \S+ *(?:&&|;|\n)\s*)?")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_WRAPPING_TAG = re.compile(r"</?(?:system-reminder|context-note|(?:local-command|bash)-[a-z]+)>")
# Claude Code stores a slash command as elements, in either order.
_COMMAND = re.compile(r"\s*<command-(?:name|message)>")
_BARE_COMMAND = re.compile(r"/[\w:-]*")
_COMMAND_ENDS = ("</command-name>", "</command-message>", "</command-args>")
_COMMAND_FIELD = re.compile(r"<command-(?:name|args)>(.*?)(?:</command-|\Z)", re.DOTALL)
_MARKDOWN = re.compile(r"\[([^][\n]+)\]\([^()\s]+\)|\*\*(\w[^*\n]*)\*\*|`+|^#{1,6} ", re.M)
_MOST_READ_CHARS = 1000
_LEAST_CHARS_SAVED = 8


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", text)


def is_unicode(text: str) -> bool:
    """Whether it is free of lone surrogates."""
    try:
        return text.isascii() or bool(text.encode())
    except UnicodeEncodeError:
        return False


def as_unicode(text: str) -> str:
    """The text with a question mark for each lone surrogate, which UTF-8 cannot spell."""
    return text.encode(errors="replace").decode()


def one_line(text: str, limit: int) -> str:
    line = printable(" ".join(text[: limit * 4].split()))
    return line if len(line) <= limit else line[: limit - 1] + "…"


def short_path(path: str, folder: str | None) -> str:
    if folder and path.startswith(folder) and path[len(folder) :][:1] in ("/", "\\"):
        return path[len(folder) + 1 :]
    return path


def brief_path(path: str, folder: str | None, limit: int) -> str:
    """A path from the working folder. A long one from elsewhere is told by its last steps."""
    short = short_path(path, folder)
    steps = re.split(r"[/\\]", short)
    is_from_root = not steps[0] or steps[0].endswith(":")
    if len(short) <= (limit // 2 if is_from_root else limit) or len(steps) < 3:
        return short
    endings = (f"…/{'/'.join(steps[-count:])}" for count in (3, 2) if steps[-count])
    brief = next((ending for ending in endings if len(ending) <= limit), f"…/{steps[-1]}")
    return short if len(short) <= min(limit, len(brief) + _LEAST_CHARS_SAVED) else brief


def target_of(tool: ToolUse, folder: str | None, limit: int) -> str:
    """The start of what a call is about, as seen from the working folder."""
    target = _CHANGE_OF_FOLDER.sub("", tool.target[: limit + 400])
    if folder and len(folder) > 1:
        target = target.replace(f"{folder}/", "").replace(f"{folder}\\", "")
    return target[:limit]


def describe(part: Part, folder: str | None = None, limit: int = 120) -> str:
    """One line that tells a part from its neighbours."""
    if part.tool and part.kind not in (Kind.MEDIA, Kind.ASSISTANT):
        return one_line(f"{part.tool.name} {target_of(part.tool, folder, limit * 8)}", limit)
    if part.kind is Kind.REASONING and not part.text.strip():
        return "Hidden reasoning"
    return gist(part.text, limit)


def describe_all(parts: Sequence[Part], folder: str | None, limit: int) -> str:
    """One line for several parts, from the first that is not hidden reasoning."""
    telling = (part for part in parts if part.kind is not Kind.REASONING or part.text.strip())
    return describe(next(telling, parts[0]), folder, limit)


def gist(text: str, limit: int) -> str:
    """The start of a message on one line, without the tags that an agent wraps it in."""
    start = _COLOUR.sub("", text[: limit * 4 + 200]).lstrip()
    if _COMMAND.match(start):
        start = " ".join(_COMMAND_FIELD.findall(start)) or start
    elif _WRAPPING_TAG.match(start):
        start = _WRAPPING_TAG.sub(" ", start)
    return one_line(start, limit)


def plain_title(text: str, limit: int) -> str:
    """The gist of a text, without Markdown's marks and the targets of its links."""
    unmarked = _MARKDOWN.sub(lambda found: found[1] or found[2] or "", text[:_MOST_READ_CHARS])
    return gist(unmarked, limit)


def telling_prompt(prompts: Iterable[str]) -> str:
    """The first that is more than a bare command such as `/model`, or else the first."""
    first = ""
    for prompt in filter(None, prompts):
        if not _BARE_COMMAND.fullmatch(gist(prompt, 80)):
            return prompt
        first = first or prompt
    return first


def is_shell_line(prompt: str) -> bool:
    """Whether the user ran it in the agent's shell, and so asked nothing of the model."""
    return prompt.startswith(("<bash-input>", "<user_shell_command>"))


def command_fields(text: str) -> list[tuple[int, int]]:
    """Where a stored slash command has its name and its arguments; nowhere for any other text."""
    if not (_COMMAND.match(text) and text.rstrip().endswith(_COMMAND_ENDS)):
        return []
    return [field.span(1) for field in _COMMAND_FIELD.finditer(text) if field[1]]


def compact_number(number: float) -> str:
    """Writes a number briefly, as in 812, 9.1k, 168k, 1.25M or 28.6M."""
    size = abs(number)
    if size < 1000:
        return f"{number:.0f}"
    if size < 99_950:
        return f"{number / 1000:.1f}".removesuffix(".0") + "k"
    if size < 999_500:
        return f"{number / 1000:.0f}k"
    return f"{number / 1e6:.3g}M" if size < 99_950_000 else f"{number / 1e6:.0f}M"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
