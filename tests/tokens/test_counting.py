import gzip
import random
import re
import socket

import pytest
from tiktoken_ext import openai_public

from inspector.analysis.usage.cache_break import cache_break
from inspector.analysis.usage.composition import Composition
from inspector.errors import InspectorError
from inspector.model.part import Media
from inspector.tokens import images, vocabulary
from inspector.tokens.calibration import Basis
from inspector.tokens.profiles import profile_for, window_of_model
from inspector.tokens.vocabulary import O200K, VOCABULARIES, count_tokens, load_encoding
from inspector.tokens.weights import weigh
from inspector.tokens.window import WindowSource, window_for
from tests.builders import (
    ClaudeLog,
    assistant,
    call,
    image,
    log_lines,
    messages_weighed,
    result,
    think,
    user,
)
from tests.support import session_of


@pytest.mark.parametrize("name", VOCABULARIES)
def test_patterns_and_hashes_are_tiktokens_own(name, monkeypatch):
    monkeypatch.setattr(
        openai_public, "load_tiktoken_bpe", lambda url, expected_hash: expected_hash
    )
    theirs = getattr(openai_public, name)()
    ungrouped = re.sub(r"\A\(\?:(.*)\)(?=\|\\s\+\(\?!)", r"\1", VOCABULARIES[name].pattern)
    assert (VOCABULARIES[name].sha256, ungrouped) == (theirs["mergeable_ranks"], theirs["pat_str"])


def test_the_grouped_pattern_gives_the_tokens_of_tiktokens_own(monkeypatch):
    monkeypatch.setattr(openai_public, "load_tiktoken_bpe", lambda url, expected_hash: None)
    ours, pattern = load_encoding(O200K), openai_public.o200k_base()["pat_str"]
    monkeypatch.setitem(VOCABULARIES, O200K, VOCABULARIES[O200K]._replace(pattern=pattern))
    bits = [*" \t\r\n\xa0\u3000'/(é中́7aZ", "  ", "'LL", "word", "Word", "2026"]
    text = "".join(random.Random(1).choices(bits, k=50_000))
    assert ours.encode_ordinary(text) == load_encoding(O200K).encode_ordinary(text)


def test_a_vocabulary_loads_without_a_network(monkeypatch):
    monkeypatch.setattr(socket, "socket", None)
    assert load_encoding("cl100k_base").encode_ordinary("hello world") == [15339, 1917]


def test_a_changed_vocabulary_is_refused(tmp_path, monkeypatch):
    (tmp_path / "vocab").mkdir()
    (tmp_path / "vocab/o200k_base.tiktoken.gz").write_bytes(gzip.compress(b"IQ== 0\n"))
    monkeypatch.setattr(vocabulary, "bundled_folder", lambda name: tmp_path)
    with pytest.raises(InspectorError, match="damaged; reinstall"):
        load_encoding("o200k_base")


def test_long_text_counts_the_same_in_pieces():
    text = log_lines(5000)
    assert count_tokens(text) == len(vocabulary._encoding("o200k_base").encode_ordinary(text))


@pytest.mark.parametrize(
    "text",
    ["<|endoftext|>", "half \ud83d", " " * 1_100_000],
    ids=["special", "surrogate", "spaces"],
)
def test_text_that_upsets_tiktoken_counts(text):
    assert count_tokens(text) > 1


def test_without_model_or_usage_counts_are_plain():
    weights = messages_weighed(user("Fix the parser."), assistant(log_lines(30)))
    assert weights.total == count_tokens("Fix the parser.") + count_tokens(log_lines(30))
    assert weights.calibration.basis is Basis.PLAIN


def test_the_same_text_weighs_by_model_family():
    models = ("gpt-4o", "claude-sonnet-4-5", "gemini-2.5-pro", "claude-opus-4-8")
    gpt, older, gemini, newer = (
        messages_weighed(user(log_lines(200)), model=m).total for m in models
    )
    assert gpt == count_tokens(log_lines(200))
    assert gpt * 1.1 < min(older, gemini) <= max(older, gemini) < gpt * 1.3 < gpt * 1.5 < newer


def growing_log(scale, overhead, jump_at=None):
    log, size = ClaudeLog().user("task"), overhead
    for n in range(12):
        output, command = log_lines(100 + 20 * n, f"job{n}"), call(f"c{n}")
        size += 30_000 if n == jump_at else 0
        log.assistant(f"a{n}", command, usage=round(size)).user(f"r{n}", result(f"c{n}", output))
        size += scale * (count_tokens(output) + 9) + 85
    return log, size


def test_scale_and_overhead_are_recovered_from_usage():
    log, next_request = growing_log(scale=1.4, overhead=15_000)
    weights = weigh(log.session())
    assert weights.calibration.scale == pytest.approx(1.4, rel=0.02)
    assert weights.overhead == pytest.approx(15_000, rel=0.03)
    assert weights.total == pytest.approx(next_request, rel=0.005)


def test_tools_loaded_midway_add_to_the_overhead_and_not_the_scale():
    weights = weigh(growing_log(scale=1.2, overhead=15_000, jump_at=6)[0].session())
    assert weights.calibration.scale == pytest.approx(1.2, rel=0.02)
    assert weights.overhead == pytest.approx(45_000, rel=0.02)


