import numpy as np
import polars as pl
import pytest

from grasscard.io import series


@pytest.mark.parametrize(("distinct", "in_order"), [(3, False), (5000, False), (5000, True)])
def test_every_cell_keeps_its_text_as_the_table_of_codes_grows(distinct, in_order):
    numbers = np.random.default_rng(0).integers(distinct, size=30_000)
    texts = [f"id{number}" for number in (np.sort(numbers) if in_order else numbers)]
    encoder = series.Encoder()
    for start in range(0, len(texts), 700):
        encoder.add(pl.Series(texts[start : start + 700]))
    column = encoder.column()
    assert list(column) == texts
    assert len(column.values) == len(set(texts))


@pytest.mark.parametrize("untidy", [" id7", "id7\u200b", "id7\x7f"])
def test_one_untidy_id_among_very_many_is_still_tidied(untidy):
    column = series.column_of(pl.Series([*(f"id{i}" for i in range(100_001)), untidy]))
    assert column.codes[-1] == column.codes[7]
