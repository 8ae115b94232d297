"""Scrubs a session's records in memory, and has its format replay them."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import accumulate, zip_longest

from inspector.engine.opened_file import OpenedFile
from inspector.engine.redaction.haystack import Haystack
from inspector.engine.redaction.json_text import JsonScrubber, StructureError
from inspector.engine.repair import INTERIM_ID, Repaired
from inspector.errors import InspectorError
from inspector.formats.registry import read_document
from inspector.jsonfile.document import Document, load_document
from inspector.jsonfile.values import parse
from inspector.model.overlay import Rewrite
from inspector.model.part import Part
from inspector.model.progress import Progress, no_progress
from inspector.model.session import Session
from inspector.pruning.choices.redactions import MARK, Redaction, Scrubber
from inspector.tokens.weights import Weights


class Cleaner:
    """Gives a session with values redacted, when asked. Its parts keep their positions."""

    def __init__(self, opened: OpenedFile, repaired: Repaired) -> None:
        self._opened, self._repaired = opened, repaired
        self._options = repaired.options
        self._cleanable: set[frozenset[str]] = set()
        self._last: tuple[frozenset[str], Weights] | None = None

    @cached_property
    def _as_read(self) -> Document | None:
        try:
            return self._opened.document()
        except (InspectorError, OSError):
            return None

    @cached_property
    def _basis(self) -> tuple[Document, Session]:
        """The records to scrub, and their session.

        The session is written out for them only if its file has changed or continues another.
        """
        weights, alone = self._repaired.weights, replace(self._options, path=None)
        if document := self._repaired.document or self._as_read:
            with suppress(InspectorError):
                pairs = zip_longest(read_document(document, alone).parts, weights.session.parts)
                # Comparing the tuples would hold the GIL throughout.
                if all(read == known for read, known in pairs):
                    return document, weights.session
        sizes = list(accumulate(weights.tokens, initial=weights.overhead))
        unchanged = Rewrite({}, None, sizes, weights.calibration.scale, INTERIM_ID)
        document = load_document(weights.session.source.write(unchanged).data)
        return document, read_document(document, self._options)

    @cached_property
    def haystack(self) -> Haystack:
        """The file's strings, with those that a repair leaves out, so that no redaction is lost."""
        document = (self._repaired.document and self._as_read) or self._basis[0]
        return Haystack(document.values, (p.text for p in self._repaired.weights.session.parts))

    def values_of(self, redactions: Iterable[Redaction]) -> dict[Redaction, str]:
        """The value of each redaction that no change of the source has lost or made impossible."""
        found = ((redaction, self.haystack.value_of(redaction)) for redaction in redactions)
        values = {redaction: value for redaction, value in found if value}
        if self._can_clean(tuple(values.values())):
            return values
        usable: dict[Redaction, str] = {}
        for redaction, value in values.items():
            if self._can_clean((*usable.values(), value)):
                usable[redaction] = value
        return usable

    def _can_clean(self, values: tuple[str, ...]) -> bool:
        if frozenset(values) not in self._cleanable:
            try:
                self.cleaned(values)
            except InspectorError:
                return False
        return True

    def unredacted(self, values: tuple[str, ...]) -> Session:
        """The session whose parts stand where those of `cleaned(values)` do."""
        return self._basis[1] if values else self._repaired.weights.session

    def cleaned(self, values: tuple[str, ...], progress: Progress = no_progress) -> Weights:
        weights, last = self._repaired.weights, self._last
        if not values:
            return weights
        if last and last[0] == frozenset(values):
            return last[1]
        progress("Redacting", 0)
        document, before = self._basis
        scrubber = Scrubber(values)
        document = _scrubbed(document, JsonScrubber(scrubber))
        try:
            session = read_document(document, self._options, progress)
        except InspectorError:
            raise StructureError from None
        _check(before, session, scrubber)
        session = replace(session, warnings=weights.session.warnings)
        clean = Weights(session, weights.scales, weights.calibration, weights.overhead)
        self._last = frozenset(values), clean
        self._cleanable.add(frozenset(values))
        return clean


def _scrubbed(document: Document, scrubber: JsonScrubber) -> Document:
    """Parses again only the records that held a value."""
    clean = Document()
    for raw, value, line in zip(document.records, document.values, document.lines, strict=True):
        text = raw.decode()
        if (scrubbed := scrubber.record(text)) == text:
            clean.add(raw, value, line)
        else:
            clean.add(scrubbed.encode(), parse(scrubbed), line)
    return clean


def _check(before: Session, after: Session, scrubber: Scrubber) -> None:
    if list(map(_shape, before.parts)) != list(map(_shape, after.parts)):
        raise StructureError
    for part in after.parts:
        if any(map(scrubber.holds, part.text.split(MARK))):
            raise InspectorError(
                f"That text cannot be taken out of #{part.number}, where it is a short number "
                "or is put together from several fields; choose a part of it, or drop the message."
            )


def _shape(part: Part) -> tuple[object, ...]:
    return part.role, part.presence, part.response, part.call, part.sealed_chars
