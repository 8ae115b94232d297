"""The lossless stages, error lines and path rules act on what is known, not on a guess."""

import pytest

from inspector.pruning.choices.pin_rules import parts_matching
from inspector.pruning.text.lines import error_line, head_and_tail
from inspector.tokens.weights import weigh
from tests.builders import (
    assistant,
    call,
    exchange,
    listing,
    log_lines,
    messages_weighed,
    result,
    user,
)
from tests.pruning.running import only, read, run
from tests.support import planned, session_of

TRAIL = "[pruned: 2 calls: read a.py; ran make]"


def table(first_id):
    return "\n".join(f"{first_id + n}\tcustomer number {n}\t{n * 7}" for n in range(30))


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("read_file", {"path": "a.tsv"}),
        ("read", {"path": "a.tsv"}),
        ("Bash", {"command": "nl b.py; cat a.tsv"}),
    ],
)
def test_an_id_column_is_no_gutter(name, arguments):
    tables = [table(4100), table(9100)]
    middle = [*exchange("a", tables[0], name, **arguments), *exchange("b", tables[1], command="db")]
    assert run(only("tidy", "repeats"), *middle)[0][1::2] == tables


@pytest.mark.parametrize(
    ("name", "key", "gutter"),
    [("Read", "file_path", "{}\t"), ("read", "filePath", "{}: "), ("read", "filePath", "{:05}| ")],
)
def test_a_numbered_table_keeps_its_ids_however_often_it_is_tidied(name, key, gutter):
    text = "\n".join(gutter.format(n) + row for n, row in enumerate(table(4100).split("\n"), 1))
    for _ in range(2):
        text = run(only("tidy"), *exchange("a", text, name, **{key: "a.tsv"}))[0][1]
        assert text == f"[lines 1-30]\n{table(4100)}"


@pytest.mark.parametrize(("server", "is_repeat"), [("prod", False), ("staging", True)])
def test_a_path_is_read_again_only_by_the_same_tool(server, is_repeat):
    first = exchange("a", log_lines(9, "old"), "mcp__staging__read_file", path="app.conf")
    second = exchange("b", log_lines(9, "new"), f"mcp__{server}__read_file", path="app.conf")
    expected = "[pruned: read again later]" if is_repeat else log_lines(9, "old")
    assert run(only("repeats"), *first, *second)[0][1] == expected


def test_a_repeat_never_points_at_a_stub():
    outdated = exchange("b", log_lines(9, "old"), "read_file", path="a")
    current = exchange("c", log_lines(9, "new"), "read_file", path="a")
    texts, _ = run(only("repeats"), *exchange("a", log_lines(9, "old")), *outdated, *current)
    assert texts[1::2] == [log_lines(9, "old"), "[pruned: read again later]", log_lines(9, "new")]


def test_a_read_that_a_mark_points_at_stays():
    middle = [*read("a", 2, 9), *read("b", 1, 10), *exchange("c", listing(1, 10))]
    texts, _ = run(only("repeats"), *middle)
    assert texts[1::2] == ["[pruned: read again later]", listing(1, 10), listing(1, 10)]


def test_a_snapshot_and_a_reminder_in_output_give_way_to_the_newest():
    reminder = "\n<system-reminder>\nKeep the list of tasks up to date.\n</system-reminder>"
    old, new = (f"<environment_details>{hour} o'clock</environment_details>" for hour in (1, 2))
    middle = [
        *exchange("a", f"one{reminder}"),
        user(old),
        *exchange("b", f"two{reminder}"),
        user(new),
    ]
    texts, _ = run(only("repeats"), *middle, assistant("On"))
    assert texts[1:3] + texts[4:6] == ["one", None, f"two{reminder}", new]


@pytest.mark.parametrize(
    "line",
    [
        "main.c:3: 错误\uff1a缺少分号",
        "ビルドに失敗しました",
        "Ошибка сборки",
        "Fehler beim Öffnen der Datei",
        "src/main.c:3:9: virhe: puolipiste puuttuu",
        "App.cs(3,9): CS1002 puuttuu",
    ],
)
def test_an_error_line_is_known_by_its_words_or_its_shape(line):
    output = f"{log_lines(200)}\n{line}\n{log_lines(200)}"
    assert line in head_and_tail(output, 600, 20).split("\n")


def test_the_hits_of_a_search_are_no_error_lines():
    hits = "\n".join(f"src/a.py:{n}: value = {n}" for n in range(400))
    assert head_and_tail(hits, 600, 20) == head_and_tail(hits, 600)


def test_a_verdict_may_be_in_another_language():
    assert (
        error_line("make all\na.c:3: erreur : point-virgule\nfin")
        == "a.c:3: erreur : point-virgule"
    )


