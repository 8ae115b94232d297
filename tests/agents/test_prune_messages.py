"""The strategy that drops calls leaves what npm `ai`'s `pruneMessages` leaves."""

import json
import random

import pytest

from inspector.model.overlay import is_note
from inspector.pruning.presets import MODERATE
from inspector.pruning.session_choices import Strategy
from inspector.tokens.weights import weigh
from tests.agents.harness.ai_sdk import ask
from tests.agents.harness.resume import packages
from tests.builders import log_lines
from tests.support import planned, session_of

pytestmark = pytest.mark.agent


def conversation(seed):
    """Steps with reasoning, text and parallel calls in any mix, and prompts in between."""
    chance = random.Random(seed)
    messages = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Task"}]
    for step in range(chance.randint(7, 11)):
        ids = [f"c{step}-{n}" for n in range(chance.choice([0, 1, 1, 3]) if step else 1)]
        links = [{"toolCallId": call_id, "toolName": "run"} for call_id in ids]
        content = [{"type": "tool-call", **link, "input": {"step": step}} for link in links]
        if not ids or chance.random() < 0.5:
            content.insert(0, {"type": "text", "text": f"Step {step}."})
        for place in sorted(chance.sample(range(len(content)), chance.randint(0, 1))):
            content.insert(place, {"type": "reasoning", "text": f"Thought {step}."})
        messages.append({"role": "assistant", "content": content})
        output = {"type": "text", "value": log_lines(30, f"job{step}")}
        if ids:
            results = [{"type": "tool-result", **link, "output": output} for link in links]
            messages.append({"role": "tool", "content": results})
        if not ids or chance.random() < 0.2:
            messages.append({"role": "user", "content": f"Go on from {step}."})
    ends_on_prompt = messages[-1]["role"] == "user"
    return messages + [{"role": "assistant", "content": "Done."}] * ends_on_prompt


def is_our_note(message):
    content = message["content"]
    return is_note(content if isinstance(content, str) else content[0].get("text", ""))


@pytest.mark.parametrize("kept", [1, 3, 5])
def test_the_copy_is_the_librarys_result_with_our_note(kept):
    conversations = [conversation(seed) for seed in range(40)]
    theirs = ask(packages(), prune=conversations, toolCalls=f"before-last-{kept}-messages")
    choices = MODERATE.choices.but(strategy=Strategy(f"drop_calls_{kept}"))
    for messages, expected in zip(conversations, theirs, strict=True):
        plan = planned(weigh(session_of(messages)), choices)
        ours = json.loads(plan.session.source.write(plan.rewrite("copy")).data)
        assert expected != messages
        assert [message for message in ours if not is_our_note(message)] == expected
