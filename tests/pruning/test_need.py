import weakref

import pytest

from inspector.formats.kit.intent.shell_files import shell_files
from inspector.model.part import Kind
from inspector.pruning.need.evidence import needs_of
from inspector.pruning.plan import plan_after
from inspector.pruning.stages.registry import STAGES
from inspector.pruning.stages.stage import Pass
from inspector.pruning.text.name_table import NameTable
from tests.builders import assistant, exchange, listing, log_lines, messages_weighed, user
from tests.pruning.running import only, read, run
from tests.support import planned


def logs(count):
    return [m for n in range(count) for m in exchange(f"o{n}", log_lines(40, f"old{n}"))]


def why_first_is_needed_little(*messages):
    weights = messages_weighed(user("Task"), *messages, assistant("End"))
    return needs_of(weights, len(weights.session.parts)).why_little(weights.session.parts[1])


def test_an_old_view_of_a_file_in_use_outlasts_newer_logs():
    edit = exchange("e", "ok", "Edit", file_path="/repo/db.py")
    weights = messages_weighed(
        user("Task"), *read("r", 1, 60, "/repo/db.py"), *logs(12), *edit, assistant("End")
    )
    cascade = planned(weights, only("clear", "scaffolding")).cascade
    plan = plan_after(cascade, [r for r in cascade.rounds if r.in_pass is Pass.OLDER][-1])
    assert plan.text_of(weights.session.live[2]) == listing(1, 60)
    assert plan.text_of(weights.session.live[3]) is None


def test_a_newer_log_goes_before_what_the_agent_read_and_wrote(monkeypatch):
    monkeypatch.setattr("inspector.pruning.need.evidence._SHARE_OF_EVIDENCE", 1)
    write = exchange("w", "ok", "Write", file_path="new.py", content=log_lines(40, "written"))
    _, plan = run(only("thin"), *write, *read("r", 1, 40), *logs(1))
    assert plan.session.parts[plan.cuts[0].part].tool.call_id == "o0"


def test_of_two_alike_files_the_one_that_the_user_just_named_stays_longer():
    for named, other in (("ledger.py", "totals.py"), ("totals.py", "ledger.py")):
        views = (
            exchange(path, listing(1, 40, path[:6]), "Read", file_path=path)
            for path in ("ledger.py", "totals.py")
        )
        middle = (*(m for view in views for m in view), *logs(8), assistant("Done."))
        _, plan = run(only("scaffolding", "thin"), *middle, user(f"Now rework {named}"))
        order = [part.tool.call_id for c in plan.cuts if (part := plan.session.parts[c.part]).tool]
        assert order.index(other) < order.index(named)


@pytest.mark.parametrize(
    ("later", "why"),
    [
        (
            exchange("b", "ok", "Write", file_path="db.py", content="pass"),
            " from before its file was written anew",
        ),
        (
            exchange("b", listing(1, 35), command="nl -ba db.py | sed -n '1,35p'"),
            ", most of which later calls show again",
        ),
        (exchange("b", "ok", "Edit", file_path="db.py", old_string="a"), " from 1 call ago"),
        (
            exchange("b", "no", "Write", file_path="db.py", content="", failed=True),
            " from 1 call ago",
        ),
        ([*read("b", 41, 80), assistant("Seen."), user("Go on")], " from 1 prompt ago"),
    ],
)
def test_a_cut_says_why_its_piece_is_needed_little(later, why):
    assert why_first_is_needed_little(*read("a", 1, 40), *later) == f"a view of a file{why}"


def test_injected_instructions_outlast_every_call():
    skill = f"<system-reminder>{log_lines(30, 'skill')}</system-reminder>"
    mild = [name for name in STAGES if name not in ("replies", "truncate", "summary")]
    _, plan = run(only(*mild), assistant("Hello"), user(skill), *logs(6))
    assert plan.session.parts[plan.cuts[-1].part].kind is Kind.INJECTED


def test_an_old_notice_goes_with_the_older_history():
    notice = f"<system-reminder>\n<new-diagnostics>{log_lines(30)}</system-reminder>"
    texts, _ = run(only("scaffolding"), assistant("Hello"), user(notice), *logs(2))
    assert texts[:2] == ["Hello", None]


def test_the_output_of_the_users_own_command_stays_with_the_command():
    output = f"<bash-stdout>{log_lines(30)}</bash-stdout>"
    texts, _ = run(only("scaffolding"), assistant("Hello"), user(output), *logs(2))
    assert texts[:2] == ["Hello", output]


@pytest.mark.parametrize(
    ("command", "files"),
    [
        ("sed -n '1,220p' src/app.ts", ("src/app.ts",)),
        ("bash -lc 'cat README.md Makefile'", ("README.md", "Makefile")),
        (
            "cd /repo && nl -ba a/b.go | sed -n '3,9p'; head -n 20 c.py",
            ("/repo/a/b.go", "/repo/c.py"),
        ),
        ("Get-Content C:\\src\\app.cs", ("C:\\src\\app.cs",)),
        ("sed -i 's/a/b/' app.py", ()),
        ("cat > out.txt <<EOF\nx.py\nEOF", ()),
        ("pytest tests/test_a.py | tail -5", ()),
        ("git log | sed 's/a/b/g'", ()),
    ],
)
def test_a_shell_command_shows_the_files_that_it_prints(command, files):
    assert shell_files(command).printed == files


def test_a_table_of_names_is_freed_without_a_collection():
    table = NameTable(str)
    assert len(table.numbers_in(Kind.USER, "See src/db.py")) == 1
    reference = weakref.ref(table)
    del table
    assert reference() is None
