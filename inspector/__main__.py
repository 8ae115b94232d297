"""The program's start. Imports are most of a launch, so it makes only those that it needs."""

import gc
import os
import sys
from contextlib import suppress
from pathlib import Path

from inspector.errors import InspectorError


def main() -> None:
    # Imports make many objects and no garbage. The window switches collection on again itself.
    gc.disable()
    # numpy would start a thread for each core, which spins for work that we never give it.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # pydantic would search every installed package for plugins, and show them the user's choices.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    if sys.argv[1:2] == ["hook"]:
        from inspector.live.hook import main as answer_plugin

        status = answer_plugin(sys.argv[2:])
        gc.freeze()
        sys.exit(status)
    if sys.argv[1:2] == ["mcp"] and sys.argv[-1].startswith("--agent="):
        from inspector.live.hook import serve_plugin

        gc.enable()
        serve_plugin(sys.argv[2:])
        return
    if all(map(_is_plainly_a_file, sys.argv[1:])):
        from inspector.cli.window import open_window

        # Where the window cannot start, the full command line tries again and says why.
        with suppress(InspectorError):
            sys.exit(open_window(list(map(Path, sys.argv[1:])), None, None, None, 1))
    from inspector.cli.main import main as run_command

    gc.freeze()
    gc.enable()
    try:
        run_command()
    finally:
        # The collections at exit would else walk the whole session.
        gc.freeze()


def _is_plainly_a_file(argument: str) -> bool:
    """Whether it names a file and cannot be a command, none of which has a dot in its name."""
    return "." in argument and not argument.startswith("-") and os.path.isfile(argument)  # noqa: PTH113


if __name__ == "__main__":
    main()
