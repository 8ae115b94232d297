"""What a daily user comes to do, at both sizes and in both themes, on three agents' sessions."""

import os
import re
import shlex
import time
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pytest

from inspector import api
from inspector.analysis.turns import finished_work, turn_outline
from inspector.engine.opened_file import weigh_file
from inspector.model import Kind, Part
from tests.gui.real_window.desktop import LARGE, SMALL, driven_window
from tests.store.test_agent_sessions import put
from tests.support import LONG_RUN, SAMPLES, corpus_files, weighed

STORED = {
    "claude-code": ".claude/projects/-srv-app/{}.jsonl",
    "codex": ".codex/sessions/2026/03/02/rollout-{}.jsonl",
    "pi": ".pi/agent/sessions/--srv-app--/{}.jsonl",
}
WEEK_SECONDS = 7 * 24 * 3600
PLAIN_WORDS = re.compile(r"(?<= )(?:[a-z]+ ){4}[a-z]+(?= )")
CASES = [
    pytest.param(("claude-code", False, SMALL, "dark"), id="sample-small-dark"),
    pytest.param(("claude-code", False, LARGE, "light"), id="sample-large-light"),
    pytest.param(("claude-code", True, LARGE, "dark"), id="claude-code", marks=pytest.mark.corpus),
    pytest.param(("codex", True, SMALL, "light"), id="codex", marks=pytest.mark.corpus),
    pytest.param(("pi", True, SMALL, "dark"), id="pi", marks=pytest.mark.corpus),
]


class Remembered(NamedTuple):
    """A session, and a few words that the user recalls typing in it."""

    path: Path
    prompt: Part
    phrase: str


def remembered(path):
    session = weighed(path).session
    everything = " ".join(" ".join(part.text for part in session.parts).lower().split())
    for prompt in [part for part in session.live if part.kind is Kind.USER][2:]:
        for phrase in PLAIN_WORDS.findall(prompt.text):
            if everything.count(phrase) == 1:
                return Remembered(path, prompt, phrase)
    return None


@cache
def real_session(agent):
    """The smallest of the agent's sessions that has a finished task and a phrase to recall."""
    paths = [path for each in corpus_files(agent) if (path := each.values[0])]
    for path in sorted(paths, key=lambda path: path.stat().st_size):
        if finished_work(weighed(path).session) and (found := remembered(path)):
            return found
    return pytest.skip(f"SESSION_CORPUS is not set, or has no such session of {agent}")


@pytest.fixture(params=CASES)
def at_the_list(request, display, throw_away_home, tmp_path):
    """The app on its first screen, where the session is a week old and not the only one."""
    agent, is_real, size, theme = request.param
    wanted = real_session(agent) if is_real else remembered(LONG_RUN)
    for other in ("codex", "pi"):
        data = (SAMPLES / f"{other}-incident.jsonl").read_bytes()
        put(throw_away_home / STORED[other].format("today"), data)
    path = put(throw_away_home / STORED[agent].format("last-week"), wanted.path.read_bytes())
    os.utime(path, (time.time() - WEEK_SECONDS,) * 2)
    with driven_window(display, tmp_path, size=size, theme=theme) as desktop:
        seen = desktop.until(lambda s: s["listed"] and not s["is_looking"])
        assert seen["listed"][2:] == [str(path)]
        yield desktop, wanted._replace(path=path)


def words_in(text):
    return re.findall(r"[^\W_]+", text)


def live_texts(path):
    return [part.text for part in weigh_file(Path(path)).session.live]


def find_by_phrase(desktop, wanted):
    desktop.type(wanted.phrase)
    desktop.until(
        lambda s: (
            s["listed"] == [str(wanted.path)]
            and any(wanted.phrase in excerpt for excerpt in s["excerpts"])
            and not s["is_looking"]
        )
    )
    desktop.press("Return")
    desktop.settled(lambda s: s["selection"] == [wanted.prompt.index])
    desktop.until(lambda s: wanted.phrase in s["screen"] and s["focus"] == "Conversation")
    desktop.press("Escape")
    desktop.until(lambda s: "Next hit" not in s["buttons"] and s["selection"])


