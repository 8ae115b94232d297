"""What a model's name tells us: how it counts, what it keeps, and how much fits.

The Claude and Gemini figures were fitted to the growth between recorded requests in public
sessions; docs/counting.md has the method.
"""

import re
from dataclasses import dataclass

from inspector.tokens import images
from inspector.tokens.vocabulary import CL100K, O200K

_CLAUDE = re.compile(r"claude|\b(?:opus|sonnet|haiku|fable|mythos)-")
_CLAUDE_VERSION = re.compile(r"(?:claude|opus|sonnet|haiku|fable|mythos)-(\d)(?:[-.](\d)(?!\d))?")
_OPENAI = re.compile(r"(?:^|[/:.])(?:gpt-|chatgpt|codex|o[134]\b)")
_OLD_OPENAI = re.compile(r"gpt-3\.5|gpt-4(?:-|$)")
_OPENAI_VERSION = re.compile(r"gpt-(\d)(?:\.(\d+))?")

# The first match wins. These are limits on input, which can be less than the advertised window.
_WINDOWS = (
    (r"\[1m\]", 1_000_000),
    (r"gpt-3\.5", 16_385),
    (r"gpt-4(?:-0\d{3})?$", 8_192),
    (r"gpt-4\.1", 1_047_576),
    (r"gpt-4", 128_000),
    (r"gpt-[56]|codex", 272_000),
    (r"(?:^|/)o[134]\b", 200_000),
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
    window: int | None = None
    is_claude: bool = False


def profile_for(model: str | None) -> ModelProfile:
    name = (model or "").lower()
    window = next((size for pattern, size in _WINDOWS if re.search(pattern, name)), None)
    if _CLAUDE.search(name):
        return _claude(name, window)
    if _OPENAI.search(name):
        return _openai(name, window)
    if "gemini" in name:
        pricer = images.gemini_tiles if re.search(r"gemini-[12]", name) else images.gemini_flat
        return ModelProfile(O200K, 1.17, 10, pricer, binds_reasoning=False, window=window)
    return ModelProfile(window=window)


def _version(pattern: re.Pattern[str], name: str) -> tuple[int, int]:
    """The version in a model's name.

    A name that we cannot place is taken for a model newer than all that we know.
    """
    found = pattern.search(name)
    return (int(found[1]), int(found[2] or 0)) if found else (99, 0)


def _claude(name: str, window: int | None) -> ModelProfile:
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
        window=window or (1_000_000 if newer else 200_000),
    )


def _openai(name: str, window: int | None) -> ModelProfile:
    return ModelProfile(
        vocabulary=CL100K if _OLD_OPENAI.search(name) else O200K,
        call_framing=12,
        image_tokens=images.openai_pricer(name, _version(_OPENAI_VERSION, name)),
        binds_reasoning=False,
        window=window,
    )
