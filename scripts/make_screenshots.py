"""Makes the pictures in docs/images from the long sample. Run it under a display."""

from pathlib import Path

from PySide6.QtGui import QImage

from inspector.analysis.turns import turn_outline
from inspector.bundled import bundled_folder
from inspector.gui.shell.main_window import MainWindow
from inspector.gui.shell.session_page import SessionPage
from inspector.gui.turns.selection import Verb, act_on_turns
from inspector.model.part import Part
from inspector.pruning import Pass
from scripts.agent_homes import fill_home
from scripts.staging import pause, staged

IMAGES = Path(__file__).resolve().parent.parent / "docs" / "images"
SAMPLE = bundled_folder("sample_sessions") / "claude-code-long-run.jsonl"
WIDTH_PX = 1360
WEBHOOK_TURNS = slice(0, 5)


def part_with(page: SessionPage, words: str) -> Part:
    return next(part for part in page.workspace.session.live if words in part.text)


def save(window: MainWindow, name: str, height_px: int) -> None:
    window.resize(WIDTH_PX, height_px)
    pause(1500)
    picture = window.grab().toImage().convertToFormat(QImage.Format.Format_RGB888)
    if not picture.save(str(IMAGES / f"{name}.png"), quality=0):
        raise SystemExit(f"Cannot write {name}.png in {IMAGES}.")


def show_cuts_and_pins(window: MainWindow, page: SessionPage) -> None:
    workspace, rule = page.workspace, part_with(page, "Never edit the files in migrations/")
    workspace.pin([rule])
    workspace.pin([part_with(page, "CREATE TABLE webhook_events")])
    workspace.settle()
    page.cascade.unfold({Pass.OLDER})
    workspace.scroll_requested.emit(rule.index)
    save(window, "window-dark", 860)


def show_as_sent(window: MainWindow, page: SessionPage) -> None:
    page.conversation.as_sent.setChecked(True)
    page.workspace.scroll_requested.emit(turn_outline(page.workspace.session).turns[2].head.index)
    save(window, "as-sent", 720)


def show_search(window: MainWindow) -> None:
    fill_home(Path.home(), 12)
    window.tabs.show_tab(window.welcome)
    sessions = window.welcome.sessions
    sessions.search.setText("partial refunds")
    while sessions.rows.is_looking or sessions.rows.hits.is_searching:
        pause(50)
    save(window, "sessions", 400)


def show_reduced(window: MainWindow, page: SessionPage) -> None:
    workspace = page.workspace
    turns = turn_outline(workspace.session).turns[WEBHOOK_TURNS]
    act_on_turns(workspace, turns, Verb.REDUCE)
    workspace.settle()
    workspace.select(())
    workspace.scroll_requested.emit(turns[2].head.index)
    page.arrangement.bring_forward(page.forgotten)
    save(window, "window-light", 860)


def main() -> None:
    IMAGES.mkdir(exist_ok=True)
    with staged(SAMPLE, "dark") as (window, page):
        show_cuts_and_pins(window, page)
    with staged(SAMPLE, "light") as (window, page):
        show_reduced(window, page)
        show_as_sent(window, page)
        show_search(window)


if __name__ == "__main__":
    main()
