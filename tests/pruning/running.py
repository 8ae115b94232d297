"""Runs chosen stages to their end on a small conversation."""

from inspector.pruning.choices.protection import Protection
from inspector.pruning.plan import Plan
from inspector.pruning.session_choices import Choices
from inspector.pruning.stages.registry import STAGES
from tests.builders import assistant, exchange, listing, messages_weighed, user
from tests.support import planned


def only(*names, **settings):
    stages = {name: settings if name in names else {"enabled": False} for name in STAGES}
    return Choices(protection=Protection(recent_responses=1), stages=stages)


def run(choices, *middle, model=None):
    """The texts of the middle after every step of the stages that are on."""
    weights = messages_weighed(user("The task"), *middle, assistant("The end"), model=model)
    plan = planned(weights, choices)
    plan = Plan(plan.cascade, len(plan.cascade.steps) - 1)
    return [plan.text_of(part) for part in weights.session.live[1:-1]], plan


def read(call_id, first, last, path="db.py"):
    return exchange(call_id, listing(first, last), "Read", file_path=path, offset=first, limit=last)
