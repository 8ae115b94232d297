"""Finds the entries that OpenClaw replays. It adds three things to pi's tree.

A `reset` starts afresh, a `leaf` entry moves the end of the conversation, and an entry can be
appended to the side, where it leaves that end alone.
"""

from inspector.formats.agents.pi.tree import Tree, role_of
from inspector.jsonfile.values import as_object, as_text
from inspector.model.part import Presence

_MIRRORS = ("delivery-mirror", "gateway-injected")


class OpenClawTree(Tree):
    boundaries = ("compaction", "reset")

    def presence_of(self, position: int) -> Presence:
        presence = super().presence_of(position)
        message = as_object(self.entries[position].get("message"))
        # A mirror only repeats what went to a chat channel.
        is_mirror = message.get("provider") == "openclaw" and message.get("model") in _MIRRORS
        is_unsent = is_mirror or message.get("excludeFromContext") is True
        return Presence.NOT_SENT if is_unsent and presence is Presence.LIVE else presence

    def shed(self, position: int) -> None:
        if self.presence_of(position) is not Presence.NOT_SENT:
            super().shed(position)

    def _split_at_compaction(self) -> tuple[list[int], list[int]]:
        kept, recent = super()._split_at_compaction()
        if self.compaction is not None and self.entries[self.compaction]["type"] == "reset":
            spoken = ("user", "assistant", "toolResult")
            kept = [at for at in kept if role_of(self.entries[at]) in spoken]
        return kept, recent

    def _path_to_leaf(self) -> list[int]:
        if not any(e.get("type") == "leaf" or "appendMode" in e for e in self.entries):
            return super()._path_to_leaf()
        # Each id stands for its entry, and that of a `leaf` entry for its target.
        places: dict[str, int | None] = {"": None}
        parents: dict[int, int | None] = {}
        leaf, appended_to = None, ""
        for position in self.body:
            entry = self.entries[position]
            name, parent = as_text(entry.get("id")), as_text(entry.get("parentId"))
            if name and entry.get("type") == "leaf":
                target = as_text(entry.get("targetId"))
                places[name] = leaf = places.get(target, leaf)
                appended_to = as_text(entry.get("appendParentId", target))
            elif name:
                is_aside = entry.get("appendMode") == "side"
                follows_leaf = parent == appended_to and not is_aside
                parents[position] = leaf if follows_leaf else places.get(parent, leaf)
                places[name], appended_to = position, name
                leaf = leaf if is_aside else position
        path = []
        while leaf is not None:
            path.append(leaf)
            leaf = parents[leaf]
        return path[::-1]
