"""Turns the open tabs into what the preferences keep, and back."""

import os
from pathlib import Path

from inspector.engine import ReadOptions
from inspector.gui.state.place import Place
from inspector.model.labels import as_unicode, one_line
from inspector.store.window_settings import OpenTab


def remembered(place: Place, title: str, *, is_front: bool) -> OpenTab:
    return OpenTab(
        # JSON cannot hold a file name that is not valid Unicode.
        path=as_unicode(str(place.path.absolute())),
        format=place.options.format,
        conversation=place.options.conversation,
        export_arguments=place.export_arguments,
        title=one_line(title, 80),
        has_own_title=bool(place.title),
        is_front=is_front,
    )


def place_of(tab: OpenTab) -> Place | None:
    """Where a remembered tab's session lies; None if its file has gone."""
    title = tab.title if tab.has_own_title else ""
    if tab.export_arguments:
        return Place.in_database(tab.export_arguments, title)
    options = ReadOptions(format=tab.format, conversation=tab.conversation)
    # Unlike Path's, it does not raise for a folder that may not be read.
    return Place(Path(tab.path), options, title) if os.path.isfile(tab.path) else None  # noqa: PTH113
