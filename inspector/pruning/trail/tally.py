"""Words a trail line, and reads one back so that a later pruning can join or shorten it.

A line is `[pruned: COUNTS: VERB NAME, NAME (OUTCOME); VERB NAME; and more; ref REF]`, and is a
stored format.
"""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from inspector.model.labels import brief_path, gist, one_line, target_of
from inspector.model.layers import Layer
from inspector.model.part import OUTPUT_KINDS, Action, Kind, Part, Purpose, ToolUse
from inspector.model.session import Session
from inspector.pruning.text.command_gist import clipped, command_gist
from inspector.pruning.text.outcomes import (
    COMMAND_CHARS,
    has_failed,
    has_lasting_effect,
    is_a_look,
)

MOST_DEEDS = 12
_NAME_CHARS = 60
_MOST_FILES_OF_A_CALL = 4
_MORE = "and more"


class Verb(StrEnum):
    """What a call did, in the order in which a line tells them."""

    READ = "read"
    SEARCHED = "searched"
    DELEGATED = "delegated"
    ASKED = "asked"
    USED = "used"
    EDITED = "edited"
    RAN = "ran"
    RELOAD = "load again before relying on"


class DeedResult(StrEnum):
    DONE = ""
    MENDED = " (failed at first)"
    FAILED = " (failed)"
    REFUSED = " (refused)"


class Deed(NamedTuple):
    verb: Verb
    name: str


_VERBS = {
    Action.READ: Verb.READ,
    Action.WRITE: Verb.EDITED,
    Action.RUN: Verb.RAN,
    Action.SEARCH: Verb.SEARCHED,
    Action.SUBAGENT: Verb.DELEGATED,
    Action.QUESTION: Verb.ASKED,
}
_VERB_ORDER, _RELOAD = list(Verb), Verb.RELOAD
_TELLING = {Verb.RELOAD: 9, Verb.EDITED: 4, Verb.DELEGATED: 3, Verb.RAN: 2, Verb.READ: 2}
_TELLING_OUTCOMES = {DeedResult.REFUSED: 8, DeedResult.FAILED: 3}
_PLURALS = {
    "call": "calls",
    "prompt": "prompts",
    "reply": "replies",
    "report": "reports",
    "instruction": "instructions",
    "failed": "failed",
    "refused": "refused",
}
_SINGULARS = {plural: singular for singular, plural in _PLURALS.items()}
_COUNTED_OUTCOMES = {
    "failed": (DeedResult.FAILED, DeedResult.MENDED),
    "refused": (DeedResult.REFUSED,),
}
_BRACKETED = re.compile(r"\[[^\[\]]*\]")
_REF = re.compile(r"; ref \w+\Z")
_BETWEEN_DEEDS = re.compile("[,;] ")
_COUNT = re.compile(r"(\d[\d,]{0,12}) ([a-z]+)")


@dataclass(slots=True)
class Tally:
    """What a run of dropped parts held. Its size is bounded, however long the run."""

    counts: Counter[str] = field(default_factory=Counter)
    deeds: dict[Deed, tuple[int, DeedResult]] = field(default_factory=dict)
    """For each, the index of the part that last did it, and how that went."""
    is_partial: bool = False

    def add(self, session: Session, part: Part) -> None:
        """Takes in one dropped part. A result is told by its call."""
        if part.kind in OUTPUT_KINDS and part.purpose is None:
            return
        if part.purpose is Purpose.TRAIL:
            self.join(_parsed(part))
        elif part.kind is Kind.TOOL_CALL and part.tool:
            self._add_call(session, part, part.tool)
        elif part.kind is Kind.USER:
            self.counts["prompt"] += 1
        elif part.purpose is Purpose.REPORT:
            self.counts["report"] += 1
        elif session.layers[part.index] is Layer.ANSWER and part.kind is Kind.ASSISTANT:
            self.counts["reply"] += 1
        elif session.layers[part.index] is Layer.INSTRUCTIONS and part.kind is Kind.INJECTED:
            self.counts["instruction"] += 1
            self._note(Deed(Verb.RELOAD, _name(gist(part.text, 200))), part.index, DeedResult.DONE)

    def _add_call(self, session: Session, call: Part, tool: ToolUse) -> None:
        pair, outcome = session.pair_of(call), DeedResult.DONE
        if any(part.refused for part in pair):
            outcome = DeedResult.REFUSED
        elif any(map(has_failed, pair[1:])):
            outcome = DeedResult.FAILED
        self.counts["call"] += 1
        if outcome:
            self.counts[outcome.strip(" ()")] += 1
        is_instruction = session.layers[call.index] is Layer.INSTRUCTIONS
        for deed in _deeds_of(tool, session.working_folder, is_instruction, outcome):
            self._note(deed, call.index, outcome)

    def join(self, other: "Tally") -> None:
        if not other.counts:
            return
        self.counts.update(other.counts)
        self.is_partial |= other.is_partial
        for deed, (index, outcome) in other.deeds.items():
            self._note(deed, index, outcome)

    def _note(self, deed: Deed, index: int, outcome: DeedResult) -> None:
        if deed not in self.deeds:
            self.deeds[deed] = index, outcome
            return
        earlier, later = sorted((self.deeds[deed], (index, outcome)))
        is_mended = not later[1] and earlier[1] in _COUNTED_OUTCOMES["failed"]
        self.deeds[deed] = (later[0], DeedResult.MENDED) if is_mended else later

    def line(self, most_deeds: int, ref: str | None) -> str | None:
        """Words the line, or gives None when nothing went that needs a mark.

        It forgets the deeds that no line has room for.
        """
        if not self.counts:
            return None
        ranked = shown = list(self.deeds)
        if len(ranked) > min(most_deeds, MOST_DEEDS):
            ranked.sort(key=self._importance, reverse=True)
            if len(ranked) > MOST_DEEDS:
                self.deeds = {deed: self.deeds[deed] for deed in ranked[:MOST_DEEDS]}
                self.is_partial = True
            shown = [
                deed
                for place, deed in enumerate(ranked[:MOST_DEEDS])
                if place < most_deeds or deed.verb is _RELOAD
            ]
        clauses = self._clauses(sorted(shown, key=self.deeds.__getitem__))
        if shown and (self.is_partial or len(shown) < len(ranked)):
            clauses.append(_MORE)
        told = f": {'; '.join(clauses)}" if clauses else ""
        return f"[pruned: {self._counts(shown)}{told}{f'; ref {ref}' if ref else ''}]"

    def _importance(self, deed: Deed) -> tuple[int, int]:
        index, outcome = self.deeds[deed]
        return _weight(deed, outcome), index

    def _clauses(self, shown: list[Deed]) -> list[str]:
        names: dict[Verb, list[str]] = {}
        for deed in shown:
            names.setdefault(deed.verb, []).append(deed.name + self.deeds[deed][1])
        return [f"{verb} {', '.join(names[verb])}" for verb in sorted(names, key=_VERB_ORDER.index)]

    def _counts(self, shown: list[Deed]) -> str:
        """The counts that open a line.

        Failures and refusals are counted unless the deeds show them all.
        """
        counts = self.counts
        may_be_evident = not counts.keys().isdisjoint(_COUNTED_OUTCOMES)
        evident = _outcome_counts(self.deeds[d][1] for d in shown) if may_be_evident else {}
        return ", ".join(
            f"{number:,} {noun if number == 1 else plural}"
            for noun, plural in _PLURALS.items()
            if (number := counts.get(noun)) and number != evident.get(noun)
        )


