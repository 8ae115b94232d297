"""Previews a connected session's next batch, with the code that will run it."""

from dataclasses import dataclass, replace

from inspector.engine import Derived, OpenedFile
from inspector.live.agents import package_of
from inspector.live.connected.batches import open_for_batch, plan_around, saves_too_little
from inspector.live.connections import plugin_for
from inspector.live.policy import Policy
from inspector.model.progress import Progress
from inspector.pruning.choices.edits import parts_at
from inspector.pruning.plan import Plan
from inspector.pruning.session_choices import Choices
from inspector.store.connected.records import Cause


@dataclass(frozen=True, slots=True)
class NextBatch:
    """Serves as an open session's `batch_preview`. It saves and archives nothing."""

    agent: str
    policy: Policy

    def __call__(self, opened: OpenedFile, choices: Choices, progress: Progress) -> Derived:
        obstacles_in = plugin_for(self.agent).obstacles
        obstacles = obstacles_in(opened) if obstacles_in else lambda _: ()
        settings, tool = self.policy.settings(opened.weights), package_of(self.agent).TOOL
        session = open_for_batch(opened, settings, tool, choices)
        by_user = session.choices.edits

        def settle() -> Plan:
            session.take(session.derivation()(progress))
            return session.plan

        plan = plan_around(session, obstacles, settle)
        kept = (edit.anchor for edit in session.choices.edits if edit not in by_user)
        uncuttable = frozenset(part.index for part in parts_at(plan.session, kept))
        return replace(session.derived, asked=choices, is_batch=True, uncuttable=uncuttable)

    def saves_too_little(self, plan: Plan) -> bool:
        """Whether the agent's own summary would run, were the agent at its limit."""
        return saves_too_little(self.policy, plan, Cause.LIMIT)