def recall_what_it_was_about(desktop, session):
    """Two keys show how it began and how it ended, beside a list of what was asked."""
    prompts = [part for part in session.live if part.kind is Kind.USER]
    desktop.press("Home")
    seen = desktop.until(lambda s: session.live[0].index in s["in_view"])
    assert "Filled by" in seen["labels"]
    assert len(seen["outline"]) >= min(6, len(turn_outline(session).turns))
    asked = [set(words_in(prompt.text)) for prompt in prompts]
    for title in seen["outline"][1:]:
        assert any(set(words_in(title)[1:-1]) <= words for words in asked)
    desktop.press("End")
    desktop.until(lambda s: session.live[-1].index in s["in_view"])


def reduce_a_finished_task(desktop):
    """One click does it, and one key undoes it. Returns the positions of its turns."""
    before = desktop.settled()["tokens_after"]
    desktop.click("Reduce finished work")
    seen = desktop.settled(lambda s: s["reduced"])
    assert seen["tokens_after"] < before
    desktop.press("ctrl+z")
    desktop.settled(lambda s: not s["reduced"] and s["tokens_after"] == before)
    desktop.press("ctrl+shift+z")
    return desktop.settled(lambda s: s["reduced"] == seen["reduced"])["reduced"]


def read_as_the_model_will(desktop):
    """Reads from the start until a line stands for dropped calls, and returns the texts."""
    desktop.click("As the model gets it")
    desktop.until(lambda s: s["is_as_sent"])
    desktop.press("ctrl+1", "Home")
    pages = [desktop.until(lambda s: s["is_at_top"] and s["focus"] == "Conversation")]
    while not any(text.startswith("[pruned: ") for text in pages[-1]["texts"]):
        desktop.press("Next")
        pages.append(desktop.until(lambda s: s["place"] != pages[-1]["place"]))
    return [text for page in pages for text in page["texts"]]


def test_find_a_session_recall_it_reduce_a_finished_task_and_read_the_copy(at_the_list):
    desktop, wanted = at_the_list
    session = weigh_file(wanted.path).session
    find_by_phrase(desktop, wanted)
    recall_what_it_was_about(desktop, session)
    reduced = [turn_outline(session).turns[at] for at in reduce_a_finished_task(desktop)]
    read = read_as_the_model_will(desktop)
    desktop.click("Export…")
    desktop.click("Export")
    copy = "\n".join(live_texts(desktop.until(lambda s: s["exported"])["exported"]))

    assert all(prompt.text in copy for turn in reduced for prompt in turn.prompts)
    outputs = [p.text for turn in reduced for p in turn.parts if p.kind is Kind.TOOL_RESULT]
    assert sum(len(text) for text in outputs if text in copy) < 0.2 * sum(map(len, outputs))
    sent = " ".join(words_in(copy))
    assert len(read) > 3
    assert [text for text in read if " ".join(words_in(text)) not in sent] == []


def test_the_main_job_by_keyboard_alone(at_the_list):
    desktop, wanted = at_the_list
    source = wanted.path.read_bytes()
    desktop.press("Down", "Down", "Return")
    moderate = desktop.settled()
    desktop.press("ctrl+p")
    desktop.until(lambda s: s["has_popup"])
    desktop.press("Down", "Return")
    desktop.settled(lambda s: s["preset"] == "Aggressive" and not s["has_popup"])

    desktop.press("ctrl+f")
    desktop.type(wanted.phrase)
    desktop.press("Return")
    desktop.until(lambda s: s["selection"] == [wanted.prompt.index])
    # The second key comes while the first is still being worked out.
    desktop.press("p", "ctrl+e")
    seen = desktop.settled(lambda s: s["has_dialog"] and s["is_active"])
    assert seen["pinned"] == [wanted.prompt.index]
    desktop.press("Return")
    copy = Path(desktop.until(lambda s: s["exported"])["exported"])
    desktop.press("Return")
    command = shlex.split(desktop.until(lambda s: s["clipboard"])["clipboard"])

    weights = weigh_file(copy)
    assert command[-1] in (weights.session.id, str(copy))
    assert weights.total == seen["tokens_after"] < moderate["tokens_after"]
    assert wanted.prompt.text in live_texts(copy)
    assert (api.check(copy).faults, wanted.path.read_bytes()) == ([], source)
