"""The actions that save a picture, a report or a table."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QBuffer, QObject, QPoint, Qt
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtWidgets import QFileDialog, QMainWindow, QMessageBox, QWidget

from inspector.errors import InspectorError
from inspector.gui.state.jumps import is_unredacted, records_usage, with_usage
from inspector.gui.state.worker import (
    Worker,
)
from inspector.gui.state.workspace import Workspace
from inspector.gui.timeline.view import TimelineView
from inspector.gui.widgets.actions import ActionSpec, Menu, make_action
from inspector.gui.widgets.theme import theme
from inspector.model import Progress
from inspector.model.labels import printable
from inspector.pruning import Plan
from inspector.sharing import Palette, html_report, save_shared, timeline_svg, usage_csv

_MESSAGE_MS = 8000
_PNG_SCALE = 2
_MARGIN_PX = 12


def add_report_actions(page: QWidget, workspace: Workspace) -> None:
    sharer = Sharer(page, workspace)
    for spec in (
        ActionSpec("Save a report of the cuts…", sharer.save_report, icon="file-chart-outline"),
        ActionSpec("Save the timeline as PNG…", sharer.save_png, icon="image-outline"),
        ActionSpec("Save the timeline as SVG…", sharer.save_svg, icon="vector-square"),
        ActionSpec(
            "Save usage as CSV…",
            sharer.save_csv,
            icon="table",
            applies=partial(records_usage, workspace),
        ),
    ):
        make_action(page, spec._replace(menu=Menu.FILE))


class Sharer(QObject):
    def __init__(self, page: QWidget, workspace: Workspace) -> None:
        super().__init__(page)
        self._page, self._workspace = page, workspace
        # Not the source's folder: that is usually the agent's own, and hidden.
        self._folder = Path.cwd()

    def save_report(self) -> None:
        if target := self._ask("report", "html", "Web page"):
            plan, window = self._workspace.budget_plan, self._workspace.choices.window
            as_read = self._workspace.opened.weights.session
            self._save(target, lambda: html_report(plan, window, as_read))

    def save_png(self) -> None:
        if target := self._ask("timeline", "png", "PNG picture"):
            picture = png_of(self._timeline())
            self._save(target, lambda: picture)

    def save_svg(self) -> None:
        if target := self._ask("timeline", "svg", "SVG picture"):
            picture = svg_of(self._timeline(), self._workspace.plan)
            self._save(target, lambda: picture)

    def save_csv(self) -> None:
        if target := self._ask("usage", "csv", "CSV table"):
            workspace = self._workspace
            weights, window = with_usage(workspace), workspace.choices.window
            is_clean = not is_unredacted(workspace, weights)
            as_read = workspace.opened.weights.session
            self._save(
                target, lambda: usage_csv(weights, window, with_text=is_clean, as_read=as_read)
            )

    def _timeline(self) -> TimelineView:
        view: TimelineView = self._page.findChildren(TimelineView)[0]
        return view

    def _ask(self, what: str, suffix: str, kind: str) -> Path | None:
        """Leaves the plan up to date, so that a redaction under way is not missed."""
        proposed = self._folder / f"{self._workspace.path.stem}.{what}.{suffix}"
        name, _ = QFileDialog.getSaveFileName(
            self._page, f"Save the {what}", str(proposed), f"{kind} (*.{suffix})"
        )
        if not name:
            return None
        try:
            self._workspace.settle()
        except InspectorError as error:
            self._refuse(error)
            return None
        self._folder = Path(name).parent
        return Path(name)

    def _save(self, target: Path, content: Callable[[], str | bytes]) -> None:
        source = self._workspace.path

        def save(progress: Progress) -> Path:
            # The file dialog has asked about replacing it.
            save_shared(content(), target, source, overwrite=True)
            return target

        # One each, since a second file must not cancel the first.
        Worker(self).start(save, self._confirm, self._refuse)

    def _confirm(self, target: Path) -> None:
        window = self._page.window()
        if isinstance(window, QMainWindow):
            window.statusBar().showMessage(printable(f"Saved {target}"), _MESSAGE_MS)

    def _refuse(self, error: Exception) -> None:
        box = QMessageBox(QMessageBox.Icon.Warning, "Not saved", "", parent=self._page)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setText(printable(str(error)))
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.open()


def png_of(view: QWidget) -> bytes:
    """Draws the timeline anew at twice the size, so that it stays sharp in a document."""
    width_px, height_px = view.width() + 2 * _MARGIN_PX, view.height() + 2 * _MARGIN_PX
    image = QImage(width_px * _PNG_SCALE, height_px * _PNG_SCALE, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(_PNG_SCALE)
    image.fill(QColor(theme().card))
    with QPainter(image) as painter:
        QWidget.render(view, painter, QPoint(_MARGIN_PX, _MARGIN_PX))
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())


def svg_of(view: TimelineView, plan: Plan) -> str:
    """Qt's own SVG would hold the lanes as embedded bitmaps."""
    shown = theme()
    palette = Palette(
        shown.card, shown.text, shown.muted, shown.accent, shown.pin, shown.categories, shown.ramp
    )
    rows = view.content.colours[: len(plan.session.parts)].astype("uint8")
    colours = {index: f"#{row.tobytes().hex()}" for index, row in enumerate(rows)}
    # The drawing has history left of zero, where the view has it left of the fold.
    origin, frame = view.content.now.origin, view.frame
    left, right = (edge - origin if edge < origin else edge for edge in (frame.left, frame.right))
    return timeline_svg(plan, palette, (left, right), colours, with_legend=not view.content.heat)
