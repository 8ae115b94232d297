import gzip
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inspector.errors import InspectorError, UsageError
from inspector.formats import registry
from inspector.formats.lists import anthropic_messages, openai_chat
from inspector.formats.registry import AmbiguousFormatError, read_session
from inspector.jsonfile.patcher import Patch, patched_record
from tests.builders import assistant, user
from tests.inputs.mutation import ODD_TEXT
from tests.inputs.spelt_json import fuzzing, paths_in, spelt_containers
from tests.support import SAMPLES, as_lines, session_of, weighed

MESSAGES = [user("Zoë's task"), assistant("First"), user("Next"), assistant("Second")]
TEXTS = ["Zoë's task", "First", "Next", "Second"]
LINES = as_lines(MESSAGES)

FORMS = {
    "list": json.dumps(MESSAGES).encode(),
    "body": json.dumps({"messages": MESSAGES}, indent=2).encode(),
    "lines": LINES,
    "no final newline": LINES.rstrip(),
    "crlf and blank lines": LINES.replace(b"\n", b"\r\n\r\n"),
    "bom": b"\xef\xbb\xbf" + LINES,
    "utf-16": json.dumps(MESSAGES, ensure_ascii=False).encode("utf-16"),
    "gzip": gzip.compress(LINES),
    "pretty records": "\n".join(json.dumps(m, indent=2) for m in MESSAGES).encode(),
    "two on a line": LINES.replace(b"\n", b"", 1),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_way_of_saving_reads_alike(form):
    assert [part.text for part in session_of(FORMS[form]).live] == TEXTS


@pytest.mark.parametrize("broken", [0, 1, 3])
def test_a_broken_line_is_a_warning_with_its_number_and_the_rest_opens(broken):
    lines = LINES.split(b"\n")
    lines[broken] = lines[broken][:25]
    session = session_of(b"\n".join(lines))
    assert [part.text for part in session.live] == TEXTS[:broken] + TEXTS[broken + 1 :]
    assert session.warnings == (f"Line {broken + 1} is not valid JSON; it was skipped.",)


def test_a_torn_last_line_hints_that_the_file_is_still_growing():
    [warning] = session_of(LINES + b'{"role":"assis').warnings
    assert warning.startswith("Line 5 is cut off (the agent may still be writing)")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b" \n", "it is empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not a text file"),
        (b"name,age\nann,3\n", "it is not JSON"),
        (b'{"name": "left-pad"}', "not a session"),
        (b"[]", "not a session"),
        (FORMS["body"][:150], "cut off at line"),
        (b'{\n "a": 1\n "b": 2\n}', "broken at line 3"),
        (b"[" * 100_000, "nested too deeply"),
        (gzip.compress(LINES)[:30], "damaged gzip"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_session_gets_its_cause(data, cause):
    with pytest.raises(InspectorError, match=cause):
        session_of(data)


def test_a_tie_names_the_candidates_and_a_named_format_settles_it(monkeypatch):
    for tied in (anthropic_messages, openai_chat):
        monkeypatch.setattr(tied, "score", lambda document: 60)
    with pytest.raises(
        InspectorError, match=r"could be anthropic-messages or openai-chat.*--format"
    ):
        session_of(MESSAGES)
    assert session_of(MESSAGES, format="openai-chat").format == "openai-chat"
    with pytest.raises(UsageError, match="choose from claude-code"):
        session_of(MESSAGES, format="nonsense")


@pytest.mark.parametrize("known", list(registry.READABLE.values()), ids=lambda known: known.NAME)
def test_a_wrongly_named_format_gets_our_error(known):
    with pytest.raises(InspectorError):
        session_of({"name": "left-pad"}, format=known.NAME)


def test_a_patch_leaves_all_other_spelling_alone():
    patch = Patch()
    patch.set(("b", 1), "new")
    patch.delete(("gone",))
    patch.set(("added",), None)
    odd = '18446744073709551616], "c": "\\ud83d\\/", "d": NaN'
    source = f'{{ "a" : 1.10, "gone": 0,\n "b": [1e5, "old", {odd} }}'
    assert patch.apply(source) == f'{{ "a" : 1.10,\n "b": [1e5, "new", {odd}, "added":null }}'


json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=3), inner, max_size=4)
    ),
    max_leaves=12,
)


def edited(data, value, patch):
    """Makes the same random edits to a value and to a patch."""
    if not isinstance(value, dict | list):
        return value
    kept = []
    for key, member in value.items() if isinstance(value, dict) else enumerate(value):
        edit = data.draw(st.sampled_from(["descend", "delete", "set", "insert"]))
        if edit == "insert" and isinstance(value, list):
            patch.insert_before((key,), "inserted")
            kept.append((None, "inserted"))
        if edit == "delete":
            patch.delete((key,))
        elif edit == "set":
            kept.append((key, data.draw(json_values)))
            patch.set((key,), kept[-1][1])
        else:
            kept.append((key, edited(data, member, patch.at((key,)))))
    return dict(kept) if isinstance(value, dict) else [member for _, member in kept]


@settings(max_examples=150)
@given(json_values, st.sampled_from([None, 2]), st.data())
def test_patching_the_text_agrees_with_editing_the_value(value, indent, data):
    patch = Patch()
    expected = edited(data, value, patch)
    assert json.loads(patch.apply(json.dumps(value, indent=indent))) == expected
    compact = json.dumps(value, separators=(",", ":"), ensure_ascii=False)
    assert json.loads(patched_record(compact.encode(), patch)) == expected


odd_keys = st.sampled_from(('"a"', '"\\u0061"', '"ü"', '""', '"\\ud83d"', '"\\/"'))
odd_scalars = odd_keys | st.sampled_from(("null", "-0", "1.10", "1E+999", "NaN", "9" * 30))


@fuzzing(300)
@given(spelt_containers(odd_keys, odd_scalars, repeats_keys=True), st.booleans(), st.data())
def test_a_record_is_patched_alike_with_and_without_the_shortcut(text, is_compact, data):
    text = "".join(text.split()) if is_compact else text
    paths, patch = [(), *paths_in(json.loads(text))], Patch()
    for path in data.draw(st.lists(st.sampled_from(paths), max_size=5)):
        place = (*path, *data.draw(st.sampled_from(((), (), ("new",), (9,), (7,), ("new", 0)))))
        edit = data.draw(st.sampled_from(("delete", "set", "insert")))
        if edit == "set":
            patch.set(place, ODD_TEXT)
        elif edit == "insert" and place and isinstance(place[-1], int):
            patch.insert_before(place, [0])
        else:
            patch.delete(place)
    assert patched_record(text.encode(), patch) == patch.apply(text).encode()


@pytest.mark.parametrize("path", sorted(SAMPLES.glob("*.jsonl")), ids=lambda path: path.name)
def test_a_log_saved_as_one_array_reads_alike(path):
    records = [json.loads(line) for line in path.read_bytes().splitlines()]
    assert [part.text for part in session_of(records).live] == [
        part.text for part in weighed(path).session.live
    ]


def test_usage_written_as_text_still_counts():
    session = session_of({"messages": MESSAGES, "usage": {"prompt_tokens": "1200"}})
    assert session.usage[0].prompt_tokens == 1200


def test_the_logs_of_two_agents_in_one_file_are_refused_as_ambiguous():
    logs = [SAMPLES / "pi-incident.jsonl", SAMPLES / "gemini-cli-incident.jsonl"]
    with pytest.raises(AmbiguousFormatError) as refusal:
        read_session(b"".join(path.read_bytes() for path in logs))
    assert refusal.value.candidates == ("gemini-cli", "pi")
