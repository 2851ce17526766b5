"""Arrays and series as columns. Only each distinct value becomes a Python object."""

import sys
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grasscard.core.errors import InputError
from grasscard.io.tables.column import COMPARED_UP_TO, Column
from grasscard.io.tables.text import text_of

_SAMPLE_ROWS = 1000  # enough to meet every common label
_SORTED_UP_TO = 1_000_000  # cells; past this, pandas' hashing repays the time to import it


def is_a(value: Any, library: str, kind: str) -> bool:
    """`isinstance`, without importing a library that the caller has not."""
    return library in sys.modules and isinstance(value, getattr(sys.modules[library], kind))


def is_series(value: Any) -> bool:
    return is_a(value, "pandas", "Series")


def is_vector(value: Any) -> bool:
    return hasattr(value, "__len__") and not isinstance(value, str | bytes | Mapping | set)


def numbers_rows(index: Any) -> bool:
    """Whether a pandas index is 0, 1, 2 and so on."""
    return index.dtype.kind in "iu" and np.array_equal(index, np.arange(len(index)))


def column_of(vector: Any) -> Column:
    """Any one-dimensional collection as a column."""
    if is_a(vector, "polars", "Series"):
        return _of_polars(vector)
    if is_series(vector) or is_a(vector, "pandas", "Index"):
        if not isinstance(vector.dtype, np.dtype):
            codes, values = vector.factorize(use_na_sentinel=False)
            return Column.merging(map(text_of, values.tolist()), codes)
        vector = vector.to_numpy()
    if not isinstance(vector, np.ndarray):
        return Column.of(vector.to_pylist() if hasattr(vector, "to_pylist") else vector)
    if vector.ndim != 1:
        raise InputError(f"A column must have one dimension, not the shape {vector.shape}.")
    return array_columns(vector[:, None])[0]


def frame_columns(frame: Any) -> list[Column]:
    """The columns of an eager narwhals frame."""
    if frame.implementation.is_pyarrow():
        return list(map(column_of, frame.to_polars().iter_columns()))
    return [column_of(cells.to_native()) for cells in frame.iter_columns()]


def array_columns(array: NDArray[Any]) -> list[Column]:
    if isinstance(array, np.ma.MaskedArray) or array.dtype.kind not in "biuf":
        return [Column.of(cells) for cells in array.T.tolist()]
    array = np.asarray(array)
    usual = np.unique(array[:_SAMPLE_ROWS])
    if len(usual) > COMPARED_UP_TO and array.shape[1] > 1:
        return list(map(column_of, array.T))
    codes = np.zeros_like(array, np.uint8)  # 0 stands for any value that the sample lacks
    for code, value in enumerate(usual[:COMPARED_UP_TO], 1):
        codes += (np.isnan(array) if value != value else array == value) * np.uint8(code)
    texts = ["", *map(text_of, usual[:COMPARED_UP_TO].tolist())]
    return [
        Column(texts[1:], own - 1).take(slice(None)) if own.all() else _by_sorting(cells)
        for cells, own in zip(array.T, np.ascontiguousarray(codes.T), strict=True)
    ]


def _by_sorting(numbers: NDArray[Any]) -> Column:
    values, codes = np.unique(numbers, return_inverse=True)
    as_text = str if numbers.dtype.kind in "iu" else text_of
    return Column.of_texts(list(map(as_text, values.tolist())), codes)


def _of_polars(series: Any) -> Column:
    """Cells are told apart by their 64-bit hashes, several times faster than by their text."""
    import polars as pl

    if series.dtype.is_nested() or series.dtype in (pl.Object, pl.Null):
        return Column.of(series.to_list())
    series = series.alias("")  # Polars takes some names for patterns
    hashes = series.hash().to_numpy()
    if len(series) <= _SORTED_UP_TO:
        _, first, codes = np.unique(hashes, return_index=True, return_inverse=True)
    else:
        import pandas as pd

        codes, distinct = pd.factorize(hashes, size_hint=_SAMPLE_ROWS)  # numbered as they come
        first = np.searchsorted(np.maximum.accumulate(codes), np.arange(len(distinct)))
    values = series[first]
    if values.dtype.is_integer():
        values = values.cast(pl.String)
    if values.dtype != pl.String or (values.has_nulls() and (values == "").any()):
        return Column.merging(map(text_of, values.to_list()), codes)
    return Column.of_texts(values.fill_null("").to_list(), codes)
