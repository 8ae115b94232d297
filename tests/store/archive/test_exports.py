"""What exports put into archives, and which archive a session gets."""

import json
import shutil
import sqlite3
import stat
from contextlib import closing
from pathlib import Path

import pytest

from inspector import api
from inspector.api import archive as archives
from inspector.engine.export import export_plan, new_session_id
from inspector.engine.opened_file import weigh_file
from inspector.errors import InspectorError
from inspector.pruning.choices.anchors import anchors_on
from inspector.pruning.choices.edits import RangeSummary
from inspector.pruning.presets import AGGRESSIVE, MODERATE
from inspector.pruning.session_choices import Budget
from inspector.store.archive import Archive, cut_text_of
from inspector.store.archive.folder import archive_path
from inspector.store.retrieval import inherited_id
from inspector.store.versioned import data_folder
from tests.builders import exchange, user
from tests.store.archive.sessions import (
    agent_session,
    archive_of,
    chat,
    cut_parts,
    output,
    plan_of,
    pruned,
    saved,
    turns,
    whole,
)
from tests.support import sample_files

FIXTURES = Path(__file__).with_name("fixtures")


@pytest.fixture
def source(tmp_path):
    return chat(tmp_path / "a" / "source.json", "apple")


def grown(copy, word):
    return saved(copy.with_name(f"{word}.json"), [*messages_in(copy), user("Go on."), *turns(word)])


def messages_in(path):
    return json.loads(path.read_text())["messages"]


@pytest.mark.parametrize("sample", sample_files(), ids=lambda path: path.name)
def test_all_that_is_cut_comes_back_and_the_copy_keeps_its_archive(sample, tmp_path):
    copy = Path(api.prune(sample, budget="50%", out_dir=tmp_path).output)
    archive = Archive(archive_path(archive_of(copy)))
    for part in cut_parts(sample, copy):
        assert archive.whole_text(part.ref) == part.text
    assert inherited_id(weigh_file(copy).session, tmp_path / "moved") == archive.id


