"""The stage that takes colour codes, progress redraws and line numbers out of tool output."""

import re
from collections.abc import Iterator

from pydantic import Field

from inspector.model.part import OUTPUT_KINDS, Action, Part
from inspector.pruning.stages.marks import Mark, Remnant
from inspector.pruning.stages.stage import (
    Draft,
    Pass,
    Settings,
    Stage,
    Suggestion,
    shortening,
)
from inspector.pruning.text.lines import unnumbering, without_escapes

_REDRAW = re.compile(r"\r(?![\r\n]|\Z)")
# A share, a count, a rate, a bar, a spinner or trailing dots.
_PROGRESS = re.compile(
    r"\d ?%|(?<![\d/])\d++ ?(?:/|of) ?\d++(?!/)|/s\b|\bETA\b|[#=.]{3}|[…\u2500-\u25ff\u2800-\u28ff]"
    r"|(?<!\S)[-\\|/]\s*+\Z|\A\s*+[-\\|/] |--:--|\A\s*+\Z"
)


class TidySettings(Settings):
    colour_codes: bool = Field(default=True, title="Drop colour codes")
    progress_redraws: bool = Field(default=True, title="Keep only the last progress redraw")
    gutters: bool = Field(default=True, title="Replace line numbers by their range")


def suggest(draft: Draft, settings: TidySettings) -> list[Suggestion]:
    return draft.counted_ahead(_tidied(draft, settings))


def _tidied(draft: Draft, settings: TidySettings) -> Iterator[Suggestion]:
    needs_numbers = any(p.tool and p.tool.edits_by_line_number for p in draft.session.live)
    for part in draft.outputs():
        text, removed = draft.text(part), []
        if not _is_source(part):
            if settings.colour_codes and (plain := without_escapes(text)) != text:
                text = plain
                removed.append("colour codes")
            if settings.progress_redraws and _REDRAW.search(text):
                text = "\n".join(map(_last_drawn, lines := text.split("\n")))
                removed += ["progress redraws"] * (text != "\n".join(lines))
        unnumber = unnumbering(part.tool) if settings.gutters and not needs_numbers else None
        if unnumber and (bare := draft.remembered(unnumber)(text)) != text:
            text = bare
            removed.append("line numbers")
        if removed and text.strip():
            yield shortening(part, text, f"{' and '.join(removed)} dropped")


def _last_drawn(line: str) -> str:
    """A line without its overwritten progress. Some data ends each record in a carriage return."""
    *earlier, last = _REDRAW.split(line)
    is_progress = sum(bool(_PROGRESS.search(drawn)) for drawn in earlier) * 2 >= len(earlier)
    return last if is_progress else line


def _is_source(part: Part) -> bool:
    """Whether an output shows a file.

    An escape or a carriage return in a file is part of the file.
    """
    return part.tool is not None and (
        part.tool.action in (Action.READ, Action.WRITE, Action.SKILL)
        or part.tool.gutter is not None
        or bool(part.tool.paths)
    )


STAGE = Stage(
    name="tidy",
    title="Drop terminal noise",
    description="Drops colour codes, progress redraws and line-number gutters from tool output.",
    told_to_model='Terminal noise and line numbers in old output; "[lines a-b]" gives the range.',
    in_pass=Pass.WHOLE,
    settings=TidySettings,
    suggest=suggest,
    marks=(Mark(Remnant.UNMARKED_TEXT, OUTPUT_KINDS),),
)
