"""Scrubs a session's records and reads them again."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import accumulate

from inspector.engine.opened_file import OpenedFile
from inspector.engine.redaction.haystack import Haystack
from inspector.engine.redaction.json_text import JsonScrubber, StructureError
from inspector.engine.repair import INTERIM_ID, Repaired
from inspector.errors import InspectorError
from inspector.formats.registry import read_session
from inspector.jsonfile.document import load_document
from inspector.jsonfile.values import parse
from inspector.model.overlay import Rewrite
from inspector.model.part import Part
from inspector.model.progress import Progress, no_progress
from inspector.model.session import Session
from inspector.pruning.choices.redactions import MARK, Redaction, Scrubber
from inspector.tokens.weights import Weights


class Cleaner:
    """Does no work until it is asked. Parts keep their positions, whatever is redacted."""

    def __init__(self, opened: OpenedFile, repaired: Repaired) -> None:
        self._opened, self._repaired = opened, repaired
        self._options = repaired.options
        self._cleanable: set[frozenset[str]] = set()
        self._last: tuple[frozenset[str], Weights] | None = None

    @cached_property
    def _basis(self) -> tuple[Sequence[bytes], Session]:
        """The file's own records, unless they have changed or continue another file's."""
        weights, alone = self._repaired.weights, replace(self._options, path=None)
        with suppress(InspectorError, OSError):
            data = self._repaired.data or self._opened.as_read()
            if read_session(data, alone).parts == weights.session.parts:
                return load_document(data).records, weights.session
        sizes = list(accumulate(weights.tokens, initial=weights.overhead))
        unchanged = Rewrite({}, None, sizes, weights.calibration.scale, INTERIM_ID)
        data = weights.session.source.write(unchanged).data
        return load_document(data).records, read_session(data, self._options)

    @cached_property
    def haystack(self) -> Haystack:
        """With what a repair leaves out, so that a repair loses no redaction."""
        records = self._basis[0]
        if self._repaired.data:
            with suppress(InspectorError, OSError):
                records = load_document(self._opened.as_read()).records
        shown = (part.text for part in self._repaired.weights.session.parts)
        return Haystack(map(parse, records), shown)

    def values_of(self, redactions: Iterable[Redaction]) -> dict[Redaction, str]:
        """Leaves out those that a change of the source has lost, or made impossible."""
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
        records, before = self._basis
        scrubber = Scrubber(values)
        scrub = JsonScrubber(scrubber).record
        data = "\n".join(scrub(record.decode()) for record in records).encode() + b"\n"
        try:
            session = read_session(data, self._options, progress)
        except InspectorError:
            raise StructureError from None
        _check(before, session, scrubber)
        session = replace(session, warnings=weights.session.warnings)
        clean = Weights(session, weights.scales, weights.calibration, weights.overhead)
        self._last = frozenset(values), clean
        self._cleanable.add(frozenset(values))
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
