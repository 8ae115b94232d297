import json
from string import ascii_lowercase

import pytest

from inspector.model.overlay import Replace
from inspector.pruning.choices.anchors import anchor_on
from inspector.pruning.choices.edits import Edit, EditKind
from inspector.pruning.ledger import Ledger
from inspector.pruning.note.entries import Section, parse_note
from inspector.pruning.presets import AGGRESSIVE, MODERATE
from inspector.pruning.session_choices import Budget
from inspector.pruning.stages.evidence import trim
from inspector.pruning.steps import Cut, Step
from inspector.pruning.text.names import names_in
from inspector.tokens.vocabulary import count_tokens
from inspector.tokens.weights import weigh
from tests.builders import assistant, exchange, messages_weighed, user
from tests.pruning.running import only
from tests.support import LONG_RUN, planned, session_of, weighed

FILLER = "nothing but plain words here\n" * 300


def listed(plan):
    entries = (e.text for e in parse_note(plan.note.text) if e.section is Section.NAMES)
    return {title: names.split() for title, _, names in (e.rpartition(": ") for e in entries)}


def all_listed(plan):
    return {name for names in listed(plan).values() for name in names}


def conversation():
    return messages_weighed(
        user(f"Task {FILLER}"),
        *exchange("a", f"def round_half_even(): pass\n{FILLER}", "Read", file_path="src/money.py"),
        *exchange("b", f"PAY-4121 in docs/tax.md by retryLimit and keptName\n{FILLER}"),
        assistant("Still about keptName"),
    )


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Open src/db.py, then .golangci.yaml.", ("src/db.py", ".golangci.yaml")),
        ("self.store.load_all(...DEFAULT_LIMIT); b.trim()", ("load_all", "DEFAULT_LIMIT")),
        ("PAY-4121 at 3fa9c1d2 in v1.20.3", ("PAY-4121", "3fa9c1d2", "v1.20.3")),
        ("see https://example.com/a?b=1.", ("https://example.com/a?b=1",)),
        ("<usage>3</usage> *.json 12.5kbits/s 1024KiB 0x72ec35980 >/dev/null `run`/Build", ()),
        ("diff --git a/go.mod b/go.mod\n--- a/go.mod\n+++ b/go.mod", ("go.mod",)),
        ("GET /health from a/b.py", ("/health", "a/b.py")),
        (r'"one\nCalculated\nsrc/db.py\n\tload_all"', ("src/db.py", "load_all")),
        (r"C:\new_a\new_b\new_c.py", ("new_a", "new_b", "new_c.py")),
        ("a/b.go-16- main...origin/dev", ("a/b.go", "origin/dev")),
        (r'"\nOutput\u2026" $d/x/y.go **/z.json //nolint', ("x/y.go", "z.json")),
        ("2031-02-07T04:26 1_000_000 1280x720", ()),
        ("Plain words, well-known 12345 and 3.14159", ()),
    ],
)
def test_names_are_the_words_that_cannot_be_guessed(text, names):
    assert names_in(text) == names


def test_an_escape_in_json_is_not_part_of_a_name():
    assert names_in('{"code":"a\\nload_all\\tx"}', True) == ("load_all",)


def test_the_ledger_leaves_out_clutter_unless_it_was_typed():
    clutter = (
        "4.12.2 ./helpers ../lib/util 5h-11z f8f9fa L2118 pkg-2 run_task "
        "/opt/app/node_modules/a/b.js /home/a/.agent/history/7377f21816ab02e0@v2"
    )
    weights = messages_weighed(
        user(f"Task {FILLER * 5}"),
        *exchange("a", f"{clutter} ./src/pay.go src/pay.go pay.go\n{FILLER}", "run_task"),
        *exchange("b", FILLER, command=f"make {'a ' * 40} 7.1.3"),
        assistant("End"),
    )
    assert all_listed(planned(weights, only("scaffolding", "thin"))) == {"src/pay.go", "7.1.3"}


def test_the_ledger_groups_what_vanished_and_skips_what_still_stands():
    plan = planned(conversation(), only("clear", "scaffolding", "thin"))
    assert listed(plan) == {
        "Paths": ["docs/tax.md"],
        "Ids": ["PAY-4121"],
        "In src/money.py": ["round_half_even"],
        "Seen in output": ["retryLimit"],
    }
    assert "- src/money.py\n" in plan.note.text


def test_what_the_user_dropped_by_hand_is_not_listed():
    weights = conversation()
    drop = Edit(kind=EditKind.DROP, anchor=anchor_on(weights.session.live[4]))
    plan = planned(weights, only("clear", "thin").but(edits=(drop,)))
    assert all_listed(plan) == {"round_half_even"}


@pytest.mark.parametrize("share", [0.5, 0.3, 0.2])
def test_the_ledger_takes_a_small_share_of_the_budget(share):
    weights = weighed(LONG_RUN)
    plan = planned(weights, AGGRESSIVE.choices.but(budget=Budget(share=share)))
    assert plan.met
    assert 0 < weights.scaled(plan.ledger.counted) <= 0.2 * (plan.budget - weights.overhead)


