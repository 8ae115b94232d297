"""Times the first screen on synthetic agent folders: scripts/bench listing [COUNT]"""

import sys
import time
from functools import partial
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from inspector.gui.sessions.session_list import SessionList
from inspector.gui.sessions.session_model import Column
from inspector.gui.shell.launch import start_application
from inspector.gui.shell.main_window import MainWindow
from scripts.agent_homes import fill_home
from scripts.own_home import throw_away_home


def print_text_search(sessions: SessionList, paths: list[Path]) -> None:
    """Searches for a phrase that no session holds, beside only reading the files."""
    cpu = time.process_time()
    for path in paths:
        path.read_bytes()
    reading, cpu = time.process_time() - cpu, time.process_time()
    sessions.search.setText("the heron is blue")
    while sessions.rows.hits.is_searching:
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    searching = time.process_time() - cpu
    print(f"text search {searching:.2f} s of CPU, {searching / reading:.1f} times reading alone")


def main(count: int) -> None:
    with throw_away_home() as home:
        fill_home(home, count)
        size = sum(path.stat().st_size for path in home.rglob("*.jsonl"))
        start_application("dark")
        window = MainWindow(remembers=False)
        window.resize(1440, 900)
        loop, ticks, arrivals = QEventLoop(), [], []

        def note_arrival() -> None:
            if sessions.rows.found:
                arrivals.append(time.perf_counter())
            if not sessions.rows.is_looking:
                loop.quit()

        timer = QTimer(interval=5)
        timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
        timer.start()
        start, cpu = time.perf_counter(), time.process_time()
        # The list is made when the window first shows.
        window.show()
        sessions = window.welcome.sessions
        sessions.rows.state_changed.connect(note_arrival)
        loop.exec()
        print(f"{len(sessions.rows.found):,} sessions, {size / 1e9:.1f} GB")
        print(f"first rows {arrivals[0] - start:.2f} s, all {arrivals[-1] - start:.2f} s")
        print(f"CPU {time.process_time() - cpu:.2f} s")
        print(f"longest stall {max(b - a for a, b in pairwise(ticks)) * 1000:.0f} ms")
        for name, change in (
            ("search", partial(sessions.search.setText, "e")),
            ("sort", partial(sessions.rows.sort, Column.CONTEXT)),
        ):
            cpu = time.process_time()
            change()
            window.repaint()
            print(f"{name} and repaint {(time.process_time() - cpu) * 1000:.0f} ms of CPU")
        print_text_search(sessions, list(home.rglob("*.jsonl")))
        window.close()


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 5000)
