"""A redacted value leaves the archives, down to their bytes, and enters no copy."""

import json

import pytest

from inspector.api.archive import retrieve
from inspector.engine.export import export_plan, install_plan, new_session_id
from inspector.errors import InspectorError
from inspector.store.archive.folder import archive_path, archives_folder
from tests.builders import assistant, exchange, user
from tests.store.archive.sessions import (
    agent_session,
    archive_of,
    chat,
    holding,
    output,
    plan_of,
    pruned,
    saved,
    turns,
    whole,
)

TOKEN = "zq8xkv27wmj4hd9t"
PEM = 'BEGIN "key"\nvv5ncr81ybq6\nEND'


def leaky(path, token=TOKEN, pem=PEM):
    leaks = [
        *exchange("env", f"{output('env', 0)}\nKEY={token}\n{pem}\n{output('env', 1)}"),
        *exchange("curl", output("curl", 0), command=f"{'curl ' * 13}{token} --verbose"),
        *exchange("save", output("save", 0), command=f"echo {pem}"),
    ]
    return saved(path, [user("Mend the build."), *leaks, *turns("apple", 20), assistant("Done.")])


def export(source, *redacted, **changes):
    plan, target = plan_of(source, **changes), source.with_name("redacted.json")
    return export_plan(plan, source, target, new_session_id(), redacted=redacted)


def stored_bytes():
    return b"".join(path.read_bytes() for path in archives_folder().iterdir())


@pytest.mark.parametrize("exported_from", ["the source", "the copy"])
def test_no_byte_of_the_archives_holds_a_redacted_value(exported_from, tmp_path):
    source = leaky(tmp_path / "source.json")
    copy = pruned(source)
    archive = archive_of(copy)
    [ref] = [m.ref for m in retrieve(f"KEY={TOKEN}", archive=archive).matches]
    original, traces = whole(ref, archive), (TOKEN[1:8].encode(), b"v5ncr81ybq6")
    assert all(trace in stored_bytes() for trace in traces)
    if exported_from == "the source":
        again = leaky(source, "[gone]", "[gone]")
    else:
        text = copy.read_text().replace(json.dumps(PEM)[1:-1], "").replace("vv5ncr81ybq6", "")
        again = saved(tmp_path / "moved.json", json.loads(text.replace(TOKEN, ""))["messages"])
    export(again, TOKEN, PEM)
    assert not any(trace in stored_bytes() for trace in traces)
    assert whole(ref, archive) == original.replace(TOKEN, "[USER-REDACTED]").replace(
        PEM, "[USER-REDACTED]"
    )
    assert ref in [match.ref for match in retrieve("ENV1", archive=archive).matches]


def test_a_copy_keeps_its_archive_when_its_very_task_is_redacted(tmp_path):
    source = leaky(tmp_path / "source.json")
    source.write_text(source.read_text().replace("Mend the build.", f"Use {TOKEN}."))
    moved = pruned(source).rename(tmp_path / "moved.json")
    again = pruned(moved, "again", redact=[TOKEN])
    assert archive_of(again) == archive_of(moved)
    assert TOKEN.encode() not in stored_bytes() + again.read_bytes()


def test_lines_that_a_cut_left_of_a_long_value_go_too():
    lines = ["synthetic1" * 6, "synthetic2" * 6]
    archive, [part] = holding(f"{lines[0]}\n[pruned: 1 line]")
    archive.scrub(["\n".join(lines)])
    assert archive.whole_text(part.ref) == "[USER-REDACTED]\n[pruned: 1 line]"


def test_another_sessions_archive_stays_exact(tmp_path):
    other = archive_path(archive_of(pruned(leaky(tmp_path / "a" / "other.json"))))
    before = other.read_bytes()
    export(chat(tmp_path / "b" / "clean.json", "pear"), TOKEN)
    assert other.read_bytes() == before


def test_an_export_without_the_redaction_is_exact_again(tmp_path):
    source = leaky(tmp_path / "source.json")
    archive = archive_of(pruned(source))
    export(leaky(source, "[gone]"), TOKEN)
    pruned(leaky(source), "again")
    assert TOKEN in retrieve(f"key={TOKEN}", archive=archive).matches[0].excerpt


@pytest.mark.parametrize("value", [TOKEN, PEM])
def test_a_copy_that_still_holds_a_value_is_refused(value, tmp_path):
    source = chat(tmp_path / "source.json", "apple")
    source.write_text(json.dumps({**json.loads(source.read_text()), "metadata": {"k": value}}))
    with pytest.raises(InspectorError, match="still in the copy") as refusal:
        export(source, value)
    assert value not in str(refusal.value)
    assert list(tmp_path.iterdir()) == [source]
    assert not archives_folder().exists()


def test_installing_refuses_it_too(tmp_path, throw_away_home):
    source = agent_session(tmp_path, "/home/dev/app", "apple")
    with pytest.raises(InspectorError, match="still in the copy"):
        install_plan(plan_of(source), source, new_session_id(), redacted=["Mend the"])
    assert list(throw_away_home.iterdir()) == []


def test_a_value_in_the_retrieval_command_is_named_as_such(tmp_path, throw_away_home):
    with pytest.raises(InspectorError, match="still in the retrieval command"):
        export(chat(tmp_path / "source.json", "apple"), throw_away_home.name)
