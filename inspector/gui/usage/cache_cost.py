"""What the prune is worth in money, once the broken prompt cache is paid for."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from inspector.analysis.usage import CACHE_ASSUMPTIONS, cache_break_of, list_price
from inspector.gui.state.worker import (
    Worker,
)
from inspector.gui.state.workspace import Workspace
from inspector.gui.widgets.builders import ElidedLabel, column, tooltip
from inspector.model import Usage

# Pricing takes as long as a frame.
_REFRESH_MS = 200


class CacheCost(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._is_priced: bool | None = None
        """None until the price table has been asked for."""
        self.saving = ElidedLabel("heading")
        self.warm, self.expired = ElidedLabel("muted"), ElidedLabel("muted")
        self.saving.setText("Pricing…")
        self.setLayout(column(self.saving, self.warm, self.expired, spacing=2))
        self._loader = Worker(self, while_shown=True)
        self._pause = QTimer(self, singleShot=True, interval=_REFRESH_MS)
        self._pause.timeout.connect(self._refresh)
        workspace.plan_changed.connect(self._follow_plan)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow_plan()

    def _load_prices(self) -> None:
        self._is_priced, model = False, self._workspace.session.model or ""
        self._loader.start(
            lambda _: list_price(Usage(0, 1000), model),
            self._take_price,
            lambda _: self._take_price(None),
        )

    def _take_price(self, price: float | None) -> None:
        self._is_priced = bool(price)
        self.setVisible(self._is_priced)
        self._refresh()

    def _follow_plan(self) -> None:
        if not (self._workspace.is_settled and self.isVisible()):
            return
        if self._is_priced is None:
            self._load_prices()
        elif self._is_priced and not self._pause.isActive():
            self._pause.start()

    def _refresh(self) -> None:
        found = cache_break_of(self._workspace.plan) if self._is_priced else None
        texts = found.lines() if found else ("No saving", "The context is no smaller.", "")
        hint = tooltip(*texts, CACHE_ASSUMPTIONS) if found else ""
        for line, text in zip((self.saving, self.warm, self.expired), texts, strict=True):
            line.setText(text)
            line.setToolTip(hint)
