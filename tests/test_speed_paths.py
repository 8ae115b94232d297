"""Each quick way gives what the plain way gives, and remembers nothing past its session."""

import gc
import random
import sys
import threading

import pytest

from inspector.analysis import text_index
from inspector.analysis.suggestions import appears_in
from inspector.analysis.text_index import TextIndex
from inspector.deriving import derive
from inspector.opening import open_file
from inspector.pruning import names
from inspector.pruning.note import Section, entry_line, heading_line
from inspector.pruning.plan import Plan
from inspector.pruning.presets import AGGRESSIVE
from inspector.tokens.counter import TokenCounter
from inspector.tokens.vocabulary import CL100K, O200K, count_each, count_tokens
from tests.support import LONG_RUN

BITS = ("load_all", "OPS-12", "3", "src/", "db.py", "https://a.io/?q=", ":", ".", " ", "  ", "\n")
ODD_BITS = ("é", "→", "<|endoftext|>", "'s", "\r\n", "~", "#", "")


def scraps(count, bits=BITS + ODD_BITS, most=12):
    pick = random.Random(count)
    return ["".join(pick.choices(bits, k=pick.randrange(most))) for _ in range(count)]


@pytest.mark.parametrize("vocabulary", [O200K, CL100K])
@pytest.mark.parametrize("odd", ["", "\x1f", "\ud83d", "word\n" * 30_000], ids=len)
def test_a_batch_counts_as_its_texts_do_alone(vocabulary, odd):
    texts = [*scraps(500), odd]
    assert count_each(texts, vocabulary) == [count_tokens(text, vocabulary) for text in texts]


def test_counting_ahead_is_exact_and_leaves_no_thread():
    texts, counter, threads = scraps(600, most=600), TokenCounter(O200K), threading.active_count()
    counter.count_ahead(texts)
    assert counter == {text: count_tokens(text) for text in texts}
    assert threading.active_count() == threads


def test_names_are_the_same_word_by_word_as_in_the_whole_text():
    for text in scraps(3000):
        found = (n for word in names._CANDIDATE.findall(text) for n in names._names_within(word))
        assert names.names_in(text) == tuple(dict.fromkeys(found))


def test_the_index_holds_what_a_search_finds(monkeypatch):
    texts, wanted = scraps(150), set(filter(None, scraps(2000, most=5)))
    found = {name for name in wanted if any(appears_in(text, name) for text in texts)}
    assert 100 < len(found) < len(wanted) - 100
    for most_searched in (0, len(wanted)):
        monkeypatch.setattr(text_index, "_MOST_SEARCHED", most_searched)
        assert TextIndex(texts).held(wanted) == found


def test_the_ledger_is_priced_as_it_is_written():
    cascade = derive(open_file(LONG_RUN), AGGRESSIVE.choices).cascade
    ledgers = [Plan(cascade, step).ledger for step in range(len(cascade.steps))]
    assert any(ledger.entries for ledger in ledgers)
    for ledger in (ledger for ledger in ledgers if ledger.entries):
        lines = (heading_line(Section.NAMES), *map(entry_line, ledger.entries))
        assert ledger.counted == count_tokens("".join(lines))


def test_a_closed_session_leaves_none_of_its_output_behind():
    derived = derive(open_file(LONG_RUN), AGGRESSIVE.choices)
    texts = list(
        {p.text for p in derived.cascade.weights.session.live if p.call and len(p.text) > 999}
    )
    texts.append("".join(["held by", " nothing else"]))
    del derived
    gc.collect()
    assert len(texts) > 10
    assert len(set(map(sys.getrefcount, texts))) == 1
