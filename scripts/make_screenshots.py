"""Makes the pictures in docs/images from the long sample."""

import os
from pathlib import Path

import numpy as np
from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget

from inspector.analysis.turns import turn_outline
from inspector.bundled import bundled_folder
from inspector.gui.connections.dialog import show_connections
from inspector.gui.edits.toast import Toast
from inspector.gui.shell.main_window import MainWindow
from inspector.gui.shell.session_page import SessionPage
from inspector.gui.turns.selection import Verb, act_on_turns
from inspector.live.agents import AGENTS
from inspector.live.connections import plugin_for
from inspector.model.part import Part
from inspector.pruning import Pass
from scripts.agent_homes import fill_home
from scripts.staging import pause, staged

IMAGES = Path(__file__).resolve().parent.parent / "docs" / "images"
SAMPLE = bundled_folder("sample_sessions") / "claude-code-long-run.jsonl"
WEBHOOK_TURNS = slice(0, 5)


def part_with(page: SessionPage, words: str) -> Part:
    return next(part for part in page.workspace.session.live if words in part.text)


def with_few_colours(picture: QImage) -> QImage:
    """Makes the file a third as large. Qt's own choice of 256 colours would dither the text."""
    picture = picture.convertToFormat(QImage.Format.Format_RGB32)
    colours, counts = np.unique(np.frombuffer(picture.constBits(), np.uint32), return_counts=True)
    channels = colours.view(np.uint8).reshape(-1, 4).astype(int)
    errors, palette = np.full(len(colours), np.inf), []
    at = counts.argmax()
    for _ in range(256):
        palette.append(int(colours[at]))
        errors = np.minimum(errors, np.square(channels - channels[at]).sum(axis=1))
        at = (errors * counts).argmax()
    nearest = Qt.ImageConversionFlag.ThresholdDither
    return picture.convertToFormat(QImage.Format.Format_Indexed8, palette, nearest)


def save(window: QWidget, name: str, area: QRect | None = None) -> None:
    pause(1500)
    picture = with_few_colours(window.grab(area or window.rect()).toImage())
    if not picture.save(str(IMAGES / f"{name}.png"), quality=0):
        raise SystemExit(f"Cannot write {name}.png in {IMAGES}.")


def show_cuts_and_pins(window: MainWindow, page: SessionPage) -> None:
    workspace, rule = page.workspace, part_with(page, "Never edit the files in migrations/")
    workspace.pin([rule])
    workspace.pin([part_with(page, "CREATE TABLE webhook_events")])
    workspace.settle()
    page.cascade.unfold({Pass.OLDER})
    page.arrangement.splitters["timeline"].setSizes([225, 570])
    pause(200)
    edit = next(
        part
        for part in workspace.session.live[rule.index :]
        if part.tool and part.tool.name == "Edit"
    )
    workspace.go_to(edit.index)
    pause(200)
    workspace.scroll_requested.emit(rule.index)
    save(window, "window-dark")


def show_as_sent(window: MainWindow, page: SessionPage) -> None:
    page.conversation.as_sent.setChecked(True)
    page.workspace.scroll_requested.emit(turn_outline(page.workspace.session).turns[2].head.index)
    page.findChild(Toast).hide()
    corner = page.tabs.mapTo(window, QPoint(0, 0))
    save(window, "as-sent", QRect(corner.x(), corner.y(), page.tabs.width(), 294))


def show_list(window: MainWindow) -> None:
    fill_home(Path.home(), 7)
    window.tabs.show_tab(window.welcome)
    while window.welcome.sessions.rows.is_looking:
        pause(50)
    window.resize(1200, 600)
    save(window, "sessions", QRect(0, 0, 1200, 440))


def show_agents(page: SessionPage) -> None:
    """Empty files stand in for the agents' programs, so that no real one is found."""
    programs = Path.home() / "programs"
    programs.mkdir()
    for agent in AGENTS:
        (programs / plugin_for(agent).program).touch(0o755)
    os.environ["PATH"] = str(programs)
    dialog = show_connections(page, page.workspace)
    dialog.resize(1060, 486)
    save(dialog, "connections")


def show_reduced(window: MainWindow, page: SessionPage) -> None:
    workspace = page.workspace
    turns = turn_outline(workspace.session).turns[WEBHOOK_TURNS]
    act_on_turns(workspace, turns, Verb.REDUCE)
    workspace.settle()
    workspace.select(())
    workspace.scroll_requested.emit(turns[2].head.index)
    page.arrangement.bring_forward(page.forgotten)
    save(window, "window-light")


def main() -> None:
    # It draws the same everywhere, and without the coloured edges of a screen's text.
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    IMAGES.mkdir(exist_ok=True)
    with staged(SAMPLE, "dark") as (window, page):
        show_cuts_and_pins(window, page)
        show_agents(page)
    with staged(SAMPLE, "light") as (window, page):
        show_reduced(window, page)
        show_as_sent(window, page)
        show_list(window)


if __name__ == "__main__":
    main()
