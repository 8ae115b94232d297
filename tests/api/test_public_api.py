"""Programs rely on what public_api.txt lists. Add to that file; never take from it."""

import inspect
from pathlib import Path

import typer

from inspector import api
from inspector.cli.main import app


def arguments(function):
    """A star marks where keywords become the only way, and `=` a default."""
    signature = inspect.signature(function)
    listed = [p for p in signature.parameters.values() if p.name != "self"]
    positional = [p for p in listed if p.kind is not p.KEYWORD_ONLY]
    keywords = [p for p in listed if p.kind is p.KEYWORD_ONLY]
    words = [
        [p.name + "=" * (p.default is not p.empty) for p in ps] for ps in (positional, keywords)
    ]
    return [*words[0], *(["*", *words[1]] if keywords else [])]


def python_surface():
    for name in sorted(api.__all__):
        value = getattr(api, name)
        if hasattr(value, "model_fields"):
            yield name, list(value.model_fields)
        elif inspect.isclass(value) and issubclass(value, Exception):
            yield name, [value.__base__.__name__]
        else:
            yield name, arguments(value)
            for member, method in inspect.getmembers(value, inspect.isfunction):
                if not member.startswith("_"):
                    yield f"{name}.{member}", arguments(method)


def command_surface(group, prefix="session-inspector"):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from command_surface(command, f"{prefix} {name}")
        else:
            flags = (flag for p in command.params for flag in (*p.opts, *p.secondary_opts))
            yield f"{prefix} {name}", [flag for flag in flags if flag.startswith("-")]


def surface():
    both = (*python_surface(), *command_surface(typer.main.get_group(app)))
    return [f"{name}: {' '.join(members)}".rstrip() for name, members in both]


def test_the_public_names_arguments_fields_and_flags_are_the_listed_ones():
    listed = Path(__file__).with_name("public_api.txt").read_text(encoding="utf-8")
    assert surface() == listed.splitlines()
