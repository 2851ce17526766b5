"""From files, frames and arrays to `Ratings`."""

from typing import Any

import numpy as np

from grasscard.counting import count_wide
from grasscard.ratings import Ratings, Record, assemble, priority


def as_ratings(source: Any, *, gold: Any = None, **options: Any) -> Ratings:
    """Whatever a public function accepts as `ratings`, as `Ratings`."""
    if isinstance(source, Ratings):
        return source
    table = np.asarray(source, dtype=float)
    calls = np.where(np.isnan(table), -1, table).astype(np.int8)
    names = [f"R{j + 1}" for j in range(calls.shape[1])]
    known = None if gold is None else np.nan_to_num(np.asarray(gold, float), nan=-1).astype(np.int8)
    return assemble(count_wide(calls, priority(names)), names, Record(), gold=known)
