"""Strategies for JSON text with its spelling: spaces, escapes and repeated keys."""

import os

from hypothesis import settings
from hypothesis import strategies as st

_LONGER = int(os.environ.get("FUZZ_EXAMPLES", 0))
_SPACES = st.sampled_from(("", "", " ", "\r\n\t"))


def fuzzing(examples):
    return settings(max_examples=_LONGER or examples, derandomize=not _LONGER)


def spelt_containers(keys, scalars, *, repeats_keys):
    def containers(inner):
        value = st.tuples(_SPACES, inner, _SPACES).map("".join)
        member = st.tuples(_SPACES, keys, _SPACES, st.just(":"), value)
        members = st.lists(member, max_size=4, unique_by=None if repeats_keys else lambda m: m[1])
        arrays = st.builds("[{}{}]".format, st.lists(value, max_size=4).map(",".join), _SPACES)
        spelt = members.map(lambda found: ",".join(map("".join, found)))
        return arrays | st.builds("{{{}{}}}".format, spelt, _SPACES)

    return containers(st.recursive(scalars, containers, max_leaves=8))


def paths_in(value):
    if isinstance(value, dict | list):
        for key, member in value.items() if isinstance(value, dict) else enumerate(value):
            yield from ((key, *rest) for rest in ((), *paths_in(member)))
