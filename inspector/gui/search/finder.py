"""The search and the filters of one workspace, which all its views share."""

from bisect import bisect_left, bisect_right
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from inspector.errors import InspectorError
from inspector.gui.search.filters import Facets, Filters
from inspector.gui.search.hits import MOST_HITS, NO_HITS, Hits, Query, find_hits
from inspector.gui.state.worker import (
    PAUSE_MS,
    Worker,
)
from inspector.gui.state.workspace import Workspace
from inspector.model import Part
from inspector.pruning.choices import Passage


def finder_of(workspace: Workspace) -> "Finder":
    """The workspace's finder.

    Call it before connecting, so that the finder hears of changes first.
    """
    return workspace.findChild(Finder) or Finder(workspace)


class Finder(QObject):
    changed = Signal()
    entered = Signal()
    """Enter in the search field has gone to a hit."""
    dismissed = Signal()
    """Asks the search field to empty itself."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self.query, self.filters, self.error = Query(), Filters(), ""
        self.facets = Facets(workspace.weights)
        self._all_hits = NO_HITS
        self.is_stale = False
        """The hits are still those of an earlier query."""
        self._static = self.facets.passing(self.filters)
        self._worker = Worker(self)
        self._waiting_step, self._is_entering = 0, False
        self.views: list[QWidget] = []
        """Those that take the keys from the search field, and step on with Enter."""
        self.revision = 0
        """Grows whenever the hits may have changed."""
        self._narrow()
        workspace.plan_changed.connect(self._follow_plan)
        workspace.history_toggled.connect(self._update)

    @property
    def is_searching(self) -> bool:
        return self._worker.is_busy

    @property
    def is_capped(self) -> bool:
        return len(self._all_hits) >= MOST_HITS

    @property
    def position(self) -> int | None:
        """The position of the hit that is the workspace's passage."""
        if (passage := self._workspace.passage) is None:
            return None
        hit = passage.part.index, passage.start, passage.end
        at = bisect_left(self.hits, hit, key=tuple)
        return at if at < len(self.hits) and tuple(self.hits[at]) == hit else None

    @property
    def is_on_hit(self) -> bool:
        return self.position is not None

    def stretches_in(self, part: Part, start: int, end: int) -> list[tuple[int, int]]:
        first, last = (bisect_left(self.hits, (part.index, at), key=tuple) for at in (start, end))
        return [(start, end) for _, start, end in self.hits[first:last].tolist()]

    def search(self, query: Query) -> None:
        if query == self.query:
            return
        self.query, self._waiting_step, self.is_stale = query, 0, True
        self._is_entering = False
        if query.text:
            self._start(PAUSE_MS)
        else:
            self._worker.cancel()
            self._take(NO_HITS)

    def set_filters(self, filters: Filters) -> None:
        self.filters, self._static = filters, self.facets.passing(filters)
        self._update()

    def enter(self, direction: int) -> None:
        """Steps from the search field."""
        self._is_entering = True
        self.step(direction)

    def step(self, direction: int) -> None:
        """Goes to the next or the previous hit from what is selected, and round the end."""
        workspace, passage = self._workspace, self._workspace.passage
        if self.is_searching:
            self._waiting_step = direction
            return
        is_entering, self._is_entering = self._is_entering, False
        if len(self.hits):
            here = (
                (passage.part.index, passage.start, passage.end)
                if passage
                else (workspace.current or 0,)
            )
            if direction > 0:
                at = bisect_right(self.hits, here, key=tuple)
            else:
                at = bisect_left(self.hits, here, key=tuple) - 1
            index, start, end = self.hits[at % len(self.hits)].tolist()
            workspace.go_to_passage(Passage(workspace.session.parts[index], start, end))
            if is_entering:
                self.entered.emit()

    def _start(self, after_ms: int = 0) -> None:
        search = partial(find_hits, self._workspace.session.parts, self.query)
        self._worker.start(search, self._take, self._fail, after_ms=after_ms)

    def _take(self, hits: Hits, error: str = "") -> None:
        self._all_hits, self.error, self.is_stale = hits, error, False
        self._update()
        direction, self._waiting_step = self._waiting_step, 0
        if direction:
            self.step(direction)

    def _fail(self, error: InspectorError) -> None:
        self._take(NO_HITS, str(error))

    def _follow_plan(self) -> None:
        if self._workspace.weights is not self.facets.weights:
            self._follow_session()
        elif self.filters.fates:
            earlier = self.passing
            self._narrow()
            if not np.array_equal(earlier, self.passing):
                self.changed.emit()

    def _follow_session(self) -> None:
        """Hits in unchanged messages stay while the new session is searched."""
        old, new = self.facets.weights.session.parts, self._workspace.session.parts
        indices = set(self._all_hits[:, 0].tolist())
        same = [
            index for index in indices if index < len(new) and new[index].text == old[index].text
        ]
        self._all_hits = self._all_hits[self.facets.mask_of(same)[self._all_hits[:, 0]]]
        self.facets = Facets(self._workspace.weights)
        if self.query.text and (self.is_stale or not self.error):
            self._start()
        self.set_filters(self.filters)

    def _update(self) -> None:
        self._narrow()
        self.changed.emit()

    def _narrow(self) -> None:
        workspace, facets, filters = self._workspace, self.facets, self.filters
        self.revision += 1
        passing, owners = self._static.copy(), self._all_hits[:, 0]
        if filters.fates:
            fates = [facets.with_fate(f, workspace.plan, workspace.pinned) for f in filters.fates]
            passing &= np.any(fates, axis=0)
        shown = facets.live | workspace.shows_history
        self.hidden_hits = int((passing & ~shown)[owners].sum())
        """In history, while that is not shown."""
        passing &= shown
        self.hits: Hits = self._all_hits[passing[owners]]
        self.hit_counts = np.bincount(self.hits[:, 0], minlength=len(passing))
        if filters.only_hits and self.query.text:
            passing &= self.hit_counts > 0
        self.passing = passing
        """By part index: it is shown, and the filters let it through."""
        self.listed = np.flatnonzero(passing)
