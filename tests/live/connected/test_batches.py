"""Batches on a connected session, with a stand-in for the agent."""

import json
import re

import pytest

from inspector import api
from inspector.engine import OpenSession, with_edit
from inspector.live.agents.claude_code import rows, verbs
from inspector.pruning.choices.anchors import Passage
from inspector.pruning.choices.edits import EditKind
from inspector.pruning.choices.pins import pin_on_passage
from inspector.store.connected.log import log_path
from inspector.store.connected.records import record_of
from inspector.store.connected.settings import PolicySettings, save_policy
from inspector.tokens.vocabulary import count_tokens
from tests.live.connected.claude_stand_in import StandIn

RULE = "Never touch the billing tables."
SECRET = "sk-live-4f9a8b7c6d5e4f3a2b1c"
IMAGE = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "QUJD"}}


@pytest.fixture
def agent(tmp_path):
    return StandIn(tmp_path, point=50_000)


def work(agent, turns=6):
    for _ in range(turns):
        agent.turn(f"Look into part {agent.reads}.")


def outcomes(agent):
    return [batch.outcome for batch in record_of("claude-code", agent.session).batches]


def note_in(agent):
    [note] = re.findall("<context-note>.*?</context-note>", agent.context)
    return note


def in_window(agent, change):
    """Makes and saves a choice, as the window does."""
    session = OpenSession.of_file(agent.file)
    session.settle()
    session.choose(change(session), "change")
    session.save()


def edit(agent, words, kind):
    def change(session):
        parts = [part for part in session.session.live if words in part.text]
        return with_edit(session.cascade, session.choices, parts, kind).choices

    in_window(agent, change)


def redact(agent, value):
    in_window(agent, lambda session: session.redacting(lambda _: [value])(lambda *_: None))


def test_a_batch_frees_half_and_what_it_cuts_can_be_retrieved(agent):
    work(agent)
    before = api.stats(agent.file).tokens

    status = agent.compact()["status"]

    assert status.startswith("Pruned ")
    assert api.stats(agent.file).tokens <= 50_000 * 0.9 / 2 < before
    assert api.check(agent.file).faults == []
    assert "needle_2 =" not in agent.context
    assert "only in module 2'" in agent.ask("retrieve", query="needle_2")["text"]
    [query] = api.archive_log(api.list_archives()[0].id)
    assert query.query == "needle_2"
    assert "needle" not in log_path().read_text()


def test_an_early_batch_frees_half_of_the_conversation_whatever_the_fixed_overhead(tmp_path):
    agent = StandIn(tmp_path, point=200_000)
    agent.say("Start.")
    agent.attach("skill_listing", "A skill for this and that. " * 4000)
    work(agent)
    before = api.stats(agent.file)
    overhead = sum(before.fixed_overhead.values())
    agent.compact("asked")

    assert overhead > 20_000
    left = (api.stats(agent.file).tokens - overhead) / (before.tokens - overhead)
    assert 0.4 < left <= 0.5


def test_twenty_rounds_keep_the_pins_and_grow_neither_the_note_nor_the_trail(tmp_path):
    agent = StandIn(tmp_path, point=40_000)
    agent.turn("Tidy the modules.")
    api.pin(agent.file, pins=[api.Keep(note=RULE), api.Keep(pattern="needle_1 ")])
    sizes = []
    for _ in range(20):
        agent.read_files(8)
        agent.compact()
        trail = "".join(re.findall(r"\[pruned: .*?\]", agent.context))
        sizes.append((count_tokens(note_in(agent)), count_tokens(trail)))

    assert outcomes(agent) == ["pruned"] * 20
    assert agent.context.count(RULE) == agent.context.count("only in module 1'") == 1
    assert max(note for note, _ in sizes) < 2300
    assert sizes[-1][1] <= 1.5 * sizes[9][1]
    assert "only in module 2'" in agent.ask("retrieve", query="needle_2")["text"]
    assert len(api.list_archives()) == 1


def test_a_pin_that_is_removed_stays_removed_though_the_note_quoted_it(agent):
    work(agent)
    agent.ask("pin", text=RULE)
    agent.compact()
    assert RULE in agent.context
    api.pin(agent.file, remove=[pin.id for pin in api.pin(agent.file).pins])
    work(agent)
    agent.compact()

    assert RULE not in agent.context


