"""The program's start. Imports are most of a launch, so it makes only those that it needs."""

import gc
import os
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

from inspector.errors import InspectorError

_COUNTING_COMMANDS = ("prune", "stats", "check", "repair", "replay")
_SMALL_BYTES = 12_000_000


def main() -> None:
    # Imports make many objects and no garbage. The window switches collection on again itself.
    gc.disable()
    # numpy would start a thread for each core, which spins for work that we never give it.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # pydantic would search every installed package for plugins, and show them the user's choices.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    if all(map(_is_plainly_a_file, sys.argv[1:])):
        from inspector.cli.window import open_window

        # Where the window cannot start, the full command line tries again and says why.
        with suppress(InspectorError):
            sys.exit(open_window(list(map(Path, sys.argv[1:])), None, None, None, 1))
    with ExitStack() as stack:
        if _is_mostly_starting(sys.argv[1:]):
            from inspector.tokens.counting import counting_elsewhere

            stack.enter_context(counting_elsewhere())
        from inspector.cli.main import main as run_command

        gc.freeze()
        gc.enable()
        # The collections at exit would else walk the whole session.
        stack.callback(gc.freeze)
        run_command()


def _is_mostly_starting(arguments: list[str]) -> bool:
    """A count of one small file, for which another core can load the vocabulary during imports."""
    files = list(filter(_is_plainly_a_file, arguments))
    if len(files) != 1 or arguments[0] not in _COUNTING_COMMANDS or (os.cpu_count() or 1) < 2:
        return False
    return Path(files[0]).stat().st_size < _SMALL_BYTES


def _is_plainly_a_file(argument: str) -> bool:
    """No command has a dot in its name."""
    return "." in argument and not argument.startswith("-") and os.path.isfile(argument)  # noqa: PTH113


if __name__ == "__main__":
    main()
