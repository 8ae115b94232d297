"""Narrows the messages by kind, tool, fate and size. No Qt."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from inspector.gui.state.columns import columns_of
from inspector.model import Kind
from inspector.pruning import NO_CUT, Plan
from inspector.pruning.choices import Lock
from inspector.tokens.weights import Weights

Mask = NDArray[np.bool_]
"""By part index."""


class FateFilter(StrEnum):
    KEPT = "Kept whole"
    SHORTENED = "Shortened, or output dropped"
    DROPPED = "Dropped"
    PINNED = "Pinned"
    PROTECTED = "Protected"
    EDITED = "Edited by you"


@dataclass(frozen=True, slots=True)
class Filters:
    """The ticked filters. A message must have one of the values in each set that is not empty."""

    kinds: frozenset[Kind] = frozenset()
    tools: frozenset[str] = frozenset()
    fates: frozenset[FateFilter] = frozenset()
    least_tokens: int = 0
    only_hits: bool = False

    def __bool__(self) -> bool:
        return self != Filters()


class Facets:
    """What the filters ask of a session's parts, as arrays: fates change with the slider."""

    def __init__(self, weights: Weights) -> None:
        self.weights, self._parts = weights, weights.session.parts

    @property
    def live(self) -> Mask:
        return columns_of(self.weights.session).is_live

    @cached_property
    def by_kind(self) -> dict[Kind, list[int]]:
        grouped: dict[Kind, list[int]] = {kind: [] for kind in Kind}
        for part in self._parts:
            grouped[part.kind].append(part.index)
        return grouped

    @cached_property
    def by_tool(self) -> dict[str, list[int]]:
        grouped: dict[str, list[int]] = {}
        for part in self._parts:
            if part.tool:
                grouped.setdefault(part.tool.name, []).append(part.index)
        return grouped

    @cached_property
    def _sizes(self) -> NDArray[np.int64]:
        return np.array(self.weights.sizes, dtype=np.int64)

    def mask_of(self, indices: Iterable[int]) -> Mask:
        mask = np.zeros(len(self._parts), dtype=bool)
        mask[np.fromiter(indices, dtype=np.int64)] = True
        return mask

    def passing(self, filters: Filters) -> Mask:
        """Marks the parts that pass every filter but those on fate and hits."""
        mask = np.ones(len(self._parts), dtype=bool)
        if filters.least_tokens:
            mask &= self._sizes >= filters.least_tokens
        if filters.kinds:
            mask &= self.mask_of(i for kind in filters.kinds for i in self.by_kind[kind])
        if filters.tools:
            mask &= self.mask_of(i for tool in filters.tools for i in self.by_tool.get(tool, ()))
        return mask

    def with_fate(self, fate: FateFilter, plan: Plan, pinned: Iterable[int]) -> Mask:
        is_cut: Mask = plan.last_cut != NO_CUT
        is_gone: Mask = plan.part_tokens == 0
        locks = plan.cascade.locks.items()
        match fate:
            case FateFilter.KEPT:
                return self.live & ~is_cut
            case FateFilter.SHORTENED:
                return is_cut & ~is_gone
            case FateFilter.DROPPED:
                return is_cut & is_gone
            case FateFilter.PINNED:
                return self.mask_of(pinned)
            case FateFilter.PROTECTED:
                own = (Lock.PINNED, Lock.VETO)
                return self.mask_of(index for index, lock in locks if lock not in own) & ~is_cut
            case FateFilter.EDITED:
                first_cuts = plan.cascade.cuts[
                    : plan.cascade.steps[plan.cascade.first_step].cuts_end
                ]
                edited = self.mask_of(cut.part for cut in first_cuts if cut.stage.is_users)
                return edited | self.mask_of(index for index, lock in locks if lock is Lock.VETO)
