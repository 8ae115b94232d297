"""What the two message shapes of the Vercel AI SDK share: the parts that a model writes."""

from typing import Any

from inspector.formats.kit.builder import Origin, Slot
from inspector.formats.kit.content import ContentReader, described_media, seal_length
from inspector.formats.kit.list_source import ListSource
from inspector.jsonfile.values import (
    JsonObject,
    JsonPath,
    as_object,
    as_text,
    dig,
    dumps,
)
from inspector.model.part import Kind

# A provider's own fields lie under one of these, by shape and version.
PROVIDER_KEYS = (
    "providerOptions",
    "providerMetadata",
    "callProviderMetadata",
    "experimental_providerMetadata",
)


def seal_of(part: JsonObject) -> int:
    return seal_length([part[key] for key in PROVIDER_KEYS if key in part])


class AiSdkSource(ListSource):
    def read_preamble(self) -> None:
        body = self.found.body
        self.model = as_text(body.get("model")) or as_text(body.get("modelId")) or None
        for key in ("system", "instructions"):
            if isinstance(body.get(key), str):
                path = (*self.found.body_path, key)
                self.reader(Origin(key, "system"), path).read(body[key], path)

    def read_plain_part(self, reader: ContentReader, value: Any, at: JsonPath) -> None:
        """Reads any part that has nothing to do with tools."""
        part, first = as_object(value), len(self.builder.parts)
        whole, origin = Slot((*reader.holders, at)), reader.origin
        if part.get("type") in ("reasoning", "redacted-reasoning"):
            # Version 4 has its signatures on the part itself, and may call the text `reasoning`.
            sealed = seal_length(part) or len(as_text(part.get("data")))
            text = as_text(part.get("text")) or as_text(part.get("reasoning"))
            self.builder.add(origin, Kind.REASONING, text, whole, sealed_chars=sealed)
        elif part.get("type") == "reasoning-file":
            file = described_media({**part, "type": "file"})
            text, media = file or (dumps(part), None)
            self.builder.add(origin, Kind.REASONING, text, whole, media=media)
        else:
            reader.read_block(value, at)
        if len(self.builder.parts) > first:
            self.note_item_id(first, part, at)

    def note_item_id(self, index: int, part: JsonObject, at: JsonPath) -> None:
        for key in filter(part.__contains__, PROVIDER_KEYS):
            for provider in as_object(part[key]):
                if not dig(part, (key, provider, "itemId")):
                    continue
                if self.builder.parts[index].kind is Kind.REASONING:
                    self.builder.revise(index, tied_to_next=True)
                elif not part.get("providerExecuted"):
                    self.item_ids[index] = (*at, key, provider, "itemId")
