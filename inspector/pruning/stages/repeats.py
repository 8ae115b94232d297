import re
from collections.abc import Iterator
from functools import cache
from itertools import chain, islice

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from inspector.model.blocks import blocks_in, lines_in
from inspector.model.labels import counted
from inspector.model.part import OUTPUT_KINDS, Action, Kind, Part
from inspector.pruning.lines import (
    MARK_OPENING,
    bare_lines,
    keep_lines,
    listed_range,
    without_gutters,
)
from inspector.pruning.session_cache import per_text
from inspector.pruning.stage import Draft, Reach, Settings, Stage, Suggestion, dropping, replacing
from inspector.tokens.weights import Scales

_TRAILING_REMINDER = re.compile(r"\n+(<system-reminder>\n.*\n</system-reminder>)\s*\Z", re.DOTALL)
# Each of these is a snapshot of the same state, which the next one outdates.
_SNAPSHOT_OPENINGS = ("<environment_details>", "(task reminder)", "(todo reminder)")
_LEAST_PASSAGE_CHARS = 200
_MOST_READS_COMPARED = 100
_PASSAGE_LINES = 12
_NO_WINDOWS = np.zeros(0, dtype=np.int64)
_TOO_SHORT = -1


class RepeatSettings(Settings):
    reads: bool = Field(default=True, title="Files that are read again")
    outputs: bool = Field(default=True, title="Identical outputs")
    reminders: bool = Field(default=True, title="Repeated reminders")
    passages: bool = Field(default=True, title="Identical passages")
    passage_lines: int = Field(
        default=_PASSAGE_LINES, ge=4, le=500, title="Shortest passage, in lines"
    )


def suggest(draft: Draft, settings: RepeatSettings) -> Iterator[Suggestion]:
    if settings.reminders:
        yield from _reminders(draft)
    if settings.reads:
        yield from _reads(draft)
    if settings.outputs:
        yield from _outputs(draft)
    if settings.reminders:
        yield from _reminders_in_output(draft)
    if settings.passages:
        yield from _passages(draft, settings.passage_lines)


def _reminders(draft: Draft) -> Iterator[Suggestion]:
    def subject(part: Part) -> str:
        return next((s for s in _SNAPSHOT_OPENINGS if part.text.startswith(s)), part.text)

    newest = {subject(p): p for p in draft.session.live if p.kind is Kind.INJECTED}
    for part in draft.remaining(Kind.INJECTED):
        later = newest[subject(part)]
        if later is not part:
            how = "repeated" if later.text == part.text else "brought up to date"
            yield dropping([part], f"{how} at #{later.number}")


def _reads(draft: Draft) -> Iterator[Suggestion]:
    reads: dict[tuple[str, ...], list[tuple[Part, tuple[int, int] | None]]] = {}
    for part in draft.session.live:
        if part.kind is Kind.TOOL_RESULT and part.tool and part.tool.action is Action.READ:
            reads.setdefault(part.tool.paths, []).append((part, _range_of(draft, part)))
    for part in draft.outputs():
        if part.kind is Kind.ERROR or not part.tool or part.tool.action is not Action.READ:
            continue
        shown = _range_of(draft, part)
        for later, later_shown in islice(reversed(reads[part.tool.paths]), _MOST_READS_COMPARED):
            if later is part:
                break
            if _covers(later_shown, shown) or _rereads(draft, later, part):
                yield replacing(
                    part,
                    f"[pruned: read again later{draft.ref(part)}]",
                    f"read again at #{later.number}",
                )
                break


def _range_of(draft: Draft, read: Part) -> tuple[int, int] | None:
    return draft.remembered(listed_range)(draft.remembered(without_gutters)(read.text))


def _covers(later: tuple[int, int] | None, earlier: tuple[int, int] | None) -> bool:
    return bool(later and earlier and later[0] <= earlier[0] and earlier[1] <= later[1])


def _rereads(draft: Draft, later: Part, earlier: Part) -> bool:
    """The same request again, answered with a file and not with a remark such as "unchanged"."""
    if later.call is None or earlier.call is None or later.call == earlier.call:
        return False
    parts = draft.session.parts
    return (
        parts[later.call].text == parts[earlier.call].text
        and MARK_OPENING not in later.text
        and len(later.text) >= 0.9 * len(earlier.text)
    )


def _outputs(draft: Draft) -> Iterator[Suggestion]:
    newest = {part.text: part for part in draft.session.live if part.kind in OUTPUT_KINDS}
    for part in draft.outputs():
        later = newest[part.text]
        if later is not part and len(draft.text(part)) >= _LEAST_PASSAGE_CHARS:
            stub = f"[pruned: a later call gave the same output{draft.ref(part)}]"
            yield replacing(part, stub, f"same output again at #{later.number}")


