"""Pins for a conversation that is still being written."""

from collections.abc import Iterable
from dataclasses import dataclass

from pydantic import ValidationError

from inspector.errors import UsageError
from inspector.pruning.choices.pin_rules import Rule
from inspector.pruning.choices.pins import Pin


@dataclass(frozen=True, kw_only=True, slots=True)
class Keep:
    """What must survive word for word. Give exactly one field."""

    pattern: str | None = None
    """Every message in which this regular expression is found."""
    tool: str | None = None
    """Every call of this tool, with its result. `*` matches any characters."""
    path: str | None = None
    """Every read and write of the file or folder whose path ends like this."""
    note: str | None = None
    """A text of your own, which the context note quotes from the first batch on."""

    def __post_init__(self) -> None:
        _pin_for(self)


def pins_for(kept: Iterable[Keep]) -> tuple[Pin, ...]:
    listed = list(kept) if isinstance(kept, Iterable) else [kept]
    if not all(isinstance(each, Keep) for each in listed):
        raise UsageError('A pin is a Keep, such as Keep(pattern="never edit").')
    return tuple(map(_pin_for, listed))


def _pin_for(keep: Keep) -> Pin:
    fields = {"pattern": keep.pattern, "tool": keep.tool, "path": keep.path, "note": keep.note}
    given = [(name, value) for name, value in fields.items() if value is not None]
    if len(given) != 1 or not isinstance(given[0][1], str) or not given[0][1]:
        raise UsageError(
            "Keep takes one of pattern, tool, path and note, as a text that is not empty."
        )
    [(name, value)] = given
    if name == "note":
        return Pin(note=value)
    try:
        return Pin(rule=Rule.model_validate({"by": name, "value": value}))
    except ValidationError as error:
        raise UsageError(f"{error.errors()[0]['msg'].removeprefix('Value error, ')}.") from None
