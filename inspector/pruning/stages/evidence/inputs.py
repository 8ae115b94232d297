"""The stage that shortens bulky tool inputs, which stay valid JSON."""

import json
import re
from collections.abc import Iterator
from typing import Any

from pydantic import Field

from inspector.model.part import Action, Kind
from inspector.pruning.stages.marks import Mark, Remnant
from inspector.pruning.stages.stage import (
    Draft,
    Pass,
    Settings,
    Stage,
    Suggestion,
    shortening,
)
from inspector.pruning.text.lines import MARK_OPENING

_KEPT_WHOLE = re.compile(r"path|file|dir|command|cmd|url|pattern|^id$|_id$", re.IGNORECASE)
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")


class InputSettings(Settings):
    over_tokens: int = Field(default=200, ge=20, le=1_000_000, title="Shorten inputs over (tokens)")
    keep_chars: int = Field(default=160, ge=20, le=100_000, title="Characters to keep of each text")
    keep_items: int = Field(default=3, ge=1, le=1000, title="Items to keep of each list")


def suggest(draft: Draft, settings: InputSettings) -> Iterator[Suggestion]:
    for part in draft.remaining(Kind.TOOL_CALL):
        # A placeholder inside a write invites the model to imitate it in its next one.
        is_write = part.tool is None or part.tool.action is Action.WRITE
        if is_write or not part.editable or draft.tokens[part.index] <= settings.over_tokens:
            continue
        try:
            arguments = json.loads(draft.text(part))
            shorter = _shortened(arguments, settings, draft.ref(part))
            text = json.dumps(shorter, ensure_ascii=False, separators=(",", ":"), allow_nan=False)
        except (ValueError, RecursionError):
            continue
        if (
            isinstance(arguments, dict)
            and shorter != arguments
            and not _LONE_SURROGATE.search(text)
        ):
            yield shortening(part, text, "bulky input, shortened; paths and commands kept")


def _shortened(value: Any, settings: InputSettings, ref: str) -> Any:
    if isinstance(value, dict):
        return {
            k: v if _KEPT_WHOLE.search(k) else _shortened(v, settings, ref)
            for k, v in value.items()
        }
    if isinstance(value, list):
        if value and isinstance(value[-1], str) and value[-1].startswith(MARK_OPENING):
            return value
        kept = [_shortened(item, settings, ref) for item in value[: settings.keep_items]]
        cut = len(value) - len(kept)
        return (
            [*kept, f"[pruned {cut:,} more{ref}]"]
            if cut > 1
            else [_shortened(i, settings, ref) for i in value]
        )
    if isinstance(value, str) and len(value) > settings.keep_chars + 40:
        kept_text, cut_text = value[: settings.keep_chars], value[settings.keep_chars :]
        return f"{kept_text} [pruned {len(cut_text):,} characters{ref}]"
    return value


STAGE = Stage(
    name="inputs",
    title="Shorten inputs",
    description="Shortens bulky tool inputs. They stay valid JSON with their paths and commands; "
    "writes and edits stay whole.",
    told_to_model="The ends of long tool inputs, which were whole when they ran.",
    in_pass=Pass.OLDER,
    settings=InputSettings,
    suggest=suggest,
    marks=(Mark(Remnant.ANY_TEXT, {Kind.TOOL_CALL}),),
)
