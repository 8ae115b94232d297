"""Cut images and documents come back as files."""

import base64
import os
import stat
from pathlib import Path

import pytest

from inspector import api, limits
from inspector.engine.export import export_plan, new_session_id
from inspector.store.archive import Archive, CutText
from inspector.store.archive.folder import archives_folder
from tests.builders import ClaudeLog, assistant, call, exchange, image, result, user
from tests.store.archive.sessions import archive_of, plan_of, pruned, saved, turns
from tests.support import session_of, weighed

PDF = b"%PDF-1.4 /Type /Page \xff\xfe"
CSV = b"name,key\nprod,zq8xkv27wmj4hd9t\n"
SVG = b'<svg xmlns="http://www.w3.org/2000/svg"><rect width="4" height="4"/></svg>'
SHOT = image(900, 700, padding=300_000)
PNG = base64.b64decode(SHOT["source"]["data"])


def block(block_type, media_type, content):
    data = base64.b64encode(content).decode()
    return {
        "type": block_type,
        "source": {"type": "base64", "media_type": media_type, "data": data},
    }


def holding(folder, *blocks):
    shown = [m for n, each in enumerate(blocks) for m in exchange(f"m{n}", [each], "Read")]
    messages = [user("Mend the build."), *shown, *turns("apple"), assistant("Done.")]
    return saved(folder / "source.json", messages)


def media_refs(source):
    return [part.ref for part in weighed(source).session.live if part.media]


@pytest.mark.parametrize(
    ("cut", "content", "suffix"),
    [
        (SHOT, PNG, ".png"),
        (block("image", "image/svg+xml", SVG), SVG, ".svg"),
        (block("document", "application/pdf", PDF), PDF, ".pdf"),
        (block("document", "text/csv", CSV), CSV, ".csv"),
        (block("document", "../../x", CSV), CSV, ".bin"),
    ],
    ids=["png", "svg", "pdf", "csv", "unknown"],
)
def test_retrieve_gives_a_private_file_with_the_same_bytes(cut, content, suffix, tmp_path, run):
    source = holding(tmp_path, cut)
    archive, [ref] = archive_of(pruned(source, preset="fresh", budget=None)), media_refs(source)
    source.unlink()
    path = Path(api.retrieve(ref, archive=archive).path)
    assert (path.read_bytes(), path.suffix) == (content, suffix)
    assert str(path) in run("retrieve", ref)[1]
    assert str(path) in [m.path for m in api.retrieve("Media", archive=archive).matches]
    if os.name == "posix":
        assert [stat.S_IMODE(p.stat().st_mode) for p in (path, path.parent)] == [0o600, 0o700]


def test_an_image_that_a_large_log_left_on_disk(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "ON_DISK_BYTES", 1000)
    log = ClaudeLog().user("task").assistant("c", call("t")).user("r", result("t", [SHOT]))
    source = log.assistant("seen").user("more").assistant("end").saved(tmp_path)
    archive, [ref] = archive_of(pruned(source, preset="fresh", budget=None)), media_refs(source)
    assert Path(api.retrieve(ref, archive=archive).path).read_bytes() == PNG


def test_an_image_that_was_only_pointed_at_gives_its_address(tmp_path):
    address = "https://example.com/shot.png"
    source = holding(tmp_path, {"type": "image", "source": {"type": "url", "url": address}})
    archive, [ref] = archive_of(pruned(source, preset="fresh", budget=None)), media_refs(source)
    found = api.retrieve(ref, archive=archive)
    assert (found.path, found.text.split()[-1]) == (None, address)


def test_listing_and_purging_cover_the_files(tmp_path):
    archive = archive_of(pruned(holding(tmp_path, SHOT), preset="fresh", budget=None))
    [report] = api.list_archives()
    assert report.media_files == 1
    assert report.size_bytes == Path(report.file).stat().st_size + len(PNG)
    api.purge_archive(archive)
    assert list(archives_folder().iterdir()) == []


def test_a_cancelled_export_leaves_no_file(tmp_path):
    def cancel(step, share):
        if step == "Archiving":
            assert list(archives_folder().rglob("*.png"))
            raise KeyboardInterrupt

    source = holding(tmp_path, SHOT)
    with pytest.raises(KeyboardInterrupt):
        export_plan(plan_of(source), source, tmp_path / "c.json", new_session_id(), progress=cancel)
    assert not list(archives_folder().glob("*-media"))


def test_a_redacted_value_is_in_no_document_old_or_new(tmp_path):
    key = "zq8xkv27wmj4hd9t"
    pdf = block("document", "application/pdf", PDF + key.encode())
    source = holding(tmp_path, block("document", "text/csv", CSV), pdf)
    source.write_text(source.read_text().replace("Mend the build.", f"Use {key}."))
    pruned(source, preset="fresh", budget=None)
    pruned(source, "clean", preset="fresh", budget=None, redact=key)
    files = [path.read_bytes() for path in archives_folder().glob("*-media/*")]
    assert files == [b"name,key\nprod,[USER-REDACTED]\n"] * 2


def test_an_archive_in_memory_keeps_the_description_alone():
    [_, part] = session_of([user("Look.", SHOT)]).live
    archive = Archive()
    archive.store(CutText((part,)))
    found = archive.retrieve(part.ref)
    assert (found.text, found.path) == (part.text, None)
