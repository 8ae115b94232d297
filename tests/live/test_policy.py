"""The policy's last resort, through the loop API."""

import json

from inspector.api import AutoPruner
from inspector.tokens.vocabulary import count_tokens
from tests.builders import assistant, log_lines, user

WINDOW = 8000
RULE = "Never touch the billing tables."


def talk(pruner, turns):
    """Yields each request of a conversation that is all answers, which no gentle stage cuts."""
    messages = [user(f"Plan the move. {RULE}")]
    for number in range(turns):
        messages += [assistant(log_lines(40, f"answer{number}")), user(f"And part {number}?")]
        messages, report = pruner.prune(messages)
        yield json.dumps(messages), report


def test_a_conversation_of_answers_is_summarised_before_any_turn_is_dropped():
    requests = talk(AutoPruner("gpt-5", window=WINDOW), 30)
    sent, report = next((sent, report) for sent, report in requests if report.pruned)

    assert report.tokens_saved_by_stage["summary"] > 0
    assert report.tokens_after <= WINDOW * 0.8
    assert all(f"And part {number}?" in sent for number in range(8))


def test_twenty_summaries_grow_neither_the_note_nor_the_request():
    requests = talk(AutoPruner("gpt-5", window=WINDOW), 130)
    batches = [(sent, report) for sent, report in requests if report.pruned]
    notes = [sent.partition("<context-note>")[2].partition("</context-")[0] for sent, _ in batches]

    assert sum("summary" in report.tokens_saved_by_stage for _, report in batches) >= 20
    assert all(report.tokens_after <= WINDOW * 0.8 for _, report in batches)
    assert max(map(count_tokens, notes)) <= WINDOW / 4
    assert RULE in batches[-1][0]
