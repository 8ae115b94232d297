"""Links Anthropic's citations to the parts that they point at, so that none outlives its source.

A search hit is cited by its address. A document or a `search_result` block is cited by its position
among its like in the whole request, so it moves when an earlier one goes.
"""

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from typing import Any

from msgspec import Struct

from inspector.jsonfile.values import JsonObject, JsonPath, as_list, as_object, as_text, dig
from inspector.model.part import Part

_POSITION_KEYS = {"document": "document_index", "search_result": "search_result_index"}
CITABLE_BLOCKS = frozenset({*_POSITION_KEYS, "web_search_tool_result", "web_fetch_tool_result"})


class Citation(Struct, frozen=True):
    path: JsonPath
    sources: tuple[int, ...] | None
    """The parts that must stay as they are for it to hold. None if its source is missing."""


class CitableParts:
    """What has been read so far that a citation can point at."""

    def __init__(self) -> None:
        self._by_position: dict[str, list[Part]] = {key: [] for key in _POSITION_KEYS.values()}
        self._by_address: defaultdict[str, list[int]] = defaultdict(list)

    def add(self, block: JsonObject, part: Part) -> None:
        if key := _POSITION_KEYS.get(block["type"]):
            self._by_position[key].append(part)
        elif dig(block, ("content", "content", "type")) == "document":
            self._by_position["document_index"].append(part)
        for hit in as_list(block.get("content")):
            if address := as_text(as_object(hit).get("url")):
                self._by_address[address].append(part.index)

    def citations_in(self, block: JsonObject, path: JsonPath) -> tuple[Citation, ...]:
        return tuple(
            Citation((*path, "citations", number), self._sources_of(citation))
            for number, citation in enumerate(as_list(block.get("citations")))
        )

    def _sources_of(self, value: Any) -> tuple[int, ...] | None:
        citation = as_object(value)
        if citation.get("type") == "web_search_result_location":
            return tuple(self._by_address.get(as_text(citation.get("url")), ())) or None
        for key, parts in self._by_position.items():
            if isinstance(position := citation.get(key), int):
                if position >= len(parts):
                    return None
                # History that an agent no longer sends has no position.
                live = [part for part in parts if part.live]
                return tuple({p.index for p in (*parts[: position + 1], *live[: position + 1])})
        return ()


def void_citations(
    citations: Sequence[Citation], is_edited: bool, changed: Container[int]
) -> Iterator[JsonPath]:
    """What to delete from one text's citations: the whole list, if none would be left."""
    void = [
        citation.path
        for citation in citations
        if is_edited or citation.sources is None or any(i in changed for i in citation.sources)
    ]
    yield from [void[0][:-1]] if len(void) == len(citations) else void
