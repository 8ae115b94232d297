"""Runs exports in forked processes that are killed, run out of room, or race, and checks the rest.

It is a program of its own, since forking pytest would copy Qt's threads and locks.
"""

import itertools
import os
import resource
import shutil
import signal
import sqlite3
import sys
import traceback
from contextlib import closing
from pathlib import Path

from inspector.engine.export import export_plan, new_session_id, previewed_content
from inspector.engine.opened_file import weigh_file
from inspector.errors import InspectorError, NameTakenError
from inspector.pruning.presets import AGGRESSIVE
from inspector.pruning.session_choices import Budget
from inspector.store.archive import Archive, cut_text_of
from inspector.store.archive.folder import archive_path
from inspector.store.versioned import data_folder
from tests.store.archive.sessions import chat, plan_of
from tests.store.support import save_choices, saved_choices

REFUSED = 3
SOURCE, TARGET = Path("source.json"), Path("copy.json")


def start(work):
    child = os.fork()
    if not child:
        run_and_exit(work)
    return child


def run_and_exit(work):
    try:
        work()
    except InspectorError:
        os._exit(REFUSED)
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)


def status_of(child):
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def die_at(step):
    """A step is a call into the operating system, a file or SQLite."""
    steps = itertools.count()

    def watch(frame, event, function):
        if event == "c_call":
            owner = function.__module__ or type(function.__self__).__module__
            is_step = owner in ("posix", "_io", "sqlite3") and "stat" not in function.__name__
            if is_step and function is not os.fspath and next(steps) == step:
                os.kill(os.getpid(), signal.SIGKILL)

    sys.setprofile(watch)


def limit_files(size_bytes, *, fatal):
    """A write past the limit fails as on a full disk, or kills the process halfway through."""
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL if fatal else signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_FSIZE, (size_bytes, size_bytes))


def plan_at(share):
    return plan_of(SOURCE, AGGRESSIVE.choices.but(budget=Budget(share=share)))


def export(plan, target=TARGET):
    export_plan(plan, SOURCE, target, new_session_id())


def assert_whole(plan, target=TARGET):
    assert [(p.role, p.text) for p in weigh_file(target).session.live] == previewed_content(plan)
    archive = Archive(archive_path(plan.cascade.retrieval.archive_id))
    assert all(archive.whole_text(part.ref) == part.text for part in cut_text_of(plan).parts)
    with closing(sqlite3.connect(archive.path)) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def until_done(mishap, failure, *, with_earlier):
    """Exports and saves choices with the mishap at 0, 1, 2... until it comes too late."""
    plan, earlier, source = plan_at(0.4), plan_at(0.9), SOURCE.read_bytes()
    old, new = (AGGRESSIVE.choices.but(window=window) for window in (1000, 2000))
    for number in range(1000):
        shutil.rmtree(data_folder(), ignore_errors=True)
        for path in Path().glob("*copy.json"):
            path.unlink()
        save_choices(SOURCE, old)
        if with_earlier:
            export(earlier, Path("earlier-copy.json"))

        def work(number=number):
            mishap(number)
            save_choices(SOURCE, new)
            export(plan)

        status = status_of(start(work))
        assert status in (0, failure), status
        assert SOURCE.read_bytes() == source
        assert saved_choices(SOURCE) in (old, new)
        if with_earlier:
            assert_whole(earlier, Path("earlier-copy.json"))
        if status and not TARGET.exists():
            export(plan)
        assert_whole(plan)
        if not status:
            return number
    raise AssertionError("the export never finished")


def killed():
    return until_done(die_at, -signal.SIGKILL, with_earlier=False)


def killed_in_a_write():
    def mishap(number):
        limit_files(number * 13_000, fatal=True)

    return until_done(mishap, -signal.SIGXFSZ, with_earlier=True)


def out_of_room():
    rounds = until_done(lambda n: limit_files(n * 13_000, fatal=False), REFUSED, with_earlier=True)
    assert not [*Path().rglob("*.tmp"), *data_folder().rglob("*.tmp")]
    return rounds


def racing():
    """Each creates the same archive, queries it, saves choices, and wants the same name too."""
    plans = [plan_at(share / 10) for share in range(4, 10)]
    gate, opener = os.pipe()

    def work(number):
        os.read(gate, 1)
        export(plans[number], Path(f"{number}.json"))
        archive = Archive(archive_path(plans[number].cascade.retrieval.archive_id))
        assert archive.retrieve("apple0").logged
        save_choices(SOURCE, AGGRESSIVE.choices.but(window=1 + number))
        try:
            export(plans[number])
        except NameTakenError:
            return
        Path(f"{number}.won").touch()

    children = [start(lambda number=number: work(number)) for number in range(len(plans))]
    os.write(opener, bytes(len(plans)))
    assert set(map(status_of, children)) == {0}
    for number, plan in enumerate(plans):
        assert_whole(plan, Path(f"{number}.json"))
    [winner] = Path().glob("*.won")
    assert_whole(plans[int(winner.stem)])
    assert 1 <= saved_choices(SOURCE).window <= len(plans)
    return len(Archive(archive_path(plans[0].cascade.retrieval.archive_id)).queries())


if __name__ == "__main__":
    chat(SOURCE, "apple")
    print(globals()[sys.argv[1]]())
