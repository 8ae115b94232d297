"""What each row shows."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property

from inspector.gui.conversation.content.bodies import Bodies, Body, Section
from inspector.gui.conversation.content.folds import Folds
from inspector.gui.conversation.content.lines import Lines, divider
from inspector.gui.conversation.content.rows import SPOKEN, Rows, SentRows, Slot, index_of, slot_of
from inspector.gui.conversation.content.strips import Line, Strip, Text, Words
from inspector.gui.search.finder import finder_of
from inspector.gui.state.fates import Outcome, fate_of, passages_in
from inspector.gui.state.workspace import Workspace
from inspector.gui.turns.selection import states_of
from inspector.gui.widgets.theme import theme
from inspector.model import Action, Kind, Layer, Part
from inspector.model.labels import KIND_NAMES, compact_number, one_line
from inspector.pruning import NO_CUT, NOTE

_TITLE_CHARS = 200
_MOST_PROMPT_PIECES, _MOST_REPLY_PIECES = 2, 10
_MOST_SPOKEN_STRIPS = 12
_MOST_QUOTED_CHARS = 400


class Frame(Enum):
    NONE = auto()
    PROMPT = auto()
    PANEL = auto()
    """Around what an open line holds."""
    CUT = auto()


@dataclass(eq=False)
class Card:
    """A row's strips. A cut adds none ahead of a text, so a strip's number is a place to hold."""

    sections: list[Section]
    frame: Frame = Frame.NONE
    parts: Sequence[Part] = ()
    is_open: bool | None = None
    """None if there is nothing to open."""
    is_spoken: bool = False
    is_lasting: bool = False
    """It is the last to be cut, as a prompt or an answer is."""
    is_in_run: bool = False
    hint: list[str] = field(default_factory=list)
    basis: object = None
    """What it shows of the plan, by which the next plan can tell whether it still serves."""

    def __len__(self) -> int:
        return self._length

    @cached_property
    def _length(self) -> int:
        return sum(map(len, self.sections))

    def __getitem__(self, number: int) -> Strip:
        for section in self.sections:
            if number < len(section):
                return section[number]
            number -= len(section)
        raise IndexError(number)

    @property
    def is_indented(self) -> bool:
        """Whether what it holds hangs under its first line."""
        return self.is_open is not None and not self.is_spoken

    @property
    def spoken(self) -> str:
        """What a screen reader says for it."""
        said = [KIND_NAMES[self.parts[0].kind]] if self.is_spoken else []
        for number in range(min(len(self), _MOST_SPOKEN_STRIPS)):
            if isinstance(strip := self[number], Line):
                said.append(strip.spoken)
            elif isinstance(strip, Text):
                said.append(strip.piece.text.text)
        return "\n".join(said)

    def body_of(self, part: Part) -> tuple[int, Body] | None:
        """A part's text, with the number of its first strip."""
        first = 0
        for section in self.sections:
            if isinstance(section, Body) and section.part is part:
                return first, section
            first += len(section)
        return None


def is_open_at_first(parts: Sequence[Part]) -> bool:
    """Whether a row holds something that the user gave, or that was addressed to them."""
    lead = parts[0]
    is_closing = lead.tool is not None and lead.tool.action is Action.FINISH
    is_attached = lead.media is not None and lead.media.is_raster and lead.tool is None
    return is_closing or is_attached or any(part.quotes_user for part in parts)


