"""Words the one-line rows: what each is, its size, and why it is cut."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from inspector.analysis.turns import OutlinedTurn, TurnState
from inspector.gui.conversation.content.bodies import Bodies
from inspector.gui.conversation.content.rows import Ints, Lot, Rows, index_of
from inspector.gui.conversation.content.strips import Button, Line, Words
from inspector.gui.messages.menu import GO_TO_CAUSE
from inspector.gui.search.finder import finder_of
from inspector.gui.state.fates import Outcome, fate_of
from inspector.gui.state.workspace import Workspace
from inspector.gui.turns.selection import Verb, states_of
from inspector.gui.widgets.badges import VETO
from inspector.gui.widgets.theme import theme
from inspector.model import Action, Kind, Part, Purpose
from inspector.model.labels import (
    KIND_NAMES,
    compact_number,
    counted,
    describe,
    gist,
    one_line,
    plain_title,
)
from inspector.pruning import NO_CUT, Cut, user_cuts

_CHARS = 200
_MOST_SAMPLED_CUTS, _MOST_REASONS = 50, 3
_VERB = re.compile(r"\b(?:dropped|shortened|summarised|rewritten|reduced)\b")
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
_PURPOSE_NAMES: dict[Purpose | None, str] = {
    Purpose.INSTRUCTIONS: "Instructions",
    Purpose.REPORT: "Report",
    Purpose.ATTACHMENT: "Attachment",
    Purpose.PLAN: "Plan",
    Purpose.TODO: "To-do list",
    Purpose.INTERRUPTION: "Interruption",
    Purpose.TRAIL: "Earlier trail line",
}
# Each of these three runs the action that has its text as the property `recovers`.
_KEEP = Button("Keep", "Keep it whole, and see what goes in its place")
_RESTORE = Button("Restore", "Take back your edit")
_PIN = Button("Pin", "Quote it word for word in the context note", is_quiet=True)
_TURN_BUTTONS = (
    Button(Verb.KEEP, "Keep this turn whole", is_quiet=True),
    Button(Verb.REDUCE, "Reduce this turn to its prompt and its answer", is_quiet=True),
    Button(Verb.SUMMARISE, "Replace this turn by a summary", is_quiet=True),
    Button(Verb.DROP, "Drop this turn", is_quiet=True),
)
_CAUSE = Button(GO_TO_CAUSE, "Go to the message that makes this one needless", is_quiet=True)


class Lines:
    def __init__(self, workspace: Workspace, rows: Rows, bodies: Bodies) -> None:
        self._workspace, self._finder, self._bodies = workspace, finder_of(workspace), bodies
        self._rows, self._plan, self._colours = rows, rows.plan, theme()

    def heading(self, turn: OutlinedTurn) -> Line:
        """It has the turn's title only when the prompt is not there to read."""
        title = turn.title if self._rows.is_gone(turn.head.index) else ""
        line = Line(f"Turn {turn.number}", title, is_ruled=True, buttons=list(_TURN_BUTTONS))
        line.figures = [_sizes(*self.turn_sizes(turn))]
        [state] = states_of(self._workspace, [turn])
        if state.is_cut or state is TurnState.KEPT:
            line.figures.insert(0, Words(state.value, self._colours.accent))
            line.buttons = [_RESTORE]
        return line

    def turn_sizes(self, turn: OutlinedTurn) -> list[int]:
        """A turn's tokens before and after."""
        position = self._rows.skeleton.outline.position_of(turn.head.index)
        return [int(sizes[position]) for sizes in self._turn_sizes]

    def folding(self, parts: Sequence[Part], is_open: bool) -> Line:
        """For a call with its result, or for any other message that starts folded."""
        lead, colours = parts[0], self._colours
        about = describe(lead, self._plan.session.working_folder, _CHARS)
        is_faint = self._rows.is_gone(lead.index) or not lead.live or lead.tool is None
        if lead.kind is Kind.TOOL_CALL and lead.tool:
            name, figures = one_line(lead.tool.name, _CHARS), self._outcome(parts)
            has_failed = any(part.kind is Kind.ERROR or part.refused for part in parts)
            ink = colours.bad if has_failed else colours.muted if is_faint else colours.accent
            sign = Words(_CALL_SIGNS.get(lead.tool.action, "wrench-outline"), ink)
            about = about.removeprefix(name).strip() or gist(lead.text, _CHARS)
        else:
            is_injected = lead.kind is Kind.INJECTED
            name = _PURPOSE_NAMES.get(lead.purpose if is_injected else None, KIND_NAMES[lead.kind])
            figures = []
            sign = Words(_KIND_SIGNS.get(lead.kind, "code-braces"), colours.muted)
            if lead.kind is Kind.REASONING and not lead.text.strip():
                name, about = about, ""
            elif lead.kind is Kind.REASONING:
                about = plain_title(lead.text, _CHARS)
        figures[:0] = self.hits([part.index for part in parts])
        line = Line(name, about, sign, is_open, figures=figures, is_faint=is_faint)
        return self.with_fate(line, parts)

    def run(self, key: int) -> Line:
        rows, plan, colours = self._rows, self._plan, self._colours
        leads, indices = rows.leads_in(key), rows.indices_in(key)
        tokens = plan.cascade.original_tokens[indices]
        trail_tokens = sum(plan.lines[at].tokens for at in rows.lines_in(key))
        after = int(plan.part_tokens[indices].sum()) + trail_tokens
        figures = [*self.hits(indices), _sizes(int(tokens.sum()), after)]
        line = Line(is_open=rows.is_listed(key), figures=figures, is_faint=True)
        heaviest = indices[np.argsort(-tokens, kind="stable")[:_MOST_SAMPLED_CUTS]]
        positions = plan.last_cut[heaviest]
        cuts = [plan.cascade.cuts[at] for at in positions[positions != NO_CUT].tolist()]
        if cuts:
            reasons = Counter(cut.reason.words.removeprefix("dropped: ") for cut in cuts)
            told = "; ".join(words for words, _ in reasons.most_common(_MOST_REASONS))
            line.reason, line.buttons = Words(one_line(told, _CHARS), colours.muted), _undoing(cuts)
        match rows.lot_of(index_of(key)):
            case Lot.OVERHEAD:
                sections = (plan.session.preamble[index] for index in indices.tolist())
                named = ", ".join(dict.fromkeys(sections)).replace("_", " ")
                line.name, line.title = "Fixed overhead", f"what the file holds of it: {named}"
                line.sign = Words(_KIND_SIGNS[Kind.SYSTEM], colours.muted)
            case Lot.INJECTED:
                line.name = counted(len(leads), "injected text")
                line.sign = Words(_KIND_SIGNS[Kind.INJECTED], colours.muted)
            case _:
                calls = int(rows.skeleton.is_call[leads].sum())
                spoken = int(rows.skeleton.is_spoken[leads].sum()) if calls else len(leads)
                counts = ((calls, "call"), (spoken, "message"))
                what = " and ".join(counted(number, noun) for number, noun in counts if number)
                word = fate_of(self._workspace, plan.session.parts[heaviest[0]]).word
                line.name, line.sign = f"{what} {word}", Words("content-cut", colours.warning)
        return line

    def hits(self, indices: list[int] | Ints) -> list[Words]:
        hits = int(self._finder.hit_counts[indices].sum())
        return [Words(counted(hits, "hit"), self._colours.warning)] if hits else []

    def with_fate(self, line: Line, parts: Sequence[Part]) -> Line:
        """Adds the sizes to a line, and for what is cut, the reason and the way to keep it."""
        plan, colours, sizes = self._plan, self._colours, self._workspace.weights.sizes
        before = sum(sizes[part.index] for part in parts)
        after = sum(int(plan.part_tokens[part.index]) for part in parts)
        heaviest_first = sorted(parts, key=lambda part: -sizes[part.index])
        fates = [(fate_of(self._workspace, part), part) for part in heaviest_first]
        fate, part = next((each for each in fates if each[0].outcome is Outcome.CUT), fates[0])
        line.figures.append(_sizes(before, after if part.live else before))
        if fate.outcome is Outcome.CUT and (cuts := plan.cuts_of(part)):
            clause = str(cuts[-1].reason)
            told = clause if _VERB.search(clause) else f"{fate.word}: {clause}"
            line.reason = Words(one_line(told, _CHARS), colours.muted)
            line.buttons = [_CAUSE] * (fate.points_at is not None) + _undoing(cuts[-1:])
            line.is_cut = True
        elif fate.outcome is Outcome.HISTORY:
            line.reason, line.buttons = Words(fate.word, colours.muted), [_PIN]
        elif fate.stage == VETO:
            line.reason = Words(fate.word, colours.good)
            line.buttons = [_RESTORE._replace(is_quiet=True)]
        elif fate.outcome is Outcome.CUT or not part.live:
            line.reason = Words(fate.word, colours.muted)
        return line

    @cached_property
    def _turn_sizes(self) -> tuple[Ints, Ints]:
        outline = self._rows.skeleton.outline
        return outline.tokens_before(self._plan), outline.tokens_after(self._plan)

    def _outcome(self, parts: Sequence[Part]) -> list[Words]:
        colours = self._colours
        if any(part.refused for part in parts):
            return [Words("refused", colours.bad)]
        if any(part.kind is Kind.ERROR for part in parts):
            return [Words("failed", colours.bad)]
        added, removed = self._bodies.line_changes(parts[0])
        changes = ((added, "+", colours.good), (removed, "−", colours.bad))
        return [Words(f"{sign}{count:,}", ink) for count, sign, ink in changes if count]


def divider(part: Part) -> Line:
    """What stands between a call and a part of its result."""
    name = "Result" if part.kind is Kind.TOOL_RESULT else KIND_NAMES[part.kind]
    title = "Your answer" if part.quotes_user else name
    return Line(title=title, is_faint=True, is_ruled=True, part=part)


def _undoing(cuts: Sequence[Cut]) -> list[Button]:
    """One message of a turn that was cut whole is kept, since restoring is for the whole turn."""
    is_edit = all(cut.stage.is_users and cut.stage is not user_cuts.TURNS for cut in cuts)
    return [_RESTORE if is_edit else _KEEP]


def _sizes(before: int, after: int) -> Words:
    change = "" if after == before else f" → {compact_number(after)}"
    return Words(f"{compact_number(before)}{change}", theme().muted)
