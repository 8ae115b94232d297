"""Where opencode compacts.

A model with a limit on its input is compacted at that limit less `compaction.reserved`. Any other
is compacted at its window less the room for one reply, and the setting does nothing.
"""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from inspector.formats.kit.agent_folders import Environment, folder_from, home_of
from inspector.formats.kit.agent_settings import (
    as_tokens,
    is_switched_on,
    parsed_settings,
    project_folder,
    setting,
    settings_in,
)
from inspector.jsonfile.values import JsonObject
from inspector.model.agent_limits import AgentLimits, Setup

_MOST_OUTPUT, _MOST_RESERVE = 32_000, 20_000
_NAMES = ("opencode.jsonc", "opencode.json")
# Stands in for the agent's catalogue, where it has not stored one.
_HAS_INPUT_LIMIT = re.compile(r"gpt-[5-9]")


def limits_for(setup: Setup, environment: Environment) -> AgentLimits:
    layers = [parsed_settings(environment.get("OPENCODE_CONFIG_CONTENT", ""))]
    layers += map(settings_in, _files(setup, environment))
    place = (setup.provider or "", "models", setup.model or "", "limit")
    chosen = _limit(layers, ("provider", *place))
    catalogue = folder_from(environment, "XDG_CACHE_HOME", ".cache") / "opencode/models.json"
    limit = _limit([settings_in(catalogue)], place) | chosen
    has_input_limit = bool(
        limit.get("input") if limit else _HAS_INPUT_LIMIT.search(setup.model or "")
    )
    most_output = as_tokens(environment.get("OPENCODE_EXPERIMENTAL_OUTPUT_TOKEN_MAX"))
    reply = min(filter(None, (limit.get("output"), most_output or _MOST_OUTPUT)))
    reserved = as_tokens(setting(layers, "compaction", "reserved")) if has_input_limit else None
    usual = min(_MOST_RESERVE, reply) if has_input_limit else reply
    is_off = (
        setting(layers, "compaction", "auto") is False
        or is_switched_on(environment.get("OPENCODE_DISABLE_AUTOCOMPACT"))
        or limit.get("context") == 0
    )

    def point(window: int, tokens: int) -> int | None:
        return None if is_off else window - (usual if reserved is None else reserved)

    decisive = "input" if has_input_limit else "context"
    return AgentLimits(
        point,
        is_point_set=is_off or reserved is not None or bool(most_output or chosen),
        window=limit.get(decisive),
        is_window_set=decisive in chosen,
        is_window_firm=bool(limit.get(decisive)),
    )


def _limit(layers: list[JsonObject], place: tuple[str, ...]) -> dict[str, int]:
    sizes = {key: as_tokens(setting(layers, *place, key)) for key in ("context", "input", "output")}
    return {key: size for key, size in sizes.items() if size is not None}


def _files(setup: Setup, environment: Environment) -> Iterator[Path]:
    """The files that may hold settings, strongest first."""
    project = list(_up_to_repository(project_folder(setup.working_folder)))
    named = environment.get("OPENCODE_CONFIG_DIR")
    folders = [Path(named)] if named else []
    folders += [folder / ".opencode" for folder in (home_of(environment), *reversed(project))]
    yield from (folder / name for folder in (*folders, *project) for name in _NAMES)
    if named := environment.get("OPENCODE_CONFIG"):
        yield Path(named)
    user = folder_from(environment, "XDG_CONFIG_HOME", ".config") / "opencode"
    yield from (user / name for name in (*_NAMES, "config.json"))


def _up_to_repository(folder: Path | None) -> Iterator[Path]:
    for each in (folder, *folder.parents) if folder else ():
        yield each
        if os.path.exists(each / ".git"):  # noqa: PTH110 - Path.exists raises for a long name.
            return