def test_names_survive_pruning_the_copy_again():
    plan = planned(conversation(), only("clear", "thin"))
    data = plan.session.source.write(plan.rewrite("id")).data

    body = json.loads(data)
    body["messages"] += [user("More"), *exchange("c", FILLER), assistant("End")]
    again = planned(weigh(session_of(body)), only("clear", "scaffolding", "thin"))
    assert again.steps_taken
    assert listed(again).items() >= listed(plan).items()


def test_a_long_series_is_sampled_but_a_member_that_was_typed_stays():
    rows = "\n".join(f"\x1b[32mPAID\x1b[0m INV-{n} evt_Ab{n}xYz" for n in range(1000, 1200))
    weights = messages_weighed(
        user(f"Task {FILLER * 5}"),
        *exchange("a", rows),
        *exchange("b", FILLER, command=f"make {'a ' * 40} INV-1150"),
        assistant("End"),
    )
    names = all_listed(planned(weights, only("scaffolding", "thin")))
    assert "INV-1150" in names
    assert len(names) == 1 + 2 * 12


def test_a_path_is_listed_once_and_from_the_working_folder():
    plan = planned(weighed(LONG_RUN), AGGRESSIVE.choices.but(budget=Budget(share=0.2)))
    files = {e.text for e in parse_note(plan.note.text) if e.section is Section.FILES}
    assert files
    assert not files & all_listed(plan)
    assert f"{plan.session.working_folder}/" not in plan.note.text


def test_a_name_is_listed_while_it_is_gone_even_if_a_later_cut_spells_it_again():
    weights = conversation()
    output = next(part for part in weights.session.parts if "retryLimit" in part.text)
    cuts = [Cut(output.index, Replace(left), 1, trim.STAGE, "") for left in ("cut", "retryLimit")]
    steps = [Step(taken, 0, 0, 0, 1000) for taken in range(3)]
    entries = Ledger(weights, steps, cuts, [], (), ()).fill(1, 1000).entries
    assert any("retryLimit" in entry.text for entry in entries)


def listed_from(output, command="find ."):
    weights = messages_weighed(
        user(f"Task in src/app/main.py {FILLER * 9}"),
        *exchange("a", f"{output}\n{FILLER}", command=command),
        assistant("End"),
    )
    return all_listed(planned(weights, only("scaffolding", "thin")))


def test_a_folder_that_only_a_listing_showed_is_one_name():
    words = ("alpha", "bravo", "delta", "gamma", "kappa", "omega")
    vendored = "\n".join(f"vendor/{a}/{b}.go" for a in words for b in words)
    assert listed_from(f"{vendored}\nsrc/app/routes.py") == {"vendor/*", "src/app/routes.py"}


def test_prose_with_a_slash_is_no_name_but_a_folder_is():
    output = "Pass input/output and/or pause/resume. See docs/guide and docs/guide/start.md."
    assert listed_from(output) == {"docs/guide", "docs/guide/start.md"}


def test_a_name_that_the_trail_shows_is_not_listed_again():
    assert listed_from("retryLimit", command="pytest tests/test_tax.py") == {"retryLimit"}


def test_the_ledger_can_be_switched_off():
    choices = only("scaffolding", "thin")
    assert listed(planned(conversation(), choices))
    assert not listed(planned(conversation(), choices.but(ledger=False)))


def test_the_note_keeps_its_cap_over_many_rounds():
    words = [f"{a}{b}" for a in ascii_lowercase for b in ascii_lowercase]
    messages, sizes = [user(f"Task {FILLER * 15}")], []
    for round_ in range(12):
        for word in words[round_ * 40 :][:40]:
            source = " ".join(f"{word}Item{other.title()}" for other in words[:30])
            messages += exchange(word, source, "Read", file_path=f"src/{word}/{word}.py")
        plan = planned(messages_weighed(*messages), MODERATE.choices.but(budget=Budget(cut=0.9)))
        messages = json.loads(plan.session.source.write(plan.rewrite("id")).data)["messages"]
        sizes.append(count_tokens(plan.note.text))
    assert 1800 < max(sizes) <= 2000


def test_a_quoted_path_keeps_its_root_and_a_slash_between_two_names_starts_none():
    assert names_in("See `/srv/app/main.py`, and `loadAll`/SaveAll.") == (
        "/srv/app/main.py",
        "loadAll",
        "SaveAll",
    )


def test_the_files_that_a_subagent_reports_are_no_listing():
    files = {f"lib/{a}/{b}.go" for a in ("net", "disk", "auth", "log") for b in "wxyz"}
    weights = messages_weighed(
        user(f"Task {FILLER * 9}"),
        *exchange("a", f"Look at {', '.join(sorted(files))}. {FILLER}", "Agent", prompt="Explore"),
        assistant("End"),
    )
    assert all_listed(planned(weights, only("scaffolding", "thin"))) == files
