"""Builds HTML and SVG in which a plain string can only ever be text."""

import html
import re
from collections.abc import Iterable

from inspector.model.labels import printable

_NOT_IN_XML = re.compile("[\ufffe\uffff]")


class Markup(str):
    """HTML or SVG that has been escaped already."""


def escaped(value: object) -> Markup:
    if isinstance(value, Markup):
        return value
    text = f"{value:.2f}".rstrip("0").removesuffix(".") if isinstance(value, float) else str(value)
    return Markup(html.escape(_NOT_IN_XML.sub("\ufffd", printable(text))))


def element(name: str, /, *children: object, **attributes: object) -> Markup:
    """Builds an element, and escapes each plain string in it.

    In an attribute's name, `class_` is `class` and `font_size` is `font-size`.
    """
    pairs = ((key.rstrip("_").replace("_", "-"), value) for key, value in attributes.items())
    spelt = "".join(f' {key}="{escaped(value)}"' for key, value in pairs)
    return Markup(f"<{name}{spelt}>{''.join(map(escaped, children))}</{name}>")


def lines(children: Iterable[object]) -> Markup:
    return Markup("\n".join(map(escaped, children)))
