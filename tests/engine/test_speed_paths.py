"""Each quick way gives what the plain way gives, and remembers nothing past its session."""

import gc
import random
import sys
import threading

import numpy as np
import pytest

from inspector.analysis.losses import text_index
from inspector.analysis.losses.text_index import TextIndex, appears_in
from inspector.engine.caches import free_workings, weigh_for_pruning
from inspector.engine.derived import derive
from inspector.engine.opened_file import open_file
from inspector.model.part import Kind, Part
from inspector.pruning.note.entries import Section, entry_line, heading_line
from inspector.pruning.plan import Plan
from inspector.pruning.presets import AGGRESSIVE
from inspector.pruning.text import names
from inspector.pruning.text.lines import without_gutters
from inspector.pruning.text.name_table import Mentions
from inspector.store.archive import Archive, CutText
from inspector.tokens import counter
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
    texts, counts, threads = scraps(600, most=600), TokenCounter(O200K), threading.active_count()
    counts.count_ahead(texts)
    assert counts == {text: count_tokens(text) for text in texts}
    assert threading.active_count() == threads


def test_names_are_the_same_word_by_word_as_in_the_whole_text():
    for text in scraps(3000):
        words = names._CANDIDATE.findall(text)
        found = (name for word in words for name, _ in names._names_within(word))
        assert names.names_in(text) == tuple(dict.fromkeys(found))


def test_a_giant_counts_in_a_batch_as_it_does_alone():
    giant, counts = "".join(scraps(900, most=60)) * 9, TokenCounter(O200K)
    counts.count_ahead(["small", giant])
    assert counts == {"small": 1, giant: count_tokens(giant)}
    assert counts[giant[1:]] == count_tokens(giant[1:])


def test_the_names_of_one_giant_line_are_whole_and_bounded(monkeypatch):
    wanted = tuple(f"name_{number}" for number in range(20_000))
    assert names.names_in(",".join(wanted)) == wanted
    monkeypatch.setattr(names, "_MOST_NAMES_OF_A_TEXT", 1000)
    assert names.names_in(",".join(wanted)) == wanted[:1000]


def test_a_giant_is_archived_whole_and_can_be_searched():
    text = "größe \0 " * 50_000 + "needle"
    part, archive = Part(0, "0", Kind.TOOL_RESULT, "tool", text), Archive()
    for _ in range(2):
        archive.store(CutText((part,)))
    assert archive.texts() == [text]
    assert [match.ref for match in archive.retrieve("needle").matches] == [part.ref]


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


def test_weighing_for_pruning_gives_the_same_cascade_even_when_its_workings_are_freed():
    plain, prepared = open_file(LONG_RUN), open_file(LONG_RUN, weigh=weigh_for_pruning)
    assert prepared.weights.sizes == plain.weights.sizes
    expected = derive(plain, AGGRESSIVE.choices).cascade
    for _ in range(2):
        cascade = derive(prepared, AGGRESSIVE.choices).cascade
        assert cascade.cuts == expected.cuts
        assert (
            Plan(cascade, len(cascade.steps) // 2).note
            == Plan(expected, len(cascade.steps) // 2).note
        )
        free_workings(prepared.weights)


def test_a_cancelled_count_stops_early_and_leaves_no_thread(monkeypatch):
    def cancel(step, share):
        if share:
            raise KeyboardInterrupt

    monkeypatch.setattr(counter, "_BATCH_CHARS", 1)
    texts, threads = [f"{n} word " * 10_000 for n in range(300)], threading.active_count()
    with pytest.raises(KeyboardInterrupt):
        (counts := TokenCounter(O200K)).count_ahead(texts, cancel)
    assert 0 < len(counts) < len(texts)
    assert threading.active_count() == threads


def test_mentions_in_bulk_are_those_of_a_plain_loop():
    pick = random.Random(1)
    texts = [pick.sample(range(40), pick.randrange(9)) for _ in range(30)]
    values = [pick.randrange(-50, 50) for _ in texts]
    mentions = Mentions.joining([np.array(text, dtype=np.int32) for text in texts])
    in_order = list(dict.fromkeys(name for text in texts for name in text))
    assert mentions.in_order().tolist() == in_order
    assert mentions.highest(np.array(values))[in_order].tolist() == [
        max(value for value, text in zip(values, texts, strict=True) if name in text)
        for name in in_order
    ]


def test_a_listing_has_the_same_names_without_its_gutters():
    lines = [scrap.replace("\n", "") for scrap in scraps(400)]
    listing = "\n".join(f"{number:6}→{line}" for number, line in enumerate(lines, 99_990))
    assert without_gutters(listing) == "\n".join(["[lines 99990-100389]", *lines])
    assert names.names_in(without_gutters(listing)) == names.names_in(listing) != ()
