"""The lower part of the detail pane: the views of the current message, and its passage."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QMenu, QSpinBox, QStackedWidget, QTabBar, QWidget

from inspector.errors import InspectorError
from inspector.gui.detail.blocks import remark
from inspector.gui.detail.layout import PAGE_CHARS
from inspector.gui.detail.pictures import Picture, decoded
from inspector.gui.detail.text_view import TextView
from inspector.gui.detail.versions import Showing, Version, cut_stretches
from inspector.gui.search.finder import finder_of
from inspector.gui.state.fates import passages_in
from inspector.gui.state.workspace import Workspace
from inspector.gui.widgets.actions import ActionSpec, Menu, actions_of, fill_menu, make_action
from inspector.gui.widgets.builders import (
    STRETCH,
    column,
    label,
    named,
    on_theme_change,
    row,
    tool_button,
)
from inspector.gui.widgets.theme import theme, translucent
from inspector.model import Kind, Part
from inspector.pruning import NOTE
from inspector.pruning.choices import Passage

NO_PASSAGE = (
    "This selection is not one stretch of the message. Select it in Original, as plain text (M)."
)
_HINTS = {
    Version.ORIGINAL: "The message as it is now, with what is cut from it shaded (1)",
    Version.PRUNED: "The message as it will be exported (2)",
    Version.DIFF: "The lines that are removed and added (3)",
    Version.RAW: "The JSON that holds it in the file (4)",
}


def current_part(workspace: Workspace) -> Part | None:
    current = workspace.current
    return None if current is None or current == NOTE else workspace.session.parts[current]


def _is_same(one: Part | None, other: Part | None) -> bool:
    return one is other or bool(one and other and (one.id, one.text) == (other.id, other.text))


class DetailBody(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._finder = workspace, finder_of(workspace)
        self._showing: Showing | None = None
        self._raw: tuple[Part, str] | None = None
        self._marked: object = None
        self._revealed: Part | None = None
        """Shown as plain text while it is current, for the sake of a passage."""
        self._is_publishing = False
        self.tabs = named(QTabBar(drawBase=False, expanding=False), "View")
        self.tabs.setStyleSheet("QTabBar::tab { padding: 4px 8px; }")
        for view in Version:
            self.tabs.setTabToolTip(self.tabs.addTab(view.name.title()), _HINTS[view])
        self.plain = make_action(
            self,
            ActionSpec(
                "Show messages as plain text",
                lambda _: self.refresh(),
                ("M",),
                "code-tags",
                "Plain text, exactly as the model reads it",
                checkable=True,
                menu=Menu.VIEW,
            ),
        )
        self.page = named(QSpinBox(prefix="Page ", minimum=1), "Page")
        self.text, self.picture = TextView(), Picture()
        self.complaint = label(NO_PASSAGE, "warning", wrap=True)
        self._stack = QStackedWidget()
        self._stack.addWidget(self.text)
        self._stack.addWidget(self.picture)
        bar = row(self.tabs, STRETCH, tool_button(self.plain), spacing=2)
        layout = column(bar, self._stack, self.complaint, self.page, spacing=3)
        layout.setStretchFactor(self._stack, 1)
        layout.setAlignment(self.page, Qt.AlignmentFlag.AlignRight)
        self.setLayout(layout)
        self.text.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.text.customContextMenuRequested.connect(self._show_menu)
        self.text.user_selected.connect(self._publish_passage)
        self.tabs.currentChanged.connect(self.refresh)
        self.page.valueChanged.connect(self.refresh)
        self._finder.changed.connect(self._follow_search)
        workspace.passage_changed.connect(self._follow_passage)
        for view in Version:
            self._add_view_action(view)
        on_theme_change(self, self._restyle)

    def _add_view_action(self, view: Version) -> None:
        name, key = f"Message: {view.name.lower()}", str(view + 1)
        spec = ActionSpec(name, lambda: self.tabs.setCurrentIndex(view), (key,), menu=Menu.VIEW)
        make_action(self, spec)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()
        self._follow_passage()

    def refresh(self) -> None:
        """While hidden it lays out nothing, which would slow each step through the conversation."""
        if not self.isVisible() or (part := current_part(self._workspace)) is None:
            return
        if not _is_same(part, self._revealed):
            self._revealed = None
        self._show(self._wanted(part))
        self._mark()

    def _restyle(self) -> None:
        # The usual selection is too faint to find among shaded hits and cuts.
        ink = f"selection-background-color: {theme().accent}; selection-color: {theme().on_accent}"
        self.text.setStyleSheet(f"QTextEdit {{ {ink} }}")
        self._showing = None
        self.refresh()

    def _wanted(self, part: Part) -> Showing:
        workspace, view = self._workspace, Version(self.tabs.currentIndex())
        is_plain = self.plain.isChecked() or _is_same(part, self._revealed)
        showing = Showing(part, view, self._text_in(view, part), is_plain)
        if view is Version.PRUNED and (line := workspace.plan.line_for(part)):
            showing = showing._replace(trail_line=line.text)
        earlier = self._showing
        stays = earlier and earlier.view is showing.view and _is_same(earlier.part, part)
        return showing._replace(page=min(self.page.value(), showing.pages) - 1 if stays else 0)

    def _text_in(self, view: Version, part: Part) -> str | None:
        if view is Version.ORIGINAL:
            return part.text
        if view is not Version.RAW:
            return self._workspace.plan.text_of(part)
        if self._raw is None or self._raw[0] is not part:
            try:
                self._raw = part, self._workspace.session.source.raw(part.index)
            except InspectorError as error:
                return str(error)
        return self._raw[1]

    def _show(self, showing: Showing) -> None:
        earlier = self._showing
        if earlier and earlier[1:] == showing[1:] and _is_same(earlier.part, showing.part):
            # A file that has grown is read into new parts.
            self._showing = showing
            return
        self._showing, self._marked = showing, None
        self.page.blockSignals(True)
        self.page.setMaximum(showing.pages)
        self.page.setSuffix(f" of {showing.pages:,}")
        self.page.setValue(showing.page + 1)
        self.page.blockSignals(False)
        self.page.setVisible(showing.pages > 1)
        self.complaint.hide()
        part, blocks = showing.part, showing.blocks()
        shown: QWidget = self.text
        if part.media and showing.view is Version.ORIGINAL and not showing.is_plain:
            try:
                self.picture.show_image(decoded(part.media))
                shown = self.picture
            except InspectorError as error:
                blocks.append(remark(str(error)))
        self._stack.setCurrentWidget(shown)
        scrolled = self.text.verticalScrollBar().value()
        self.text.show_blocks(blocks)
        if earlier and earlier.page == showing.page and earlier[:2] == showing[:2]:
            self.text.verticalScrollBar().setValue(scrolled)
        if (passage := self._workspace.passage) and passage.part is part:
            self.text.select_stretch((passage.start, passage.end))

    def _mark(self) -> None:
        workspace, showing, colours = self._workspace, self._showing, theme()
        if showing is None:
            return
        part, pruned = showing.part, workspace.plan.text_of(showing.part)
        state = pruned, workspace.choices.pins
        if state == self._marked:
            return
        self._marked = state
        cut = cut_stretches(part, pruned) if showing.view is Version.ORIGINAL else []
        pinned = [(passage.start, passage.end) for passage in passages_in(workspace, part)]
        start = showing.page * PAGE_CHARS if showing.view is Version.ORIGINAL else 0
        hits = self._finder.stretches_in(part, start, len(part.text))
        self.text.mark(
            [
                (cut, translucent(colours.bad, 0.14)),
                (pinned, translucent(colours.pin, 0.3)),
                (hits, translucent(colours.categories[Kind.USER], 0.38)),
            ]
        )

    def _follow_search(self) -> None:
        self._marked = None
        self.refresh()

    def _publish_passage(self) -> None:
        part = self._showing.part if self._showing else None
        stretch = self.text.selected_stretch()
        self._is_publishing = True
        self._workspace.select_passage(Passage(part, *stretch) if part and stretch else None)
        self._is_publishing = False
        has_selected = bool(self.text.textCursor().selectedText().strip())
        self.complaint.setVisible(part is not None and has_selected and stretch is None)

    def _follow_passage(self) -> None:
        passage = self._workspace.passage
        if self._is_publishing or not self.isVisible():
            return
        if passage is None or passage.part is not current_part(self._workspace):
            if self.text.selected_stretch():
                self.text.select_stretch(None)
            return
        stretch = passage.start, passage.end
        self.refresh()
        self.complaint.hide()
        if self.text.selected_stretch() == stretch:
            return
        if not self.text.select_stretch(stretch):
            self.tabs.setCurrentIndex(Version.ORIGINAL)
            self.page.setValue(passage.start // PAGE_CHARS + 1)
        if not self.text.select_stretch(stretch):
            # It lies in what formatting hides, such as a link's address.
            self._revealed = passage.part
            self.refresh()

    def _show_menu(self, point: QPoint) -> None:
        menu, page = QMenu(self), self._workspace.parent()
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        fill_menu(menu, actions_of(page, Menu.PASSAGE) if page else [])
        if not menu.isEmpty():
            menu.addSeparator()
        menu.addAction("Copy", self.text.copy).setEnabled(self.text.textCursor().hasSelection())
        menu.addAction("Select all", self.text.selectAll)
        menu.popup(self.text.viewport().mapToGlobal(point))