class Cards:
    """The cards of one set of rows, made as they are asked for."""

    def __init__(self, workspace: Workspace, rows: Rows, bodies: Bodies, folds: Folds) -> None:
        self._workspace, self._finder = workspace, finder_of(workspace)
        self.rows, self._plan, self._bodies = rows, rows.plan, bodies
        self._opened, self._shut, self._as_plain = folds.opened, folds.shut, folds.as_plain
        self._lines = Lines(workspace, rows, bodies)
        self._made: dict[int, Card] = {}

    def __getitem__(self, key: int) -> Card:
        if key not in self._made:
            self._made[key] = card = self._make(key)
            card.basis = self._basis_of(key)
        return self._made[key]

    def take_over(self, earlier: "Cards") -> None:
        """Takes the cards that a new plan or a pin has left as they were."""
        plan, before = self._plan, earlier._plan
        is_alike = plan.cascade.weights is before.cascade.weights
        if not is_alike or plan.replaced_note is not before.replaced_note:
            return
        for key, card in earlier._made.items():
            if card.basis is not None and key in self.rows and card.basis == self._basis_of(key):
                self._made[key] = card

    def _basis_of(self, key: int) -> object:
        """All that a row shows of the plan and the pins; None where that is not told quickly."""
        rows, plan, index = self.rows, self._plan, index_of(key)
        match slot_of(key):
            case Slot.PART:
                return list(map(self._basis_of_part, rows.parts_in(key))), rows.run_around(index)
            case Slot.RUN:
                indices = rows.indices_in(key)
                positions, cuts = plan.last_cut[indices].tolist(), plan.cascade.cuts
                return (
                    indices.tobytes(),
                    [cuts[at] for at in positions if at != NO_CUT],
                    [(plan.lines[at].text, plan.lines[at].tokens) for at in rows.lines_in(key)],
                    (rows.is_listed(key), plan.cascade.outline.end),
                )
            case Slot.HEADING:
                turn = rows.skeleton.turn_at(index)
                states = states_of(self._workspace, [turn])
                return self._lines.turn_sizes(turn), rows.is_gone(turn.head.index), states
        return None

    def _basis_of_part(self, part: Part) -> object:
        workspace, at = self._workspace, self._plan.last_cut.item(part.index)
        return (
            None if at == NO_CUT else self._plan.cascade.cuts[at],
            fate_of(workspace, part),
            passages_in(workspace, part),
            part.index in workspace.pinned,
        )

    def keep_only(self, keys: set[int]) -> None:
        self._made = {key: card for key, card in self._made.items() if key in keys}

    def _make(self, key: int) -> Card:
        is_sent = isinstance(self.rows, SentRows)
        match slot_of(key):
            case Slot.OVERHEAD:
                return self._overhead()
            case Slot.NOTE:
                return self._note(is_sent)
            case Slot.TRAIL:
                return self._trail(key, is_sent)
            case Slot.HEADING:
                return self._heading(key)
            case Slot.RUN:
                return self._run(key)
        parts = self.rows.parts_in(key)
        lead = parts[0]
        if is_sent:
            card = self._sent(lead)
        elif lead.kind in SPOKEN and not self.rows.is_gone(lead.index):
            card = self._spoken(lead)
        else:
            card = self._folding(parts)
        card.parts, card.is_in_run = parts, self.rows.run_around(lead.index) is not None
        card.is_lasting = self._plan.session.layers[lead.index] is not Layer.EVIDENCE
        return card

    def _heading(self, key: int) -> Card:
        turn = self.rows.skeleton.turn_at(index_of(key))
        return Card([[Strip(10), self._lines.heading(turn), Strip(2)]], hint=[turn.label])

    def _run(self, key: int) -> Card:
        line = self._lines.run(key)
        trail = (self._plan.lines[at].text for at in self.rows.lines_in(key))
        told = [self._bodies.remark(text) for text in trail]
        hint = [line.reason.text if line.reason else line.title]
        hint += ["The model reads the trail line in their place."] * bool(told)
        sections: list[Section] = [[Strip(3), line], *told, [Strip(8 if told else 3)]]
        frame = Frame.CUT if self.rows.is_gone(index_of(key)) else Frame.NONE
        return Card(sections, frame, is_open=line.is_open, hint=hint)

    def _spoken(self, part: Part) -> Card:
        body, is_prompt = self._body(part), part.kind is Kind.USER
        most = _MOST_PROMPT_PIECES if is_prompt else _MOST_REPLY_PIECES
        is_open = part.index in self._opened if len(body) > most else None
        status = self._lines.with_fate(Line(part=part), [part])
        more: list[Strip] = []
        if is_open is not None:
            size = f"{compact_number(self._workspace.weights.sizes[part.index])} tokens"
            title = "Show less" if is_open else f"Show all, {size}"
            more = [
                Line(
                    title=title,
                    is_open=is_open,
                    is_faint=True,
                    figures=self._lines.hits([part.index]),
                )
            ]
        if is_open is False:
            body = [body[0]]
        gap = Strip(10 if is_prompt else 6)
        sections = [[gap, status if status.reason else Strip()], body, [*more, gap]]
        frame = Frame.PROMPT if is_prompt else Frame.NONE
        return Card(sections, frame, is_open=is_open, is_spoken=True)

    def _folding(self, parts: Sequence[Part]) -> Card:
        lead, is_gone = parts[0], self.rows.is_gone(parts[0].index)
        is_open = lead.index in self._opened or (
            lead.index not in self._shut and not is_gone and is_open_at_first(parts)
        )
        line = self._lines.folding(parts, is_open)
        sections: list[Section] = [[line]]
        for part in parts if is_open else ():
            sections += [[divider(part) if part is not lead else Strip(4)]]
            sections += [self._why_cut(part, parts), self._body(part)]
        if is_open:
            sections.append([Strip(10)])
        elif found := next((part for part in parts if self._finder.hit_counts[part.index]), None):
            [hit, *_] = self._finder.stretches_in(found, 0, len(found.text))
            sections += [self._bodies.excerpt(found, hit), [Strip(4)]]
        return Card(sections, Frame.PANEL if is_open else Frame.NONE, is_open=is_open)

    def _why_cut(self, part: Part, parts: Sequence[Part]) -> Section:
        """The whole reason for a cut, once for a row that goes as one."""
        fate, left = fate_of(self._workspace, part), self._plan.text_of(part)
        is_told = part is not parts[0] and self.rows.is_gone(parts[0].index)
        if fate.outcome is not Outcome.CUT or is_told:
            return [Strip()]
        is_quoted = (
            left and len(left) <= _MOST_QUOTED_CHARS and not self._bodies.cut_from(part, left)
        )
        return self._bodies.remark(fate.reason + f" The model reads: {left}" * bool(is_quoted))

    def _body(self, part: Part) -> Section:
        if part is self._as_plain:
            return self._bodies.plain(part, part.text)
        return self._bodies.rendered(part)

    def _note(self, is_sent: bool) -> Card:
        is_open = is_sent or NOTE in self._opened
        line = Line(
            "user" if is_sent else "Context note",
            "the context note" if is_sent else "what the copy tells the model about the cuts",
            None if is_sent else Words("note-text-outline", theme().muted),
            is_open=None if is_sent else is_open,
            figures=[Words(f"+{compact_number(self._plan.note_tokens)}", theme().muted)],
            is_faint=not is_sent,
        )
        sections: list[Section] = [[Strip(3), line], [Strip(8 if is_open else 3)]]
        if is_open and (note := self._plan.note):
            sections.insert(1, self._bodies.added(note.text))
        return Card(sections, Frame.CUT, is_open=line.is_open)

    def _trail(self, key: int, is_sent: bool) -> Card:
        sections: list[Section] = [[Strip(3)]]
        for at in self.rows.lines_in(key):
            trail_line = self._plan.lines[at]
            size = Words(f"+{compact_number(trail_line.tokens)}", theme().muted)
            names = ("user", "a trail line") if is_sent else ("Trail line", "")
            sections.append([Line(*names, figures=[size], is_faint=not is_sent)])
            sections.append(
                (self._bodies.added if is_sent else self._bodies.remark)(trail_line.text)
            )
        return Card([*sections, [Strip(8)]], Frame.CUT)

    def _overhead(self) -> Card:
        size = Words(f"~{compact_number(self._workspace.weights.overhead)}", theme().muted)
        about = "the agent sends this too, but the file does not hold it"
        return Card([[Line("Fixed overhead", about, figures=[size], is_faint=True), Strip(4)]])

    def _sent(self, part: Part) -> Card:
        kind = KIND_NAMES[part.kind].lower() if part.kind not in SPOKEN else ""
        about = one_line(f"{kind} {part.tool.name if part.tool else ''}", _TITLE_CHARS)
        line = Line(one_line(part.role, 40), about, is_ruled=True, part=part)
        text = self._plan.text_of(part) or ""
        is_whole = text == part.text
        is_shown_as_ever = is_whole and (part.media or not text)
        body = self._bodies.rendered(part) if is_shown_as_ever else self._bodies.plain(part, text)
        sections = [[Strip(2), self._lines.with_fate(line, [part])], body, [Strip(8)]]
        frame = Frame.PROMPT if part.kind is Kind.USER else Frame.NONE
        return Card(sections, frame, is_spoken=part.kind in SPOKEN)