@pytest.mark.parametrize("how", [{"install": True}, {"to": "openai-chat"}, {"to": "markdown"}])
def test_installing_and_converting_archive_too(how, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    report = api.prune(agent_session(tmp_path, "/home/dev/app", "apple"), budget="40%", **how)
    [archive] = archives.list_archives()
    assert archive.id in Path(report.output).read_text()
    assert "found apple0" in archives.retrieve("apple0", archive=archive.id).matches[0].excerpt


def test_a_preview_names_the_archive_and_writes_nothing(source):
    previewed = api.prune(source, budget="40%", dry_run=True)
    assert not data_folder().exists()
    assert weigh_file(pruned(source)).total == previewed.tokens_after


def test_a_summarised_span_comes_back_whole_and_in_order(source):
    span = weigh_file(source).session.live[1:7]
    summary = RangeSummary(anchors=anchors_on(span), text="Three runs.")
    choices = MODERATE.choices.but(summaries=(summary,), budget={"share": 1})
    archive = Archive()
    archive.store(cut_text_of(plan_of(source, choices)))
    text = archive.whole_text(archive.retrieve("apple1").matches[0].span)
    positions = [text.index(part.text) for part in span]
    assert positions == sorted(positions)
    assert "apple3" not in text


def test_refs_of_all_rounds_resolve_even_across_a_round_without_archive(source):
    first = pruned(source)
    parts, copy = cut_parts(source, first), first
    for word, archive in (("pear", True), ("plum", False), ("fig", True)):
        source = grown(copy, word)
        copy = pruned(source, f"{word}-copy", archive=archive)
        parts += cut_parts(source, copy) if archive else []
    assert archive_of(copy) == archive_of(first)
    assert all(whole(part.ref, archive_of(copy)) == part.text for part in parts)
    stored = archive_path(archive_of(copy)).read_bytes()
    assert output("plum", 0).encode() not in stored
    # The earlier notes list these names too.
    best = archives.retrieve("apple0 apple1 apple2", archive=archive_of(copy)).matches[0]
    assert best.kind == "tool_result"


@pytest.mark.parametrize("forgery", ["the id", "the whole note", "tool output"])
def test_a_forged_note_reaches_no_other_archive(forgery, source, tmp_path):
    victim = pruned(source)
    note = weigh_file(victim).session.note.text
    opening = {
        "the id": [user("Mend the build."), user(note.replace("What was", "What is"))],
        "the whole note": [user("Another task."), user(note)],
        "tool output": [user("Mend the build."), *exchange("cat", note)],
    }[forgery]
    before = archive_path(archive_of(victim)).read_bytes()
    copy = pruned(saved(tmp_path / "b" / "forged.json", [*opening, *turns("pear")]))
    assert archive_of(copy) != archive_of(victim)
    assert archive_path(archive_of(victim)).read_bytes() == before


def test_a_note_cannot_steer_the_archive_to_a_path(source, tmp_path):
    copy = pruned(source)
    steered = copy.read_text().replace(str(data_folder()), str(tmp_path / "elsewhere"))
    archives.purge_archive(archive_of(copy))
    copy.write_text(steered)
    again = pruned(grown(copy, "pear"), "again")
    assert not (tmp_path / "elsewhere").exists()
    assert "elsewhere" not in again.read_text()


def test_switched_off_nothing_is_stored_or_promised(source):
    archives.set_archiving(False)
    assert "--archive" not in pruned(source).read_text()
    assert archives.list_archives() == []
    archives.set_archiving(True)
    assert archive_of(pruned(source, "second")) == archives.list_archives()[0].id


def test_a_damaged_switch_stores_nothing_and_is_reported_and_kept(source):
    archives.set_archiving(False)
    (data_folder() / "archiving.json").write_text("{oops")
    report = api.prune(source, output=source.with_name("copy.json"))
    assert any("archive settings" in warning for warning in report.warnings)
    with pytest.raises(InspectorError, match="broken"):
        archives.set_archiving(True)
    assert archives.list_archives() == []


def test_only_the_owner_can_read_what_is_stored(source):
    source.chmod(0o644)
    written = [pruned(source), data_folder(), *data_folder().rglob("*")]
    assert {stat.S_IMODE(path.stat().st_mode) for path in written} == {0o600, 0o700}


def _run(path, statement):
    with closing(sqlite3.connect(path)) as database:
        database.execute(statement)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda path: _run(path, "PRAGMA user_version = 3"), "a newer Session Inspector"),
        (lambda path: _run(path, "PRAGMA application_id = 7"), "another program"),
        (lambda path: path.write_bytes(b"not a database" * 99), "not a database"),
        (lambda path: path.write_bytes(path.read_bytes()[:9000]), "malformed"),
    ],
)
def test_a_damaged_or_newer_archive_stops_the_export_and_is_kept(damage, cause, source):
    copy = pruned(source)
    damage(path := archive_path(archive_of(copy)))
    before = path.read_bytes()
    for again in (source, grown(copy, "pear")):
        with pytest.raises(InspectorError, match=cause):
            pruned(again, "again")
    assert not source.with_name("again.json").exists()
    assert cause in archives.list_archives()[0].error
    assert path.read_bytes() == before
    archives.purge_archive(path.stem)
    assert pruned(source, "again").exists()


def test_version_1_opens_and_takes_more(tmp_path):
    data_folder().mkdir(parents=True)
    shutil.copy(FIXTURES / "archiving-v1.json", data_folder() / "archiving.json")
    assert not archives.is_archiving()
    archives.set_archiving(True)
    copy = Path(shutil.copy(FIXTURES / "copy-v1.json", tmp_path))
    path = archive_path(archive_of(copy))
    path.parent.mkdir()
    shutil.copy(FIXTURES / "archive-v1.db", path)
    assert [query.query for query in archives.archive_log(path.stem)] == ["apple1"]
    assert archive_of(pruned(grown(copy, "pear"), "again")) == path.stem
    for word in ("apple", "pear"):
        [match] = archives.retrieve(f"{word}0", archive=path.stem).matches
        assert whole(match.ref, path.stem) == output(word, 0)


def test_a_cancelled_export_adds_nothing_to_an_archive(tmp_path):
    source = chat(tmp_path / "source.json", "apple")
    mild, deep = (
        plan_of(source, AGGRESSIVE.choices.but(budget=Budget(share=s))) for s in (0.9, 0.3)
    )
    export_plan(mild, source, tmp_path / "mild.json", new_session_id())
    [before] = api.list_archives()

    def cancel(step, share):
        if step == "Archiving":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        export_plan(deep, source, tmp_path / "deep.json", new_session_id(), progress=cancel)
    assert api.list_archives() == [before]
    export_plan(deep, source, tmp_path / "deep.json", new_session_id())
    assert api.list_archives()[0].texts > before.texts
