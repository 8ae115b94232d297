"""Brings the choices that an earlier release stored up to date."""

from inspector.pruning.session_choices import Choices


def current(choices: Choices, version: int) -> Choices:
    """In version 1, `thin` also did what the stages `trail` and `instructions` do."""
    if version > 1:
        return choices
    thin = dict(choices.settings("thin"))
    choices = choices.with_setting("trail", "enabled", thin["enabled"])
    return choices.with_setting("instructions", "enabled", thin["enabled"] and thin["injected"])
