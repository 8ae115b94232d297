"""Which exports share an archive, and what one can never get through another's."""

import pytest

from inspector import api
from inspector.engine.opened_file import open_file
from inspector.errors import InspectorError
from inspector.pruning.choices.edits import EditKind
from inspector.pruning.presets import FRESH
from inspector.store.archive.folder import archive_path, archives_folder
from tests.builders import SESSION_ID, user
from tests.engine.decisions.support import Desk
from tests.store.archive.sessions import (
    agent_session,
    archive_of,
    cut_parts,
    pruned,
    saved,
    turns,
    whole,
)
from tests.support import SAMPLES

SECRET = "zq8xkv27wmj4hd9t"


def conversation(path, *words):
    said = [message for word in words for message in (*turns(word), user(f"Now {word}."))]
    return saved(path, [user("Mend the build."), *said])


def held(copy):
    return archive_path(archive_of(copy)).read_bytes().decode("latin-1")


@pytest.mark.parametrize("sample", sorted(SAMPLES.glob("*.jsonl")), ids=lambda path: path.name)
def test_three_exports_of_a_growing_log_share_one(sample, tmp_path):
    lines, cut = sample.read_bytes().splitlines(keepends=True), []
    for n, share in enumerate((0.6, 0.8, 1)):
        source = tmp_path / f"{n}.jsonl"
        source.write_bytes(b"".join(lines[: int(len(lines) * share)]))
        cut += cut_parts(source, pruned(source, f"copy{n}"))
    [archive] = api.list_archives()
    assert all(whole(part.ref, archive.id) == part.text for part in cut[::7])


def test_three_exports_of_a_growing_list_share_one_and_a_purge_leaves_nothing(tmp_path):
    words = ("apple", "pear", "plum")
    for n in (1, 2, 3):
        pruned(conversation(tmp_path / f"{n}.json", *words[:n]), f"copy{n}")
    [archive] = api.list_archives()
    api.purge_archive(archive.id)
    assert list(archives_folder().iterdir()) == []


def test_a_conversation_that_only_opens_alike_gets_another(tmp_path):
    first = pruned(conversation(tmp_path / "a.json", "apple", "pear"))
    for n, words in enumerate((["apple", "plum"], ["apple"], ["fig"])):
        assert "pear" not in held(pruned(conversation(tmp_path / f"{n}.json", *words), f"copy{n}"))
    assert "plum" not in held(first)


def test_stating_another_sessions_id_reaches_nothing(tmp_path):
    victim = pruned(agent_session(tmp_path / "a", "/home/dev/app", "apple"))
    other = pruned(agent_session(tmp_path / "b", "/home/dev/app", "pear"))
    assert ("apple" in held(other), "pear" in held(victim)) == (False, False)


def test_a_fork_gets_its_own(tmp_path):
    parent = agent_session(tmp_path, "/home/dev/app", "apple")
    (fork := tmp_path / "fork.jsonl").write_text(parent.read_text().replace(SESSION_ID, "fork"))
    assert archive_of(pruned(parent)) != archive_of(pruned(fork, "second"))


def test_what_was_taken_out_of_the_file_itself_is_not_retrievable(tmp_path):
    source = agent_session(tmp_path, "/home/dev/app", "apple")
    assert "apple1" in held(pruned(source))
    source.write_text(source.read_text().replace("apple1", "gone"))
    assert "apple1" not in held(pruned(source, "second"))


def dropping(path, words):
    desk = Desk(open_file(path), FRESH.choices)
    desk.edit(EditKind.DROP, desk.part(words))
    return desk


def test_a_later_export_without_the_deletion_or_redaction_puts_nothing_back(tmp_path):
    source = conversation(tmp_path / "a.json", "apple", SECRET)
    deleted = dropping(source, "found apple1").export(tmp_path)
    redacted = pruned(source, "redacted", redact=[SECRET])
    plain = pruned(
        conversation(source, "apple", SECRET, "plum"), "plain", preset="fresh", budget=None
    )
    assert "found apple1" in held(plain)
    assert SECRET in held(plain)
    assert ("found apple1" in held(deleted), SECRET in held(redacted)) == (False, False)


def test_exports_with_the_same_deletion_share_one(tmp_path):
    first = dropping(conversation(tmp_path / "a.json", "apple"), "found apple1")
    copy = first.export(tmp_path)
    later = Desk(open_file(conversation(tmp_path / "b.json", "apple", "pear")), first.choices)
    assert archive_of(later.export(tmp_path)) == archive_of(copy)


def test_a_preview_that_another_export_overtook_is_refused(tmp_path):
    pruned(source := conversation(tmp_path / "a.json", "apple"))
    previewed = dropping(conversation(source, "apple", "pear"), "found pear1")
    pruned(source, "meanwhile", preset="fresh", budget=None)
    with pytest.raises(InspectorError, match="another export"):
        previewed.export(tmp_path)


@pytest.mark.parametrize("way", ["drop", "redact"])
def test_a_copy_that_deletes_what_a_sibling_cut_moves_out_with_its_refs(way, tmp_path):
    source = conversation(tmp_path / "a.json", "apple", "pear")
    mild, deep = pruned(source, "mild", budget="90%"), pruned(source, "deep", budget="20%")
    assert archive_of(mild) == archive_of(deep)
    desk = Desk(open_file(mild), FRESH.choices)
    private = next(
        p
        for p in cut_parts(source, deep)[::-1]
        if p.digest in desk.session.live_by_digest and "found" in p.text
    )
    words = next(line for line in private.text.splitlines() if line.startswith("found"))
    if way == "drop":
        desk.edit(EditKind.DROP, desk.session.live_by_digest[private.digest])
    else:
        desk.redact(words)
    again = desk.export(tmp_path)
    pruned(mild, "sibling", preset="fresh", budget=None)
    assert words not in held(again)
    assert all(whole(p.ref, archive_of(again)) == p.text for p in cut_parts(source, mild))


@pytest.mark.parametrize("kind", ["log", "list"])
def test_a_redaction_reaches_the_archive_of_a_file_that_has_moved(kind, tmp_path):
    if kind == "log":
        source = agent_session(tmp_path, "/home/dev/app", "apple")
    else:
        source = conversation(tmp_path / "a.json", "apple")
    first = pruned(source)
    assert "found apple1" in held(first)
    pruned(source.rename(tmp_path / "moved.txt"), "again", redact=["found apple1"], archive=False)
    assert "found apple1" not in held(first)
