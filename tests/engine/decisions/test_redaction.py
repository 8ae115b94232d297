import json
from urllib.parse import quote

import pytest

from inspector.engine import OpenSession, Start
from inspector.engine.opened_file import open_file
from inspector.engine.redaction.secrets import likely_secrets
from inspector.errors import InspectorError
from inspector.model.part import Kind
from inspector.pruning.choices.anchors import Passage
from inspector.pruning.choices.edits import EditKind, RangeSummary, place_of
from inspector.pruning.choices.pin_rules import Rule
from inspector.pruning.choices.pins import Pin, pin_on, pin_on_passage
from inspector.pruning.choices.protection import Protection
from inspector.pruning.choices.redactions import MARK, Scrubber
from tests.builders import (
    ClaudeLog,
    assistant,
    call,
    exchange,
    image,
    log_lines,
    result,
    think,
    user,
)
from tests.engine.decisions.support import ONLY_EDITS, SECRET, Desk, desk_of
from tests.formats.agents import codex_records as made
from tests.formats.agents.test_codex_folders import FORK, child, save

AWKWARD = 'pä"ss\\w/ord-Xk29'
KEY_LINES = ["MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7" + tail for tail in ("x1", "y2")]


def log_holding(value, model="claude-opus-4-6"):
    log = ClaudeLog(model).user("old", f"Before: {value}").assistant("older").boundary("compacted")
    log.user("task", f"Deploy with {value} please").assistant("a", think("clean thought"), "On it")
    log.user("next").assistant("b", think(f"use {value}"), call("c", command=f"login {value}"))
    output = json.dumps({"auth": json.dumps({"key": value})})
    log.user("r", result("c", output), toolUseResult={"stdout": output, value: 1})
    log.assistant("d", f"See https://h/?k={quote(value, safe='')}").user("more", log_lines(9))
    log.assistant("e", think("last thought"), f"Done with {value}")
    return log.state("custom-title", customTitle=f"Deploy {value}").state("novel", data=[value])


def desk_holding(folder, value=SECRET, **options):
    return Desk(open_file(log_holding(value, **options).saved(folder)))


@pytest.mark.parametrize(("value", "trace"), [(SECRET, SECRET[13:]), (AWKWARD, "Xk29")])
def test_no_form_of_the_value_is_left_anywhere(tmp_path, value, trace):
    desk = desk_holding(tmp_path, value)
    source = desk.opened.path.read_bytes()
    desk.choose(pins=(pin_on([desk.part("Before:")]),)).redact(value)
    assert trace not in desk.export(tmp_path).read_text() + desk.choices.model_dump_json()
    assert not [p for p in desk.session.parts if trace in p.text + desk.session.source.raw(p.index)]
    assert desk.session.title == f"Deploy {MARK}"
    assert json.loads(json.loads(desk.part("auth").text)["auth"]) == {"key": MARK}
    assert f"Before: {MARK}" in desk.plan.note.text
    assert desk.opened.path.read_bytes() == source


def test_it_wins_over_protection_and_drops_only_the_signed_block_that_held_it(tmp_path):
    desk = desk_holding(tmp_path).choose(protection=Protection(recent_responses=9))
    desk.choose(pins=(pin_on([desk.part("use sk")]),)).redact(SECRET)
    assert desk.plan.text_of(desk.cascade.outline.task) == f"Deploy with {MARK} please"
    assert [desk.session.parts[cut.part].text for cut in desk.plan.cuts] == [f"use {MARK}"]
    assert MARK in desk.plan.note.text
    desk.export(tmp_path)


def test_bound_reasoning_goes_even_from_the_protected_opening(tmp_path):
    desk = desk_holding(tmp_path, model="claude-opus-5-6")
    desk.choose(protection=Protection(opening_responses=2)).redact(SECRET)
    copy = open_file(desk.export(tmp_path)).weights.session
    assert Kind.REASONING not in {part.kind for part in copy.live}