def test_hidden_reasoning_is_shown_apart_and_is_not_free():
    weights = messages_weighed(
        user("Go"), assistant(think("", "S" * 8000), "Done"), model="claude-opus-4-8"
    )
    assert Composition(weights).now["hidden_reasoning"] > 1500
    assert "reasoning" not in Composition(weights).now
    assert sum(Composition(weights).now.values()) == weights.total


def test_a_model_that_discards_old_reasoning_is_not_charged_for_it():
    messages = user("Go"), assistant(think(log_lines(50)), "Done"), user("More")
    assert messages_weighed(*messages, model="claude-sonnet-4-5").total < 10
    assert messages_weighed(*messages, model="claude-sonnet-4-6").total > 500


@pytest.mark.parametrize(
    ("model", "size", "detail", "tokens"),
    [
        ("claude-opus-4-6", (1000, 1000), "", 1296),
        ("claude-opus-4-6", (1920, 1080), "low", 1560),
        ("claude-opus-4-7", (1920, 1080), "", 2691),
        ("gpt-4o", (1024, 1024), "", 765),
        ("gpt-4o", (1024, 1024), "low", 85),
        ("gpt-4o-mini", (1024, 1024), "", 2833 + 4 * 5667),
        ("openai:gpt-5.1", (1024, 1024), "", 70 + 4 * 140),
        ("o3", (1024, 1024), "", 75 + 4 * 150),
        ("gpt-4.1-mini", (1024, 1024), "", 1659),
        ("gpt-4.1-nano", (1024, 1024), "", 2520),
        ("o4-mini", (1024, 1024), "", 1762),
        ("gpt-5.2", (2048, 2048), "low", 4916),
        ("gpt-5.4", (1024, 1024), "", 1229),
        ("gpt-5.4-mini", (4096, 4096), "auto", 3000),
        ("gpt-5.5", (6000, 6000), "", 12_000),
        ("gpt-5.5", (6000, 6000), "high", 3000),
        ("gpt-6-astra", (2048, 1024), "low", 154),
        ("gpt-6-astra", (4096, 512), "high", 2458),
        ("gpt-6-astra", (4096, 4096), "original", 19_661),
        ("gemini-2.5-pro", (384, 384), "", 258),
        ("gemini-2.5-pro", (960, 540), "", 6 * 258),
        ("gemini-3-pro", (960, 540), "", 1120),
    ],
)
def test_images_cost_what_providers_publish(model, size, detail, tokens):
    media = Media(*size, detail=detail)
    assert images.media_tokens(media, profile_for(model).image_tokens) == tokens


@pytest.mark.parametrize(("model", "tokens"), [("gemini-2.5-pro", 2580), ("gemini-3-pro", 5600)])
def test_gemini_charges_a_flat_price_for_a_page(model, tokens):
    assert images.media_tokens(Media(pages=10), profile_for(model).image_tokens) == tokens


def test_an_image_is_priced_by_its_size_and_not_its_bytes():
    light, heavy = (
        messages_weighed(user(image(1000, 1000, padding))).total for padding in (0, 900_000)
    )
    assert light == heavy == 1296


@pytest.mark.parametrize(
    ("model", "binds"),
    [
        ("claude-3-5-sonnet-20241022", False),
        ("claude-sonnet-4-20250514", False),
        ("claude-opus-4-8", False),
        ("claude-fable-5", False),
        ("claude-fable-5-1", True),
        ("us.anthropic.claude-opus-5-5-v1:0", True),
        ("claude-next", True),
        (None, True),
    ],
)
def test_reasoning_is_bound_on_new_and_unknown_models(model, binds):
    assert profile_for(model).binds_reasoning is binds


def test_the_window_comes_from_the_user_then_the_file_then_the_table():
    body = {"model": "gpt-4o", "messages": [user("Hello")]}
    stated, plain = weigh(session_of({**body, "context_window": 64_000})), weigh(session_of(body))
    found = window_for(stated, 9000), window_for(stated), window_for(plain)
    assert [(w.tokens, w.source) for w in found] == [
        (9000, "user"),
        (64_000, "file"),
        (128_000, "table"),
    ]


@pytest.mark.parametrize(
    ("model", "window"),
    [
        ("claude-opus-4-6", 1_000_000),
        ("anthropic:claude-haiku-4-5", 200_000),
        ("deepseek/deepseek-v4-pro", 1_000_000),
        ("openai:gpt-5", 272_000),
        ("gpt-5.5", 922_000),
        ("gemini-2.5-pro", 1_048_576),
        ("unheard-of", None),
        (None, None),
    ],
)
def test_a_models_window_is_its_limit_on_input(model, window):
    assert window_of_model(model) == window


def test_a_window_below_a_request_that_succeeded_is_distrusted():
    window = window_for(
        weigh(ClaudeLog("unheard-of").user("u").assistant("a", usage=220_000).session())
    )
    assert (window.tokens, window.source) == (1_000_000, WindowSource.USAGE)


def test_breaking_the_cache_is_priced_warm_and_expired():
    # List prices for each million: $0.20 read from the cache, $5 written to it.
    large = cache_break("claude-opus-5-5", before=400_000, after=250_000, still_cached=20_000)
    assert (
        large.extra_if_warm,
        large.saving_per_request,
        large.saving_if_expired,
    ) == pytest.approx((1.074, 0.03, 0.75))
    assert large.requests_to_repay == 36
    tiny = cache_break("claude-opus-5-5", before=400_000, after=399_000, still_cached=20_000)
    assert tiny.requests_to_repay > 9000
    assert cache_break("home-made", before=400_000, after=250_000, still_cached=0) is None
