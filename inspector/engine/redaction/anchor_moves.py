"""Keeps pins and edits on their messages when redaction changes the text under them."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from inspector.engine.redaction.json_text import JsonScrubber, nested_json
from inspector.model.part import Part
from inspector.model.session import Session
from inspector.pruning.choices.anchors import Anchor, Span, anchor_on, anchors_on, find_part
from inspector.pruning.choices.edits import ExactAnchor, part_at, place_of
from inspector.pruning.choices.pin_rules import Rule, parts_under
from inspector.pruning.choices.pins import Pin
from inspector.pruning.choices.redactions import MARK, Scrubber
from inspector.pruning.session_choices import Choices


class RedactedPair(NamedTuple):
    """A session with some values redacted, beside the same parts with none."""

    shown: Session
    unredacted: Session
    scrubber: Scrubber


# Every move of the budget slider passes through `without_values`.
_scrubber_for = lru_cache(maxsize=1)(Scrubber)


def without_values(choices: Choices, values: tuple[str, ...]) -> Choices:
    """Takes the values out of all that was typed: notes, rules, rewrites and summaries."""
    if not (values and choices.redactions):
        return choices
    scrubber = _scrubber_for(values)

    def clean(text: str | None) -> str | None:
        if text and nested_json(text) is not None:
            text = JsonScrubber(scrubber).nested(text)
        return text and scrubber.scrub(text)

    def clean_rule(rule: Rule | None) -> Rule | None:
        if rule is None or not _spells(rule, scrubber):
            return rule
        return Rule(by="pattern", value=re.escape(MARK))

    pins = (
        pin.model_copy(update={"note": clean(pin.note), "rule": clean_rule(pin.rule)})
        for pin in choices.pins
    )
    return choices.but(
        pins=tuple(pins),
        edits=tuple(edit.model_copy(update={"text": clean(edit.text)}) for edit in choices.edits),
        summaries=tuple(s.model_copy(update={"text": clean(s.text)}) for s in choices.summaries),
    )


def _spells(rule: Rule, scrubber: Scrubber) -> bool:
    """Whether a rule spells a redacted value.

    A pattern may spell a value in another case, with backslashes, or as `a[.]b`.
    """
    bare = re.sub(r"\\(.)|\[(.)\]", r"\1\2", rule.value).lower()
    return scrubber.holds(rule.value) or any(form.lower() in bare for form in scrubber.forms)


def followed(choices: Choices, old: RedactedPair, new: RedactedPair) -> Choices:
    """Moves each anchor from its part in `old` to the same part in `new`.

    What finds no part stays as it is, so that it is still reported.
    """
    move = _Move(old, new)
    edits = (edit.model_copy(update={"anchor": move.place(edit.anchor)}) for edit in choices.edits)
    summaries = (
        summary.model_copy(update={"anchors": tuple(map(move.place, summary.anchors))})
        for summary in choices.summaries
    )
    return choices.but(
        pins=tuple(moved for pin in choices.pins for moved in move.pins(pin)),
        edits=tuple(edits),
        summaries=tuple(summaries),
        ends_after=move.place(choices.ends_after) if choices.ends_after else None,
    )


class _Move(NamedTuple):
    old: RedactedPair
    new: RedactedPair

    def part(self, part: Part | None) -> Part | None:
        if part and self.old.unredacted is not self.new.unredacted:
            part = find_part(self.new.unredacted, anchor_on(self.old.unredacted.parts[part.index]))
        return self.new.shown.parts[part.index] if part else None

    def anchor(self, anchor: Anchor) -> Anchor:
        part = self.part(find_part(self.old.shown, anchor))
        return anchor_on(part) if part and part.digest != anchor.digest else anchor

    def place(self, place: ExactAnchor) -> ExactAnchor:
        part = self.part(part_at(self.old.shown, place))
        return place_of(self.new.shown, part) if part else place

    def pins(self, pin: Pin) -> Iterator[Pin]:
        if pin.rule:
            yield from self._rule_pins(pin, pin.rule)
        elif pin.passage:
            yield self._passage_pin(pin, pin.passage)
        else:
            yield pin.model_copy(update={"anchors": tuple(map(self.anchor, pin.anchors))})

    def _rule_pins(self, pin: Pin, rule: Rule) -> Iterator[Pin]:
        """Keeps a rule, and pins by name what it can no longer see."""
        seen: set[int] = set()
        if not _spells(rule, self.new.scrubber):
            seen = {part.index for part in parts_under(self.new.shown, rule)}
            yield pin
        held = map(self.part, parts_under(self.old.shown, rule))
        if unseen := [part for part in held if part and part.index not in seen]:
            yield Pin(kind=pin.kind, anchors=anchors_on(unseen))

    def _passage_pin(self, pin: Pin, span: Span) -> Pin:
        before = find_part(self.old.shown, pin.anchors[0])
        after = self.part(before)
        if before is None or after is None or before.text == after.text:
            return pin
        whole = self.old.unredacted.parts[before.index].text
        outward = _hidden(whole, self.old.scrubber)
        inward = [(mark, value) for value, mark in _hidden(whole, self.new.scrubber)]
        start = _mapped(_mapped(span.start, outward, is_end=False), inward, is_end=False)
        end = _mapped(_mapped(span.end, outward, is_end=True), inward, is_end=True)
        is_exact = (self.old.scrubber.scrub(whole), self.new.scrubber.scrub(whole)) == (
            before.text,
            after.text,
        )
        if not is_exact:
            # A reader clipped or respelt the text, so positions tell nothing; its words may.
            words = self.new.scrubber.scrub(before.text[span.start : span.end])
            start = after.text.find(words)
            start, end = (start, start + len(words)) if start >= 0 else (0, len(after.text))
        moved = {"anchors": (anchor_on(after),), "passage": Span(start=start, end=end)}
        return pin.model_copy(update=moved)


def _hidden(text: str, scrubber: Scrubber) -> list[tuple[range, range]]:
    """Where each value stands in the text, and where its mark does in the scrubbed text."""
    pairs, shift = [], 0
    for start, end in scrubber.spans(text):
        pairs.append((range(start, end), range(start + shift, start + shift + len(MARK))))
        shift += len(MARK) - (end - start)
    return pairs


def _mapped(position: int, pairs: list[tuple[range, range]], *, is_end: bool) -> int:
    """Maps a position from the second range of each pair to the first, or to its edge."""
    shift = 0
    for target, source in pairs:
        if position <= source.start:
            break
        if position < source.stop:
            return target.stop if is_end else target.start
        shift = target.stop - source.stop
    return position + shift
