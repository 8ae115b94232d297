"""Keeps one line for each run of dropped calls, as the cascade's steps lengthen and join the runs.

Each thing that stays is followed by a run, which may be empty. A response with its results counts
as one thing, since nothing can stand between them. When the last of a thing goes, its run joins
the one before.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from inspector.model.part import REF_DIGITS, Kind, Part, Purpose
from inspector.model.session import Session
from inspector.pruning.trail.tally import MOST_DEEDS, Tally
from inspector.tokens.weights import Weights

NEVER = 1 << 62
# By the number of responses since a run's end, how many deeds its line names.
_AGES, _DEEDS_BY_AGE = (25, 100, 400), (MOST_DEEDS, 6, 3, 1)
_DIGESTS = 1 << 64


@dataclass(slots=True)
class TrailLine:
    """A run's line, from the step that words it so until the step that changes it."""

    text: str
    before: int
    digest: str
    """Names the parts that it stands for. That of one part is the part's own."""
    span: range
    """The indices among which those parts lie."""
    last_member: int
    first_step: int
    end_step: int = NEVER
    tokens: int = 0
    """Set by `Trail.priced_steps`."""


@dataclass(slots=True, eq=False)
class TrailRun:
    start: int
    """The index of the thing that it follows."""
    before: int
    """Where its line goes, unless an earlier line has marked the place."""
    left: int
    """How many parts remain of the thing that it follows."""
    earlier: "TrailRun | None"
    later: "TrailRun | None" = None
    old_lines: list[Part] = field(default_factory=list)
    """Those of earlier exports, which stay as they are until the run changes."""
    first_old_line: int = NEVER
    tally: Tally = field(default_factory=Tally)
    digest: int = 0
    last_member: int = -1
    most_deeds: int = MOST_DEEDS
    line: TrailLine | None = None


class _Rewording(NamedTuple):
    """What one step does to the trail."""

    step: int
    added: list[TrailLine]
    retired: list[TrailLine]


def is_member(part: Part) -> bool:
    """Whether a line's ref leads to this part, once it is dropped."""
    return part.kind is not Kind.REASONING and bool(part.text)


