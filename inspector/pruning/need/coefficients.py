"""The fitted weights of the signs of need. `scripts/fit_ranking.py` writes them."""

from collections.abc import Mapping
from functools import cache

import numpy as np
import orjson
from numpy.typing import NDArray

from inspector.bundled import bundled_folder

Floats = NDArray[np.float64]
Columns = dict[str, Floats]
"""By the name of each sign, its value for each thing that is ranked."""

FILE = bundled_folder("resources") / "need.json"


@cache
def coefficients() -> Mapping[str, Mapping[str, float]]:
    """The fitted weights, by what is ranked and then by sign."""
    fitted: dict[str, dict[str, float]] = orjson.loads(FILE.read_bytes())
    return fitted


def expected_need(ranked: str, columns: Columns) -> Floats:
    """The need that the fit expects for each token.

    Only the ratios of these figures mean anything.
    """
    weights = coefficients()[ranked]
    need: Floats = np.exp(sum(weights[sign] * values for sign, values in columns.items()))
    return need
