"""A leak is often noticed only after pruning, when the value has moved to the archive."""

import pytest

from inspector import api
from inspector.store.archive.folder import archives_folder
from tests.builders import assistant, exchange, user
from tests.store.archive.sessions import archive_of, output, pruned, saved, turns, whole

PASSWORD = "Tr0ub4dor+h0rseBattery"
TOKEN = "zq8xkv27wmj4hd9tzq8xkv27wmj4hd9t"


def copy_of(tmp_path, leak, **arguments):
    messages = [user("Mend the build."), *leak, *turns("apple"), assistant("Done.")]
    return pruned(saved(tmp_path / "source.json", messages), **arguments)


def archived():
    return b"".join(path.read_bytes() for path in archives_folder().iterdir()).decode("latin-1")


@pytest.mark.parametrize("suggested", [False, True])
def test_a_value_that_was_cut_leaves_the_archive_and_its_pieces_the_ledger(tmp_path, suggested):
    shown = f"{output('env', 0)}\nPASSWORD={PASSWORD}\n{output('env', 1)}"
    copy = copy_of(tmp_path, exchange("env", shown), preset="fresh")
    assert (PASSWORD in copy.read_text(), "h0rseBattery" in copy.read_text()) == (False, True)
    [match] = api.retrieve("PASSWORD", archive=archive_of(copy)).matches
    clean = tmp_path / "clean.json"
    report = api.prune(
        copy, budget="10m", redact=[r"PASSWORD=\K\S+"], pin_suggested=suggested, output=clean
    )
    assert report.warnings == []
    assert not any(piece in clean.read_text() + archived() for piece in PASSWORD.split("+"))
    assert whole(match.ref, archive_of(clean)) == shown.replace(PASSWORD, "[USER-REDACTED]")


def test_the_start_of_a_value_that_a_stub_clipped_goes_too(tmp_path):
    leak = exchange("curl", output("curl", 0), command=f"{'curl ' * 8}{TOKEN} --verbose")
    copy = copy_of(tmp_path, leak, strategy="retrieve")
    assert copy.read_text().count(TOKEN[:10]) > copy.read_text().count(TOKEN[:20])
    clean = pruned(copy, "clean", budget="10m", redact=[TOKEN])
    assert TOKEN[:10] not in clean.read_text() + archived()