def test_pins_and_edits_keep_their_hold_there_and_back_and_spell_nothing(tmp_path):
    messages = [
        m for n in range(7) for m in (user(f"{n}: {SECRET} then rule {n}."), assistant("ok"))
    ]
    desk = desk_of(tmp_path, user("task"), assistant("yes"), *messages)
    parts = [desk.part(f"rule {n}") for n in range(7)]
    desk.edit(EditKind.REWRITE, parts[2], text=f"typed {SECRET}")
    pins = (
        pin_on([parts[0]]),
        pin_on_passage(Passage(parts[1], 8, len(parts[1].text) - 1)),
        Pin(note=f"Remember {SECRET}"),
        Pin(rule=Rule(by="pattern", value="3: " + SECRET.replace("-", r"\-"))),
        Pin(rule=Rule(by="pattern", value="5: sk-")),
    )
    summary = RangeSummary(anchors=(place_of(desk.session, parts[4]),), text=f"Summed {SECRET}")
    desk.choose(pins=pins, summaries=(summary,)).end_after(parts[6])
    held = desk.cascade.pinned, [cut.part for cut in desk.plan.cuts]
    desk.redact(SECRET)
    assert (desk.cascade.pinned, [cut.part for cut in desk.plan.cuts]) == held
    assert f"```\n{MARK} then rule 1\n```" in desk.plan.note.text
    assert SECRET[13:] not in desk.choices.model_dump_json() + desk.export(tmp_path).read_text()
    desk.redact(removed=desk.choices.redactions)
    assert (desk.cascade.pinned, [cut.part for cut in desk.plan.cuts]) == held
    assert f"```\n{SECRET} then rule 1\n```" in desk.plan.note.text
    assert not desk.derived.warnings()


def test_it_covers_what_the_agent_writes_later(tmp_path):
    choices = desk_holding(tmp_path).redact(SECRET).choices
    grown = log_holding(SECRET).user("late", f"again {SECRET}").assistant("z").saved(tmp_path)
    assert Desk(open_file(grown), choices).part("again").text == f"again {MARK}"


def test_it_works_on_the_file_as_it_was_opened(tmp_path):
    desk = desk_holding(tmp_path)
    desk.opened.path.write_text("{}")
    assert SECRET not in desk.redact(SECRET).export(tmp_path).read_text()


def test_a_redaction_that_cannot_be_found_again_stops_the_export(tmp_path):
    choices = desk_of(tmp_path, user(f"Use {SECRET}"), assistant("ok")).redact(SECRET).choices
    derived = desk_of(tmp_path, user(f"Do use {SECRET}"), assistant("ok"), choices=choices).derived
    assert "1 redaction" in derived.warnings()[0]
    with pytest.raises(InspectorError, match="Nothing was written"):
        derived.require_redactions()


def test_it_survives_a_repair(tmp_path):
    log = (
        ClaudeLog()
        .user("task", f"Use {SECRET}")
        .assistant("a", call("x"))
        .user("on")
        .assistant("b")
    )
    desk = Desk(open_file(log.saved(tmp_path))).redact(SECRET)
    desk.choose(repairs=tuple(problem.key for problem in desk.derived.repaired.remaining))
    assert desk.derived.repaired.fixed
    assert SECRET not in desk.export(tmp_path).read_text()


def test_a_pattern_matches_values_and_never_the_json_around_them(tmp_path):
    desk = desk_of(
        tmp_path,
        user("task", image(9, 9, padding=600)),
        *exchange("c", '{"pin": 482913, "mail": "ann@corp.io"}', command="run key=abc123\nls", n=1),
        assistant("ok"),
    )
    patterns = [r"key=\K\S+", r"\w+@corp\.io", r"\b\d{6}\b", "A{40}"]
    session = OpenSession(desk.opened, Start(ONLY_EDITS))
    warnings = session.redact_matches(patterns)
    texts = [json.loads(part.text) for part in session.settle().session.live if part.tool]
    assert texts == [{"command": f"run key={MARK}\nls", "n": 1}, {"pin": MARK, "mail": MARK}]
    assert warnings == ["Nothing matches pattern 4 to redact."]