class Trail:
    def __init__(
        self,
        weights: Weights,
        end: int,
        dropped: Container[int],
        held: Container[int],
        is_archived: bool,
    ) -> None:
        self._weights, self._session, self._is_archived = weights, weights.session, is_archived
        self._end = end
        self._response_starts = [r[0].index for r in self._session.responses if r[0].index < end]
        self.lines: list[TrailLine] = []
        """Every wording that any step gives, by its first step."""
        self._tokens = 0
        self._unpriced: list[_Rewording] = []
        self._first = last = TrailRun(start=0, before=0, left=1, earlier=None)
        self._run_of: dict[int, TrailRun] = {}
        self._joined: dict[TrailRun, TrailRun] = {}
        self._changed: dict[TrailRun, None] = {}
        for thing, before in _things(self._session, end):
            left = [part for part in thing if part.index not in dropped]
            if left and thing[0].purpose is Purpose.TRAIL and thing[0].index not in held:
                last.old_lines += left
                last.first_old_line = min(last.first_old_line, thing[0].index)
            elif left:
                last.later = TrailRun(thing[0].index, before, len(left), last)
                last = last.later
            for part in left:
                self._run_of[part.index] = last

    def drop(self, part: Part, is_told: bool) -> None:
        run = self._run_of[part.index]
        holder = self._current(run)
        if is_told and is_member(part):
            self._take_in(holder, part)
        if part in holder.old_lines:
            holder.old_lines.remove(part)
            return
        run.left -= 1
        if not run.left and run.earlier:
            self._join(run.earlier, run)

    def shorten(self, run: TrailRun, most_deeds: int) -> None:
        run.most_deeds = min(run.most_deeds, most_deeds)
        self._changed[run] = None

    def runs(self) -> Iterator[TrailRun]:
        """The runs that have a line, oldest first."""
        run: TrailRun | None = self._first
        while run:
            if run.line or run.old_lines:
                yield run
            run = run.later

    def outdated_lines(self) -> list[Part]:
        """The earlier exports' lines that the changed runs' new lines will take in."""
        return [line for run in self._changed for line in run.old_lines]

    def saving_if_shortened(self, run: TrailRun, most_deeds: int) -> int:
        tally = Tally()
        tally.join(run.tally)
        for line in run.old_lines:
            tally.add(self._session, line)
        now = sum(self._weights.tokens[line.index] for line in run.old_lines)
        # The new line may get a ref that takes more tokens than the old one's.
        text = tally.line(min(most_deeds, self._deeds_for(run)), "a1b2c3d4") or ""
        return now + (self._price(run.line.text) if run.line else 0) - self._price(text)

    def settle(self, step: int) -> None:
        """Words the lines of the runs that have changed since the last step."""
        rewording = _Rewording(step, [], [])
        for run in self._changed:
            if run.line:
                run.line.end_step = step
                rewording.retired.append(run.line)
                run.line = None
            if run in self._joined:
                continue
            digest = f"{run.digest:016x}"
            ref = digest[:REF_DIGITS] if self._is_archived else None
            if text := run.tally.line(self._deeds_for(run), ref):
                before = run.before if run.first_old_line == NEVER else run.first_old_line
                span = range(run.start, run.later.start if run.later else self._end)
                run.line = TrailLine(text, before, digest, span, run.last_member, step)
                rewording.added.append(run.line)
        self.lines += rewording.added
        self._unpriced.append(rewording)
        self._changed.clear()

    def priced_steps(self) -> dict[int, int]:
        """What the whole trail takes after each step that was settled since the last call.

        The lines are counted together, since the window pays a trip to another process each time.
        """
        rewordings, self._unpriced = self._unpriced, []
        self._weights.scales.count_ahead(line.text for each in rewordings for line in each.added)
        totals = {}
        for step, added, retired in rewordings:
            for line in added:
                line.tokens = self._price(line.text)
                self._tokens += line.tokens
            self._tokens -= sum(line.tokens for line in retired)
            totals[step] = self._tokens
        return totals

    def finish(self) -> tuple[TrailLine, ...]:
        """Gives the lines, and unlinks the runs, which only a full collection would else free."""
        for run in self._run_of.values():
            run.earlier = run.later = None
        return tuple(self.lines)

    def _price(self, text: str) -> int:
        return self._weights.scaled(self._weights.scales.count(text))

    def _deeds_for(self, run: TrailRun) -> int:
        last = run.last_member
        for line in run.old_lines:
            last = max(last, line.index)
        age = len(self._response_starts) - bisect_left(self._response_starts, last)
        return min(run.most_deeds, _DEEDS_BY_AGE[bisect_right(_AGES, age)])

    def _take_in(self, run: TrailRun, part: Part) -> None:
        run.tally.add(self._session, part)
        run.digest = (run.digest + int(part.digest, 16)) % _DIGESTS
        run.last_member = max(run.last_member, part.index)
        if run.tally.counts:
            self._changed[run] = None

    def _join(self, run: TrailRun, later: TrailRun) -> None:
        run.later = later.later
        if run.later:
            run.later.earlier = run
        run.tally.join(later.tally)
        run.digest = (run.digest + later.digest) % _DIGESTS
        run.last_member = max(run.last_member, later.last_member)
        run.most_deeds = min(run.most_deeds, later.most_deeds)
        run.old_lines += later.old_lines
        run.first_old_line = min(run.first_old_line, later.first_old_line)
        later.old_lines, self._joined[later] = [], run
        if run.tally.counts:
            self._changed.update({run: None, later: None})

    def _current(self, run: TrailRun) -> TrailRun:
        """The run that this one has become a part of."""
        current = run
        while current in self._joined:
            current = self._joined[current]
        if current is not run:
            self._joined[run] = current
        return current


def _things(session: Session, end: int) -> Iterator[tuple[tuple[Part, ...], int]]:
    """The units that the trail tracks, each with the first place after it where a line can go."""
    exchanges = [exchange for exchange in session.exchanges if exchange.start < end]
    starts = [*(exchange.start for exchange in exchanges), end]
    for exchange, following in zip(exchanges, starts[1:], strict=True):
        parts = exchange.parts
        lead_in = next((n for n, p in enumerate(parts) if p.response is not None), len(parts))
        response = parts[lead_in:]
        # A system message in mid-conversation must stay right ahead of its response.
        spoken = (n for n in reversed(range(lead_in)) if parts[n].kind is not Kind.SYSTEM)
        place = parts[next(spoken, lead_in - 1) + 1].index if response else following
        for part in parts[:lead_in]:
            yield (part,), min(place, end)
        if response:
            yield response, following
