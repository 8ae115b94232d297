"""What the timeline and the minimap draw, kept in step with the workspace."""

from collections.abc import Iterable

import numpy as np
from PySide6.QtCore import QObject, QRectF, Signal
from PySide6.QtGui import QColor, QImage

from inspector.analysis.turns import TurnState
from inspector.gui.search.finder import finder_of
from inspector.gui.state.columns import columns_of
from inspector.gui.state.workspace import Workspace
from inspector.gui.timeline.bands import band_image, faded, packed, part_colours, rgb
from inspector.gui.timeline.frame import Frame
from inspector.gui.timeline.geometry import (
    OVERHEAD,
    AfterLayout,
    Flags,
    Ints,
    NowLayout,
    Strip,
    TurnLayout,
    pin_marks,
)
from inspector.gui.timeline.requests import Requests
from inspector.gui.widgets.badges import BADGE_NAMES, VETO, stage_colour, stage_number
from inspector.gui.widgets.theme import theme
from inspector.pruning import NO_CUT, Cascade, protection_for
from inspector.pruning.choices import Lock

_DIMMED = 0.28
_LEAST_IN_VIEW_PX = 6


class Scene(QObject):
    """What is drawn, as arrays by part index with two more entries for `OVERHEAD` and `NOTE`."""

    changed = Signal()
    extent_changed = Signal(object)
    """Carries the layout that has been replaced."""

    def __init__(self, workspace: Workspace, parent: QObject) -> None:
        super().__init__(parent)
        self.workspace, self.finder = workspace, finder_of(workspace)
        self.heat, self.is_folded = False, True
        self._cascade: Cascade | None = None
        self._lay_out()
        workspace.history_toggled.connect(self._follow_plan)
        workspace.plan_changed.connect(self._follow_plan)
        workspace.selection_changed.connect(self._follow_selection)
        self.finder.changed.connect(self._follow_plan)
        workspace.link.changed.connect(self.changed)

    def set_heat(self, heat: bool) -> None:
        self.heat = heat
        self._recolour()

    def set_folded(self, is_folded: bool) -> None:
        self.is_folded = is_folded
        self._follow_plan()

    def follow_theme(self) -> None:
        if self._theme is not theme():
            self._recolour()

    def _recolour(self) -> None:
        self._theme = theme()
        self.base_colours = part_colours(self.workspace.weights, heat=self.heat)
        inks = [QColor(theme().card), *map(stage_colour, BADGE_NAMES)]
        self.stage_inks = packed(np.array([rgb(ink) for ink in inks]))
        self._dim_colours = faded(self.base_colours, _DIMMED)
        self.is_lit: Flags = np.zeros(0, dtype=bool)
        self._follow_plan()

    @property
    def end_offset(self) -> float:
        """Where the copy ends."""
        return self.now.offset_before(self.workspace.cascade.outline.end)

    def protected_edges(self) -> tuple[float, float]:
        """Where protection ends and starts, by the choices, which can be ahead of the cascade."""
        outline, protection = (
            self.workspace.cascade.outline,
            protection_for(self.workspace.settings),
        )
        edges = outline.opening_end(protection), outline.recent_start(protection)
        return self.now.offset_before(edges[0]), self.now.offset_before(edges[1])

    def turn_sizes(self, position: int) -> tuple[int, int]:
        """A turn's tokens before and after."""
        return int(self._turns_before[position]), int(self._turns_after[position])

    def turn_state(self, position: int) -> TurnState:
        """What the user has decided about a turn."""
        return self.workspace.standing.states[position]

    def in_view(self) -> tuple[float, float] | None:
        """The stretch that the conversation has on screen."""
        shown, now = self.workspace.in_view, self.now
        drawn = shown.start + np.flatnonzero(now.segment_of[shown.start : shown.stop] >= 0)
        # History lies apart from the live parts around it, which have the say.
        live = drawn[now.left[drawn] >= now.origin]
        drawn = live if len(live) else drawn
        return (float(now.left[drawn[0]]), float(now.right[drawn[-1]])) if len(drawn) else None

    def in_view_box(self, frame: Frame) -> QRectF:
        """That stretch on the track, which is empty while the conversation is hidden."""
        if not (stretch := self.in_view()):
            return QRectF()
        x0, x1 = (round(frame.x_px(offset)) for offset in stretch)
        width = max(x1 - x0, _LEAST_IN_VIEW_PX)
        left = min((x0 + x1 - width) // 2, frame.x_px(self.now.end) - width)
        return QRectF(left, frame.track.top(), width, frame.track.height())

    def segments_of(self, strip: Strip, flags: Flags) -> Ints:
        """Finds the segments of a set of parts.

        Remembered until the scene changes, since each frame of a pan asks again.
        """
        key = id(strip), id(flags)
        if key not in self._segments:
            self._segments[key] = strip.segments_of(flags)
        return self._segments[key]

    def columns_with(
        self, strip: Strip, flags: Flags, view: tuple[float, float], columns: int
    ) -> Flags:
        return strip.first_in_columns(self.segments_of(strip, flags), *view, columns) >= 0

    def band(
        self,
        strip: Strip,
        view: tuple[float, float],
        size_px: tuple[int, int],
        *,
        hatched: bool = False,
    ) -> QImage:
        lit = self.segments_of(strip, self.is_lit) if self._dims else None
        return band_image(
            strip, self.colours, view, size_px, self.kept_share if hatched else None, lit
        )

    def _announce(self) -> None:
        self._segments: dict[tuple[int, int], Ints] = {}
        self.changed.emit()

    def _flags(self, indices: Iterable[int]) -> Flags:
        return self._with_overhead(self.finder.facets.mask_of(indices))

    def _with_overhead(self, by_part: Flags) -> Flags:
        """Adds the last two entries. The overhead answers for the parts that lie in it."""
        flags = np.append(by_part, [False, False])
        flags[OVERHEAD] = by_part[self.now.overhead.parts].any()
        return flags

    def _lay_out(self) -> None:
        workspace, session = self.workspace, self.workspace.session
        self._laid_out = workspace.weights, (workspace.shows_history, self.is_folded)
        self.now = NowLayout(
            workspace.weights, with_history=workspace.shows_history, is_folded=self.is_folded
        )
        self.turns = TurnLayout(self.now, session)
        self._turns_before = self.turns.outline.tokens_before(workspace.plan)
        self.requests = Requests(session, self.now)
        columns = columns_of(session)
        is_prompt = columns.is_users & (columns.is_live | workspace.shows_history)
        self.prompts = prompts = np.flatnonzero(is_prompt)
        self.is_prompt = self._with_overhead(is_prompt)
        self.prompt_offsets = (self.now.left[prompts] + self.now.right[prompts]) / 2
        self._pins: object = None
        self._flag_selection()
        self._recolour()

    def _flag_selection(self) -> None:
        self.selected = self._flags(self.workspace.selection)
        self.selected_turns = self.turns.wholly_in(self.selected)

    def _follow_selection(self) -> None:
        self._flag_selection()
        self._announce()

    def _follow_plan(self) -> None:
        workspace, plan = self.workspace, self.workspace.plan
        weights, switches = self._laid_out
        if (
            workspace.weights is not weights
            or (workspace.shows_history, self.is_folded) != switches
        ):
            earlier = self.now
            self._lay_out()
            self.extent_changed.emit(earlier)
            return
        if plan.cascade is not self._cascade:
            self._follow_cascade(plan.cascade)
        if workspace.choices.pins is not self._pins:
            self._pins = workspace.choices.pins
            self.pin_marks = pin_marks(workspace.session, workspace.choices.pins, self.now)
            self.pin_offsets = np.array([mark.middle for mark in self.pin_marks])
            self.pinned = self._flags(workspace.pinned)
        self.after = AfterLayout(self.now, plan)
        self._turns_after = self.turns.outline.tokens_after(plan)
        is_cut = plan.last_cut != NO_CUT
        share = plan.part_tokens / np.maximum(plan.cascade.original_tokens, 1)
        self.kept_share = np.append(np.where(is_cut, share, 1.0), [1.0, 1.0])
        self.stage_numbers = np.append(self._cut_stages[plan.last_cut], [0, 0])
        self.stage_numbers[self._vetoed] = stage_number(VETO)
        self._light()
        self._announce()

    def _follow_cascade(self, cascade: Cascade) -> None:
        self._cascade = cascade
        # The extra entry answers to NO_CUT.
        names = [cut.stage.name for cut in cascade.cuts]
        numbers = {name: stage_number(name) for name in set(names)}
        self._cut_stages = np.array([*map(numbers.__getitem__, names), 0])
        vetoed = {index for index, lock in cascade.locks.items() if lock is Lock.VETO}
        self._vetoed = list(vetoed - self.workspace.derived.uncuttable)

    def _light(self) -> None:
        """Dims what a previewed stage, the search or the filters pass over."""
        finder, plan, round_ = self.finder, self.workspace.plan, self.workspace.previewed_round
        self.found = self._with_overhead(finder.hit_counts > 0)
        is_lit = np.append(finder.passing, [not finder.filters] * 2)
        if len(finder.hits):
            is_lit &= self.found
        if round_ and plan.saved_in(round_):
            previewed = self._flags(plan.cascade.parts_cut_in(round_))
            is_lit &= previewed
        self._dims = not is_lit[self.now.strip.owners].all()
        self.stage_numbers *= is_lit
        if not np.array_equal(is_lit, self.is_lit):
            self.is_lit = is_lit
            self.colours = np.where(is_lit[:, np.newaxis], self.base_colours, self._dim_colours)
