"""The files and identifiers that a copy never names."""

import re
from collections.abc import Iterator

import numpy as np

from inspector.analysis.losses.lost_item import LossKind, Lost
from inspector.analysis.losses.remains import Remains, spellings
from inspector.model.labels import short_path
from inspector.model.part import OUTPUT_KINDS, Kind, Part
from inspector.model.progress import Progress
from inspector.pruning.text.listings import prose_among
from inspector.pruning.text.name_table import Mentions, NameNumbers, NameTable, table_of
from inspector.pruning.text.names import NameKind
from inspector.tokens.weights import Weights

_JSON_KEY = re.compile(r'"(\w+)":')
_USERS_STANDING = 4
_STANDINGS = {Kind.ASSISTANT: 3, Kind.TOOL_CALL: 2, Kind.TOOL_RESULT: 1, Kind.ERROR: 1}


def lost_files(remains: Remains) -> list[Lost]:
    """The files that a copy never names: those changed, then those read, the latest first."""
    files: dict[str, Part] = {}
    for path, call in _paths_in(remains.cut_parts):
        files.setdefault(short_path(path, remains.session.working_folder), call)
    held = remains.index.held(name for path in files for name in spellings(path))
    return [
        Lost(LossKind.FILE, path, call)
        for path, call in files.items()
        if held.isdisjoint(spellings(path))
    ]


def lost_identifiers(remains: Remains, listed: set[str], progress: Progress) -> list[Lost]:
    """The names that a copy lacks, but for the files and what is `listed`.

    A name from output must stand as whole words.
    """
    paths = {path for path, _ in _paths_in(remains.cut_parts)}
    known = listed | paths | {short_path(path, remains.session.working_folder) for path in paths}
    names = _names_by_importance(remains.plan.cascade.weights, remains.cut_parts, progress)
    progress("Looking for names", 0.5)
    slashed = {name: part for name, part in names if "/" in name}
    known |= prose_among(slashed, {name for name, part in slashed.items() if part.tool})
    index = remains.index
    missing = [(name, p) for name, p in names if name not in known and name not in index.words]
    held = index.held(
        name for name, part in missing if part.kind not in OUTPUT_KINDS or index.has_words_of(name)
    )
    return [Lost(LossKind.IDENTIFIER, name, part) for name, part in missing if name not in held]


def _paths_in(parts: list[Part]) -> Iterator[tuple[str, Part]]:
    calls = [(p, p.tool) for p in reversed(parts) if p.kind is Kind.TOOL_CALL and p.tool]
    yield from ((path, call) for call, tool in calls for path in tool.changed_files)
    yield from ((path, call) for call, tool in calls for path in tool.paths)


def _names_by_importance(
    weights: Weights, parts: list[Part], progress: Progress
) -> list[tuple[str, Part]]:
    """The parts' names, ordered by who used each, then ids first, then by how many messages hold it
    and how lately.
    """
    table = table_of(weights.scales)
    ranked = sorted(filter(standing, parts), key=standing)
    found = []
    for part in ranked:
        progress("Looking for names", 0)
        found.append(_numbers_of(table, part))
    mentions = Mentions.joining(found)
    numbers = mentions.in_order()
    names = [table.names[number] for number in numbers.tolist()]
    best = mentions.highest(np.arange(len(ranked)))[numbers]
    standings = np.fromiter(map(standing, ranked), np.int64)[best]
    is_id = np.fromiter((table.kinds[n] is NameKind.ID for n in numbers.tolist()), np.int64)
    order = np.lexsort(-np.array([best, np.bincount(mentions.names)[numbers], is_id, standings]))
    return [(names[at], ranked[best[at]]) for at in order.tolist()]


def _numbers_of(table: NameTable, part: Part) -> NameNumbers:
    """The numbers of the names in a part.

    The keys of a call's input are the tool's own, and the model is told them anyway.
    """
    numbers = table.numbers_in(part.kind, part.text)
    if part.kind is not Kind.TOOL_CALL:
        return numbers
    keys = set(_JSON_KEY.findall(part.text))
    return numbers[[table.names[number] not in keys for number in numbers.tolist()]]


def standing(part: Part) -> int:
    """Ranks a part as a source of names.

    It is 0 for text whose names nobody chose or saw: injected context, reasoning, an old note.
    """
    return _USERS_STANDING if part.is_users_words else _STANDINGS.get(part.kind, 0)
