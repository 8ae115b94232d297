"""Where Copilot CLI starts to compact: at a share of the largest prompt that its model takes."""

from inspector.formats.kit.agent_folders import Environment
from inspector.formats.kit.agent_settings import as_amount, as_tokens
from inspector.model.agent_limits import AgentLimits, Setup

_USUAL_SHARE = 0.8


def limits_for(setup: Setup, environment: Environment) -> AgentLimits:
    chosen = as_amount(environment.get("COPILOT_BACKGROUND_COMPACTION_THRESHOLD"))
    is_own_provider = environment.get("COPILOT_PROVIDER_BASE_URL")
    limit = as_tokens(is_own_provider and environment.get("COPILOT_PROVIDER_MAX_PROMPT_TOKENS"))

    def point(window: int, tokens: int) -> int:
        return round(window * min(chosen or _USUAL_SHARE, 1))

    # The file's figure comes first, since the agent lowers this one for a model that it knows.
    return AgentLimits(point, is_point_set=bool(chosen), window=limit)
