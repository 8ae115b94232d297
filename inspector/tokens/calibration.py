"""Fits our counts to the request sizes that a file records."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import pairwise
from math import sqrt

from inspector.model.session import Usage

# The model family's usual ratio counts as much as this many tokens of evidence.
_PRIOR_TOKENS = 1000
# Growth this far from the typical ratio is the agent changing its tools or clearing history.
_OUTLIER_FACTOR = 1.6
_LEAST_SCALE, _MOST_SCALE = 0.5, 3.0
_LEAST_UNLIKELY_SCALE = 2.0
_LEAP_TOKENS, _FRAMING_TOKENS = 5000, 500


class Basis(StrEnum):
    RECORDED = "recorded_usage"
    EARLIER_ESTIMATE = "earlier_estimate"
    MODEL_FAMILY = "model_family"
    PLAIN = "plain_o200k"


@dataclass(frozen=True, slots=True)
class Calibration:
    scale: float
    basis: Basis


def calibrate(
    usage: Sequence[Usage], scalable: Sequence[float], flat: Sequence[int], prior: Calibration
) -> Calibration:
    """Fits the scale from our counts to the usage that the file records.

    `scalable` and `flat` are running totals ahead of each part: text, and fixed-price tokens.
    """
    inherited = [u.estimated_at_scale for u in usage if u.estimated_at_scale]
    if inherited:
        prior = Calibration(inherited[-1], Basis.EARLIER_ESTIMATE)
    recorded = [u for u in usage if not u.estimated_at_scale]
    if not recorded:
        return prior
    growth = [
        (
            scalable[new.before] - scalable[old.before],
            new.prompt_tokens - old.prompt_tokens - (flat[new.before] - flat[old.before]),
        )
        for old, new in pairwise(recorded)
    ]
    typical = _typical([step for step in growth if not _is_leap(*step, prior)])
    scale = (sum(theirs for _, theirs in typical) + prior.scale * _PRIOR_TOKENS) / (
        sum(ours for ours, _ in typical) + _PRIOR_TOKENS
    )
    last = recorded[-1]
    if scalable[last.before]:
        # The parts cannot weigh more than the request that held them, unless by so much that
        # the agent must have left some of them out.
        ceiling = (last.prompt_tokens - flat[last.before]) / scalable[last.before]
        if ceiling > scale / _OUTLIER_FACTOR:
            scale = min(scale, ceiling)
    return Calibration(round(min(max(scale, _LEAST_SCALE), _MOST_SCALE), 4), Basis.RECORDED)


def _is_leap(ours: float, theirs: int, prior: Calibration) -> bool:
    """Whether a step grew by more than any tokenizer explains.

    In a file with few requests it could be the median.
    """
    usual = _LEAST_UNLIKELY_SCALE if prior.basis is Basis.PLAIN else prior.scale * _OUTLIER_FACTOR
    return theirs > min(ours * usual + _LEAP_TOKENS, ours * _MOST_SCALE + _FRAMING_TOKENS)


def _typical(growth: list[tuple[float, int]]) -> list[tuple[float, int]]:
    """The steps whose ratio is near the median, in which no single large step can prevail."""
    usable = sorted(
        ((ours, theirs) for ours, theirs in growth if ours > 0 and theirs > 0),
        key=lambda step: step[1] / step[0],
    )
    remaining = sum(sqrt(ours) for ours, _ in usable) / 2
    for ours, theirs in usable:
        remaining -= sqrt(ours)
        if remaining <= 0:
            low, high = theirs / ours / _OUTLIER_FACTOR, theirs / ours * _OUTLIER_FACTOR
            return [step for step in usable if low <= step[1] / step[0] <= high]
    return []
