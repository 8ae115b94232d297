"""What a model's name tells us: how it counts, what it keeps, and how much fits.

The Claude and Gemini figures were fitted to the growth between recorded requests in public
sessions; docs/counting.md has the method.
"""

import re
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from inspector.model.faults import Provider
from inspector.tokens import images
from inspector.tokens.vocabulary import CL100K, O200K

_CLAUDE = re.compile(r"claude|\b(?:opus|sonnet|haiku|fable|mythos)-")
_CLAUDE_VERSION = re.compile(r"(?:claude|opus|sonnet|haiku|fable|mythos)-(\d)(?:[-.](\d)(?!\d))?")
_OPENAI = re.compile(r"(?:^|[/:.])(?:gpt-|chatgpt|codex|o[134]\b)")
_OLD_OPENAI = re.compile(r"gpt-3\.5|gpt-4(?:-|$)")
_OPENAI_VERSION = re.compile(r"gpt-(\d)(?:\.(\d+))?")

# genai-prices gives the advertised window, of which these models keep 128,000 tokens for output.
_KEEPS_OUTPUT_APART = re.compile(r"gpt-[5-9]")
_INPUT_LIMITS = {400_000: 272_000, 1_000_000: 922_000, 1_050_000: 922_000}
# For a model that genai-prices lacks, or has no window for. The first match wins.
_FAMILY_WINDOWS = (
    (r"gpt-[5-9]|codex", 272_000),
    (r"gpt-4", 128_000),
    (r"gemini", 1_048_576),
    (r"deepseek", 128_000),
)


@dataclass(frozen=True, slots=True)
class ModelProfile:
    vocabulary: str = O200K
    scale: float = 1.0
    """The model's tokens for each of the vocabulary's, until recorded usage says better."""
    call_framing: int = 0
    """Tokens that wrap one call and its result."""
    image_tokens: images.ImagePricer = images.unknown_model
    keeps_reasoning: bool = True
    """Reasoning from earlier turns still takes up context."""
    binds_reasoning: bool = True
    """Signed reasoning is valid only while all before it is unchanged. Assumed when in doubt."""
    is_claude: bool = False


def profile_for(model: str | None) -> ModelProfile:
    name = (model or "").lower()
    if _CLAUDE.search(name):
        return _claude(name)
    if _OPENAI.search(name):
        return _openai(name)
    if "gemini" in name:
        pricer = images.gemini_tiles if re.search(r"gemini-[12]", name) else images.gemini_flat
        return ModelProfile(O200K, 1.17, 10, pricer, binds_reasoning=False)
    return ModelProfile()


@lru_cache(maxsize=256)
def window_of_model(model: str | None) -> int | None:
    """The most input that a model accepts, if that is known."""
    name = (model or "").lower()
    if "[1m]" in name:
        return 1_000_000
    if listed := name and _listed_window(name):
        return _INPUT_LIMITS.get(listed, listed) if _KEEPS_OUTPUT_APART.search(name) else listed
    if _CLAUDE.search(name):
        return 1_000_000 if _version(_CLAUDE_VERSION, name) >= (4, 6) else 200_000
    return next((size for pattern, size in _FAMILY_WINDOWS if re.search(pattern, name)), None)


def _listed_window(name: str) -> int | None:
    # Its table is slow to load, and most agents' sessions do not need it.
    from genai_prices.data_snapshot import get_snapshot

    # A router or a library puts its own name ahead of the model's.
    for each in dict.fromkeys((name, name.rpartition("/")[2], name.partition(":")[2] or name)):
        with suppress(LookupError):
            _, listed = get_snapshot().find_provider_model(each, None, None, None)
            if listed.context_window:
                return listed.context_window
    return None


def provider_of(model: str) -> Provider | None:
    """Whose API serves a model. Open models are served by anyone, under any rules."""
    name = model.lower()
    if _CLAUDE.search(name):
        return Provider.ANTHROPIC
    is_openai = _OPENAI.search(name.removeprefix("openai:")) and "gpt-oss" not in name
    return Provider.OPENAI if is_openai else None


def _version(pattern: re.Pattern[str], name: str) -> tuple[int, int]:
    """The version in a model's name.

    A name that we cannot place is taken for a model newer than all that we know.
    """
    found = pattern.search(name)
    return (int(found[1]), int(found[2] or 0)) if found else (99, 0)


def _claude(name: str) -> ModelProfile:
    version = _version(_CLAUDE_VERSION, name)
    newer = version >= (4, 7)
    keeps_from = (4, 5) if "opus" in name else (4, 6)
    return ModelProfile(
        scale=1.58 if newer else 1.13,
        is_claude=True,
        call_framing=85,
        image_tokens=images.claude_large if newer else images.claude_standard,
        keeps_reasoning=version >= keeps_from,
        binds_reasoning=version >= (5, 1),
    )


def _openai(name: str) -> ModelProfile:
    return ModelProfile(
        vocabulary=CL100K if _OLD_OPENAI.search(name) else O200K,
        call_framing=12,
        image_tokens=images.openai_pricer(name, _version(_OPENAI_VERSION, name)),
        binds_reasoning=False,
    )
