"""The stage that cuts what stands again later: the same text, or a newer read of a file."""

import re
from collections.abc import Iterator
from functools import cache

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from inspector.model.labels import counted
from inspector.model.part import OUTPUT_KINDS, Action, Gutter, Kind, Part, Purpose, ToolUse
from inspector.pruning.need.evidence import needs_of
from inspector.pruning.need.views import files_of
from inspector.pruning.stages.marks import Mark, Remnant
from inspector.pruning.stages.stage import (
    Draft,
    Pass,
    Settings,
    Stage,
    Suggestion,
    dropping,
    shortening,
    stubbing,
)
from inspector.pruning.text.cache import per_text
from inspector.pruning.text.lines import (
    MARK_OPENING,
    bare_lines,
    is_unnumbered,
    keep_lines,
    listed_range,
    unnumbering,
)
from inspector.tokens.weights import Scales

_SNAPSHOTS = (Purpose.NOTICE, Purpose.TODO)
_LEAST_PASSAGE_CHARS = 200
_MOST_READS_COMPARED = 100
_PASSAGE_LINES = 12
_NO_WINDOWS = np.zeros(0, dtype=np.int64)
_TOO_SHORT = -1
_READ_AGAIN, _SAME_OUTPUT = "read again later", "a later call gave the same output"
_REPEATED = ", repeated later"
_REMINDER_TAG = "<system-reminder>"
_TEXT_ARGUMENT = re.compile(r'": ?"(?!\d++")((?:[^"\\]++|\\.)*+)"')


class RepeatSettings(Settings):
    reads: bool = Field(default=True, title="Files that are read again")
    outputs: bool = Field(default=True, title="Identical outputs")
    reminders: bool = Field(default=True, title="Repeated reminders")
    passages: bool = Field(default=True, title="Identical passages")
    passage_lines: int = Field(
        default=_PASSAGE_LINES, ge=4, le=500, title="Shortest passage, in lines"
    )


