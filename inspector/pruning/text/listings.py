"""Keeps the ledger from filling with a listing's files, prose that has a slash, or clutter."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import pairwise
from os.path import commonprefix

from inspector.pruning.text.names import NameKind, is_version

_LEAST_OF_A_LISTING = 12
_LEAST_BESIDE_A_USED_FILE = 40
_WORDS_WITH_SLASHES = re.compile(r"[A-Za-z]+(?:/[A-Za-z]+)+")
_JOINING_WORDS = frozenset({"and", "or", "if", "either", "w"})
# A piece of a longer word or of data, a colour, or a line's label.
_FRAGMENT = re.compile(r"\d.*|.*-\d\d?|[0-9a-f]{6}|[0-9A-F]{6,8}|[A-Za-z]\d+")
_MACHINE_MADE = re.compile(
    r"/(?:node_modules|site-packages|pkg/mod|\.cache|__pycache__)/|[0-9a-f]{16}[^/.]*\Z|\A\d+/"
)
_FOLDER_END = re.compile("/(?<=[^/.~]/)")
_IMPORT = re.compile(r"\.\.?/(?:\.\./)*[^.]+")


def is_clutter(name: str, kind: NameKind | None) -> bool:
    """Whether a name tells nothing, given that only files and output showed it."""
    if kind is NameKind.PATH:
        return bool(_MACHINE_MADE.search(name) or _IMPORT.fullmatch(name))
    if kind is NameKind.SYMBOL:
        return bool(_FRAGMENT.fullmatch(name))
    return is_version(name)


def collapsed(listed: Collection[str], used: Iterable[str]) -> dict[str, str]:
    """Maps the paths of a crowded folder, which only output showed, to `folder/*`.

    Paths are counted by the widest folder in which the agent `used` nothing, or else by their own.
    """
    visited = {folder for path in used for folder in _folders_of(f"{path}/")}
    unvisited = {
        path: next((folder for folder in _folders_of(path) if folder not in visited), None)
        for path in listed
    }
    groups: defaultdict[tuple[str, int], list[str]] = defaultdict(list)
    for path, wide in unvisited.items():
        own = path[: path.rfind("/") + 1]
        groups[(wide, _LEAST_OF_A_LISTING) if wide else (own, _LEAST_BESIDE_A_USED_FILE)].append(
            path
        )
    names: dict[str, str] = {}
    for (_, least), paths in groups.items():
        if len(paths) >= least:
            # Unlike commonpath, this leaves the spelling as it is.
            shared = commonprefix(paths)  # noqa: RUF071
            names.update(dict.fromkeys(paths, f"{shared.rpartition('/')[0]}/*"))
    return names


def _folders_of(path: str) -> Iterator[str]:
    """The folders that a path lies in, from the widest.

    The root is none, since it would say nothing.
    """
    return (path[: slash.end()] for slash in _FOLDER_END.finditer(path))


def prose_among(paths: Collection[str], commanded: Collection[str]) -> set[str]:
    """Picks the seeming paths, such as "and/or", that no real path or command bears out."""
    doubtful = set(filter(_WORDS_WITH_SLASHES.fullmatch, paths))
    certain = (path for path in paths if path not in doubtful)
    folders = {pair for path in certain for pair in pairwise(path.split("/"))} if doubtful else ()
    return {
        path
        for path in doubtful
        if tuple((words := path.split("/"))[:2]) not in folders
        and (path not in commanded or not _JOINING_WORDS.isdisjoint(words))
    }
