"""The one list of the formats that we read or convert to, and detection by content."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from importlib import import_module
from itertools import compress
from typing import Protocol, TypeVar, cast, runtime_checkable

from inspector.errors import InspectorError, UsageError
from inspector.formats.kit.agent_folders import Environment, StoredSession
from inspector.formats.misreads import doubt_about
from inspector.jsonfile.document import (
    Document,
    Keeping,
    ReadOptions,
    load_document,
    load_log,
    unwrapped,
)
from inspector.jsonfile.open_log import Fetch, OpenLog
from inspector.jsonfile.values import JsonObject, as_object
from inspector.model.agent_limits import AgentLimits, Setup
from inspector.model.progress import Progress, no_progress
from inspector.model.session import Session, Written


class Format(Protocol):
    """A module that stands for one format. The protocols below say what else it can offer."""

    NAME: str
    TITLE: str


@runtime_checkable
class ReadableFormat(Format, Protocol):
    """A format that we read. Its sessions carry a `Source` that writes them back."""

    def score(self, document: Document) -> int:
        """How well the document fits, from 0 to 100. The highest wins, and a tie is refused.

        Only an agent's own format gives 90 or more.
        """

    def read(self, document: Document) -> Session: ...


@runtime_checkable
class TargetFormat(Format, Protocol):
    """A format that any session can be converted to."""

    SUFFIX: str

    def convert(self, session: Session) -> Written:
        """Builds the live context anew in this format, whereas a copy patches its source."""


@runtime_checkable
class AgentFormat(ReadableFormat, Protocol):
    """The format of an agent whose sessions we can find on the user's machine."""

    def stored_sessions(self, environment: Environment) -> Iterable[StoredSession]: ...


def agent_title(agent: AgentFormat) -> str:
    """The agent's name, which is its format's unless the format states an `AGENT_TITLE`."""
    title: str = getattr(agent, "AGENT_TITLE", agent.TITLE)
    return title


@runtime_checkable
class DatabaseFormat(AgentFormat, Protocol):
    """The format of an agent whose listed sessions have no files."""

    def stored_texts(self, stored: StoredSession, environment: Environment) -> Iterable[str]: ...


@runtime_checkable
class PlannedFormat(DatabaseFormat, Protocol):
    """The format of an agent that, once connected, has a stored plan applied to each request."""

    def with_plan(self, export: bytes, plan: str) -> bytes:
        """The session as the model is sent it, with what the plan replaces as history."""


@runtime_checkable
class CompactingFormat(AgentFormat, Protocol):
    """The format of an agent whose compaction point we know."""

    def limits_for(self, setup: Setup, environment: Environment) -> AgentLimits:
        """The agent's window and compaction point, under the user's settings for it."""


@runtime_checkable
class LogFormat(ReadableFormat, Protocol):
    """A format in which a record may look like a message without being sent."""

    def is_passed_over(self, record: JsonObject) -> bool:
        """Whether the record looks like a message, but the reader does not take it for one."""


@runtime_checkable
class BulkyFormat(ReadableFormat, Protocol):
    """A format whose large logs hold bulk that can stay on disk."""

    def lighten(self, record: JsonObject, fetch: Fetch) -> None:
        """Takes that bulk out of a parsed record, which may be of any format."""


FORMATS = (
    "agents.claude_code",
    "agents.codex",
    "agents.gemini_cli",
    "agents.opencode",
    "agents.pi",
    "lists.claude_stream",
    "agents.qwen_code",
    "agents.copilot_cli",
    "agents.openclaw",
    "lists.gemini_contents",
    "lists.openai_chat",
    "lists.anthropic_messages",
    "lists.bedrock_converse",
    "lists.openai_responses",
    "lists.pydantic_ai",
    "lists.ai_sdk_model",
    "lists.ai_sdk_ui",
    "lists.langchain",
    "lists.atif",
    "markdown",
)
"""Each is a module below this package, and is named after its format."""
_MODULES = {module.rpartition(".")[2].replace("_", "-"): module for module in FORMATS}
_FormatT = TypeVar("_FormatT", bound=Format)


class _Formats(Mapping[str, _FormatT]):
    """The formats of one kind, by name.

    Each is imported when it is first asked for. All of them would add 40 ms to every start.
    """

    def __init__(self, kind: type) -> None:
        self._kind = kind
        self._loaded: dict[str, _FormatT | None] = {}

    def __getitem__(self, name: str) -> _FormatT:
        if name not in self._loaded:
            module = import_module(f"inspector.formats.{_MODULES[name]}")
            self._loaded[name] = cast(_FormatT, module) if isinstance(module, self._kind) else None
        if (known := self._loaded[name]) is None:
            raise KeyError(name)
        return known

    def __iter__(self) -> Iterator[str]:
        return (name for name in _MODULES if name in self)

    def __len__(self) -> int:
        return sum(name in self for name in _MODULES)


READABLE = _Formats[ReadableFormat](ReadableFormat)
AGENTS = _Formats[AgentFormat](AgentFormat)
CONVERSIONS = _Formats[TargetFormat](TargetFormat)
_COMPACTING = _Formats[CompactingFormat](CompactingFormat)
_BULKY = _Formats[BulkyFormat](BulkyFormat)
_AGENTS_OWN, _TOP_SCORE = 90, 100
_USUAL_ROLES = ("", "system", "developer", "user", "assistant", "tool", "function")


