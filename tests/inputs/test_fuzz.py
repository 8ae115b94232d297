"""Any input gives a session or our one error. FUZZ_EXAMPLES makes a run longer, and unseeded."""

from contextlib import suppress
from functools import cache
from random import Random

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from inspector.errors import InspectorError
from inspector.jsonfile.patcher import Patch
from inspector.jsonfile.values import dig, dumps, parse
from tests.inputs.commands import read_whole, run_commands
from tests.inputs.mutation import ODD_TEXT, mutated, seed_of
from tests.inputs.spelt_json import fuzzing, paths_in, spelt_containers
from tests.support import sample_files

samples = pytest.mark.parametrize("path", sample_files(), ids=lambda path: path.name)
seeds = st.integers(0, 2**32)


@cache
def seed_from(path):
    return seed_of(path.read_bytes())


@samples
@fuzzing(8)
@given(seeds)
def test_a_damaged_sample_is_read_or_refused(path, seed):
    with suppress(InspectorError):
        assert read_whole(mutated(seed_from(path), Random(seed))).live


@samples
@fuzzing(2)
@given(seeds)
def test_the_commands_take_a_damaged_sample_and_leave_it_as_it_is(tmp_path_factory, path, seed):
    file = tmp_path_factory.mktemp("fuzz") / "session"
    file.write_bytes(data := mutated(seed_from(path), Random(seed)))
    refusals = run_commands(file, Random(seed))
    assert not [said for said in refusals if "its JSON" in said and "Cannot open" not in said]
    assert file.read_bytes() == data


_PIECES = (
    *(b'{"role":"user","content":"x"}', b'{"messages":', b"[", b"]", b"{", b"}", b",", b'"', b"\\"),
    *(
        b"\n",
        b"\r",
        b" ",
        b"\0",
        b"\xef\xbb\xbf",
        b"\xff\xfe",
        b"\x1f\x8b",
        b"```",
        b"NaN",
        b"1e999",
    ),
)


@fuzzing(200)
@given(st.lists(st.sampled_from(_PIECES) | st.binary(max_size=3), max_size=12).map(b"".join))
def test_any_bytes_are_read_or_refused(data):
    with suppress(InspectorError):
        assert read_whole(data).live


spelt_keys = st.sampled_from(('"a"', '"\\u0061"', '"b"', '""', '"\\ud83d"', '"]}\\","'))
spelt_scalars = spelt_keys | st.sampled_from(("null", "-0", "1.10", "1E+2", "NaN", "9" * 4400))


@fuzzing(150)
@given(spelt_containers(spelt_keys, spelt_scalars, repeats_keys=True), st.data())
def test_a_patch_of_oddly_spelt_json_changes_one_value_alone(text, data):
    """The keys repeat, too. A reader sees the last of them."""
    value, patch = parse(text), Patch()
    paths = list(paths_in(value))
    assume(paths)
    *outer, key = path = data.draw(st.sampled_from(paths))
    holder = dig(value, tuple(outer))
    patch.at(path)
    assert "".join(patch.apply(text).split()) == "".join(text.split())
    if data.draw(st.booleans()):
        patch.delete(path)
        del holder[key]
    else:
        patch.set(path, ODD_TEXT)
        holder[key] = ODD_TEXT
    assert dumps(parse(patch.apply(text))) == dumps(value)
