"""Where Gemini CLI compresses a chat: at half of its window, or at `model.compressionThreshold`."""

from inspector.formats.kit.agent_folders import Environment, folder_from
from inspector.formats.kit.agent_settings import as_amount, project_folder, setting, settings_in
from inspector.model.agent_limits import AgentLimits, Setup

_USUAL_SHARE = 0.5
# The agent takes every other model for one of Gemini's size.
_WINDOW, _GEMMA_WINDOW = 1_048_576, 256_000


def limits_for(setup: Setup, environment: Environment) -> AgentLimits:
    folders = (project_folder(setup.working_folder), folder_from(environment, "GEMINI_CLI_HOME"))
    layers = [settings_in(folder / ".gemini/settings.json") for folder in folders if folder]
    share = as_amount(setting(layers, "model", "compressionThreshold"))
    return AgentLimits(
        lambda window, tokens: round(window * (share or _USUAL_SHARE)),
        is_point_set=bool(share),
        window=_GEMMA_WINDOW if (setup.model or "").startswith("gemma-4") else _WINDOW,
        is_window_firm=True,
    )
