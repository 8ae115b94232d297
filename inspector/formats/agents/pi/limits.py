"""Where pi compacts: past its window less `compaction.reserveTokens`."""

import re
from pathlib import Path

from inspector.formats.agents.pi.folders import agent_folder
from inspector.formats.kit.agent_folders import Environment
from inspector.formats.kit.agent_settings import as_tokens, project_folder, setting, settings_in
from inspector.jsonfile.values import as_list, as_object, dig
from inspector.model.agent_limits import AgentLimits, Setup

_USUAL_RESERVE = 16_384
_CUSTOM_MODELS_WINDOW = 128_000
# Where the agent's catalogue differs from the model's input limit, by `provider/model`.
_WINDOWS = (
    (r"openai-codex/gpt-6\.(1-sol|1-terra|2-sol)", 500_000),
    (r"openai-codex/gpt-.*", 272_000),
    (r"openai/gpt-5(\.[1-3])?(-mini|-nano|-pro|-codex)?|openai/gpt-5\.4-(mini|nano)", 400_000),
    (r"openai/gpt-[56](\.\d)?(-luna|-sol|-terra|-astra)?", 272_000),
)


def limits_for(setup: Setup, environment: Environment) -> AgentLimits:
    home, project = agent_folder(environment), project_folder(setup.working_folder)
    folders = [project / ".pi", home] if project else [home]
    layers = [settings_in(folder / "settings.json") for folder in folders]
    name = f"{setup.provider}/{setup.model}"
    reserve = as_tokens(setting(layers, "compaction", "modelOverrides", name, "reserveTokens"))
    if reserve is None:
        reserve = as_tokens(setting(layers, "compaction", "reserveTokens"))
    is_off = setting(layers, "compaction", "enabled") is False

    def point(window: int, tokens: int) -> int | None:
        return None if is_off else window - (_USUAL_RESERVE if reserve is None else reserve)

    chosen = _chosen_window(setup, home)
    own = next((size for pattern, size in _WINDOWS if re.fullmatch(pattern, name)), None)
    return AgentLimits(
        point,
        is_point_set=is_off or reserve is not None,
        window=chosen or own,
        is_window_set=bool(chosen),
        is_window_firm=bool(chosen or own),
    )


def _chosen_window(setup: Setup, home: Path) -> int | None:
    provider = dig(settings_in(home / "models.json"), ("providers", setup.provider or ""))
    if window := as_tokens(dig(provider, ("modelOverrides", setup.model or "", "contextWindow"))):
        return window
    for model in map(as_object, as_list(dig(provider, ("models",)))):
        if model.get("id") == setup.model:
            return as_tokens(model.get("contextWindow")) or _CUSTOM_MODELS_WINDOW
    return None
