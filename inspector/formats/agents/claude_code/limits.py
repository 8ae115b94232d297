"""Where Claude Code compacts, as measured on version 2.1.358 with an API key.

It compacts 33,000 tokens short of its auto-compact window, which may be smaller than the model's.
Traps: for a model with a 1M window of its own that is 400,000, unless the session is resumed beyond
it or a percentage is set. Older models have none unless the user sets one: they are compacted only
when the provider refuses a request.
"""

import re

from inspector.formats.agents.claude_code.folders import LARGE_WINDOW, config_folder
from inspector.formats.kit.agent_folders import Environment, folder_from
from inspector.formats.kit.agent_settings import (
    as_amount,
    as_tokens,
    is_switched_on,
    project_folder,
    setting,
    settings_in,
)
from inspector.jsonfile.values import JsonObject, as_object, as_text, dig
from inspector.model.agent_limits import AgentLimits, Setup

_USUAL_WINDOW, _AUTOMATIC_WINDOW, _LEAST_WINDOW = 200_000, 400_000, 100_000
_MOST_FOR_REPLY, _BUFFER = 20_000, 13_000
_NAME = re.compile(r"claude-(?:([a-z]+)-)?(\d{1,2})(?:[-.](\d)(?!\d))?")
_COMPACTED_EARLY, _LARGE_FROM = (4, 6), (4, 7)


def limits_for(setup: Setup, environment: Environment) -> AgentLimits:
    layers = _layers(setup, environment)
    variables: JsonObject = dict(environment)
    for layer in reversed(layers):
        variables |= as_object(layer.get("env"))
    name = _NAME.search((setup.model or "").lower())
    version = (int(name[2]), int(name[3] or 0)) if name else None
    is_large = version is not None and version >= _LARGE_FROM
    set_window = _set_window(name, variables)
    chosen = _auto_compact_window(name[0] if name else setup.model or "", layers, variables)
    percent = as_amount(variables.get("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE"))
    most_output = as_tokens(variables.get("CLAUDE_CODE_MAX_OUTPUT_TOKENS"))
    for_reply = min(most_output or _MOST_FOR_REPLY, _MOST_FOR_REPLY)
    percent = percent if percent and percent <= 100 else None
    is_off = _is_off(layers, variables, environment)

    def point(window: int, tokens: int) -> int | None:
        if is_off:
            return None
        is_older = version is not None and not is_large
        if is_older and not chosen and (version != _COMPACTED_EARLY or window > _USUAL_WINDOW):
            return window
        is_held_down = is_large and not percent and tokens <= _AUTOMATIC_WINDOW
        automatic = _AUTOMATIC_WINDOW if is_held_down else window
        usable = min(window, chosen or automatic) - for_reply
        return min(usable - _BUFFER, int(usable * (percent or 100) / 100))

    is_large_usual = is_large or _usually_asks_for_large(name, layers, variables)
    return AgentLimits(
        point,
        is_point_set=bool(is_off or chosen or percent or for_reply < _MOST_FOR_REPLY),
        window=set_window or (LARGE_WINDOW if is_large_usual else _USUAL_WINDOW),
        is_window_set=bool(set_window),
    )


def _layers(setup: Setup, environment: Environment) -> list[JsonObject]:
    """The settings, strongest first."""
    project, names = project_folder(setup.working_folder), ("settings.local.json", "settings.json")
    paths = [project / ".claude" / name for name in names] if project else []
    return list(map(settings_in, (*paths, config_folder(environment) / "settings.json")))


def _set_window(name: re.Match[str] | None, variables: JsonObject) -> int | None:
    """The window that a variable gives. The agent takes a size only for a model that it lacks."""
    if name is None:
        return as_tokens(variables.get("CLAUDE_CODE_MAX_CONTEXT_TOKENS"))
    is_capped = is_switched_on(variables.get("CLAUDE_CODE_DISABLE_1M_CONTEXT"))
    return _USUAL_WINDOW if is_capped else None


def _usually_asks_for_large(
    name: re.Match[str] | None, layers: list[JsonObject], variables: JsonObject
) -> bool:
    """Whether the user's default model is this one with `[1m]`, which older logs do not record."""
    default = as_text(variables.get("ANTHROPIC_MODEL") or setting(layers, "model")).lower()
    return name is not None and default in (f"{name[0]}[1m]", f"{name[1]}[1m]")


def _auto_compact_window(model: str, layers: list[JsonObject], variables: JsonObject) -> int | None:
    if window := as_tokens(variables.get("CLAUDE_CODE_AUTO_COMPACT_WINDOW")):
        return max(window, _LEAST_WINDOW)
    for layer in layers:
        for holder in (dig(layer, ("modelSettings", model)), layer):
            stated = dig(holder, ("autoCompactWindow",))
            if stated == "auto":
                return None
            if (window := as_tokens(stated)) and window >= _LEAST_WINDOW:
                return window
    return None


def _is_off(layers: list[JsonObject], variables: JsonObject, environment: Environment) -> bool:
    state = folder_from(environment, "CLAUDE_CONFIG_DIR") / ".claude.json"
    switches = map(variables.get, ("DISABLE_AUTO_COMPACT", "DISABLE_COMPACT"))
    is_enabled = setting((*layers, settings_in(state)), "autoCompactEnabled")
    return is_enabled is False or any(map(is_switched_on, switches))
