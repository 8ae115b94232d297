"""The conversation's keys. They work while it has the focus."""

from functools import partial

from inspector.gui.conversation.highlight import PARAGRAPH, WORD
from inspector.gui.conversation.selector import Selector
from inspector.gui.conversation.transcript import Transcript
from inspector.gui.search.finder import finder_of
from inspector.gui.state.workspace import Workspace
from inspector.gui.widgets.actions import ActionSpec

_PAGE_SHARE = 0.85


def key_actions(
    workspace: Workspace, transcript: Transcript, selector: Selector
) -> list[ActionSpec]:
    finder, step, step_text = finder_of(workspace), selector.step, selector.step_text

    def turn_page(direction: int) -> None:
        transcript.scroll(direction * round(transcript.scroller.size.height() * _PAGE_SHARE))

    def enter() -> None:
        if finder.is_on_hit:
            finder.step(1)
        else:
            selector.set_open(None)

    def select_all() -> None:
        workspace.select((part.index for part in workspace.shown_parts), workspace.current)
        selector.forget_reveal()

    specs = [
        ActionSpec("Open or fold", partial(selector.set_open, None), ("Space",)),
        ActionSpec("Open", partial(selector.set_open, True), ("Right",)),
        ActionSpec("Fold, or go to its run", partial(selector.set_open, False), ("Left",)),
        ActionSpec("Next hit, or open or fold", enter, ("Return", "Enter")),
        ActionSpec("Previous hit", partial(finder.step, -1), ("Shift+Return", "Shift+Enter")),
        ActionSpec("Start of the conversation", partial(selector.go_to_end, 0), ("Home",)),
        ActionSpec("End of the conversation", partial(selector.go_to_end, -1), ("End",)),
        ActionSpec("Select all rows", select_all, ("Ctrl+A",)),
        ActionSpec("Copy", selector.copy, ("Ctrl+C",)),
    ]
    for way, which, down, across, page in (
        (1, "next", "Down", "Right", "PgDown"),
        (-1, "previous", "Up", "Left", "PgUp"),
    ):
        specs += (
            ActionSpec(text.format(which).capitalize(), run, (key,))
            for text, run, key in (
                ("{} row", partial(step, way), down),
                ("Add the {} row", partial(step, way, extends=True), f"Shift+{down}"),
                ("{} turn", partial(selector.step_turn, way), f"Ctrl+{down}"),
                ("{} page", partial(turn_page, way), page),
                ("Select the {} paragraph", partial(step_text, PARAGRAPH, way), f"Alt+{down}"),
                (
                    "Add the {} paragraph",
                    partial(step_text, PARAGRAPH, way, extends=True),
                    f"Alt+Shift+{down}",
                ),
                ("Select the {} word", partial(step_text, WORD, way), f"Alt+{across}"),
                ("Add the {} word", partial(step_text, WORD, way, extends=True), f"Shift+{across}"),
            )
        )
    return specs
