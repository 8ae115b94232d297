"""Where a context went: its tokens by tool, file, kind or message, heaviest first."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from inspector.analysis.turns import turn_outline
from inspector.analysis.usage.composition import OVERHEAD
from inspector.analysis.usage.fixed_overhead import OVERHEAD_NAME, UNRECORDED, section_title
from inspector.model.labels import (
    KIND_NAMES,
    compact_number,
    counted,
    describe,
    one_line,
    short_path,
)
from inspector.model.part import Action, Kind, Part
from inspector.model.session import Session
from inspector.pruning.plan import Plan
from inspector.tokens.weights import Weights

_NAME_CHARS = 200
_NOTE = "note"


class Grouping(StrEnum):
    TOOL = "tool"
    """Whatever is no tool's goes by its kind."""
    FILE = "file"
    """Leaves out whatever is about no file."""
    KIND = "kind"
    TURN = "turn"
    MESSAGE = "message"


@dataclass(frozen=True, slots=True)
class Context:
    """What one request holds."""

    session: Session
    tokens: Mapping[int, int]
    """By part index, in order."""
    overhead: int

    @property
    def total(self) -> int:
        return self.overhead + sum(self.tokens.values())


def present_context(weights: Weights) -> Context:
    tokens = {part.index: weights.tokens[part.index] for part in weights.session.live}
    return Context(weights.session, tokens, weights.overhead)


class Member(NamedTuple):
    part: Part
    position: int = 0
    among: int = 1
    """A call that names several files is shared out evenly between them."""

    def share_of(self, tokens: int) -> int:
        return (tokens + self.among - 1 - self.position) // self.among


@dataclass(slots=True)
class Group:
    key: str
    name: str
    category: str = OVERHEAD
    """The kind that weighs most in it."""
    tokens: int = 0
    members: list[Member] = field(default_factory=list)
    """Heaviest first."""
    calls: int = 0
    reads: int = 0
    """Counted for files only."""

    @property
    def indices(self) -> list[int]:
        return [member.part.index for member in self.members]

    @property
    def remark(self) -> str:
        if self.key == OVERHEAD:
            return "sent with every request"
        if self.key == _NOTE:
            return "added by pruning"
        if self.reads:
            writes = self.calls - self.reads
            return f"read {self.reads:,}×" + (f", written {writes:,}×" if writes else "")
        if self.key.startswith(Grouping.FILE):
            return f"written {self.calls:,}×"
        if self.key.startswith(Grouping.MESSAGE):
            return KIND_NAMES[self.members[0].part.kind].lower()
        return counted(self.calls, "call") if self.calls else counted(len(self.members), "message")

    def tokens_after(self, plan: Plan) -> int:
        if not self.members:
            return plan.note_tokens if self.key == _NOTE else self.tokens
        return sum(m.share_of(int(plan.tokens_in_place[m.part.index])) for m in self.members)


def groups_of(context: Context, grouping: Grouping, *, with_note: bool = False) -> list[Group]:
    """Divides a context into groups.

    `with_note` adds a group for the note that pruning writes, so that both sizes add up.
    """
    groups: dict[str, Group] = {}
    preamble = context.session.preamble
    for index in context.tokens:
        part = context.session.parts[index]
        names = list(_names(part, grouping, context.session))
        if index in preamble and grouping not in (Grouping.FILE, Grouping.MESSAGE):
            names = [(f"{OVERHEAD}:{preamble[index]}", section_title(preamble[index]))]
        for position, (key, name) in enumerate(names):
            group = groups.get(key) or groups.setdefault(key, Group(key, name))
            group.members.append(Member(part, position, len(names)))
    for group in groups.values():
        _add_up(group, context, counts_reads=grouping is Grouping.FILE)
    found = [group for group in groups.values() if group.tokens]
    if grouping is not Grouping.FILE:
        if context.overhead:
            is_split = not context.tokens.keys().isdisjoint(preamble)
            name = section_title(UNRECORDED) if is_split else OVERHEAD_NAME
            found.append(Group(OVERHEAD, name, tokens=context.overhead))
        if with_note:
            found.append(Group(_NOTE, "Context note", Kind.SUMMARY))
    return sorted(found, key=lambda group: -group.tokens)


def _add_up(group: Group, context: Context, *, counts_reads: bool) -> None:
    by_kind: Counter[str] = Counter()
    for member in group.members:
        part = member.part
        by_kind[part.kind] += member.share_of(context.tokens[part.index])
        if part.kind is Kind.TOOL_CALL and part.tool:
            group.calls += 1
            group.reads += counts_reads and part.tool.action is not Action.WRITE
    group.tokens = by_kind.total()
    if not group.key.startswith(OVERHEAD):
        group.category = by_kind.most_common(1)[0][0]
    group.members.sort(key=lambda member: -member.share_of(context.tokens[member.part.index]))


def _names(part: Part, grouping: Grouping, session: Session) -> Iterator[tuple[str, str]]:
    """The key and the name of each group that a part belongs to."""
    tool, folder = part.tool, session.working_folder
    if grouping is Grouping.TURN:
        yield _turn_of(part, session)
    elif grouping is Grouping.MESSAGE:
        yield f"{grouping}:{part.index}", f"#{part.number} {describe(part, folder)}"
    elif grouping is Grouping.FILE:
        paths = (short_path(path, folder) for path in tool.paths) if tool else ()
        for path in dict.fromkeys(path.removeprefix("./") for path in paths):
            yield f"{grouping}:{path}", one_line(path, _NAME_CHARS)
    elif grouping is Grouping.TOOL and tool:
        yield f"{grouping}:{tool.name}", one_line(tool.name, _NAME_CHARS)
    else:
        yield f"{Grouping.KIND}:{part.kind}", KIND_NAMES[part.kind]


def _turn_of(part: Part, session: Session) -> tuple[str, str]:
    """A past request may hold what has left the context since, and has no turn any more."""
    if not part.live:
        return f"{Grouping.TURN}:history", "No longer in the context"
    outline = turn_outline(session)
    turn = outline.turns[outline.position_of(part.index)]
    return f"{Grouping.TURN}:{turn.number}", turn.label


def headline(groups: list[Group], grouping: Grouping, total: int) -> str:
    """What a newcomer should read first."""
    if not groups or not total:
        return "No tool reads or writes a file here." if grouping is Grouping.FILE else "Empty."
    if grouping is Grouping.FILE:
        held = sum(group.tokens for group in groups)
        text = f"{counted(len(groups), 'file')}: {held / total:.0%} of the context"
        if again := [group for group in groups if group.reads > 1]:
            most = max(again, key=lambda group: group.reads)
            name = most.name.rpartition("/")[2]
            text += f"; {len(again):,} read more than once, {name} {most.reads:,} times"
        return f"{text}."
    biggest = (
        f"{one_line(group.name, 32)} {compact_number(group.tokens)} ({group.tokens / total:.0%})"
        for group in groups[:3]
        if group.tokens
    )
    return f"Biggest: {' · '.join(biggest)}"
