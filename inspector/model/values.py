"""For the small classes of which a large session makes tens of thousands."""

from dataclasses import dataclass, field
from typing import TypeVar, dataclass_transform

_T = TypeVar("_T")


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def value_type(cls: type[_T]) -> type[_T]:
    """A dataclass that only mypy holds frozen. One frozen at run time is far slower to make."""
    return dataclass(slots=True, unsafe_hash=True)(cls)
