"""Edits and redactions, made as the window makes them."""

from functools import cache

from inspector.analysis.turns import turn_outline
from inspector.engine.attempts import with_edit
from inspector.engine.derived import derive, with_redactions
from inspector.engine.export import export_plan, new_session_id
from inspector.engine.opened_file import open_file
from inspector.engine.turn_edits import with_turn_edit
from inspector.pruning.choices.edits import place_of
from inspector.pruning.choices.protection import Protection
from inspector.pruning.plan import plan_for
from inspector.pruning.session_choices import Budget, Choices
from inspector.pruning.stages.registry import STAGES
from tests.support import as_lines

ONLY_EDITS = Choices(
    budget=Budget(share=1),
    protection=Protection(recent_responses=1),
    stages={name: {"enabled": False} for name in STAGES},
)
SECRET = "sk-ant-" + "api03-Zq7Lm2Xv9Rt4Kp8Wn3Yc6Hd1Fg5Js0Ub"

opened_once = cache(open_file)


class Desk:
    """One open session and the choices made about it."""

    def __init__(self, opened, choices=ONLY_EDITS):
        self.opened, self.derived = opened, None
        self.choose(choices)

    def choose(self, choices=None, **changes):
        self.choices = (choices or self.choices).but(**changes)
        self.derived = derive(self.opened, self.choices, self.derived)
        self.cascade = self.derived.cascade
        self.plan = plan_for(self.cascade, self.choices.budget)
        self.session = self.plan.session
        return self

    def part(self, words):
        return next(part for part in self.session.parts if words in part.text)

    def edit(self, kind, *parts, text=None):
        attempt = with_edit(self.cascade, self.choices, parts, kind, text)
        self.choose(attempt.choices)
        return attempt

    def edit_turns(self, kind, *numbers):
        turns = [turn for turn in turn_outline(self.session).turns if turn.number in numbers]
        return self.choose(with_turn_edit(self.cascade, self.choices, turns, kind))

    def end_after(self, part):
        return self.choose(ends_after=place_of(self.session, part))

    def redact(self, *values, removed=()):
        return self.choose(with_redactions(self.derived.cleaner, self.choices, values, removed))

    def export(self, folder):
        new_id, source = new_session_id(), self.opened.path
        name = self.session.source.required_name(new_id) or f"{new_id}{source.suffix}"
        redacted = self.derived.redacted
        return export_plan(self.plan, source, folder / name, new_id, redacted=redacted).path


def desk_of(folder, *messages, model=None, choices=ONLY_EDITS):
    path = folder / "session.json"
    path.write_bytes(as_lines([{"model": model, "messages": list(messages)}]))
    return Desk(open_file(path), choices)
