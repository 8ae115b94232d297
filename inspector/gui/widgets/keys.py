"""Keys as each platform has them and writes them.

The code names a key as Qt does on Linux and Windows. On macOS, Qt reads Ctrl as Command, Alt as
Option and Meta as Control.
"""

import re
import sys
from collections.abc import Iterable

PLATFORM = sys.platform
_MAC = "darwin"
_MODIFIERS = ("Meta", "Ctrl", "Alt", "Shift")
_KEY = re.compile(r"((?:(?:Ctrl|Alt|Shift|Meta)\+)*)(.+)")
_ON_A_MAC = {
    # Backspace stands in for Del, so what it does elsewhere gets the Finder's key for Put Back.
    "Backspace": ("Ctrl+Backspace",),
    # The function keys need Fn.
    "F3": ("Ctrl+G", "F3"),
    "Shift+F3": ("Ctrl+Shift+G", "Shift+F3"),
    "F5": ("Ctrl+R", "F5"),
    "Ctrl+G": ("Ctrl+Alt+G",),
}
# The system takes these before an application sees them, so they get Control for Command.
_TAKEN_BY_MACOS = {
    "Ctrl+": ("Tab", "Space", "M", "H", "`"),
    "Ctrl+Shift+": ("Tab", "Q", "3", "4", "5", "/", "`"),
    "Ctrl+Alt+": ("Esc", "Space", "M", "H", "D"),
}
_MAC_MODIFIERS = {"Meta": "⌃", "Alt": "⌥", "Shift": "⇧", "Ctrl": "⌘"}
_MAC_NAMES = {
    "Backspace": "⌫",
    "Del": "⌦",
    "Return": "↩",
    "Enter": "↩",
    "Tab": "⇥",
    "Left": "←",
    "Right": "→",
    "Up": "↑",
    "Down": "↓",
}


def platform_keys(keys: Iterable[str], platform: str | None = None) -> list[str]:
    """The keys that stand for these on a platform, which is this one unless it is given."""
    if (platform or PLATFORM) != _MAC:
        return list(keys)
    return list(dict.fromkeys(own for key in keys for own in _mac_keys(key)))


def key_text(key: str, platform: str | None = None) -> str:
    """What a hint calls a key, or a modifier by itself."""
    return spelled(platform_keys([key], platform)[0], platform)


def spelled(own_key: str, platform: str | None = None) -> str:
    """Writes one of `platform_keys` as the platform's menus do."""
    if (platform or PLATFORM) != _MAC:
        return own_key.replace("Return", "Enter")
    modifiers, name = _split(own_key)
    signs = (sign for modifier, sign in _MAC_MODIFIERS.items() if modifier in modifiers)
    return "".join(signs) + (_MAC_NAMES | _MAC_MODIFIERS).get(name, name)


def _mac_keys(key: str) -> tuple[str, ...]:
    modifiers, name = _split(key)
    if name in ("Del", "Delete"):
        # Most Macs have no forward Delete key.
        return f"{modifiers}Backspace", key
    if modifiers in ("Alt+", "Alt+Shift+") and len(name) == 1:
        # Option with a letter types a character.
        return _mac_keys(f"Ctrl+{key}")
    if name in _TAKEN_BY_MACOS.get(modifiers, ()):
        return (key.replace("Ctrl", "Meta"),)
    return _ON_A_MAC.get(key, (key,))


def _split(key: str) -> tuple[str, str]:
    match = _KEY.fullmatch(key)
    held, name = (match[1], match[2]) if match else ("", key)
    return "".join(f"{each}+" for each in _MODIFIERS if each in held), name
