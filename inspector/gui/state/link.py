"""Keeps an open session in step with its connected agent."""

from functools import lru_cache

from PySide6.QtCore import QObject, QTimer, Signal

from inspector.gui.state.loaded import Loaded
from inspector.live.monitor import Outcome, PastBatch, follow, past_batches
from inspector.model import Compaction

_POLL_MS = 1000


class Link(QObject):
    """Watches the session's record and the policy, and has the engine preview the next batch."""

    changed = Signal()
    preview_switched = Signal()
    """The engine has another batch to preview, or none any longer."""

    def __init__(self, loaded: Loaded, parent: QObject) -> None:
        super().__init__(parent)
        self._engine, self._is_export = loaded.engine, bool(loaded.place.export_arguments)
        self.followed = loaded.followed
        """None if the session's agent cannot be connected."""
        self._wants_batch = True
        self._placed = lru_cache(maxsize=1)(past_batches)
        self._timer = QTimer(self, interval=_POLL_MS)
        self._timer.timeout.connect(self.poll)
        if self.followed:
            self._timer.start()

    @property
    def binds(self) -> bool:
        """Whether the agent may act on the saved choices at any moment."""
        return bool(self.followed and self.followed.binds)

    @property
    def has_next_batch(self) -> bool:
        return bool(self.followed and self.followed.next_batch)

    @property
    def wants_batch(self) -> bool:
        """Whether the preview is the next batch, or will be once that is planned."""
        return self._wants_batch and self.has_next_batch

    @property
    def past(self) -> list[PastBatch]:
        return self._placed(self._engine.session, self.followed.batches) if self.followed else []

    @property
    def summaries(self) -> list[Compaction]:
        """The file's compactions that were the agent's own, and no pruning of ours."""
        ours = [past.compaction for past in self.past if past.batch.outcome is Outcome.PRUNED]
        return [each for each in self._engine.session.compactions if each not in ours]

    def show_batch(self, shown: bool = True) -> None:
        """Previews the next batch, or else an export with the session's own settings."""
        if shown != self._wants_batch and self.has_next_batch:
            self._wants_batch = shown
            self._announce()

    def poll(self) -> None:
        followed = follow(self._engine.opened, is_export=self._is_export)
        if followed != self.followed:
            self.followed = followed
            self._announce()

    def stop(self) -> None:
        self._timer.stop()

    def _announce(self) -> None:
        preview = self.followed.next_batch if self.followed and self._wants_batch else None
        if preview != self._engine.batch_preview:
            self._engine.batch_preview = preview
            self.preview_switched.emit()
        self.changed.emit()
