"""Makes the agent's own shortening of old output last in a copy.

The agent sends its newest output whole. Once a prune had removed some of that, older output would
take its place at full length, and the copy would be far larger than planned.
"""

from collections.abc import Iterator
from typing import Any

from inspector.pruning.stages.evidence import clear, trim
from inspector.pruning.stages.stage import Draft, Stage, Suggestion, shortening, stubbing

_WHY = "old output, which the agent itself no longer sends whole"


def lasting_cuts(draft: Draft) -> Iterator[tuple[Stage[Any], Suggestion]]:
    for part in draft.session.live:
        if part.shortened and part.index not in draft.held and draft.is_editable_output(part):
            if part.shortened.text:
                # The mark comes first, since the agent may cut off the end again.
                mark = f"[pruned to the agent's own excerpt{draft.ref(part)}]"
                yield trim.STAGE, shortening(part, f"{mark}\n{part.shortened.text}", _WHY)
            else:
                yield clear.STAGE, stubbing(part, clear.stub_for(draft, part), _WHY)
