"""A fault: something in a file or its history that may stop an agent from resuming it."""

from dataclasses import dataclass
from enum import StrEnum


class Provider(StrEnum):
    """A provider whose rules about single items we know."""

    ANTHROPIC = "Anthropic"
    OPENAI = "OpenAI"


class FaultKind(StrEnum):
    ORPHAN_RESULT = "orphan_result"
    UNANSWERED_CALL = "unanswered_call"
    SEPARATED_RESULT = "separated_result"
    REPEATED_ID = "repeated_id"
    REASONING_ALONE = "reasoning_alone"
    UNSIGNED_REASONING = "unsigned_reasoning"
    STARTS_WITH_ASSISTANT = "starts_with_assistant"
    MISPLACED_SUMMARY = "misplaced_summary"
    MISPLACED_SYSTEM = "misplaced_system"
    MISSING_REFERENCE = "missing_reference"
    DANGLING_CITATION = "dangling_citation"
    BROKEN_LINK = "broken_link"
    EMPTY_BLOCK = "empty_block"
    LONE_SURROGATE = "lone_surrogate"
    OVERSIZED_IMAGE = "oversized_image"
    OVERSIZED_REQUEST = "oversized_request"
    TOO_MANY_PAGES = "too_many_pages"
    WRONG_MEDIA_TYPE = "wrong_media_type"
    EMPTY_MEDIA = "empty_media"
    UNREADABLE_IMAGE = "unreadable_image"
    UNREADABLE_DOCUMENT = "unreadable_document"
    MEDIA_IN_ERROR = "media_in_error"
    EMPTY_ERROR = "empty_error"
    BAD_CALL_ID = "bad_call_id"
    BAD_ITEM_ID = "bad_item_id"
    BAD_TOOL_NAME = "bad_tool_name"
    BAD_ARGUMENTS = "bad_arguments"
    FOREIGN_REASONING = "foreign_reasoning"
    TORN_LINE = "torn_line"
    STALE_USAGE = "stale_usage"
    BAD_RECORD = "bad_record"
    ENCRYPTED = "encrypted"


@dataclass(frozen=True, slots=True)
class Fault:
    """One thing that is wrong, and where. `analysis.faults` finds the fix for it."""

    kind: FaultKind
    description: str
    """A sentence without its full stop, such as "Line 12 is not valid JSON"."""
    line: int | None = None
    near: int | None = None
    """The index of the part that has it or, for a fault in the file, of one to show."""


@dataclass(frozen=True, slots=True)
class ClosingError:
    """The error with which the last request of a log failed."""

    text: str
    near: int | None = None
    """The index of the part that it names."""
    provider: Provider | None = None
    """Whose API it came from, where its wording tells."""
