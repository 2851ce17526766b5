"""Polars series as columns. Only each distinct value becomes a Python object."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from grasscard.arrays import Ints
from grasscard.reading.cells import Column, code_type, text_of

Piece = tuple[pl.Series, Ints]
_PIECE_ROWS = 250_000


def column_of(series: pl.Series) -> Column:
    if series.dtype.is_nested() or series.dtype in (pl.Object, pl.Null):
        return Column.of(series.to_list())
    series = series.alias("")  # Polars takes some names for patterns
    starts = range(0, max(len(series), 1), _PIECE_ROWS)
    return joined([piece(series.slice(start, _PIECE_ROWS)) for start in starts])


def piece(series: pl.Series) -> Piece:
    """The distinct values, and each cell's place among them."""
    twin = _twins(series.hash().to_numpy())
    examples = np.flatnonzero(twin == np.arange(len(twin), dtype=np.int32))
    place = np.empty(len(twin), code_type(len(examples)))
    place[examples] = np.arange(len(examples))
    return series.gather(examples), place.take(twin)


def joined(pieces: Sequence[Piece]) -> Column:
    """The pieces of one column, end to end."""
    values, codes = pieces[0]
    if len(pieces) > 1:
        values, merged = piece(pl.concat([own for own, _ in pieces], rechunk=True))
        tables = np.split(merged, np.cumsum([len(own) for own, _ in pieces[:-1]]))
        codes = np.concatenate([t.take(own) for t, (_, own) in zip(tables, pieces, strict=True)])
    if values.dtype.is_integer():
        values = values.cast(pl.String)
    cells = values.to_list()
    if values.dtype == pl.String and not values.has_nulls():
        return Column.of_texts(cells, codes)
    return Column.merging(map(text_of, cells), codes)


def _twins(hashes: NDArray[np.uint64]) -> NDArray[Any]:
    """For each cell, one cell with the same hash: the same one for all that share it.

    Every cell writes its number into a slot picked by its hash. Those that find an equal there
    are done, and the rest try again with other bits. This is several times faster than sorting,
    or than Polars' categoricals on a million shuffled ids.
    """
    cells = np.arange(len(hashes), dtype=np.int32)
    if not len(cells):
        return cells
    bits = min(len(cells).bit_length(), 22)
    scrambled = hashes * np.uint64(0x9E3779B97F4A7C15)
    slot = (scrambled >> np.uint64(64 - bits)).view(np.int64)
    owner = np.empty(1 << bits, np.int32)
    owner[slot] = cells
    twin = owner.take(slot)
    waiting = np.flatnonzero(hashes.take(twin) != hashes)
    twin[waiting] = waiting[_twins(scrambled[waiting])]
    return twin
