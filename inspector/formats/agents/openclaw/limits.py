"""Where OpenClaw compacts: past its window less a reserve, which older versions let one set."""

import re

from inspector.formats.agents.openclaw.folders import settings_file, uses_databases
from inspector.formats.kit.agent_folders import Environment
from inspector.formats.kit.agent_settings import as_tokens, settings_in
from inspector.jsonfile.values import JsonObject, as_list, as_object, dig
from inspector.model.agent_limits import AgentLimits, Setup

_USUAL_RESERVE, _USUAL_FLOOR = 16_384, 20_000
_LEAST_PROMPT = 8_000
# The agent keeps these below the size from which OpenAI charges more.
_CAPPED_MODELS, _CAPPED_WINDOW = re.compile(r"openai(-codex)?/gpt-(5\.[5-9]|6).*"), 272_000


def limits_for(setup: Setup, environment: Environment) -> AgentLimits:
    settings, is_newer = settings_in(settings_file(environment)), uses_databases(environment)
    defaults = as_object(dig(settings, ("agents", "defaults")))
    most = as_tokens(defaults.get("contextTokens"))
    asked = as_tokens(dig(defaults, ("compaction", "reserveTokens")))
    floor = as_tokens(dig(defaults, ("compaction", "reserveTokensFloor")))
    reserve = max(
        _USUAL_RESERVE if asked is None else asked, _USUAL_FLOOR if floor is None else floor
    )

    def point(window: int, tokens: int) -> int:
        window = min(window, most or window)
        least = window - window // 4 if is_newer else min(_LEAST_PROMPT, window // 2)
        return max(window - reserve, least)

    chosen = _chosen_window(setup, settings)
    own = _CAPPED_WINDOW if _CAPPED_MODELS.fullmatch(f"{setup.provider}/{setup.model}") else None
    return AgentLimits(
        point,
        is_point_set=bool(most) or reserve != _USUAL_FLOOR,
        window=chosen or own,
        is_window_set=bool(chosen),
    )


def _chosen_window(setup: Setup, settings: JsonObject) -> int | None:
    models = as_list(dig(settings, ("models", "providers", setup.provider or "", "models")))
    model = next((m for m in map(as_object, models) if m.get("id") == setup.model), {})
    return as_tokens(model.get("contextTokens")) or as_tokens(model.get("contextWindow"))
