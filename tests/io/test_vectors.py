"""A large Polars column is encoded piece by piece, whatever the order of its cells."""

import numpy as np
import polars as pl
import pytest

from grasscard.io.tables import vectors
from grasscard.io.tables.column import Column


@pytest.mark.parametrize("dtype", [pl.Int64, pl.Float64, pl.String, pl.Categorical])
def test_ids_in_runs_come_back_as_they_were(dtype, monkeypatch):
    monkeypatch.setattr(vectors, "PIECE_ROWS", 2000)
    runs = np.arange(700).repeat(7).tolist()
    ids = [*runs, None, None, *runs[:1500], *np.random.default_rng(0).permutation(runs).tolist()]
    series = pl.Series(ids).cast(pl.String).cast(dtype)
    column = vectors.column_of(series)
    assert list(column) == list(Column.of(ids))
    assert len(column.values) == 701


def test_shuffled_ids_of_many_pieces_keep_their_cells():
    ids = np.random.default_rng(0).integers(200_000, size=1_000_000).astype(str)
    column = vectors.column_of(pl.Series(ids))
    assert sorted(column.values) == sorted(set(ids.tolist()))
    assert (np.array(column.values)[column.codes] == ids).all()
