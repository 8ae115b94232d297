"""A part is the smallest piece of a session that can be kept or cut by itself."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

from msgspec import Struct

from inspector.model.overlay import is_note


class Kind(StrEnum):
    """What a part is. Not its role: harnesses put reminders and tool output in user messages."""

    SYSTEM = "system"
    USER = "user"
    INJECTED = "injected"
    ASSISTANT = "assistant"
    REASONING = "reasoning"
    TOOL_CALL = "tool_call"
    TOOL_RESULT = "tool_result"
    ERROR = "error"
    MEDIA = "media"
    SUMMARY = "summary"
    UNKNOWN = "unknown"


REF_DIGITS = 8
OUTPUT_KINDS = frozenset({Kind.TOOL_RESULT, Kind.ERROR})


class Presence(StrEnum):
    """Whether the model is sent a part, and if not, why."""

    LIVE = "live"
    COMPACTED = "compacted"
    ABANDONED = "abandoned"
    SUBAGENT = "subagent"
    STRANDED = "stranded"
    NOT_SENT = "not_sent"
    IN_SCRIPT = "in_script"
    """A call that the model's script made, or its result. Requests hold it for the script alone."""


# Every pass over a session asks for these, and Python 3.11 is slow to look up a member.
_LIVE, _USER = Presence.LIVE, Kind.USER


class Placement(StrEnum):
    """What a provider demands of a part's place, beyond that a result follows its call."""

    FIRST = "first"
    """No message may come ahead of it, as with a signed summary."""
    AHEAD_OF_RESPONSE = "ahead_of_response"
    """It follows the user's side, and is last or has a response next: a system message."""
    LATE_RESULT = "late_result"
    """A further result of a call that was still running. It may follow any later response."""
    AFTER_REASONING = "after_reasoning"
    """It has to keep its id, which is refused without the reasoning that led to it."""
    AHEAD_OF_FALLBACK = "ahead_of_fallback"
    """A call whose model then declined and was replaced. It never ran, and may get no result."""


class Action(StrEnum):
    """What a call is for, whatever its agent names the tool."""

    READ = "read"
    WRITE = "write"
    RUN = "run"
    SEARCH = "search"
    QUESTION = "question"
    PLAN = "plan"
    TODO = "todo"
    SKILL = "skill"
    SUBAGENT = "subagent"
    FINISH = "finish"
    """It hands the work back to the user, in place of a closing reply."""
    OTHER = "other"


class Purpose(StrEnum):
    """What injected text is for."""

    NOTICE = "notice"
    """It tells how things stood, as diagnostics do."""
    INSTRUCTIONS = "instructions"
    REPORT = "report"
    """What a subagent, a background task or the user's own shell command sent back."""
    ATTACHMENT = "attachment"
    """It came with a prompt, as an attached file or a slash command's expansion does."""
    PLAN = "plan"
    TODO = "todo"
    INTERRUPTION = "interruption"
    """The user stopped the agent."""
    TRAIL = "trail"
    """The line that an earlier export left for the calls that it dropped."""


class Preamble(StrEnum):
    """The sections of what an agent sends with every request, whatever the conversation."""

    SYSTEM_PROMPT = "system_prompt"
    TOOLS = "tools"
    """Their definitions, and the lists of servers and subagents."""
    SKILLS = "skills"
    """The list of those that can be loaded."""
    MEMORY = "memory"
    """Standing instructions from files, such as AGENTS.md."""


class Oddity(StrEnum):
    """What marks a Responses item as written by another provider than OpenAI."""

    ITEM_ID = "item_id"
    PLAIN_REASONING = "plain_reasoning"
    EMPTY_NAME = "empty_name"


class Gutter(StrEnum):
    """How a tool numbers the lines that it shows."""

    TAB = "tab"
    """As `cat -n` does, or with an arrow in place of the tab."""
    COLON = "colon"
    """`12: text`, or `00012| text`."""


class Work(StrEnum):
    PLAN = "plan"
    TODO = "todo"
    TASK = "task"
    """A command or a subagent that runs in the background."""


class Move(StrEnum):
    OPENS = "opens"
    """It states the item afresh, so no earlier part is needed for it."""
    AMENDS = "amends"
    SHOWS = "shows"
    """It repeats the item, and is needed only where no earlier part has it."""
    CLOSES = "closes"


class WorkStep(Struct, frozen=True, gc=False):
    """What a part does to one item of the work in hand."""

    work: Work
    move: Move
    item: str = ""
    """The item's id. Closing without one closes all items of that work."""


class ToolUse(Struct, frozen=True, gc=False):
    """What a call does. The call and each part of its result share one."""

    name: str
    call_id: str
    action: Action = Action.OTHER
    target: str = ""
    """What the call is about: a path, command, pattern, question, skill or subagent's task."""
    paths: tuple[str, ...] = ()
    """The files that it reads or writes; for a shell command, those that it prints."""
    edits_by_line_number: bool = False
    replaces_files: bool = False
    """A write of whole files, which outdates every earlier view of them."""
    shell_writes: tuple[str, ...] = ()
    """The files that a shell command writes."""
    folder: str = ""
    """Where a command runs, if the call says."""
    gutter: Gutter | None = None
    """Set only for a tool that is known to add line numbers."""
    shell_handles: tuple[str, ...] = ()
    """The files and folders that a shell command removes, moves, copies or restores."""
    server: str = ""
    """Whose tool it is, where the call says so apart from the name."""

    @property
    def changed_files(self) -> tuple[str, ...]:
        return self.paths if self.action is Action.WRITE else self.shell_writes