@pytest.mark.parametrize(
    ("pattern", "complaint"),
    [
        ("(", "not a regular expression"),
        ("ok", "at least 4"),
        ("assistant", "own structure"),
        ("content", "own structure"),
        ('"command":"run', "across the fields"),
    ],
)
def test_a_bad_pattern_gets_a_clear_error(tmp_path, pattern, complaint):
    desk = desk_of(tmp_path, user("task"), *exchange("c", "out"), assistant("ok"))
    with pytest.raises(InspectorError, match=complaint):
        OpenSession(desk.opened, Start(ONLY_EDITS)).redact_matches([pattern])


def test_ids_and_names_stay_usable(tmp_path):
    log = ClaudeLog().user("task", "acme 1111 task").assistant("a", call("c", "mcp__acme__find"))
    desk = Desk(open_file(log.user("r", result("c")).saved(tmp_path))).redact("acme", "1111")
    assert desk.session.live[1].tool.name == "mcp__USER-REDACTED__find"
    assert "11111111-2222" in desk.session.source.raw(0)


def test_overlapping_values_leave_no_end_standing():
    assert Scrubber(["abcdef", "defghi"]).scrub("<abcdefghi>") == f"<{MARK}>"


def test_a_private_key_goes_from_a_numbered_listing_too(tmp_path):
    lines = ["-----BEGIN PRIVATE " + "KEY-----", *KEY_LINES, "-----END PRIVATE " + "KEY-----"]
    listing = "\n".join(f"{n}→{line}" for n, line in enumerate(lines, 1))
    desk = desk_of(tmp_path, user("\n".join(lines)), *exchange("c", listing), assistant("ok"))
    desk.redact("\n".join(KEY_LINES))
    assert "MIIE" not in desk.export(tmp_path).read_text()


def suggested(folder, text):
    desk = desk_of(folder, user("task"), *exchange("c", text), assistant("ok"))
    return [secret.value for secret in likely_secrets(desk.derived.cleaner.haystack)]


@pytest.mark.parametrize(
    ("around", "value"),
    [
        ("key {}.", SECRET),
        ("id={}", "AKIA" + "Q7ZT4MW2XK9PLV3R"),
        ("{}", "ghp_" + "Zq7Lm2Xv9Rt4Kp8Wn3Yc6Hd1Fg5Js0UbTe4A"),
        ("postgres://app:{}@db/main", "t0psy-Turvy"),
        ("Authorization: Bearer {}", "Zq7Lm2Xv9Rt4Kp8Wn3Yc6Hd1"),
        ('{{"db_password": "{}"}}', "c0rrect!horse"),
        ("export ACME_API_KEY={}\nls", "9f2c4e7a1b8d3f6c0e5a"),
        ("my password is {}, thanks", "Hunter2-again"),
    ],
)
def test_a_likely_secret_is_suggested(tmp_path, around, value):
    assert suggested(tmp_path, around.format(value)) == [value]


def test_code_and_placeholders_are_not_suggested(tmp_path):
    lines = [
        "api_key = settings.oauth2_client_key",
        "token = base64_decode_v2_header(raw)",
        "password: ${DB_PASSWORD_1}",
        "ANTHROPIC_API_KEY=sk-ant-your-key-goes-here-0000000000",
        "AKIAIOSFODNN7EXAMPLE",
        "the task-queue-worker-2-has-a-very-long-name-indeed",
    ]
    assert suggested(tmp_path, "\n".join(lines)) == []


def test_it_reaches_into_the_parent_of_a_fork(tmp_path):
    turn = made.turn(1, *made.items(made.call("c"), made.output("c", f"key {SECRET}")))
    parent = made.numbered([made.header(history_mode="paginated"), *turn])
    save(tmp_path, made.THREAD, parent)
    desk = Desk(open_file(save(tmp_path, FORK, child(FORK, made.THREAD, len(parent), 2))))
    desk.choose(pins=(pin_on([desk.part(SECRET)]),)).redact(SECRET)
    assert desk.part(MARK).index in desk.cascade.pinned
    assert SECRET not in desk.export(tmp_path).read_text()
