"""Which messages of a Roo Code history are sent. Its file keeps what it has condensed.

Traps: older versions write the summary as an assistant message and send the task ahead of it;
a message tagged as condensed or truncated comes back once what it points to is gone.
"""

from dataclasses import dataclass
from typing import Any

from inspector.formats.kit.builder import Origin, PartBuilder
from inspector.formats.kit.message_list import keys_in
from inspector.jsonfile.values import as_object, as_text
from inspector.model.part import Kind, Presence

_HIDING_LINKS = {"condenseParent": "condenseId", "truncationParent": "truncationId"}


@dataclass(frozen=True, slots=True)
class RooHistory:
    """Tells which messages Roo hides behind a summary or a marker.

    Any other list of messages is one that has nothing hidden.
    """

    hidden: frozenset[int]
    markers: dict[int, Kind]
    """The summaries and the notices of truncation, by position."""

    @classmethod
    def of(cls, values: list[Any]) -> "RooHistory":
        if keys_in(values).isdisjoint(("isTruncationMarker", "isSummary", *_HIDING_LINKS)):
            return cls(frozenset(), {})
        messages = [as_object(value) for value in values]
        markers = {n: Kind.INJECTED for n, m in enumerate(messages) if m.get("isTruncationMarker")}
        summaries = [n for n, message in enumerate(messages) if message.get("isSummary")]
        hidden: set[int] = set()
        if summaries:
            keeps_task = messages[summaries[-1]].get("role") != "user"
            hidden.update(range(1 if keeps_task else 0, summaries[-1]))
        for link, target in _HIDING_LINKS.items():
            present = {as_text(message.get(target)) for message in messages} - {""}
            hidden.update(n for n, m in enumerate(messages) if as_text(m.get(link)) in present)
        return cls(frozenset(hidden), markers | dict.fromkeys(summaries, Kind.SUMMARY))

    def origin(self, position: int, role: str) -> Origin:
        presence = Presence.COMPACTED if position in self.hidden else Presence.LIVE
        is_response = role == "assistant" and position not in self.markers
        return Origin(f"m{position}", role, presence, position if is_response else None)

    def hold_marker(self, builder: PartBuilder, position: int, first: int) -> None:
        """Keeps a marker that hides messages from being cut.

        Without its marker, Roo would send all that the marker hides.
        """
        if position in self.markers and self.hidden:
            for index in range(first, len(builder.parts)):
                builder.revise(index, fixed=True)
