"""Joins the messages of one role that a copy would put in a row, which some models refuse."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple

from inspector.formats.kit.list_source import ListSource
from inspector.jsonfile.patcher import Patch
from inspector.jsonfile.values import as_list, as_object, dumps, parse


class _Entry(NamedTuple):
    """A message of the copy."""

    role: Any
    position: int
    is_new: bool = False
    """It is inserted ahead of that position."""
    blocks: tuple[Any, ...] = ()
    """Only of a new one."""


def join_neighbours(source: ListSource, patch: Patch) -> dict[int, int]:
    """Moves each run into its last stored message. Gives the run's first position by that one's."""
    starts = {}
    for run in list(_runs(source, patch)):
        if len(run) > 1:
            _join(source, patch, run)
            if stored := [entry.position for entry in run if not entry.is_new]:
                starts[stored[-1]] = stored[0]
    return starts


def _entries(source: ListSource, patch: Patch) -> Iterator[_Entry]:
    messages, edits = source.found.messages, patch.at(source.found.path).children
    for position in range(len(messages) + 1):
        edit = edits.get(position) or Patch()
        for new in map(parse, edit.inserted_before):
            yield _Entry(new["role"], position, is_new=True, blocks=tuple(new["content"]))
        if position < len(messages) and not edit.deleted:
            message = as_object(messages[position])
            is_sound = isinstance(message.get("content"), list)
            yield _Entry(message.get("role") if is_sound else None, position)


def _runs(source: ListSource, patch: Patch) -> Iterator[list[_Entry]]:
    """The runs of one role. Messages that were neighbours in the source are left apart."""
    for role, entries in groupby(_entries(source, patch), lambda entry: entry.role):
        if role not in ("user", "assistant"):
            continue
        run: list[_Entry] = []
        for entry in entries:
            is_stored_pair = run and not run[-1].is_new and not entry.is_new
            if is_stored_pair and run[-1].position + 1 == entry.position:
                yield run
                run = []
            run.append(entry)
        yield run


def _join(source: ListSource, patch: Patch, run: list[_Entry]) -> None:
    host = next((entry for entry in reversed(run) if not entry.is_new), None)
    for entry in run:
        if entry.is_new:
            patch.at(source.path_of(entry.position)).inserted_before = []
    if host is None:
        blocks = [block for entry in run for block in entry.blocks]
        patch.insert_before(source.path_of(run[0].position), {"role": "user", "content": blocks})
        return
    content, at = (*source.path_of(host.position), "content"), run.index(host)
    ahead = [block for entry in run[:at] for block in _taken(source, patch, entry)]
    for block in reversed(ahead):
        patch.at((*content, 0)).add_ahead(dumps(block), ahead_of_others=True)
    end = len(source.found.messages[host.position]["content"])
    for entry in run[at + 1 :]:
        for block in entry.blocks:
            patch.insert_before((*content, end), block)


def _taken(source: ListSource, patch: Patch, entry: _Entry) -> list[Any]:
    """The blocks of a message as the copy has them. The message itself is deleted."""
    if entry.is_new:
        return list(entry.blocks)
    path = source.path_of(entry.position)
    patched = patch.at(path).apply(dumps(source.found.messages[entry.position]))
    patch.delete(path)
    return as_list(parse(patched).get("content"))