@lru_cache(maxsize=4096)
def _weight(deed: Deed, outcome: DeedResult) -> int:
    """How much it matters that a line names this deed."""
    if deed.verb is Verb.RAN and outcome is not DeedResult.REFUSED:
        if has_lasting_effect(deed.name):
            return _TELLING[Verb.EDITED]
        if is_a_look(deed.name):
            return 1
    return max(_TELLING.get(deed.verb, 0), _TELLING_OUTCOMES.get(outcome, 0))


def _outcome_counts(outcomes: Iterable[DeedResult]) -> Counter[str]:
    return Counter(
        n for each in outcomes for n, kinds in _COUNTED_OUTCOMES.items() if each in kinds
    )


def _deeds_of(
    tool: ToolUse, folder: str | None, is_instruction: bool, outcome: DeedResult
) -> list[Deed]:
    if is_instruction:
        return [Deed(Verb.RELOAD, _name(f"{tool.name} {_target_name(tool, folder)}"))]
    verb, files = (
        (Verb.EDITED, tool.changed_files) if tool.changed_files else (Verb.READ, tool.paths)
    )
    # A command that failed may have got no further than its first step.
    listed = () if outcome and tool.action is Action.RUN else files[:_MOST_FILES_OF_A_CALL]
    deeds = [Deed(verb, _name(brief_path(path, folder, _NAME_CHARS))) for path in listed]
    if tool.action is Action.RUN:
        command = target_of(tool, folder, COMMAND_CHARS)
        rest = command_gist(command, files if listed else (), _NAME_CHARS)
        deeds += [Deed(Verb.RAN, _name(rest))] if rest else []
    if deeds:
        return deeds
    target = _target_name(tool, folder)
    if target and tool.action in _VERBS:
        return [Deed(_VERBS[tool.action], target)]
    is_bookkeeping = tool.action in (Action.TODO, Action.PLAN)
    name = tool.name.rpartition("__")[2]
    return [Deed(Verb.USED, _name(name if is_bookkeeping else f"{name} {target}") or "a tool")]


def _target_name(tool: ToolUse, folder: str | None) -> str:
    return _name(target_of(tool, folder, _NAME_CHARS * 2))


def _name(text: str) -> str:
    """Makes a path or a command fit to stand in a line.

    Session text cannot end the mark, or pass for another of its clauses.
    """
    name = clipped(one_line(text, _NAME_CHARS * 2), _NAME_CHARS)
    name = name.replace("; ", ";").replace(", ", ",").rstrip(",;")
    unpaired = _BRACKETED.sub("", name)
    is_closed = "[" not in unpaired and "]" not in unpaired
    return name if is_closed else name.replace("[", "(").replace("]", ")")


def deeds_told_by(line: str) -> list[str]:
    """A line's words for each deed. They recur from one wording of the line to the next."""
    return _BETWEEN_DEEDS.split(_halves_of(line)[1])


def _halves_of(line: str) -> tuple[str, str]:
    """A line's counts and its deeds."""
    body = _REF.sub("", line.removeprefix("[pruned: ").removesuffix("]"))
    counts, _, told = body.partition(": ")
    return counts, told


def _parsed(line: Part) -> Tally:
    counts, told = _halves_of(line.text)
    tally = Tally(is_partial=not told or told.endswith(_MORE))
    for clause in told.split("; "):
        if verb := next((verb for verb in Verb if clause.startswith(f"{verb} ")), None):
            for name in clause.removeprefix(f"{verb} ").split(", "):
                outcome = next(each for each in reversed(DeedResult) if name.endswith(each))
                tally.deeds[Deed(verb, _name(name.removesuffix(outcome)))] = line.index, outcome
    tally.counts = _outcome_counts(outcome for _, outcome in tally.deeds.values())
    for number, word in _COUNT.findall(counts):
        if (noun := _SINGULARS.get(word, word)) in _PLURALS:
            tally.counts[noun] = int(number.replace(",", ""))
    return tally