@dataclass(frozen=True, slots=True)
class Media:
    """An image or a document. A size of 0 means that the file does not reveal it."""

    width_px: int = 0
    height_px: int = 0
    pages: int = 0
    detail: str = ""
    """How closely the request asks the model to look, in the provider's own word."""
    mime_type: str = ""
    content: str | Callable[[], str] = field(default="", repr=False, compare=False)
    unread: str | Callable[[], str] = field(default="", repr=False, compare=False)
    stated_type: str = field(default="", compare=False)
    data_chars: int | None = field(default=None, compare=False)
    """The length of its base64. None when the file may only point at it."""
    is_raster: bool = field(default=False, compare=False)
    """Its bytes open as those of a PNG, JPEG, GIF or WebP do."""
    is_locked: bool = field(default=False, compare=False)
    """It is a PDF that opens only with a password."""
    is_in_error: bool = field(default=False, compare=False)
    """It lies in a result that the file flags as failed."""

    @property
    def is_recording(self) -> bool:
        """Whether it is audio or video, of which nothing is read."""
        return not (self.content or self.unread or self.pages or self.width_px)

    @property
    def unread_source(self) -> str:
        """What the file has in place of `base64`: an address, or data of a type unknown to us."""
        return self.unread if isinstance(self.unread, str) else self.unread()

    @property
    def base64(self) -> str:
        """The content, read again from a large log. Empty when the file only points at it."""
        return self.content if isinstance(self.content, str) else self.content()


class Shortened(Struct, frozen=True):
    """What the model gets in place of an old text that the file still holds whole."""

    text: str
    """What is kept of it."""
    wording_tokens: int
    """The agent's own words around that, in o200k tokens."""


class Part(Struct, frozen=True, dict=True):
    """One text, call, result or attachment. It has a `__dict__` only to remember its digest."""

    index: int
    """Position in `Session.parts`. People see it as `number`."""
    id: str
    """Stays the same when the file is reopened or has grown."""
    kind: Kind
    role: str
    text: str
    """What the model reads. For a call, its input; for media, a description."""
    presence: Presence = Presence.LIVE
    response: int | None = None
    """Shared by the parts that the model wrote in one response."""
    tool: ToolUse | None = None
    call: int | None = None
    """Index of the call that this part stands or falls with; a call names itself."""
    media: Media | None = None
    sealed_chars: int = 0
    """Length of a signature or encrypted payload, which stands for text that we cannot read."""
    implied_tokens: int = 0
    """Wording that the agent wraps around the text when it sends it, in o200k tokens."""
    editable: bool = True
    """False when the part can only be kept whole or dropped whole."""
    fixed: bool = False
    """True when cutting it would save nothing, because the agent would add it again."""
    tied_to_next: bool = False
    """Reasoning that a provider refuses without the part that follows it."""
    placement: Placement | None = None
    names_missing: str = ""
    """What it refers to that the session lacks, such as "the script that made it"."""
    quotes_user: bool = False
    """Tool output that carries the user's own words, such as the answer to a question."""
    refused: bool = False
    """The result of a call that did not run, because the user or a rule of theirs said no."""
    purpose: Purpose | None = None
    """Set for injected text, and for media that a tool sent outside its result."""
    topic: str = ""
    """Shared by the copies of one skill, rule or snapshot, of which the newest holds."""
    steps: tuple[WorkStep, ...] = ()
    reminder_chars: int = 0
    """Length of the reminder that the harness added to the end of a tool's output."""
    shortened: Shortened | None = None
    oddity: Oddity | None = None
    preamble: Preamble | None = None
    """Set for a part of the fixed overhead. A system message without it is system prompt."""

    @property
    def live(self) -> bool:
        return self.presence is _LIVE

    @property
    def number(self) -> int:
        return self.index + 1

    @property
    def lead(self) -> int:
        """The index that stands for its whole pair: its call's, or else its own."""
        return self.index if self.call is None else self.call

    @property
    def is_users_words(self) -> bool:
        return self.kind is _USER or self.quotes_user

    @property
    def message_id(self) -> str:
        """Names the file's message or record that it lies in."""
        return self.id.rpartition(".")[0]

    @property
    def is_note(self) -> bool:
        """Whether it is a context note of ours, in the context or behind a compaction."""
        return self.kind is Kind.SUMMARY and is_note(self.text)

    @cached_property
    def digest(self) -> str:
        """Names the content, wherever it lies, without revealing it."""
        call_id = self.tool.call_id if self.tool else ""
        content = f"{self.role}\0{call_id}\0{self.sealed_chars}\0{self.text}"
        return hashlib.blake2b(content.encode(errors="surrogatepass"), digest_size=8).hexdigest()

    @property
    def ref(self) -> str:
        """What marks and the archive call it."""
        return self.digest[:REF_DIGITS]