class _Copies:
    """Knows which parts a mark may point at, and keeps those from becoming stubs themselves."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        # Outside the scope, only the user changes a text.
        self._edited = draft.texts.keys() - {part.index for part in draft.scope}
        self.stubbed: set[int] = set()
        self.pointed_at: set[int] = set()

    def is_whole(self, part: Part) -> bool:
        index = part.index
        is_cut = index in self._draft.dropped or index in self._edited or index in self.stubbed
        return not is_cut and MARK_OPENING not in part.text

    def stub(self, part: Part, later: Part, mark: str, words: str) -> Suggestion:
        self.stubbed.add(part.index)
        self.pointed_at.add(later.index)
        text = f"[pruned: {mark}{self._draft.ref(part)}]"
        return stubbing(part, text, words, later.index)


def suggest(draft: Draft, settings: RepeatSettings) -> Iterator[Suggestion]:
    copies = _Copies(draft)
    if settings.reminders:
        yield from _reminders(draft, copies)
    if settings.reads:
        yield from _reads(draft, copies)
    if settings.outputs:
        yield from _outputs(draft, copies)
    if settings.reminders:
        yield from _reminders_in_output(draft, copies)
    if settings.passages:
        yield from _passages(draft, settings.passage_lines)


def _reminders(draft: Draft, copies: _Copies) -> Iterator[Suggestion]:
    def subject(part: Part) -> str:
        """What a later injected text must share with this one to replace it.

        Only a snapshot is outdated by a later one that reads differently.
        """
        return part.topic if part.topic and part.purpose in _SNAPSHOTS else part.text

    injected = (p for p in draft.session.live if p.kind is Kind.INJECTED and copies.is_whole(p))
    newest = {subject(part): part for part in injected}
    for part in draft.remaining(Kind.INJECTED):
        later = newest.get(subject(part), part)
        if later.index > part.index and not draft.is_slight(part):
            how = "repeated" if later.text == part.text else "brought up to date"
            yield dropping([part], how, points_at=later.index)


def _reads(draft: Draft, copies: _Copies) -> Iterator[Suggestion]:
    """Stubs each read of a file that a later read covers.

    Two tools may mean different files by one path, as those of two servers do.
    """
    editable = {part.index for part in draft.outputs()}
    staying: dict[tuple[str, ...], list[tuple[Part, tuple[int, int] | None]]] = {}
    suggestions: list[Suggestion] = []
    for part in reversed(draft.session.live):
        if (
            part.kind is not Kind.TOOL_RESULT
            or not part.tool
            or part.tool.action is not Action.READ
        ):
            continue
        shown = _range_of(draft, part)
        reads = staying.setdefault(_source_of(draft, part, part.tool), [])
        compared = reads[:_MOST_READS_COMPARED] if part.index in editable else ()
        covering = (p for p, span in compared if _covers(span, shown) or _rereads(draft, p, part))
        if later := next(covering, None):
            suggestions.append(copies.stub(part, later, _READ_AGAIN, "read again"))
        elif copies.is_whole(part):
            reads.append((part, shown))
    return reversed(suggestions)


def _source_of(draft: Draft, read: Part, tool: ToolUse) -> tuple[str, ...]:
    """What two reads of one file share. Any text among the arguments may name a host or branch."""
    arguments = "" if read.call is None else draft.session.parts[read.call].text
    return (tool.server, tool.name, *tool.paths, *sorted(_TEXT_ARGUMENT.findall(arguments)))


def _range_of(draft: Draft, read: Part) -> tuple[int, int] | None:
    if not (unnumber := unnumbering(read.tool)):
        return None
    return draft.remembered(listed_range)(draft.remembered(unnumber)(read.text))


def _covers(later: tuple[int, int] | None, earlier: tuple[int, int] | None) -> bool:
    return bool(later and earlier and later[0] <= earlier[0] and earlier[1] <= later[1])


def _rereads(draft: Draft, later: Part, earlier: Part) -> bool:
    """Whether `later` is the same request again, answered with a file and not with a remark such as
    "unchanged".
    """
    if later.call is None or earlier.call is None or later.call == earlier.call:
        return False
    parts = draft.session.parts
    is_same_request = parts[later.call].text == parts[earlier.call].text
    return is_same_request and len(later.text) >= 0.9 * len(earlier.text)


def _outputs(draft: Draft, copies: _Copies) -> Iterator[Suggestion]:
    outputs = (p for p in draft.session.live if p.kind in OUTPUT_KINDS and copies.is_whole(p))
    newest = {part.text: part for part in outputs}
    for part in draft.outputs():
        later = newest.get(part.text, part)
        is_free = part.index not in copies.pointed_at and part.index not in copies.stubbed
        if later.index > part.index and is_free and len(draft.text(part)) >= _LEAST_PASSAGE_CHARS:
            yield copies.stub(part, later, _SAME_OUTPUT, "same output again")


def _reminders_in_output(draft: Draft, copies: _Copies) -> Iterator[Suggestion]:
    def reminder(part: Part) -> str:
        return part.text[len(part.text) - part.reminder_chars :]

    newest = {reminder(p): p for p in draft.session.live if p.reminder_chars and copies.is_whole(p)}
    for part in draft.outputs():
        later = newest.get(reminder(part), part)
        if later.index > part.index and draft.text(part).endswith(reminder(part)):
            rest = draft.text(part)[: -part.reminder_chars]
            if rest.strip():
                yield shortening(part, rest, "its reminder is repeated", later.index)


def _passages(draft: Draft, length: int) -> Iterator[Suggestion]:
    """Cuts the runs of lines that a later output repeats.

    Only long runs go: taking out single repeated lines would shred what stays.
    """
    editable = {part.index for part in draft.outputs()}
    later: dict[int, Part] = {}
    suggestions: list[Suggestion] = []
    outputs = [
        p for p in draft.session.live if p.kind in OUTPUT_KINDS and p.index not in draft.dropped
    ]
    for part, windows in reversed(list(_recurring_windows(draft, outputs, length))):
        known = later.keys() & windows.keys()
        stands_in = {c for c in {later[w].index for w in known} if _stands_in(draft, c, part)}
        repeated = {window for window in known if later[window].index in stands_in}
        if repeated and part.index in editable:
            starts = frozenset(windows[window] for window in repeated)
            cut = draft.remembered(_without_passages)
            text, lines = cut(draft.text(part), starts, length, draft.ref(part))
            copy = later[min(repeated, key=windows.__getitem__)]
            words = f"{counted(lines, 'line')} repeated"
            suggestions.append(shortening(part, text, words, copy.index))
        later.update(dict.fromkeys(windows.keys() - repeated, part))
    yield from draft.counted_ahead(reversed(suggestions))


def _stands_in(draft: Draft, copy: int, part: Part) -> bool:
    """Whether a later output can stand in for the lines that it shares with `part`.

    A view of a file is what the next edit must match. It gets a gap only for a view of the same
    file, and one that the cascade will come to after it.
    """
    if not part.tool or not part.tool.paths:
        return True
    session, later = draft.session, draft.session.parts[copy]
    if not later.tool or set(files_of(later.tool)).isdisjoint(files_of(part.tool)):
        return False
    if copy in draft.held or later.call is None or part.call is None:
        return True
    worth = needs_of(draft.weights, draft.outline.end).worth
    return worth(session.parts[later.call]) >= worth(session.parts[part.call])


def _without_passages(text: str, starts: frozenset[int], length: int, ref: str) -> tuple[str, int]:
    """What stays, and how many lines go."""
    lines = text.split("\n")
    kept = [True] * len(lines)
    for start in starts:
        kept[start : start + length] = [False] * length
    return keep_lines(lines, kept, _REPEATED, ref), kept.count(False)


def _recurring_windows(
    draft: Draft, parts: list[Part], length: int
) -> Iterator[tuple[Part, dict[int, int]]]:
    """Where each run of lines starts, by its hash. Nearly all occur once, and are left out."""
    windows = [
        windows_of(draft.weights.scales, draft.text(p), length, _has_gutters(p, draft.text(p)))
        for p in parts
    ]
    hashes = np.concatenate([_NO_WINDOWS, *windows])
    hashes.sort()
    is_repeat = (hashes[1:] == hashes[:-1]) & (hashes[1:] != _TOO_SHORT)
    recurring = set(hashes[1:][is_repeat].tolist())
    for part, found in zip(parts, windows, strict=True):
        if not recurring.isdisjoint(runs := found.tolist()):
            yield part, {run: start for start, run in enumerate(runs) if run in recurring}


def _has_gutters(part: Part, text: str) -> bool:
    return part.tool is not None and part.tool.gutter is Gutter.TAB and not is_unnumbered(text)


def windows_of(
    scales: Scales, text: str, length: int = _PASSAGE_LINES, has_gutters: bool = False
) -> NDArray[np.int64]:
    """For each line, the hash of the run of `length` lines that starts there."""
    return per_text(scales, _windows)(text, length, has_gutters)


def _windows(text: str, length: int, has_gutters: bool) -> NDArray[np.int64]:
    if len(text) < _LEAST_PASSAGE_CHARS:
        return _NO_WINDOWS
    lines = bare_lines(text) if has_gutters else text.split("\n")
    by_line = np.fromiter(map(hash, lines), np.int64, len(lines))
    lengths = np.fromiter(map(len, lines), np.int64, len(lines))
    if len(by_line) < length:
        return _NO_WINDOWS
    # A run's hash is the sum of its lines' hashes, each times the factor of its place.
    hashes: NDArray[np.int64] = np.correlate(by_line, _factors(length))
    chars = np.correlate(lengths, [1] * length)
    hashes[chars + length - 1 < _LEAST_PASSAGE_CHARS] = _TOO_SHORT
    return hashes


@cache
def _factors(length: int) -> NDArray[np.int64]:
    return np.array([hash(str(place)) | 1 for place in range(length)], dtype=np.int64)


def _has_only_our_marks(original: Part, text: str) -> bool:
    ours = (f"{MARK_OPENING}: {_READ_AGAIN}", f"{MARK_OPENING}: {_SAME_OUTPUT}", _REPEATED)
    return 0 < sum(map(text.count, ours)) == text.count(MARK_OPENING)


def _lost_a_reminder(original: Part, text: str) -> bool:
    """Whether a reminder is missing, which goes from the end of an output without a mark."""
    return original.text.count(_REMINDER_TAG) > text.count(_REMINDER_TAG)


STAGE = Stage(
    name="repeats",
    title="Drop repeats",
    description="Drops file reads, outputs, passages and reminders that come again. "
    "The newest copy stays.",
    told_to_model="Older copies of reads, output and reminders that came again later. "
    "The later copy may be cut too.",
    in_pass=Pass.WHOLE,
    settings=RepeatSettings,
    suggest=suggest,
    marks=(
        Mark(Remnant.NOTHING, {Kind.INJECTED}),
        Mark(Remnant.ANY_TEXT, OUTPUT_KINDS, signature=_has_only_our_marks),
        Mark(Remnant.UNMARKED_TEXT, OUTPUT_KINDS, signature=_lost_a_reminder),
    ),
)
