"""What a session went on to use of its own past: the names and lines in its later tool calls."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from inspector.jsonfile.values import parse, strings_in
from inspector.model.part import Kind, Part
from inspector.model.session import Session
from inspector.pruning.plan import Plan
from inspector.pruning.text.names import names_in

# A shorter line, such as a closing brace, is found anywhere.
_SHORTEST_LINE = 20


class Uses(NamedTuple):
    """Names and lines, each with the index of the first call that used it."""

    names: dict[str, int]
    lines: dict[str, int]


def uses_after(session: Session, point: int) -> Uses:
    """What calls from `point` on took from before it, and were not shown again in between."""
    past = [_readable(part, part.text) for part in session.live if part.index < point]
    past_names, past_text = _names(past), "\n".join(past)
    uses = Uses({}, {})
    seen_names: set[str] = set()
    seen_text = ""
    for part in (part for part in session.live if part.index >= point):
        text = _readable(part, part.text)
        if part.kind is Kind.TOOL_CALL:
            for name in names_in(text):
                if name in past_names and name not in seen_names:
                    uses.names.setdefault(name, part.index)
            for line in _lines(text):
                if line in past_text and line not in seen_text:
                    uses.lines.setdefault(line, part.index)
        # What the model writes comes from its context; all else is shown to it anew.
        elif part.response is None:
            seen_names.update(names_in(text))
            seen_text += text
    return uses


def lost_by(plan: Plan, uses: Uses) -> Uses:
    texts = [
        _readable(part, text)
        for part in plan.session.live
        if (text := plan.text_of(part)) is not None
    ]
    texts += [insertion.text for insertion in plan.insertions]
    names, kept = _names(texts), "\n".join(texts)
    return Uses(
        {name: at for name, at in uses.names.items() if name not in names and name not in kept},
        {line: at for line, at in uses.lines.items() if line not in kept},
    )


def _names(texts: Iterable[str]) -> set[str]:
    return set().union(*map(names_in, texts))


def _lines(text: str) -> list[str]:
    """The telling lines of a text, without the marks of a patch. A lone path is a name."""
    lines = dict.fromkeys(line.lstrip("+-").strip() for line in text.splitlines())
    return [line for line in lines if len(line) >= _SHORTEST_LINE and " " in line]


def _readable(part: Part, text: str) -> str:
    return _unescaped(text) if part.kind is Kind.TOOL_CALL else text


@lru_cache(maxsize=1 << 12)
def _unescaped(arguments: str) -> str:
    try:
        return "\n".join(strings_in(parse(arguments)))
    except ValueError:
        return arguments
