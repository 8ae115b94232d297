"""Where Codex compacts: at 90% of the model's window, or at a lower limit in `config.toml`.

Trap: a rollout states only the 95% of the window that the agent lets a request fill.
"""

from inspector.formats.kit.agent_folders import Environment, folder_from
from inspector.formats.kit.agent_settings import as_tokens, project_folder, setting, settings_in
from inspector.jsonfile.values import JsonObject, dig
from inspector.model.agent_limits import AgentLimits, Setup

_USABLE_PERCENT, _COMPACTS_AT_PERCENT = 95, 90
# The agent's own figure for its models, and for those that it does not know.
_USUAL_WINDOW = 272_000


def limits_for(setup: Setup, environment: Environment) -> AgentLimits:
    layers = _layers(setup, environment)
    limit = as_tokens(setting(layers, "model_auto_compact_token_limit"))
    chosen = _usable(as_tokens(setting(layers, "model_context_window")) or 0)
    # The agent caps the setting at the model's most, which only the rollout shows.
    is_set = 0 < chosen <= (setup.window or chosen)

    def point(window: int, tokens: int) -> int:
        usual = _whole(window) * _COMPACTS_AT_PERCENT // 100
        return usual if limit is None else min(limit, usual)

    return AgentLimits(
        point,
        is_point_set=limit is not None,
        window=chosen if is_set else _usable(_USUAL_WINDOW),
        is_window_set=is_set,
        is_window_firm=is_set or setup.window is not None,
    )


def _usable(window: int) -> int:
    return window * _USABLE_PERCENT // 100


def _whole(window: int) -> int:
    """The model's whole window. Early versions state that, and so does a user: a round figure."""
    whole = round(window * 100 / _USABLE_PERCENT)
    return window if window % 1000 == 0 and whole % 1000 else whole


def _layers(setup: Setup, environment: Environment) -> list[JsonObject]:
    """The settings, strongest first. A project's own count only once the user trusts it."""
    user = settings_in(folder_from(environment, "CODEX_HOME", ".codex") / "config.toml")
    project = project_folder(setup.working_folder)
    folders = [project, *project.parents] if project else []
    for depth, folder in enumerate(folders, 1):
        if dig(user, ("projects", str(folder), "trust_level")) == "trusted":
            return [*(settings_in(each / ".codex/config.toml") for each in folders[:depth]), user]
    return [user]