class AmbiguousFormatError(InspectorError):
    """Several formats fit a file equally well."""

    def __init__(self, candidates: tuple[str, ...]) -> None:
        super().__init__(f"it could be {' or '.join(candidates)}; choose one with --format")
        self.candidates = candidates


def format_named(name: str) -> ReadableFormat:
    """The format that `--format` names. Raises UsageError."""
    if name not in READABLE:
        raise UsageError(f"There is no format {name!r}; choose from {', '.join(READABLE)}.")
    return READABLE[name]


def conversion_named(name: str) -> TargetFormat:
    """The conversion that `--to` names. Raises UsageError."""
    if name not in CONVERSIONS:
        raise UsageError(f"Cannot convert to {name!r}; choose from {', '.join(CONVERSIONS)}.")
    return CONVERSIONS[name]


def limits_of(agent: str, setup: Setup, environment: Environment) -> AgentLimits:
    """An agent's limits for one session. They are assumed if its format states none."""
    known = _COMPACTING.get(agent)
    return known.limits_for(setup, environment) if known else AgentLimits()


def read_session(
    data: bytes, options: ReadOptions | None = None, progress: Progress = no_progress
) -> Session:
    """Detects the format of these bytes and reads the session in them.

    Raises InspectorError with a clause that can follow the file's name.
    """
    return read_document(load_document(data, progress), options or ReadOptions(), progress)


def read_log(
    log: OpenLog,
    size_bytes: int,
    options: ReadOptions,
    progress: Progress,
    *,
    is_growing: bool = False,
    known: Iterable[str] = (),
) -> Session | None:
    """Reads a session as `read_session` does, in less memory.

    None unless the file is a plain log or one sound value. Where it holds one of the `known` texts,
    the session shares that string.
    """
    lighteners = [each.lighten for each in _BULKY.values()]

    def lighten(record: JsonObject, fetch: Fetch) -> None:
        # The format is not known yet, so each goes by the shape of the record.
        for each in lighteners:
            each(record, fetch)

    keeping = Keeping(lighten, {text: text for text in known})
    document = load_log(log, size_bytes, keeping, progress, is_growing=is_growing)
    keeping.known.clear()
    if not document:
        return None
    document.is_expendable = True
    session, values = read_document(document, options, progress), list(document.values)
    del document
    # Freed in one go, the records of 100 MB would hold the GIL and stall the window for 0.1 s.
    while values:
        values.pop()
    return session


def read_document(
    document: Document, options: ReadOptions, progress: Progress = no_progress
) -> Session:
    """Replays records that are parsed already. Unless expendable, they can be read again."""
    named = format_named(options.format) if options.format else None
    document = replace(document, options=options)
    progress("Replaying", 0)
    scores = _scores(document, named)
    if not any(scores.values()) and (inner := unwrapped(document)):
        document, scores = inner, _scores(inner, named)
    known = named or _best(scores)
    passed_over = _lines_passed_over(known, document)
    session = known.read(document)
    if options.conversation >= max(1, len(session.conversations)) and not session.is_subagent_run:
        raise InspectorError(f"it has no conversation {options.conversation + 1}")
    if not session.live:
        raise InspectorError(f"it holds no conversation in the {session.format_title} format")
    doubt = doubt_about(session, len(passed_over))
    if doubt and not named:
        raise InspectorError(f"{doubt}; --format {known.NAME} opens it all the same")
    return replace(
        session,
        limits=limits_of(known.NAME, session.setup, os.environ) if known.NAME in AGENTS else None,
        is_one_record_to_a_line=len(document.records) > 1,
        warnings=(
            *([f"The file may be misread: {doubt}."] if doubt else ()),
            *document.warnings,
            *session.warnings,
            *_strange_roles(session),
            *_not_counted(passed_over),
        ),
        file_faults=(*document.file_faults, *session.file_faults),
    )


def _lines_passed_over(known: ReadableFormat, document: Document) -> list[int]:
    if not isinstance(known, LogFormat):
        return []
    return list(
        compress(document.lines, map(known.is_passed_over, map(as_object, document.values)))
    )


def _not_counted(lines: list[int]) -> list[str]:
    if not lines:
        return []
    others = f" and {len(lines) - 1:,} more" if len(lines) > 1 else ""
    return [f"Not counted as sent, for an unknown type or a missing id: line {lines[0]}{others}."]


def _strange_roles(session: Session) -> list[str]:
    # An entry that is no message at all is fixed, and has a warning of its own.
    first = next(
        (part for part in session.live if not part.fixed and part.role not in _USUAL_ROLES), None
    )
    if first is None:
        return []
    role = first.role[:40]
    return [f"#{first.number} has the role {role!r}, which is not known; its text shows as Other."]


def _scores(document: Document, named: ReadableFormat | None) -> dict[str, int]:
    """Scores each format that can still win.

    Asking them all would add a fifth to a half to the time that an agent's log takes to read.
    """
    scores: dict[str, int] = {}
    best = 0
    for known in [named] if named else READABLE.values():
        if best < _AGENTS_OWN or known.NAME in AGENTS:
            scores[known.NAME] = known.score(document)
            if (best := max(scores.values())) >= _TOP_SCORE:
                break
    return scores


def _best(scores: dict[str, int]) -> ReadableFormat:
    best = tuple(sorted(name for name, score in scores.items() if score == max(scores.values())))
    if not scores[best[0]]:
        raise InspectorError("it is JSON, but not a session in any format that is supported")
    if len(best) > 1:
        raise AmbiguousFormatError(best)
    return format_named(best[0])
