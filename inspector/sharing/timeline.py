"""The timeline as vector shapes, in which each message can be hovered, selected and restyled."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import groupby
from math import ceil, floor, log10
from typing import NamedTuple

import numpy as np

from inspector.analysis.usage.composition import CATEGORY_NAMES, OVERHEAD
from inspector.analysis.usage.fixed_overhead import OVERHEAD_NAME, fixed_overhead
from inspector.model.labels import compact_number, describe, one_line
from inspector.model.part import Kind, Part
from inspector.pruning.plan import Plan
from inspector.sharing.markup import Markup, element, lines
from inspector.sharing.palette import PAPER, Palette, ink_on, stage_mark

_WIDTH, _HEIGHT, _LEFT, _RIGHT = 1200, 268, 56, 1184
_NOW_TOP, _NOW_HEIGHT, _STAGE_TOP, _AFTER_TOP, _AFTER_HEIGHT = 50, 80, 133, 158, 52
_CHAR_PX = 6.3
_LEAST_LABELLED_PX = 56


class _Segment(NamedTuple):
    name: str
    category: str
    tokens: int
    part: Part | None = None


class _Placed(NamedTuple):
    segment: _Segment
    x: float
    width: float


@dataclass(frozen=True)
class _Drawing:
    plan: Plan
    palette: Palette
    left: float
    right: float
    colours: Mapping[int, str] = field(default_factory=dict)

    def x(self, token_offset: float) -> float:
        share = (token_offset - self.left) / max(1, self.right - self.left)
        return _LEFT + min(max(share, 0), 1) * (_RIGHT - _LEFT)

    def placed(self, segments: Iterable[_Segment], offset: float) -> list[_Placed]:
        placed = []
        for segment in segments:
            x, offset = self.x(offset), offset + segment.tokens
            if self.x(offset) > x:
                placed.append(_Placed(segment, x, self.x(offset) - x))
        return placed

    def text(self, text: str, x: float, y: float, fill: str = "", anchor: str = "start") -> Markup:
        return element("text", text, x=x, y=y, fill=fill or self.palette.muted, text_anchor=anchor)

    def lane(
        self, placed: list[_Placed], top: int, height: int, *, is_now: bool
    ) -> Iterator[Markup]:
        for segment, x, width in placed:
            part, cut_share, about = segment.part, 0.0, f"{segment.name}: {segment.tokens:,} tokens"
            colour = self.palette.categories[segment.category]
            if part:
                colour, about = self.colours.get(part.index, colour), f"#{part.number} {about}"
                if is_now and (cuts := self.plan.cuts_of(part)):
                    cut_share = max(0, 1 - cuts[-1].tokens_after / segment.tokens)
                    about += f" → {cuts[-1].tokens_after:,}, {cuts[-1].reason}"
            box = {"x": x, "y": top, "width": width - 0.7 if width > 3 else width}
            shapes = [element("title", about), element("rect", **box, height=height, fill=colour)]
            if cut_share:
                shapes.append(element("rect", **box, height=cut_share * height, fill="url(#cut)"))
            if width >= _LEAST_LABELLED_PX:
                name = one_line(segment.name, int((width - 10) / _CHAR_PX))
                for y, line in ((14, name), (28, compact_number(segment.tokens))):
                    ink = self.palette.text if y - 4 < cut_share * height else ink_on(colour)
                    shapes.append(self.text(line, x + 5, top + y, ink))
            yield element("g", *shapes)

    def stages(self, placed: list[_Placed]) -> Iterator[Markup]:
        def stage_of(each: _Placed) -> tuple[str, str] | None:
            cuts = self.plan.cuts_of(each.segment.part) if each.segment.part else []
            return (cuts[-1].stage.name, cuts[-1].stage.title) if cuts else None

        for stage, x, width in _runs(placed, stage_of):
            colour, title = self.palette.of_stage(stage[0]), element("title", stage[1])
            yield element("rect", title, x=x, y=_STAGE_TOP, width=width, height=13, fill=colour)
            if width >= 16:
                mark = stage_mark(stage[0])
                yield self.text(mark, x + width / 2, _STAGE_TOP + 10.5, ink_on(colour), "middle")

    def marks(self, placed: list[_Placed]) -> Iterator[Markup]:
        cascade, palette, y = self.plan.cascade, self.palette, _NOW_TOP - 2

        def hold_on(each: _Placed) -> tuple[str, str] | None:
            index = each.segment.part.index if each.segment.part else None
            if index in cascade.pinned:
                return "Pinned", palette.pin
            return ("Protected", palette.accent) if index in cascade.locks else None

        for (name, colour), x, width in _runs(placed, hold_on):
            title = element("title", name)
            yield element("rect", title, x=x, y=y - 10, width=max(width, 2), height=3, fill=colour)
            if name == "Pinned":
                yield element("circle", title, cx=x + width / 2, cy=y - 15, r=4, fill=colour)
            elif width > len(name) * _CHAR_PX:
                yield self.text(name, x, y - 14, colour)
        for segment, x, width in placed:
            if segment.part and segment.part.is_users_words:
                shape = f"M{x + width / 2:.2f} {y}l-4 -6h8z"
                yield element("path", d=shape, fill=palette.categories[Kind.USER])

    def budget(self, shift: float) -> Iterator[Markup]:
        budget, ink = self.plan.budget, self.palette.text
        if budget is not None and self.left < budget + shift < self.right:
            x = self.x(budget + shift)
            shape = f"M{x:.2f} {_AFTER_TOP - 4}v{_AFTER_HEIGHT + 6}"
            yield element("path", d=shape, stroke=ink, stroke_dasharray="4 3")
            x = max(x, self.x(self.plan.tokens_after + shift)) + 8
            if x < _RIGHT - 80:
                yield self.text(f"Budget {compact_number(budget)}", x, _AFTER_TOP + 30, ink)

    def axis(self) -> Iterator[Markup]:
        rough = max(1, (self.right - self.left) / 10)
        unit = 10 ** floor(log10(rough))
        step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough)
        y = _AFTER_TOP + _AFTER_HEIGHT + 4
        for tick in range(ceil(max(0, self.left) / step) * step, int(self.right) + 1, step):
            yield element("path", d=f"M{self.x(tick):.2f} {y}v4", stroke=self.palette.muted)
            name = compact_number(tick) if step >= 1000 else f"{tick:,}"
            yield self.text(name, self.x(tick), y + 16, anchor="middle")
        for name, middle in (("Now", 94), ("Stage", 144), ("After", 188)):
            yield self.text(name, _LEFT - 8, middle, anchor="end")

    def legend(self, categories: set[str]) -> Iterator[Markup]:
        x = float(_LEFT)
        for category, name in CATEGORY_NAMES.items():
            if category in categories:
                colour = self.palette.categories[category]
                yield element("rect", x=x, y=_HEIGHT - 22, width=10, height=10, rx=2, fill=colour)
                yield self.text(name, x + 15, _HEIGHT - 13, self.palette.text)
                x += 30 + len(name) * _CHAR_PX


def _runs(
    placed: list[_Placed], key: Callable[[_Placed], tuple[str, str] | None]
) -> Iterator[tuple[tuple[str, str], float, float]]:
    for value, group in groupby(placed, key):
        if value:
            run = list(group)
            yield value, run[0].x, run[-1].x + run[-1].width - run[0].x


def timeline_svg(
    plan: Plan,
    palette: Palette = PAPER,
    view: tuple[float, float] | None = None,
    colours: Mapping[int, str] | None = None,
    *,
    with_legend: bool = True,
) -> Markup:
    """Draws the timeline of a plan.

    `view` is a range of tokens, with history left of zero. `colours` go by part index.
    """
    weights, session = plan.cascade.weights, plan.session
    fixed = fixed_overhead(weights)
    left, right = view or (fixed.folded_tokens, max(1, weights.total))
    drawing = _Drawing(plan, palette, left, right, colours or {})

    def segment(part: Part, tokens: int) -> _Segment:
        return _Segment(describe(part, session.working_folder, 90), part.kind, tokens, part)

    overhead = _Segment(OVERHEAD_NAME, OVERHEAD, fixed.tokens)
    spoken = [part for part in session.live if part.index not in session.preamble]
    unsent = (part for part in session.parts if left < 0 and not part.live)
    history = [segment(part, weights.sizes[part.index]) for part in unsent]
    live = [segment(part, weights.tokens[part.index]) for part in spoken]
    now = drawing.placed([*history, overhead, *live], -sum(each.tokens for each in history))
    kept = [segment(part, int(plan.tokens_in_place[part.index])) for part in spoken]
    note_at = sum(part.index < plan.cascade.note_before for part in spoken)
    kept.insert(note_at, _Segment("Context note", Kind.SUMMARY, plan.note_tokens))
    live.insert(note_at, _Segment("", Kind.SUMMARY, 0))
    # A zoomed view shows what became of the same messages.
    old, new = (np.cumsum([0, fixed.tokens, *(s.tokens for s in lane)]) for lane in (live, kept))
    shift = left - float(np.interp(left, old, new)) if left > 0 else 0
    after = drawing.placed([overhead, *kept], shift)
    sizes = " → ".join(map(compact_number, (plan.tokens_before, plan.tokens_after)))
    caption = f"{sizes} estimated tokens. Width is tokens; hatched is cut; overlined is held."
    stripe = element("rect", width=4, height=5, fill=palette.card, fill_opacity=0.55)
    veil = element("rect", width=5, height=5, fill=palette.card, fill_opacity=0.45)
    tiling = {"patternUnits": "userSpaceOnUse", "patternTransform": "rotate(45)"}
    shapes = (
        element("defs", element("pattern", veil, stripe, id="cut", width=5, height=5, **tiling)),
        element("rect", width=_WIDTH, height=_HEIGHT, fill=palette.card),
        drawing.text(caption, _LEFT, 16, palette.text),
        *drawing.lane(now, _NOW_TOP, _NOW_HEIGHT, is_now=True),
        *drawing.stages(now),
        *drawing.lane(after, _AFTER_TOP, _AFTER_HEIGHT, is_now=False),
        *drawing.marks(now),
        *drawing.budget(shift),
        *drawing.axis(),
        *drawing.legend({each.segment.category for each in now + after if with_legend}),
    )
    return element(
        "svg",
        lines(shapes),
        xmlns="http://www.w3.org/2000/svg",
        viewBox=f"0 0 {_WIDTH} {_HEIGHT}",
        width=_WIDTH,
        height=_HEIGHT,
        font_family="Inter, system-ui, sans-serif",
        font_size=11,
        role="img",
        aria_label=caption,
    )
