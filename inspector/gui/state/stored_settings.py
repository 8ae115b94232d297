"""What the window remembers. A file that cannot be read is left alone, and the defaults serve."""

from inspector.errors import InspectorError
from inspector.store.layout import Layout, load_layout
from inspector.store.preferences import Preferences, load_preferences


def stored_preferences() -> Preferences:
    try:
        return load_preferences()
    except InspectorError:
        return Preferences()


def stored_layout() -> Layout:
    try:
        return load_layout()
    except InspectorError:
        return Layout()
