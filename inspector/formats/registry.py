"""The formats that we know, and detection by content."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, compress
from typing import Protocol, runtime_checkable

from inspector.errors import InspectorError, UsageError
from inspector.formats.agents import claude_code
from inspector.formats.kit.agent_folders import Environment, StoredSession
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
from inspector.model.progress import Progress, no_progress
from inspector.model.session import Session


class Format(Protocol):
    """A module that reads one format. Its sessions carry a `Source` that writes them back."""

    NAME: str
    TITLE: str

    def score(self, document: Document) -> int:
        """0 when the document is not in this format. The highest wins, and a tie is refused.

        Only an agent's own format gives 90 or more.
        """

    def read(self, document: Document) -> Session: ...


@runtime_checkable
class AgentFormat(Format, Protocol):
    def stored_sessions(self, environment: Environment) -> Iterable[StoredSession]: ...


@runtime_checkable
class LogFormat(Format, Protocol):
    def is_passed_over(self, record: JsonObject) -> bool:
        """It looks like a message, but the reader does not take it for one."""


# No later group need be asked then, which would take as long as reading a large log.
_CERTAIN = 90
_USUAL_ROLES = ("", "system", "developer", "user", "assistant", "tool", "function")


class AmbiguousFormatError(InspectorError):
    def __init__(self, candidates: tuple[str, ...]) -> None:
        super().__init__(f"it could be {' or '.join(candidates)}; choose one with --format")
        self.candidates = candidates


def known_formats() -> Iterator[Format]:
    return chain.from_iterable(_groups())


def _groups() -> Iterator[tuple[Format, ...]]:
    """Each is imported only once the one ahead of it has been passed."""
    yield (claude_code,)
    from inspector.formats.agents import codex, gemini_cli, opencode, pi

    yield (codex, gemini_cli, opencode, pi)
    from inspector.formats.lists import (
        ai_sdk_model,
        ai_sdk_ui,
        anthropic_messages,
        atif,
        gemini_contents,
        langchain,
        openai_chat,
        openai_responses,
        pydantic_ai,
    )

    yield (
        gemini_contents,
        anthropic_messages,
        openai_chat,
        openai_responses,
        pydantic_ai,
        ai_sdk_model,
        ai_sdk_ui,
        langchain,
        atif,
    )


def read_session(
    data: bytes, options: ReadOptions | None = None, progress: Progress = no_progress
) -> Session:
    """Raises InspectorError with a clause that can follow the file's name."""
    return _session_in(load_document(data, progress), options or ReadOptions(), progress)


def read_log(
    log: OpenLog,
    size_bytes: int,
    options: ReadOptions,
    progress: Progress,
    *,
    is_growing: bool = False,
    known: Iterable[str] = (),
) -> Session | None:
    """The same session in less memory. None unless the file is a plain log or one sound value.

    Where it holds one of the `known` texts, the session shares that string.
    """
    from inspector.formats.agents import codex, pi

    def lighten(record: JsonObject, fetch: Fetch) -> None:
        # The format is not known yet, so each goes by the shape of the record.
        claude_code.lighten(record, fetch)
        codex.lighten(record, fetch)
        pi.lighten(record, fetch)

    keeping = Keeping(lighten, {text: text for text in known})
    document = load_log(log, size_bytes, keeping, progress, is_growing=is_growing)
    keeping.known.clear()
    return _session_in(document, options, progress) if document else None


def _session_in(document: Document, options: ReadOptions, progress: Progress) -> Session:
    named = format_named(options.format) if options.format else None
    document.options = options
    progress("Replaying", 0)
    scores = _scores(document, named)
    if not any(scores.values()) and (inner := unwrapped(document)):
        document, scores = inner, _scores(inner, named)
    known = named or _best(scores)
    session = known.read(document)
    if options.conversation >= max(1, len(session.conversations)) and not session.is_subagent_run:
        raise InspectorError(f"it has no conversation {options.conversation + 1}")
    if not session.live:
        raise InspectorError(f"it holds no conversation in the {session.format_title} format")
    return replace(
        session,
        is_one_record_to_a_line=len(document.records) > 1,
        warnings=(
            *document.warnings,
            *session.warnings,
            *_strange_roles(session),
            *_passed_over(known, document),
        ),
        damage=(*document.damage, *session.damage),
    )


def _passed_over(known: Format, document: Document) -> list[str]:
    if not isinstance(known, LogFormat):
        return []
    lines = list(
        compress(document.lines, map(known.is_passed_over, map(as_object, document.values)))
    )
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


def format_named(name: str) -> Format:
    for known in known_formats():
        if name == known.NAME:
            return known
    names = ", ".join(known.NAME for known in known_formats())
    raise UsageError(f"There is no format {name!r}; choose from {names}.")


def _scores(document: Document, named: Format | None) -> dict[str, int]:
    scores: dict[str, int] = {}
    for group in [(named,)] if named else _groups():
        scores |= {known.NAME: known.score(document) for known in group}
        if max(scores.values()) >= _CERTAIN:
            break
    return scores


def _best(scores: dict[str, int]) -> Format:
    best = tuple(name for name, score in scores.items() if score == max(scores.values()))
    if not scores[best[0]]:
        raise InspectorError("it is JSON, but not a session in any format that is supported")
    if len(best) > 1:
        raise AmbiguousFormatError(best)
    return format_named(best[0])