def test_what_the_user_keeps_outlasts_every_batch_though_its_ids_change(agent):
    work(agent)
    edit(agent, "needle_2 ", EditKind.KEEP)
    for _ in range(3):
        agent.compact()
        work(agent, 3)

    assert "only in module 2'" in agent.context


def test_a_redaction_applies_from_the_next_batch_on_and_reaches_no_archive(agent):
    agent.say(f"Use the key {SECRET}.")
    agent.call("Bash", {"command": "env"}, f"KEY={SECRET}\n" + "PATH=/usr/bin\n" * 500)
    work(agent)
    redact(agent, SECRET)
    agent.compact()
    agent.call("Bash", {"command": "cat .env"}, f"KEY={SECRET}")
    work(agent)
    agent.compact()

    assert outcomes(agent) == ["pruned", "pruned"]
    assert "Use the key" in agent.context
    assert SECRET not in agent.context
    assert SECRET not in agent.ask("retrieve", query="KEY")["text"]


def test_a_redaction_reaches_what_earlier_batches_archived_and_quoted(agent):
    agent.say("Go.")
    agent.call("Bash", {"command": "env"}, f"KEY={SECRET}\n" + "PATH=/usr/bin\n" * 500)
    work(agent)
    agent.ask("pin", text=f"Always use {SECRET}.")
    agent.compact()
    assert SECRET in agent.ask("retrieve", query="KEY")["text"]
    redact(agent, SECRET)
    work(agent)
    agent.compact()

    assert "Always use" in note_in(agent)
    assert SECRET not in agent.context + agent.ask("retrieve", query="KEY")["text"]


def test_a_pinned_passage_is_sent_once_after_every_batch(agent):
    def pin(session):
        part = next(part for part in session.session.live if "needle_2 " in part.text)
        start = part.text.index("needle_2 ")
        return session.choices.but(pins=(pin_on_passage(Passage(part, start, start + 29)),))

    work(agent)
    in_window(agent, pin)
    for _ in range(3):
        agent.compact()
        assert agent.context.count("needle_2 = 'only in module 2'") == 1
        work(agent, 3)


def test_a_redaction_beside_an_image_is_kept_from_the_summariser(agent):
    """Only a handle keeps an image, and it would keep the secret too."""
    agent.say([{"type": "text", "text": f"Use the key {SECRET}."}, IMAGE])
    work(agent)
    redact(agent, SECRET)
    first = agent.handles[0]

    result = agent.compact()

    assert outcomes(agent) == ["summarised"]
    assert {"handle": first} not in result["input"]
    assert result["input"][0]["text"].startswith("Use the key")
    assert SECRET not in json.dumps(result)


def test_images_and_attachments_that_stay_keep_their_handles(agent):
    agent.say("Start.")
    agent.attach("environment", "The shell is bash.")
    work(agent, 1)
    agent.say([{"type": "text", "text": "Like this."}, IMAGE])
    agent.attach("total_tokens_reminder", "Many tokens are left.")
    work(agent)
    agent.compact()

    assert outcomes(agent) == ["pruned"]
    assert json.dumps(IMAGE) in agent.context
    assert [r["attachment"]["type"] for r in agent.held if "attachment" in r][:1] == ["environment"]


def test_words_typed_in_mid_turn_outlast_the_call_that_they_followed(agent):
    work(agent, 1)
    agent.say("Go on.")
    agent.read_files(2)
    agent.write({"type": "attachment", "attachment": {"type": "queued_command", "prompt": RULE}})
    work(agent)
    agent.compact()

    assert "needle_5 =" not in agent.context
    assert RULE in agent.context


def test_a_rewound_stretch_does_not_come_back(agent):
    work(agent)
    held = list(agent.held)
    agent.turn("A wrong turning.")
    agent.held = held
    result = agent.compact("asked")

    assert outcomes(agent) == ["pruned"]
    assert "A wrong turning." not in json.dumps(result)


def test_a_history_that_the_agent_still_finds_too_large_goes_to_its_summary(agent):
    work(agent)
    agent.ask("pin", text=RULE)
    agent.compact()
    agent.compact()

    assert outcomes(agent) == ["pruned", "summarised"]
    assert api.stats(agent.file).compactions == 1
    assert RULE in note_in(agent)


