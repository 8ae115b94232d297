"""A session's parts as arrays, so that no view has to walk them on the window's thread."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inspector.model import Kind, Session
from inspector.pruning.text.cache import per_session

_KIND_NUMBERS = {kind: number for number, kind in enumerate(Kind)}


class Columns(NamedTuple):
    """Each has an entry for each part. They are shared, so copy one before changing it."""

    kinds: NDArray[np.int64]
    """The position of its kind among all kinds."""
    is_live: NDArray[np.bool_]
    is_users: NDArray[np.bool_]
    chars: NDArray[np.int64]
    leads: NDArray[np.int64]

    def is_of(self, *kinds: Kind) -> NDArray[np.bool_]:
        return np.array([kind in kinds for kind in Kind]).take(self.kinds)


@per_session
def columns_of(session: Session) -> Columns:
    parts = session.parts
    is_users = np.zeros(len(parts), dtype=bool)
    is_users[[part.index for part in session.users_words]] = True
    return Columns(
        np.array([_KIND_NUMBERS[part.kind] for part in parts], dtype=np.int64),
        np.array([part.live for part in parts], dtype=bool),
        is_users,
        np.array([len(part.text) for part in parts], dtype=np.int64),
        np.array([part.lead for part in parts], dtype=np.int64),
    )
