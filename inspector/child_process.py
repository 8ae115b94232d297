"""What each of our worker processes does first."""

import multiprocessing
import os
import signal
import threading


def end_with_parent() -> None:
    """Also when the parent is killed."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    # Ctrl+C then ends a worker without a traceback.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=watch, daemon=True).start()
