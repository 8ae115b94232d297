"""Works out the note for Gemini CLI's requests, and what would make it out of date."""

from typing import NamedTuple

from inspector.live.agents.gemini_cli import TOOL
from inspector.live.agents.gemini_cli.request import CONTEXT_TAGS, mark_of
from inspector.live.connected.batches import Batches
from inspector.live.connected.session import ConnectedSession
from inspector.model.part import Presence
from inspector.model.session import Session
from inspector.pruning.note.entries import NoteEntry, Section, parse_note, render_note
from inspector.store.connected.records import Cause, Outcome

_MARKS = 3
_WORK_TOOLS = ('"write_todos"', '"exit_plan_mode"')


class Note(NamedTuple):
    text: str
    marks: list[list[int]]
    """Of the first prompts, which tell the session's requests from its subagents'."""
    signs: list[str]
    """Further texts that outdate the note when they are added to the chat's file."""
    has_rules: bool
    warning: str | None


def note_for(connected: ConnectedSession, shown: str) -> Note:
    """Archives what the agent has cut. `shown` is the text of the request's first message."""
    batches = Batches.of_file(connected, TOOL)
    session = batches.opened.weights.session
    is_news = _has_new_summary(connected, session)
    supplement = batches.supplement_for_requests(Cause.LIMIT, is_news=is_news)
    # A running agent sends the prompt that it has merged into its opening context.
    merged = [p.text for p in session.parts if p.presence is Presence.NOT_SENT and p.role == "user"]
    merged = [text for text in merged if text in shown]

    def is_needed(entry: NoteEntry) -> bool:
        if entry.quote is not None:
            return not any(entry.quote in text for text in merged)
        # Only a note that is stored hands pins on.
        is_untrue = entry.section is Section.CUTS and not session.compactions
        return entry.section is not Section.PINS and not is_untrue

    entries = list(filter(is_needed, parse_note(supplement)))
    sections = {entry.section for entry in entries}
    is_due = entries and (session.compactions or sections != {Section.RETRIEVAL})
    signs = [*_WORK_TOOLS] if Section.WORK in sections else []
    # The agent shortens old output with nearly every request. Only a pinned one matters.
    signs += {part.tool.call_id for part in batches.pinned_parts() if part.tool and part.live}
    return Note(
        render_note(entries) if is_due else "",
        _marks_of(session),
        signs,
        any(pin.rule for pin in batches.pins),
        connected.warning if is_news else None,
    )


def _has_new_summary(connected: ConnectedSession, session: Session) -> bool:
    """Whether there is one that has taken what was newest at the last batch."""
    noted = [b for b in connected.record.batches if b.outcome is Outcome.SUMMARISED][-1:]
    return bool(session.compactions) and not any(b.after in session.live_by_digest for b in noted)


def _marks_of(session: Session) -> list[list[int]]:
    current = (p for p in session.parts if p.presence in (Presence.LIVE, Presence.NOT_SENT))
    texts = (p.text for p in current if p.role == "user" and not (p.tool or p.media))
    return [mark_of(text) for text in texts if not text.startswith(CONTEXT_TAGS[0])][:_MARKS]
