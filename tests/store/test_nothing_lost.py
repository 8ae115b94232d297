"""Exports and stores: whole or absent, and never at the source's expense."""

import json
import os
import shutil
import stat
from dataclasses import replace

import pytest

from inspector import api
from inspector.engine.export import export_plan, new_session_id
from inspector.engine.opened_file import weigh_file
from inspector.errors import InspectorError
from inspector.model.overlay import DROP
from inspector.model.part import Kind
from inspector.pruning.choices.pins import held_parts, lost_pins_warning, pin_on
from inspector.pruning.plan import Plan
from inspector.pruning.presets import MODERATE
from inspector.pruning.session_choices import Budget
from inspector.store.saved_choices import read_choices
from tests.builders import assistant, user
from tests.store.support import choices_path, save_choices, saved_choices
from tests.support import SAMPLES, planned, session_of


@pytest.fixture
def source(tmp_path):
    return shutil.copy(SAMPLES / "anthropic-messages-incident.json", tmp_path / "source.json")


def test_the_source_is_never_the_target_even_through_a_link(source, tmp_path):
    before = source.read_bytes()
    (tmp_path / "link.json").symlink_to(source)
    for arguments in (
        {"output": source},
        {"output": tmp_path / "link.json"},
        {"out_dir": tmp_path},
    ):
        with pytest.raises(InspectorError, match="it is the source"):
            api.prune(source, overwrite=True, **arguments)
    assert source.read_bytes() == before


def test_a_full_disk_leaves_no_file(source, tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InspectorError, match="no space left on device"):
        api.prune(source, output=tmp_path / "out.json")
    assert list(tmp_path.iterdir()) == [source]


def test_a_copy_is_no_more_readable_than_its_source(source, tmp_path):
    source.chmod(0o600)
    api.prune(source, output=tmp_path / "out.json")
    assert stat.S_IMODE((tmp_path / "out.json").stat().st_mode) == 0o600


def test_a_writer_that_strays_from_the_preview_is_refused(source, tmp_path, monkeypatch):
    plan, honest = planned(weigh_file(source), MODERATE.choices), Plan.rewrite
    monkeypatch.setattr(
        Plan, "rewrite", lambda self, new_id: replace(honest(self, new_id), note=None)
    )
    with pytest.raises(InspectorError, match="differs from the preview"):
        export_plan(plan, source, tmp_path / "out.json", new_session_id())
    assert list(tmp_path.iterdir()) == [source]


def test_a_plan_that_would_orphan_a_result_is_refused(source, tmp_path, monkeypatch):
    plan = Plan(planned(weigh_file(source), MODERATE.choices).cascade, 0)
    call = next(part for part in plan.session.live if part.kind is Kind.TOOL_CALL)
    monkeypatch.setattr(Plan, "overlay", {call.index: DROP})
    monkeypatch.setattr(Plan, "text_of", lambda self, part: None if part is call else part.text)
    with pytest.raises(InspectorError, match=r"new fault: .* result without its call"):
        export_plan(plan, source, tmp_path / "out.json", new_session_id())


def test_a_pin_follows_its_text_and_never_lands_on_other_text():
    pins = [pin_on([session_of([user("Task"), assistant("Rule")]).live[1]])]
    shifted = session_of([user("Task"), assistant("Other"), assistant("Rule")])
    changed = session_of([user("Task"), assistant("Other")])
    assert (held_parts(shifted, pins), lost_pins_warning(shifted, pins)) == ({2}, None)
    assert held_parts(changed, pins) == set()
    assert lost_pins_warning(changed, pins).startswith("1 pinned message changed")


def test_saved_choices_come_back_and_hold_no_session_text(source):
    part = next(part for part in weigh_file(source).session.live if part.kind is Kind.USER)
    choices = MODERATE.choices.but(pins=(pin_on([part]),), window=64_000)
    save_choices(source, choices)
    assert saved_choices(source) == choices
    assert part.text[:20] not in choices_path(source).read_text()


@pytest.mark.parametrize(
    ("content", "cause"),
    [('{"version": 99}', "a newer"), ("{oops", "broken"), ('{"version": 1}', "choices")],
)
def test_a_store_that_cannot_be_read_is_reported_and_kept(source, content, cause):
    path = choices_path(source)
    path.parent.mkdir(parents=True)
    path.write_text(content)
    for attempt in (lambda: saved_choices(source), lambda: save_choices(source, MODERATE.choices)):
        with pytest.raises(InspectorError, match=cause):
            attempt()
    assert path.read_text() == content


def test_version_1_of_each_store_opens(tmp_path):
    choices = {
        "budget": {"tokens": None, "share": 0.4},
        "protection": {"opening_responses": 1, "recent_responses": 2},
        "stages": {"trim": {"keep_tokens": 90}, "summary": {"enabled": False}},
        "pins": [{"anchors": [{"part_id": "m0.0", "digest": "c3cddbe7d9622729"}]}],
        "window": 64000,
        "repairs": ["stale_usage"],
    }
    (tmp_path / "c.json").write_text(json.dumps({"version": 1, "choices": choices}))
    opened = read_choices(tmp_path / "c.json")
    assert (opened.budget, opened.settings("trim").keep_tokens) == (Budget(share=0.4), 90)
    assert held_parts(session_of([user("Task")]), opened.pins) == {0}
