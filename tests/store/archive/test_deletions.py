"""What the user deletes by hand stays deleted."""

import pytest

from inspector.pruning.choices.edits import EditKind
from inspector.pruning.presets import FRESH
from inspector.store.archive.folder import archive_path
from tests.builders import assistant, exchange, user
from tests.engine.decisions.support import desk_of
from tests.store.archive.sessions import archive_of, output, turns, whole

PRIVATE = "quillfeather"


@pytest.fixture
def desk(tmp_path):
    private = exchange("diary", output(PRIVATE, 0), command="cat marzipan")
    messages = [user("Task"), *turns("apple", 3), *private, *turns("pear", 3), assistant("Done.")]
    return desk_of(tmp_path, *messages)


def archived(desk, folder):
    return archive_path(archive_of(desk.export(folder))).read_bytes().decode("latin-1")


@pytest.mark.parametrize("way", ["drop", "rewrite", "cut-off"])
def test_it_is_not_archived_even_if_an_earlier_export_cut_it(way, desk, tmp_path):
    assert PRIVATE in archived(desk.choose(FRESH.choices), tmp_path)
    if way == "cut-off":
        desk.end_after(desk.part("apple2"))
    elif way == "drop":
        desk.edit(EditKind.DROP, desk.part(PRIVATE))
    else:
        desk.edit(EditKind.REWRITE, desk.part(PRIVATE), text="Nothing of note.")
    held = archived(desk, tmp_path)
    assert (PRIVATE in held, "apple0" in held) == (False, True)


def test_a_rewritten_call_is_not_quoted_by_its_result(desk, tmp_path):
    desk.edit(EditKind.REWRITE, desk.part("marzipan"), text='{"command": "cat notes"}')
    desk.edit(EditKind.STUB, desk.part(PRIVATE))
    held = archived(desk, tmp_path)
    assert ("marzipan" in held, PRIVATE in held) == (False, True)


@pytest.mark.parametrize("kind", [EditKind.STUB, EditKind.TRIM])
def test_a_stub_or_a_trim_leads_back_to_the_text(kind, desk, tmp_path):
    part = desk.part(PRIVATE)
    desk.edit(kind, part)
    assert f"ref {part.ref}" in desk.plan.text_of(part)
    assert whole(part.ref, archive_of(desk.export(tmp_path))) == part.text
