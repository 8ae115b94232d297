"""Where Qwen Code compresses: at a share of its window, or earlier to leave room for a summary."""

from inspector.formats.agents.qwen_code.folders import settings_folder
from inspector.formats.kit.agent_folders import Environment
from inspector.formats.kit.agent_settings import as_amount, project_folder, setting, settings_in
from inspector.model.agent_limits import AgentLimits, Setup

_USUAL_SHARE = 0.85
_RESERVE = 33_000


def limits_for(setup: Setup, environment: Environment) -> AgentLimits:
    home, project = settings_folder(environment), project_folder(setup.working_folder)
    folders = [project / ".qwen", home] if project else [home]
    layers = [settings_in(folder / "settings.json") for folder in folders]
    chosen = as_amount(setting(layers, "context", "autoCompactThreshold"))

    def point(window: int, tokens: int) -> int:
        share = round(window * min(chosen or _USUAL_SHARE, 1))
        return min(share, window - _RESERVE) if window > _RESERVE else share

    return AgentLimits(point, is_point_set=bool(chosen))
