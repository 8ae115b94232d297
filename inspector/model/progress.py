"""How long work reports on itself."""

from collections.abc import Callable

Progress = Callable[[str, float], None]
"""Called with the step's name and its share done. It may raise to cancel the work."""


def no_progress(step: str, share: float) -> None:
    """Ignores the reports, for a caller that neither shows nor cancels the work."""
