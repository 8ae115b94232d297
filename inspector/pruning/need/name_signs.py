"""Measures the signs by which the fitted ranking tells which names the agent will type again."""

from collections.abc import Sequence
from enum import IntEnum, auto
from typing import NamedTuple

import numpy as np

from inspector.pruning.need.coefficients import Columns, Floats
from inspector.pruning.text.name_table import Mentions, NameNumbers
from inspector.pruning.text.names import NameKind

# In responses: how soon a mention counts for half.
_LATELY = 20


class SeenIn(IntEnum):
    """Where a name was seen."""

    PROSE = auto()
    TARGET = auto()
    """As the file or the command of a call."""
    INPUT = auto()
    REPORT = auto()
    SOURCE = auto()
    OUTPUT = auto()


class NamesInText(NamedTuple):
    """One text's names."""

    numbers: NameNumbers
    place: SeenIn
    age: int
    title: str
    """The group of the ledger that a name from here is listed in."""


def name_signs(
    sightings: Sequence[NamesInText],
    mentions: Mentions,
    numbers: NameNumbers,
    names: Sequence[str],
    kinds: Sequence[NameKind | None],
    costs: Floats,
) -> Columns:
    """Measures the signs for each of `numbers`, whose spellings, kinds and tokens are given too."""
    places = np.array([each.place for each in sightings], dtype=np.int64)
    ages = np.array([each.age for each in sightings], dtype=np.int64)
    sizes = np.array([len(each.numbers) for each in sightings], dtype=np.int64)

    def summed(by_text: Floats) -> Floats:
        return np.bincount(mentions.names, by_text[mentions.texts])[numbers].astype(float)

    nearness = _LATELY / (_LATELY + ages)
    is_path, is_id, is_address = (
        np.array([kind is wanted for kind in kinds], dtype=float)
        for wanted in (NameKind.PATH, NameKind.ID, NameKind.ADDRESS)
    )
    seen = {place.name.lower(): summed(nearness * (places == place)) for place in SeenIn}
    columns = {f"in {place}": np.log1p(4 * lately) for place, lately in seen.items()}
    columns |= {f"ever in {place}": (lately > 0).astype(float) for place, lately in seen.items()}
    columns |= {
        "age": np.log1p(-mentions.highest(-ages)[numbers]),
        "first age": np.log1p(mentions.highest(ages)[numbers]),
        "texts": np.log(summed(np.ones(len(sightings)))),
        "crowd": np.log(-mentions.highest(-sizes)[numbers]),
        "size": np.log(costs),
        "capitalised": np.array([name[:1].isupper() for name in names], dtype=float),
    }
    columns |= {f"{s}, of a path": columns[s] * is_path for s in ("age", "crowd", "size")}
    return columns | {
        "path": is_path,
        "full path": np.array([name.startswith(("/", "~")) for name in names], dtype=float),
        "chain": np.array(["." in name for name in names], dtype=float) * (1 - is_path),
        "id": is_id,
        "address": is_address,
    }