@pytest.mark.parametrize(
    ("arguments", "is_held"),
    [
        ({"command": "cat > src/db.py <<'E'\nx = 1\nE"}, True),
        ({"command": "sed -i 's/a/b/' src/db.py"}, True),
        ({"command": "echo y >> src/db.py"}, True),
        ({"command": "echo y | tee src/db.py"}, True),
        ({"command": "cd src && cat db.py"}, True),
        ({"cmd": "cat db.py", "workdir": "/app/src"}, True),
        ({"command": "rm -f src/db.py"}, True),
        ({"command": "cd src && mv db.py old/"}, True),
        ({"command": "git checkout -- src/db.py"}, True),
        ({"command": "git checkout HEAD~1 src/db.py"}, True),
        ({"command": "git -C src restore --staged db.py"}, True),
        ({"command": "git mv src/db.py src/store.py"}, True),
        ({"command": "rm -rf src"}, True),
        ({"command": "git restore ./src/"}, True),
        ({"command": "rm -rf src/old mysrc"}, False),
        ({"command": "git commit -m 'rm src/db.py'"}, False),
        ({"command": "cd lib && cat db.py"}, False),
        ({"command": "cat > notes.md <<E\nsee src/db.py\nE"}, False),
    ],
)
def test_a_path_rule_holds_what_a_shell_reads_and_writes(arguments, is_held):
    session = messages_weighed(user("Task"), *exchange("a", "ok", **arguments)).session
    assert len(parts_matching(session, "src/db.py", "path")) == 2 * is_held


def test_a_path_rule_holds_the_removal_of_a_folder_that_the_file_was_seen_in():
    commands = {"a": "cat /app/src/db.py", "b": "rm -r /app/lib", "c": "mv /app/src /old"}
    calls = (m for call, command in commands.items() for m in exchange(call, "ok", command=command))
    held = parts_matching(messages_weighed(user("Task"), *calls).session, "db.py", "path")
    assert [part.tool.call_id for part in held] == ["a", "a", "c", "c"]


@pytest.mark.parametrize("text", [TRAIL, "[Request interrupted by user]"])
def test_a_trail_line_or_an_interruption_is_never_a_repeat(text):
    middle = [assistant("On"), user(text, "Go"), assistant("On"), user(text, "Go"), assistant("On")]
    assert run(only("tidy", "repeats"), *middle)[0].count(text) == 2


@pytest.mark.parametrize(
    ("name", "arguments", "output"),
    [
        ("Read", {"file_path": "a.tsv"}, table(4100)),
        ("Read", {"file_path": "a.tsv", "offset": 10}, table(4100)),
        ("Read", {"file_path": "a.tsv"}, f"id\tname\ttotal\n{table(1)}"),
        ("str_replace_editor", {"command": "view", "path": "a.tsv"}, table(4100)),
        ("read", {"filePath": "a.txt"}, table(4100).replace("\t", ": ")),
        ("Bash", {"command": "cat -n a.tsv | sed 's/^ *[0-9]*.//'"}, table(4100)),
        ("Bash", {"command": "cat old-mac.tsv"}, table(1).replace("\n", "\r")),
        ("mcp__lab__get_message", {"id": "7"}, table(1).replace("\n", "\r")),
        ("Bash", {"command": "cat colours.sh"}, f'RED="\x1b[31m"\n{log_lines(9)}'),
    ],
    ids=range(9),
)
def test_data_that_looks_like_noise_stays(name, arguments, output):
    assert run(only("tidy"), *exchange("a", output, name, **arguments))[0][1] == output


def test_unpadded_numbers_go_when_they_start_where_the_call_asked():
    middle = exchange("a", table(4100), "Read", file_path="a.txt", offset=4100)
    assert run(only("tidy"), *middle)[0][1].startswith("[lines 4100-4129]\ncustomer number 0")


def on_server(call_id, server, output):
    use = call(call_id, "read_file", path="a") | {"type": "mcp_tool_use", "server_name": server}
    return [assistant(use, result(call_id, output) | {"type": "mcp_tool_result"}), user("Go on")]


def on_host(call_id, host, output):
    numbered = "\n".join(f"{n}\t{line}" for n, line in enumerate(output.split("\n"), 1))
    return exchange(call_id, numbered, "Read", file_path="a", host=host)


@pytest.mark.parametrize("read_on", [on_server, on_host])
@pytest.mark.parametrize(("place", "is_repeat"), [("prod", False), ("staging", True)])
def test_a_server_may_be_named_beside_the_tool(read_on, place, is_repeat):
    middle = [*read_on("a", "staging", log_lines(9, "old")), *read_on("b", place, log_lines(9))]
    assert ("[pruned: read again later]" in run(only("repeats"), *middle)[0]) == is_repeat


@pytest.mark.parametrize(("server", "is_repeat"), [("prod", False), ("staging", True)])
def test_a_namespace_tells_two_tools_of_one_name_apart(server, is_repeat):
    items = [{"role": "user", "content": "Task"}]
    for call_id, namespace in (("a", "staging"), ("b", server)):
        named = {"name": "read_file", "namespace": namespace, "arguments": '{"path":"a"}'}
        output = {"output": log_lines(9, call_id)}
        items.append({"type": "function_call", "call_id": call_id} | named)
        items.append({"type": "function_call_output", "call_id": call_id} | output)
    weights = weigh(session_of({"input": [*items, {"role": "assistant", "content": "Done"}]}))
    assert bool(planned(weights, only("repeats")).cascade.cuts) == is_repeat


def test_the_first_number_may_follow_a_tag():
    numbered = "\n".join(f"{n}: value_{n} = {n}" for n in range(1, 31))
    middle = exchange("a", f"<content>{numbered}", "read", filePath="a.py")
    assert "[lines 2-30]\nvalue_2" in run(only("tidy"), *middle)[0][1]
