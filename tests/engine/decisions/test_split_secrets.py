"""A value that the file holds in pieces is redacted wherever pruning or retrieval would join it."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inspector import api
from inspector.engine.redaction import secrets
from inspector.engine.redaction.haystack import Haystack
from inspector.engine.redaction.secrets import likely_secrets
from inspector.pruning.choices.redactions import MARK, Scrubber
from inspector.store.archive.folder import archives_folder
from tests.builders import assistant, exchange, user
from tests.engine.decisions.support import SECRET, desk_of
from tests.store.archive.sessions import output, pruned, saved, turns

RED, OFF = "\x1b[01;31m\x1b[K", "\x1b[m\x1b[K"
HEAD, TAIL = SECRET[:20], SECRET[20:]
KEY = r"sk-ant-[\w-]+"
LINES = r"open sesame\nZq7Lm2\nWn3Yc6"
SPLITS = {
    "a coloured prefix": (f"{RED}sk-ant{OFF}{SECRET[6:]}", KEY),
    "a coloured middle": (f"{HEAD}{RED}{TAIL[:4]}{OFF}{TAIL[4:]}", KEY),
    "every letter coloured": ("".join(f"{RED}{letter}" for letter in SECRET), KEY),
    "a link": (f"sk-\x1b]8;;file:///a\x07{SECRET[3:]}", KEY),
    "a code inside a code": (f"sk\x1b\x1b[m[0m{SECRET[2:]}", KEY),
    "a carriage return": (f"{HEAD}\r{TAIL}", KEY),
    "codes in quoted JSON": (f"log: {json.dumps(f'sk{RED}{SECRET[2:]}')}", KEY),
    "an escaped letter": (f'log: "\\u0073{SECRET[1:]}"', KEY),
    "gutters": ("     1→open sesame\n     2→Zq7Lm2\n     3→Wn3Yc6\n     4→end", LINES),
    "colon gutters": ("1: open sesame\n2: Zq7Lm2\n3: Wn3Yc6\n4: end", LINES),
    "a redraw between lines": ("open sesame\n10%\r90%\rZq7Lm2\nWn3Yc6", LINES),
}


def leaky(folder, written):
    leak = exchange("env", f"{output('env', 0)}\nbefore\n{written}\nafter\n{output('env', 1)}")
    return saved(folder / "source.json", [user("Task"), *leak, *turns("apple"), assistant("Done.")])


def shows_secret(text):
    letters = re.sub(r"(\x1b|\\u001b)\[[\d;]*[mK]", "", text)
    return any(piece in letters for piece in ("Zq7Lm2", "Wn3Yc6", "Fg5Js0Ub"))


@pytest.mark.parametrize("settings", [{"preset": "fresh", "budget": None}, {"budget": "10m"}])
@pytest.mark.parametrize(("written", "pattern"), SPLITS.values(), ids=SPLITS)
def test_it_is_in_no_copy_report_or_archive_old_or_new(written, pattern, settings, tmp_path):
    source, html = leaky(tmp_path, written), tmp_path / "report.html"
    pruned(source, "earlier", preset="fresh", budget=None)
    assert shows_secret(next(archives_folder().glob("*.db")).read_bytes().decode("latin-1"))
    copy = pruned(source, redact=pattern, html=html, **settings)
    for path in (copy, html, *archives_folder().iterdir()):
        assert not shows_secret(path.read_bytes().decode("latin-1")), path
    [match] = api.retrieve("after", archive=api.list_archives()[-1].id).matches
    assert re.search(rf"before\n.*{re.escape(MARK)}.*\n(.*end\n)?after", match.excerpt)


def test_the_plain_value_finds_the_coloured_one_and_the_other_way_round(tmp_path):
    coloured = f"sk-ant{OFF}{SECRET[6:]}"
    for value in (SECRET, coloured):
        desk = desk_of(tmp_path, user(f"Use {SECRET}."), *exchange("a", f"KEY={coloured};"))
        texts = [part.text for part in desk.redact(value).session.live]
        assert (texts[0], texts[2]) == (f"Use {MARK}.", f"KEY={MARK};")


def test_the_window_finds_and_suggests_a_key_that_is_only_there_in_colour():
    coloured = f"sk-ant{OFF}{SECRET[6:]}"
    haystack = Haystack([f"found {RED}{coloured}"], ())
    assert haystack.values_of_text(SECRET) == [coloured]
    assert [secret.value for secret in likely_secrets(haystack)] == [coloured]


@pytest.mark.parametrize("stretch_chars", [1, 7, 30, 10_000])
def test_a_long_text_gives_the_same_secrets_wherever_its_stretches_end(monkeypatch, stretch_chars):
    monkeypatch.setattr(secrets, "_STRETCH_CHARS", stretch_chars)
    body, bearer = "\n".join(["MIIq7Zk3vQ9xW7bT2mN5cR8yL1dF4hJ6"] * 3), "Zk3vQ9xW7bT2mN5cR8yL1dF4"
    lines = (
        "a first line of no interest",
        f"-----BEGIN PRIVATE KEY-----\n{body}\n-----END PRIVATE KEY-----",
        f"Authorization: Bearer {bearer}",
        f"C:\\keys\\{SECRET}\\old and the password is hunter2hunter",
    )
    found = likely_secrets(Haystack(["\n".join(lines)], ()))
    assert [secret.value for secret in found] == [body, SECRET, bearer, "hunter2hunter"]


def test_spacing_that_a_label_would_even_out():
    assert Scrubber(["open sesame"]).scrub("say open \r\n\tsesame now") == f"say {MARK} now"


@given(st.lists(st.sampled_from(["", "", RED, OFF, "\r", "\\u001b[0m"]), min_size=9, max_size=9))
def test_just_the_value_goes_wherever_the_noise_lies(noise):
    written = "".join(map("".join, zip("zq8xkv27w", noise, strict=True))) + "m"
    before, after = f"{RED}\\u00e9 a{OFF}", f"{RED}\\u00e9 b"
    assert Scrubber(["zq8xkv27wm"]).scrub(before + written + after) == before + MARK + after
