"""What each row shows."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

import numpy as np

from inspector.analysis.turns import TurnState
from inspector.gui.conversation.bodies import Bodies, Body, Section
from inspector.gui.conversation.folds import Folds
from inspector.gui.conversation.rows import SPOKEN, Ints, Rows, SentRows, Slot, index_of, slot_of
from inspector.gui.conversation.strips import Button, Line, Strip, Text, Words
from inspector.gui.detail.blocks import Look
from inspector.gui.search.finder import finder_of
from inspector.gui.state.fates import Outcome, fate_of
from inspector.gui.state.workspace import Workspace
from inspector.gui.turns.selection import Verb, states_of
from inspector.gui.widgets.badges import VETO
from inspector.gui.widgets.theme import theme
from inspector.model import Action, Kind, Layer, Part
from inspector.model.labels import KIND_NAMES, compact_number, counted, describe, gist, one_line
from inspector.pruning import NO_CUT, NOTE

_TITLE_CHARS = 200
_MOST_PROMPT_PIECES, _MOST_REPLY_PIECES = 2, 10
_MOST_SAMPLED_CUTS, _MOST_SPOKEN_STRIPS = 50, 12
_MOST_QUOTED_CHARS = 400
_CALL_SIGNS = {
    Action.READ: "file-document-outline",
    Action.WRITE: "pencil-outline",
    Action.RUN: "console",
    Action.SEARCH: "magnify",
    Action.QUESTION: "help-circle-outline",
    Action.PLAN: "map-outline",
    Action.TODO: "format-list-checks",
    Action.SKILL: "book-open-outline",
    Action.SUBAGENT: "source-branch",
}
_KIND_SIGNS = {
    Kind.SYSTEM: "cog-outline",
    Kind.USER: "account-outline",
    Kind.INJECTED: "import",
    Kind.ASSISTANT: "message-text-outline",
    Kind.REASONING: "thought-bubble-outline",
    Kind.MEDIA: "image-outline",
    Kind.SUMMARY: "text-box-outline",
}
# Each of these three runs the action that has its text as the property `recovers`.
_KEEP = Button("Keep", "Keep it whole, and see what goes in its place (K)")
_RESTORE = Button("Restore", "Take back your edit")
_PIN = Button("Pin", "Quote it word for word in the context note (P)", is_quiet=True)
_TURN_BUTTONS = (
    Button(Verb.KEEP, "Keep this turn whole", is_quiet=True),
    Button(Verb.REDUCE, "Reduce this turn to its prompt and its answer", is_quiet=True),
    Button(Verb.SUMMARISE, "Replace this turn by a summary", is_quiet=True),
    Button(Verb.DROP, "Drop this turn", is_quiet=True),
)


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

    def __len__(self) -> int:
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
    is_attached = lead.kind is Kind.MEDIA and lead.tool is None
    return is_closing or is_attached or any(part.quotes_user for part in parts)


class Cards:
    """The cards of one set of rows, made as they are asked for."""

    def __init__(self, workspace: Workspace, rows: Rows, bodies: Bodies, folds: Folds) -> None:
        self._workspace, self._finder = workspace, finder_of(workspace)
        self.rows, self._plan, self._bodies = rows, rows.plan, bodies
        self._opened, self._shut, self._as_plain = folds.opened, folds.shut, folds.as_plain
        self._made: dict[int, Card] = {}

    def __getitem__(self, key: int) -> Card:
        if key not in self._made:
            self._made[key] = self._make(key)
        return self._made[key]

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
        [state] = states_of(self._workspace, [turn])
        span = slice(turn.span.start, turn.span.stop)
        before = int(self._plan.cascade.original_tokens[span].sum())
        line = Line(f"Turn {turn.number}", is_faint=True, is_ruled=True)
        if self.rows.is_gone(turn.head.index):
            line.title = turn.title
        line.figures = [_sizes(before, int(self._plan.tokens_in_place[span].sum()))]
        line.buttons = list(_TURN_BUTTONS)
        if state.is_cut or state is TurnState.KEPT:
            line.figures.insert(0, Words(state.value, theme().accent))
            line.buttons = [_RESTORE]
        return Card([[Strip(10), line, Strip(2)]], hint=[turn.label])

    def _spoken(self, part: Part) -> Card:
        body, is_prompt = self._body(part), part.kind is Kind.USER
        most = _MOST_PROMPT_PIECES if is_prompt else _MOST_REPLY_PIECES
        is_open = part.index in self._opened if len(body) > most else None
        status = self._with_fate(Line(part=part), [part])
        if status.buttons:
            status.sign = Words("content-cut" if part.live else "history", theme().muted)
        more: list[Strip] = []
        if is_open is not None:
            size = f"{compact_number(self._workspace.weights.sizes[part.index])} tokens"
            title = "Show less" if is_open else f"Show all, {size}"
            more = [Line(title=title, is_open=is_open, is_faint=True, figures=self._hits([part]))]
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
        line = self._with_fate(self._line_for(parts), parts)
        line.is_open, line.is_faint = is_open, is_gone or not lead.live or lead.tool is None
        line.figures[:0] = self._hits(parts)
        sections: list[Section] = [[line]]
        for part in parts if is_open else ():
            sections += [[self._divider(part) if part is not lead else Strip(4)]]
            sections += [self._why_cut(part, parts), self._body(part)]
        if is_open:
            sections.append([Strip(10)])
        elif found := next((part for part in parts if self._finder.hit_counts[part.index]), None):
            [hit, *_] = self._finder.stretches_in(found, 0, len(found.text))
            sections += [self._bodies.excerpt(found, hit), [Strip(4)]]
        return Card(sections, Frame.PANEL if is_open else Frame.NONE, is_open=is_open)

    def _line_for(self, parts: Sequence[Part]) -> Line:
        lead, colours = parts[0], theme()
        about = describe(lead, self._plan.session.working_folder, _TITLE_CHARS)
        if lead.kind is not Kind.TOOL_CALL or lead.tool is None:
            sign = Words(_KIND_SIGNS.get(lead.kind, "code-braces"), colours.muted)
            title = about if lead.text.strip() or lead.kind is not Kind.REASONING else "hidden"
            return Line(KIND_NAMES[lead.kind], title, sign)
        name = one_line(lead.tool.name, _TITLE_CHARS)
        sign = Words(_CALL_SIGNS.get(lead.tool.action, "wrench-outline"), colours.accent)
        line = Line(name, about.removeprefix(name).strip() or gist(lead.text, _TITLE_CHARS), sign)
        if any(part.kind is Kind.ERROR or part.refused for part in parts):
            line.sign = Words(sign.text, colours.bad)
            line.figures = [Words("refused" if parts[-1].refused else "failed", colours.bad)]
        return line

    def _divider(self, part: Part) -> Line:
        name = "Result" if part.kind is Kind.TOOL_RESULT else KIND_NAMES[part.kind]
        name = "Your answer" if part.quotes_user else name
        return Line(title=name, is_faint=True, is_ruled=True, part=part)

    def _why_cut(self, part: Part, parts: Sequence[Part]) -> Section:
        """The whole reason for a cut, once for a row that goes as one."""
        fate, left = fate_of(self._workspace, part), self._plan.text_of(part)
        is_told = part is not parts[0] and self.rows.is_gone(parts[0].index)
        if fate.outcome is not Outcome.CUT or is_told:
            return [Strip()]
        is_quoted = left and len(left) <= _MOST_QUOTED_CHARS
        return self._bodies.remark(fate.reason + f" The model reads: {left}" * bool(is_quoted))

    def _body(self, part: Part) -> Section:
        if part is self._as_plain:
            return self._bodies.plain(part, part.text)
        return self._bodies.rendered(part)

    def _hits(self, parts: Sequence[Part] | Ints) -> list[Words]:
        indices = parts if isinstance(parts, np.ndarray) else [part.index for part in parts]
        hits = int(self._finder.hit_counts[indices].sum())
        return [Words(counted(hits, "hit"), theme().warning)] if hits else []

    def _with_fate(self, line: Line, parts: Sequence[Part]) -> Line:
        """Adds the sizes to a line, and for what is cut, the reason and the way to keep it."""
        plan, colours, sizes = self._plan, theme(), self._workspace.weights.sizes
        before = sum(sizes[part.index] for part in parts)
        after = sum(int(plan.part_tokens[part.index]) for part in parts)
        heaviest_first = sorted(parts, key=lambda part: -sizes[part.index])
        fates = [(fate_of(self._workspace, part), part) for part in heaviest_first]
        fate, part = next((each for each in fates if each[0].outcome is Outcome.CUT), fates[0])
        line.figures.append(_sizes(before, after if part.live else before))
        if fate.outcome is Outcome.CUT and (cuts := plan.cuts_of(part)):
            line.reason = Words(one_line(f"{fate.word}: {cuts[-1].reason}", 200), colours.warning)
            line.buttons = [_RESTORE if cuts[-1].stage.is_users else _KEEP]
            if self.rows.is_gone(parts[0].index):
                line.reason = line.reason._replace(colour=colours.muted)
        elif fate.outcome is Outcome.HISTORY:
            line.reason, line.buttons = Words(fate.word, colours.muted), [_PIN]
        elif fate.stage == VETO:
            line.reason = Words(fate.word, colours.good)
            line.buttons = [_RESTORE._replace(is_quiet=True)]
        elif fate.outcome is Outcome.CUT or not part.live:
            line.reason = Words(fate.word, colours.muted)
        return line

    def _run(self, key: int) -> Card:
        plan, colours, parts = self._plan, theme(), self._plan.session.parts
        leads, indices = self.rows.leads_in(key), self.rows.indices_in(key)
        lines = [plan.lines[at] for at in self.rows.lines_in(key)]
        tokens = plan.cascade.original_tokens[indices]
        heaviest = indices[np.argsort(-tokens, kind="stable")[:_MOST_SAMPLED_CUTS]]
        positions = plan.last_cut[heaviest]
        cuts = [plan.cascade.cuts[at] for at in positions[positions != NO_CUT].tolist()]
        calls = int(self.rows.skeleton.is_call[leads].sum())
        what = counted(calls, "call") if calls else counted(len(leads), "message")
        word = fate_of(self._workspace, parts[heaviest[0]]).word
        reasons = [words for words, _ in Counter(cut.reason.words for cut in cuts).most_common(3)]
        button = _RESTORE if all(cut.stage.is_users for cut in cuts) else _KEEP
        line = Line(
            f"{what} {word}",
            sign=Words("content-cut", colours.warning),
            is_open=self.rows.is_listed(key),
            reason=Words(one_line("; ".join(reasons), 200), colours.muted),
            figures=[*self._hits(indices), _sizes(tokens.sum(), sum(n.tokens for n in lines))],
            buttons=[button],
            is_faint=True,
        )
        told = [self._bodies.added(each.text, Look.FIELD) for each in lines]
        hint = [*(f"{reason[0].upper()}{reason[1:]}." for reason in reasons)]
        hint += ["The model reads the trail line in their place."] * bool(lines)
        sections: list[Section] = [[Strip(3), line], *told, [Strip(8 if told else 3)]]
        return Card(sections, Frame.CUT, is_open=line.is_open, hint=hint)

    def _note(self, is_sent: bool) -> Card:
        is_open = is_sent or NOTE in self._opened
        line = Line(
            "user" if is_sent else "Context note",
            "the context note" if is_sent else "what the copy tells the model about the cuts",
            None if is_sent else Words("note-text-outline", theme().warning),
            is_open=None if is_sent else is_open,
            figures=[Words(f"+{compact_number(self._plan.note_tokens)}", theme().muted)],
            is_faint=True,
        )
        sections: list[Section] = [[Strip(3), line], [Strip(8 if is_open else 3)]]
        if is_open and (note := self._plan.note):
            sections.insert(1, self._bodies.added(note.text, Look.CODE))
        return Card(sections, Frame.CUT, is_open=line.is_open)

    def _trail(self, key: int, is_sent: bool) -> Card:
        sections: list[Section] = [[Strip(3)]]
        for at in self.rows.lines_in(key):
            trail_line = self._plan.lines[at]
            size = Words(f"+{compact_number(trail_line.tokens)}", theme().muted)
            names = ("user", "a trail line") if is_sent else ("Trail line", "")
            sections.append([Line(*names, figures=[size], is_faint=True)])
            sections.append(self._bodies.added(trail_line.text, Look.CODE))
        return Card([*sections, [Strip(8)]], Frame.CUT)

    def _overhead(self) -> Card:
        size = Words(f"~{compact_number(self._workspace.weights.overhead)}", theme().muted)
        about = "the agent sends this too, but the file does not hold it"
        return Card([[Line("Fixed overhead", about, figures=[size], is_faint=True), Strip(4)]])

    def _sent(self, part: Part) -> Card:
        kind = KIND_NAMES[part.kind].lower() if part.kind not in SPOKEN else ""
        about = one_line(f"{kind} {part.tool.name if part.tool else ''}", _TITLE_CHARS)
        line = Line(one_line(part.role, 40), about, is_faint=True, is_ruled=True, part=part)
        text = self._plan.text_of(part) or ""
        is_whole = text == part.text
        is_shown_as_ever = is_whole and (part.media or not text)
        body = self._bodies.rendered(part) if is_shown_as_ever else self._bodies.plain(part, text)
        sections = [[Strip(2), self._with_fate(line, [part])], body, [Strip(8)]]
        frame = Frame.PROMPT if part.kind is Kind.USER else Frame.NONE
        return Card(sections, frame, is_spoken=part.kind in SPOKEN)


def _sizes(before: int, after: int) -> Words:
    change = "" if after == before else f" → {compact_number(after)}"
    return Words(f"{compact_number(before)}{change}", theme().muted)