def _reminders_in_output(draft: Draft) -> Iterator[Suggestion]:
    outputs = (part for part in draft.session.live if part.kind in OUTPUT_KINDS)
    found = {p.index: m for p in outputs if (m := _trailing_reminder(draft.text(p)))}
    newest = {match[1]: index for index, match in found.items()}
    for part in draft.outputs():
        match = found.get(part.index)
        if match and newest[match[1]] != part.index and match.string[: match.start()].strip():
            reason = f"its reminder is repeated at #{newest[match[1]] + 1}"
            yield replacing(part, match.string[: match.start()], reason)


def _trailing_reminder(text: str) -> re.Match[str] | None:
    start = text.rfind("\n<system-reminder>")
    return _TRAILING_REMINDER.match(text, start) if start >= 0 else None


def _passages(draft: Draft, length: int) -> Iterator[Suggestion]:
    """Only long runs go: taking out single repeated lines would shred what stays."""
    editable = {part.index for part in draft.outputs()}
    later: dict[int, Part] = {}
    suggestions: list[Suggestion] = []
    outputs = [
        p for p in draft.session.live if p.kind in OUTPUT_KINDS and p.index not in draft.dropped
    ]
    for part, windows in reversed(list(_recurring_windows(draft, outputs, length))):
        repeated = later.keys() & windows.keys()
        if repeated and part.index in editable:
            starts = frozenset(windows[window] for window in repeated)
            cut = draft.remembered(_without_passages)
            text, lines = cut(draft.text(part), starts, length, draft.ref(part))
            copy = later[min(repeated, key=windows.__getitem__)]
            reason = f"{counted(lines, 'line')} repeated at #{copy.number}"
            suggestions.append(replacing(part, text, reason))
        later.update(dict.fromkeys(windows.keys() - repeated, part))
    yield from reversed(suggestions)


def _without_passages(text: str, starts: frozenset[int], length: int, ref: str) -> tuple[str, int]:
    """What stays, and how many lines go."""
    lines = lines_in(text)
    kept = [True] * len(lines)
    for start in starts:
        kept[start : start + length] = [False] * length
    return keep_lines(lines, kept, ", repeated later", ref), kept.count(False)


def _recurring_windows(
    draft: Draft, parts: list[Part], length: int
) -> Iterator[tuple[Part, dict[int, int]]]:
    """Where each run of lines starts, by its hash. Nearly all occur once, and are left out."""
    windows = [windows_of(draft.weights.scales, draft.text(part), length) for part in parts]
    hashes = np.concatenate([_NO_WINDOWS, *windows])
    hashes.sort()
    is_repeat = (hashes[1:] == hashes[:-1]) & (hashes[1:] != _TOO_SHORT)
    recurring = set(hashes[1:][is_repeat].tolist())
    for part, found in zip(parts, windows, strict=True):
        if not recurring.isdisjoint(runs := found.tolist()):
            yield part, {run: start for start, run in enumerate(runs) if run in recurring}


def windows_of(scales: Scales, text: str, length: int = _PASSAGE_LINES) -> NDArray[np.int64]:
    """For each line, the hash of the run of `length` lines that starts there."""
    return per_text(scales, _windows)(text, length)


def _windows(text: str, length: int) -> NDArray[np.int64]:
    if len(text) < _LEAST_PASSAGE_CHARS:
        return _NO_WINDOWS
    by_line, lengths = np.hstack(list(map(_hashes_and_lengths, blocks_in(text))))
    if len(by_line) < length:
        return _NO_WINDOWS
    # A run's hash is the sum of its lines' hashes, each times the factor of its place.
    hashes: NDArray[np.int64] = np.correlate(by_line, _factors(length))
    chars = np.correlate(lengths, [1] * length)
    hashes[chars + length - 1 < _LEAST_PASSAGE_CHARS] = _TOO_SHORT
    return hashes


def _hashes_and_lengths(block: str) -> NDArray[np.int64]:
    lines = bare_lines(block)
    both = chain(map(hash, lines), map(len, lines))
    return np.fromiter(both, np.int64, 2 * len(lines)).reshape(2, -1)


@cache
def _factors(length: int) -> NDArray[np.int64]:
    return np.array([hash(str(place)) | 1 for place in range(length)], dtype=np.int64)


STAGE = Stage(
    name="repeats",
    title="Remove repeats",
    description="Cuts file reads, outputs, passages and reminders that come again. "
    "The newest copy stays.",
    told_to_model="Older copies of reads, output and reminders that came again later.",
    reach=Reach.LOSSLESS,
    settings=RepeatSettings,
    suggest=suggest,
)
