"""Holds JSON against the types of the vendors' SDKs.

pydantic checks an `Iterable` only as it is consumed and ignores unknown keys, so it is not used.
"""

from collections.abc import Iterable, Sequence
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Literal, Required, Union, get_args, get_origin

from typing_extensions import get_type_hints, is_typeddict


@cache
def _fields(typed_dict):
    return get_type_hints(typed_dict, include_extras=True)


def _bare(hint):
    return _bare(get_args(hint)[0]) if get_origin(hint) in (Required, Annotated) else hint


def fits(value, hint):
    hint = _bare(hint)
    origin, arguments = get_origin(hint), get_args(hint)
    if is_typeddict(hint):
        fields = _fields(hint)
        required = {key for key, field in fields.items() if get_origin(field) is Required}
        return (
            isinstance(value, dict)
            and required <= value.keys() <= fields.keys()
            and all(fits(member, fields[key]) for key, member in value.items())
        )
    if origin in (Union, UnionType):
        return any(fits(value, each) for each in arguments)
    if origin is Literal:
        return value in arguments
    if origin is dict:
        return isinstance(value, dict) and all(fits(v, arguments[1]) for v in value.values())
    if origin in (list, Iterable, Sequence) or getattr(origin, "__name__", "") == "SequenceNotStr":
        return isinstance(value, list) and all(fits(member, arguments[0]) for member in value)
    return hint in (str, int, float, bool, NoneType, object) and isinstance(value, hint)


def tags_of(hint, key="type"):
    """The values of `key` that tell the members of a union apart, through lists and unions."""
    hint = _bare(hint)
    if is_typeddict(hint):
        return tags_of(_fields(hint).get(key), key)
    if get_origin(hint) is Literal:
        return set(get_args(hint))
    return {tag for each in get_args(hint) for tag in tags_of(each, key)}


def content_tags_of(union, *keys):
    """The types of the blocks that the members of a union hold under these keys."""
    members = filter(is_typeddict, get_args(union))
    return {tag for member in members for key in keys for tag in tags_of(_fields(member).get(key))}
