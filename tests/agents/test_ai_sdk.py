"""npm's `ai` validates our copies, and hands its model what the preview showed."""

import json
from functools import cache

import pytest

from inspector.engine.export import previewed_content
from inspector.model.overlay import INTERRUPTED
from tests.agents.harness.ai_sdk import ask
from tests.agents.harness.resume import packages
from tests.formats.lists.copies import CUTTING_PRESETS, edited, long_output, pruned_copy
from tests.formats.rewrites import NOTE
from tests.support import SAMPLES, session_of

pytestmark = pytest.mark.agent
shapes = pytest.mark.parametrize("shape", ["model", "ui"])


@cache
def recorded():
    """Results that are text, an object and an error."""
    outputs = [long_output(n) if n % 2 else {"report": long_output(n)} for n in range(14)]
    return ask(packages(), outputs=[*outputs[:3], None, *outputs[3:]])


def text_of(part):
    value = part["output"]["value"] if "output" in part else part.get("input", part.get("text"))
    compact = json.dumps(value, separators=(",", ":"), ensure_ascii=False)
    return value if isinstance(value, str) else compact


def sent(shape, stored):
    messages = stored["messages"] if isinstance(stored, dict) else stored
    return [
        (message["role"], text_of(part))
        for message in ask(packages(), **{shape: messages})
        for part in (
            [{"text": message["content"]}] if message["role"] == "system" else message["content"]
        )
    ]


@shapes
def test_what_we_call_live_is_what_the_library_sends(shape):
    session = session_of(recorded()[shape])
    assert (session.format, len(session.responses)) == (f"ai-sdk-{shape}", 16)
    assert sent(shape, recorded()[shape]) == [(part.role, part.text) for part in session.live]


@shapes
@pytest.mark.parametrize("preset", CUTTING_PRESETS)
@pytest.mark.parametrize("source", ["sample", "recorded"])
def test_a_copy_is_sent_as_previewed(shape, source, preset, tmp_path):
    sample = (SAMPLES / f"ai-sdk-{shape}-incident.json").read_bytes()
    plan, path = pruned_copy(sample if source == "sample" else recorded()[shape], preset, tmp_path)
    assert sent(shape, json.loads(path.read_text())) == previewed_content(plan)


@shapes
def test_an_unanswered_call_is_refused_until_it_is_given_a_result(shape):
    broken = edited(session_of(recorded()[shape]), drop=["1 line 0"])
    with pytest.raises(AssertionError, match="MissingToolResults"):
        sent(shape, broken)
    assert ("tool", INTERRUPTED) in sent(shape, edited(session_of(broken), answer=['"disk":1']))


def test_a_note_between_two_steps_is_sent_there():
    copy = sent("ui", edited(session_of(recorded()["ui"]), note_before="Disk 2 is next."))
    assert copy[copy.index(("user", NOTE)) + 1] == ("assistant", "Disk 2 is next.")
