"""Makes the pictures in docs/images from the long sample. Run it under a display."""

from pathlib import Path

from inspector.bundled import bundled_folder
from inspector.gui.shell.main_window import MainWindow
from inspector.gui.shell.session_page import SessionPage
from inspector.model.part import Kind
from scripts.agent_homes import fill_home
from scripts.staging import pause, staged

IMAGES = Path(__file__).resolve().parent.parent / "docs" / "images"
SAMPLE = bundled_folder("sample_sessions") / "claude-code-long-run.jsonl"


def arrange(page: SessionPage) -> None:
    workspace = page.workspace
    parts, tokens = workspace.session.live, workspace.weights.tokens
    rule = next(part for part in parts if "Never edit the files in migrations/" in part.text)
    reads = [part for part in parts if part.kind is Kind.TOOL_RESULT and tokens[part.index] > 2000]
    workspace.pin([rule])
    workspace.pin([reads[2]])
    workspace.settle()
    dropped = (parts for parts in workspace.plan.trail_spans.values() if len(parts) > 6)
    workspace.go_to(max(next(dropped), key=lambda part: tokens[part.index]).index)


def save(window: MainWindow, name: str) -> None:
    pause(1500)
    if not window.grab().save(str(IMAGES / f"{name}.png")):
        raise SystemExit(f"Cannot write {name}.png in {IMAGES}.")


def main() -> None:
    IMAGES.mkdir(exist_ok=True)
    with staged(SAMPLE, "dark") as (window, page):
        arrange(page)
        save(window, "window-dark")
        fill_home(Path.home(), 12)
        window.tabs.show_tab(window.welcome)
        window.resize(1280, 640)
        while window.welcome.sessions.rows.is_looking:
            pause(50)
        save(window, "sessions")
    with staged(SAMPLE, "light") as (window, page):
        arrange(page)
        page.go_to(page.breakdown)
        page.go_to(page.forgotten)
        page.setFocus()
        save(window, "window-light")


if __name__ == "__main__":
    main()
