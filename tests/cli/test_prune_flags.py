import csv
import json
from pathlib import Path
from threading import Thread

import pytest

from inspector.engine.opened_file import weigh_file
from tests.summariser_stand_in import StandIn
from tests.support import LONG_RUN, MIDWAY_RULE


def copy_text(report):
    return "\n".join(part.text for part in weigh_file(Path(report["output"])).session.live)


def test_rules_and_notes_survive_a_fresh_start(run):
    pins = ("--pin-tool", "todo*", "--pin-path", "migrations", "--pin-note", "Ship on Friday.")
    _, [plain], _ = run("prune", LONG_RUN, "--preset", "fresh", "--json")
    _, [pinned], _ = run("prune", LONG_RUN, "--preset", "fresh", *pins, "--json")
    for kept in ('{"todos":', "CREATE TABLE webhook_events", "Ship on Friday."):
        assert (kept in copy_text(plain), kept in copy_text(pinned)) == (False, True)


def test_the_ledger_of_names_can_be_left_out(run):
    prune = ("prune", LONG_RUN, "--preset", "aggressive", "--json")
    reports = [run(*prune, *flags)[1][0] for flags in ((), ("--no-ledger",))]
    assert ["Names that only the cut text" in copy_text(each) for each in reports] == [True, False]


def test_suggested_pins_save_the_rule_that_trimming_forgets(run):
    trim = ("prune", LONG_RUN, "--budget", "20%", "--strategy", "trim-oldest", "--json")
    [lossy], [safe] = run(*trim)[1], run(*trim, "--pin-suggested")[1]
    assert (lossy["strategy"], [s["name"] for s in lossy["stages"]]) == (
        "trim_oldest",
        ["trim_oldest"],
    )
    assert MIDWAY_RULE in [item["text"] for item in lossy["forgotten"]["constraints"]["items"]]
    assert (MIDWAY_RULE in copy_text(lossy), MIDWAY_RULE in copy_text(safe)) == (False, True)


def test_a_models_summary_is_asked_for_with_redacted_text_and_never_in_a_dry_run(run):
    with StandIn() as server:
        Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}).start()
        try:
            flags = ("--summarise-at", server.url, "--summary-model", "small")
            fresh = ("prune", LONG_RUN, "--preset", "fresh", "--redact", "INV-20\\d+", *flags)
            run(*fresh, "--dry-run")
            assert server.sent == []
            _, [report], _ = run(*fresh, "--summary-window", 200_000, "--json")
        finally:
            server.shutdown()
    assert report["redacted_values"] > 0
    assert "written by small" in copy_text(report)
    assert "INV-20" in LONG_RUN.read_text(encoding="utf-8")
    assert "INV-20" not in json.dumps([server.sent, Path(report["output"]).read_text("utf-8")])


def test_a_report_and_a_table_are_written_and_replace_nothing_unasked(run):
    report = ("prune", LONG_RUN, "--dry-run", "--html", "cuts.html")
    assert (run(*report)[0], run(*report)[0]) == (0, 1)
    assert "Drop terminal noise" in Path("cuts.html").read_text(encoding="utf-8")
    _, [stats], _ = run("stats", LONG_RUN, "--csv", "usage.csv", "--json")
    rows = list(csv.DictReader(Path("usage.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert len(rows) == len(stats["requests"]) > 0


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (("--summary-model", "small"), "both --summarise-at and --summary-model"),
        (("--strategy", "magic"), "no strategy 'magic'"),
        (("--pin-note", ""), "not empty"),
        (("--html", "a", "-o", "a"), "different names"),
        ((LONG_RUN, "--html", "a"), "one file"),
    ],
)
def test_wrong_usage_is_named_and_writes_nothing(run, arguments, said):
    status, _, err = run("prune", LONG_RUN, *arguments)
    assert (status, said in err, list(Path().iterdir())) == (2, True, [])
