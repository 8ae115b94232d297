"""A value that is handled in pieces gives what the whole gives."""

import io
import json
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inspector import limits
from inspector.engine.export import copy_file, export_plan, new_session_id
from inspector.engine.opened_file import open_file
from inspector.errors import InspectorError
from inspector.jsonfile.document import load_document
from inspector.jsonfile.open_log import OpenLog
from inspector.jsonfile.patcher import Patch
from inspector.jsonfile.records import Records
from inspector.jsonfile.split_value import split
from inspector.jsonfile.values import dig, dumps, parse
from inspector.pruning.presets import AGGRESSIVE
from tests.inputs.mutation import ODD_TEXT
from tests.inputs.spelt_json import fuzzing, paths_in, spelt_containers
from tests.support import corpus_files, planned, sample_files, unpruned


def in_pieces(data, piece_bytes):
    with pytest.MonkeyPatch.context() as patching:
        patching.setattr(limits, "PIECE_BYTES", piece_bytes)
        record = split(OpenLog(io.BytesIO(data), ""), len(data))
    return record, record.value_of(record.shape)


def written(records, patch):
    records.write(file := io.BytesIO(), patch)
    return file.getvalue()


keys = st.sampled_from(('"a"', '"\\u00e9"', '"ü"', '""', '"]}\\","', '"\\u00000"'))
scalars = keys | st.sampled_from(("null", "-0", "1.10", "1E+2", f'"{"long " * 150}"'))


@fuzzing(200)
@given(spelt_containers(keys, scalars, repeats_keys=False), st.integers(5, 40), st.data())
def test_any_patch_gives_the_same_bytes(text, piece_bytes, data):
    record, value = in_pieces(text.encode(), piece_bytes)
    (long := Records()).append(record)
    assert (long[0], dumps(value)) == (text.encode(), dumps(parse(text)))
    paths, patch = [(0, *path) for path in ((), *paths_in(value))], Patch()
    for path in data.draw(st.lists(st.sampled_from(paths), max_size=4)):
        place = (*path, *data.draw(st.sampled_from(((), (), ("new",), (9,), ("new", 0)))))
        assert dumps(long.value_at(place)) == dumps(dig([value], place))
        edit = data.draw(st.sampled_from(("delete", "set", "insert")))
        if edit == "set":
            patch.set(place, ODD_TEXT + '"\x000"')
        elif edit == "insert" and isinstance(place[-1], int):
            patch.insert_before(place, [0])
        else:
            patch.delete(place)
    assert written(long, patch) == written(Records([text.encode()]), patch)


@pytest.mark.parametrize(
    "data",
    [
        b'{"key": "hidden value", "key": "shown value"}',
        b'["first", "second"] ["third"]',
        b'["first", "second", "cut off',
        b'["first", "second",]',
        b'["first", "second" "third"]',
        b'{"first": 1, 22222222: 2}',
        b'["first", "second", "\xff"]',
        b'["first", "second", "\x000"]',
        b'{"key": "the same", "key": "the same"}',
        b'{"key": 12, "other": 3, "key": 1}',
        b"[" * 5000 + b"]" * 5000,
    ],
    ids=range(11),
)
def test_anything_unusual_is_left_to_the_reader_of_whole_values(data):
    with pytest.raises(ValueError):  # noqa: PT011
        in_pieces(data, 4)


@pytest.mark.parametrize("odd", ["NaN", '"\\ud83d"', "1e999", "1" * 30, '{"a":1,"a":2}'])
def test_what_only_some_parsers_take_reaches_the_copy(odd, monkeypatch):
    monkeypatch.setattr(limits, "PIECE_BYTES", 4)
    data, patch = f'["first", {odd}, "last"]'.encode(), Patch()
    patch.delete((0, 0))
    assert written(load_document(data).records, patch) == f'[{odd}, "last"]\n'.encode()


def test_reading_can_be_cancelled_between_pieces(monkeypatch):
    def cancel(step, share):
        if share > 0.5:
            raise KeyboardInterrupt

    monkeypatch.setattr(limits, "PIECE_BYTES", 100)
    with pytest.raises(KeyboardInterrupt):
        load_document(json.dumps(["a message"] * 1000).encode(), cancel)


@pytest.mark.parametrize("extra", [0, 1])
def test_the_limit_on_nesting_is_the_same(extra, monkeypatch):
    monkeypatch.setattr(limits, "PIECE_BYTES", 500)
    inner = "[" * (limits.NESTING - 1 + extra) + "]" * (limits.NESTING - 1 + extra)
    data = f"[{','.join([inner] * 5)}]".encode()
    if extra:
        with pytest.raises(InspectorError, match="nested too deeply"):
            load_document(data)
    else:
        assert load_document(data).values == [json.loads(data)]


@pytest.fixture
def small_pieces(monkeypatch):
    def begin():
        monkeypatch.setattr(limits, "PIECE_BYTES", 2000)
        monkeypatch.setattr(limits, "ON_DISK_BYTES", 1)
        monkeypatch.setattr(copy_file, "_HELD_BYTES", 1)

    return begin


@pytest.mark.parametrize("path", [*sample_files(), *corpus_files()])
def test_a_session_reads_and_writes_alike(path, small_pieces):
    whole = open_file(path).weights.session
    small_pieces()
    weights = open_file(path).weights
    pieced = weights.session
    assert (pieced.parts, pieced.warnings) == (whole.parts, whole.warnings)
    for index in (0, len(whole.parts) // 2, len(whole.parts) - 1):
        assert pieced.source.raw(index) == whole.source.raw(index)
    rewrite = planned(weights, AGGRESSIVE.choices).rewrite(new_session_id())
    assert pieced.source.write(rewrite) == whole.source.write(rewrite)


@pytest.fixture
def request_body(tmp_path):
    messages = [
        {"role": role, "content": f"Turn {number}: " + "the quick brown fox " * 1000}
        for number in range(150)
        for role in ("user", "assistant")
    ]
    path = tmp_path / "request.json"
    body = json.dumps({"model": "gpt-5", "messages": messages}, indent=1)
    path.write_bytes(body.encode())
    return path


def test_an_export_does_not_hold_its_text_many_times(request_body, small_pieces):
    small_pieces()
    export = request_body.with_name
    export_plan(unpruned(open_file(request_body).weights), request_body, export("warm"), "id")
    tracemalloc.start()
    export_plan(unpruned(open_file(request_body).weights), request_body, export("copy"), "id")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2.5 * request_body.stat().st_size


def test_a_source_that_is_rewritten_is_never_mixed_in(request_body, small_pieces):
    small_pieces()
    plan = unpruned(open_file(request_body).weights)
    request_body.write_bytes(request_body.read_bytes().replace(b"fox", b"dog"))
    with pytest.raises(InspectorError, match="has been rewritten"):
        plan.session.source.write(plan.rewrite(new_session_id()))
