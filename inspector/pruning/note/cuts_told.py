"""Keeps the note's "What was cut" to the kinds of cut that the copy still shows."""

from collections import Counter
from collections.abc import Iterable

from inspector.pruning.note.entries import GrowingNote, NoteEntry, Section


class CutsTold:
    """Withdraws a line once deeper cuts have taken every part that it explains."""

    def __init__(self, note: GrowingNote, earlier: Iterable[NoteEntry]) -> None:
        self._note = note
        self._lines_of: dict[int, set[str]] = {}
        self._parts_explained = Counter[str]()
        # Nothing says which parts the lines of an earlier note explain.
        self._lasting = {entry.text for entry in earlier if entry.section is Section.CUTS}

    def tell(self, line: str, shortened: Iterable[int], replaced: Iterable[int]) -> None:
        """Adds the line for some cuts. Nothing of the `replaced` parts' text is left."""
        outdone: list[str] = []
        for part in replaced:
            outdone += self._lines_of.pop(part, ())
            self._explain(part, line)
        for part in shortened:
            self._explain(part, line)
        self._note.add([NoteEntry(Section.CUTS, line)])
        for earlier in outdone:
            self._parts_explained[earlier] -= 1
            if not self._parts_explained[earlier] and earlier not in self._lasting:
                self._note.withdraw(NoteEntry(Section.CUTS, earlier))

    def _explain(self, part: int, line: str) -> None:
        lines = self._lines_of.setdefault(part, set())
        self._parts_explained[line] += line not in lines
        lines.add(line)
