import numpy as np
import polars as pl
import pytest

from grasscard.io.tables import vectors


@pytest.mark.parametrize(("distinct", "in_order"), [(3, False), (5000, False), (5000, True)])
def test_every_cell_keeps_its_text(distinct, in_order):
    numbers = np.random.default_rng(0).integers(distinct, size=30_000)
    texts = [f"id{number}" for number in (np.sort(numbers) if in_order else numbers)]
    column = vectors.column_of(pl.Series(texts))
    assert list(column) == texts
    assert len(column.values) == len(set(texts))


@pytest.mark.parametrize("untidy", [" id7", "id7\u200b", "id7\x7f"])
def test_one_untidy_id_among_very_many_is_still_tidied(untidy):
    column = vectors.column_of(pl.Series([*(f"id{i}" for i in range(100_001)), untidy]))
    assert column.codes[-1] == column.codes[7]


def test_a_number_that_the_first_rows_lack_keeps_its_text():
    numbers = np.append(np.resize([0, 1, np.nan], 3000), 9)
    assert list(vectors.column_of(numbers)) == ["0", "1", ""] * 1000 + ["9"]