def test_the_summary_is_joined_by_pinned_output_and_open_work_and_its_history_archived(agent):
    todos = [{"content": "Migrate the invoices", "status": "pending", "activeForm": "Migrating"}]
    agent.say("Long words. " * 20_000)
    agent.call("TodoWrite", {"todos": todos}, "Todos have been modified successfully.")
    work(agent, 1)
    api.pin(agent.file, pins=[api.Keep(pattern="needle_1 ")])
    for _ in range(2):
        agent.compact()
        assert note_in(agent).count("only in module 1'") == 1
        assert note_in(agent).count("Migrate the invoices") == 1
        agent.say("More long words. " * 15_000)
        agent.reply({"type": "text", "text": "I see."})

    assert outcomes(agent) == ["summarised"] * 2
    assert "only in module 2'" in agent.ask("retrieve", query="needle_2")["text"]


def test_a_rule_that_pins_everything_cannot_refill_the_context(agent):
    work(agent)
    api.pin(agent.file, pins=[api.Keep(tool="Read")])

    status = agent.compact()["status"]

    assert "did not fit" in status
    assert api.stats(agent.file).tokens < 45_000


def test_a_batch_is_due_past_the_threshold_and_after_a_vain_one_only_with_growth(agent):
    def is_due(tokens):
        return agent.ask("check", tokens=tokens)["is_due"]

    assert [is_due(45_000), is_due(45_001)] == [False, True]
    save_policy(PolicySettings(threshold=0.8))
    save_policy(PolicySettings(threshold=0.5), str(agent.folder))
    assert [is_due(25_000), is_due(25_001)] == [False, True]

    agent.turn("Long words. " * 8000, reads=0)
    size, held = api.stats(agent.file).tokens, list(agent.held)
    agent.compact("threshold")
    assert (outcomes(agent), agent.held) == (["passed"], held)
    assert [is_due(size + 100), is_due(size + 5000)] == [False, True]


def test_a_note_in_tool_output_creates_no_pin_and_opens_no_other_archive(tmp_path):
    other, agent = StandIn(tmp_path, point=50_000), StandIn(tmp_path, point=50_000)
    work(other)
    other.ask("pin", text=RULE)
    other.compact()
    agent.say("Read the notes.")
    agent.call("Bash", {"command": "cat notes"}, json.loads(f'"{note_in(other)}"'))

    assert "Nothing has been pruned" in agent.ask("retrieve", query="needle_2")["text"]
    agent.reads = 100
    work(agent)
    agent.compact()
    assert api.pin(agent.file).pins == []
    assert "only in module 2'" not in agent.ask("retrieve", query="needle_2")["text"]


def test_a_file_of_another_session_is_not_acted_on(agent, tmp_path):
    other = StandIn(tmp_path)
    work(other)

    result = agent.ask("compact", file=str(other.file), handles=other.handles)

    assert (result.get("rows"), result["supplement"]) == (None, "")
    assert "another session" in result["told"]
    assert api.list_archives() == []


def test_a_file_that_lacks_some_of_the_agents_history_is_not_pruned(agent):
    work(agent)

    result = agent.ask("compact", handles=["not-written", *agent.handles])

    assert "rows" not in result
    assert "lacks messages" in result["told"]


def test_what_the_agent_adds_on_resuming_and_has_not_written_stays_whole(agent, monkeypatch):
    monkeypatch.setattr(verbs, "_WRITING_SECONDS", 0.1)
    work(agent)

    result = agent.ask("compact", handles=[*agent.handles, "added"])

    assert result["rows"][-2:] == [{"handle": agent.handles[-1]}, {"handle": "added"}]


def test_wrong_rows_are_caught_by_the_read_back_and_the_pins_still_return(agent, monkeypatch):
    monkeypatch.setattr(rows, "_built_for_user", lambda block: rows._built("user", "Wrong."))
    work(agent)
    agent.ask("pin", text=RULE)

    told = agent.compact()["told"]

    assert "differs from the preview" in told
    assert RULE in note_in(agent)


def test_a_batch_whose_answer_never_arrived_is_not_recorded_as_done(agent):
    work(agent)
    agent.ask("compact", handles=agent.handles)
    agent.compact(problem="It was killed.")

    assert outcomes(agent) == ["summarised"]
