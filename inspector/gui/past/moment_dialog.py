"""The context as it was at any recorded request."""

from PySide6.QtWidgets import QWidget

from inspector.analysis.usage.past_requests import Moment, Past
from inspector.gui.breakdown.view import BreakdownView
from inspector.gui.past.curve import RequestCurve
from inspector.gui.past.side_window import SideWindow, plain_button
from inspector.gui.state.jumps import is_unredacted, jump_to, with_usage
from inspector.gui.state.workspace import Workspace
from inspector.gui.widgets.builders import STRETCH, column, framed, label, row
from inspector.model import Usage


class MomentDialog(SideWindow):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "The context as it was", 600)
        self._past = _past_of(workspace)
        self.moment: Moment | None = None
        self.figure = label(look="figure")
        self.recorded, self.estimated = label(), label(look="muted", wrap=True)
        self.curve = RequestCurve(84)
        self.view = BreakdownView(shows_pruning=False)
        hint = label("Click or drag along the requests, or use the arrow keys.", "muted")
        buttons = row(
            hint,
            STRETCH,
            plain_button("&Select these messages", self._select_all),
            plain_button("Close", self.close),
        )
        facts = column(self.figure, self.recorded, self.estimated, spacing=2)
        cards = (framed(column(widget, margin=8)) for widget in (self.curve, self.view))
        layout = column(facts, *cards, buttons, margin=12)
        layout.setStretch(2, 1)
        self.setLayout(layout)
        self._show_requests()
        self.curve.picked.connect(self._look_at)
        self.view.chosen.connect(self._outline)
        self.view.opened.connect(self._go_to)
        workspace.session_changed.connect(self._follow_session)

    def pick(self, usage: Usage) -> None:
        def distance(position: int) -> tuple[int, int]:
            other = self._past.requests[position].usage
            return abs(other.before - usage.before), abs(other.prompt_tokens - usage.prompt_tokens)

        self.curve.pick(min(range(len(self._past.requests)), key=distance, default=0))

    def _follow_session(self) -> None:
        position = self.curve.current or 0
        self._past = _past_of(self.workspace)
        self._show_requests()
        self.curve.pick(position)

    def _show_requests(self) -> None:
        self.curve.show_requests(self._past.requests)
        self.view.setVisible(bool(self._past.requests))
        if not self._past.requests:
            self.moment = None
            self.figure.setText("No recorded request")
            self.recorded.setText("A repair replaces recorded usage by an estimate.")
            self.estimated.clear()

    def _look_at(self, position: int) -> None:
        past, request = self._past, self._past.requests[position]
        self.work(lambda progress: past.moment(request), self._show_moment)

    def _show_moment(self, moment: Moment) -> None:
        self.moment = moment
        self.figure.setText(
            f"Request {(self.curve.current or 0) + 1:,} of {len(self._past.requests):,}"
        )
        self.recorded.setText(moment.recorded)
        self.estimated.setText(moment.estimated)
        self.view.show_context(moment.context)

    def _outline(self, indices: list[int]) -> None:
        self.view.show_state(None, set(indices))

    def _select_all(self) -> None:
        if self.moment:
            self._go_to(list(reversed(list(self.moment.context.tokens))))

    def _go_to(self, indices: list[int]) -> None:
        if self.moment:
            session = self.moment.context.session
            jump_to(self.workspace, session, [session.parts[index] for index in indices])
            self.close()


def _past_of(workspace: Workspace) -> Past:
    weights = with_usage(workspace)
    return Past(workspace.weights if is_unredacted(workspace, weights) else weights)


def show_context_at(origin: QWidget, workspace: Workspace, usage: Usage) -> MomentDialog:
    """Opens the session's one window of this kind, at the request nearest to `usage`."""
    shown = origin.window().findChildren(MomentDialog)
    dialog = next((d for d in shown if d.workspace is workspace and d.isVisible()), None)
    dialog = dialog or MomentDialog(workspace)
    dialog.pick(usage)
    dialog.present()
    dialog.curve.setFocus()
    return dialog
