"""Arrays, lists, dicts and data frames as tables. Only the caller's own library is imported."""

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grasscard.core.errors import InputError
from grasscard.io import labels, limits
from grasscard.io.cells import Builder, Column, code_type, quoted_list, text_of
from grasscard.io.crosstab import MOST_ROWS, crosstab
from grasscard.io.options import Options
from grasscard.io.sheets import unnamed
from grasscard.io.table import Source, Table

_BLOCK_CELLS = 65_536
_EMPTY = 255


def is_a(value: Any, library: str, kind: str) -> bool:
    """`isinstance`, without importing a library that the caller has not."""
    return library in sys.modules and isinstance(value, getattr(sys.modules[library], kind))


def is_vector(value: Any) -> bool:
    return hasattr(value, "__len__") and not isinstance(value, str | bytes | Mapping | set)


def from_object(source: Any, options: Options) -> Source:
    """Whatever is not a file, as a table or as a lazy frame's stand-in for one."""
    if isinstance(source, np.ndarray):
        return _from_array(source)
    if isinstance(source, Mapping):
        return _from_mapping(source)
    if isinstance(source, tuple) and len(source) == 2 and all(map(is_vector, source)):
        return _from_pair(source)
    if isinstance(source, list | tuple):
        return _from_rows(source, options)
    table = _from_pandas(source) if is_a(source, "pandas", "DataFrame") else _from_frame(source)
    if isinstance(table, Table) and len(table) <= MOST_ROWS:
        return crosstab([table.names, *map(table.row, range(len(table)))]) or table
    return table


def column_of(vector: Any) -> Column:
    """Any one-dimensional collection as a column."""
    if is_a(vector, "polars", "Series"):
        from grasscard.io import series

        return series.column_of(vector)
    if is_a(vector, "pandas", "Series") or is_a(vector, "pandas", "Index"):
        if not isinstance(vector.dtype, np.dtype):
            codes, values = vector.factorize(use_na_sentinel=False)
            return Column.merging(map(text_of, values.tolist()), codes)
        vector = vector.to_numpy()
    if isinstance(vector, np.ndarray):
        if vector.ndim != 1:
            raise InputError(f"A column must have one dimension, not the shape {vector.shape}.")
        return _columns(vector[:, None])[0]
    return Column.of(vector.to_pylist() if hasattr(vector, "to_pylist") else vector)


def _from_array(array: NDArray[Any]) -> Table:
    if array.dtype.names:
        return _named({name: array[name] for name in array.dtype.names})
    if array.ndim != 2:
        raise InputError(
            "Ratings need subjects in rows and at least two raters in columns, but the array has "
            f"the shape {array.shape}."
        )
    limits.check(array.shape[1], limits.COLUMNS, "columns", "Subjects belong in rows.")
    return unnamed(_columns(array))


def _columns(array: NDArray[Any]) -> list[Column]:
    if isinstance(array, np.ma.MaskedArray):
        return [Column.of(cells) for cells in array.T.tolist()]
    array = np.asarray(array)
    if array.dtype.kind not in "biuf":
        return [Column.of(cells) for cells in array.T.tolist()]
    small = _small_numbers(array)
    if small is not None:
        return [_small_column(codes, array.dtype.kind == "b") for codes in small]
    columns = []
    for cells in array.T:
        values, codes = np.unique(cells, return_inverse=True)
        texts = list(map(str if array.dtype.kind in "iu" else text_of, values.tolist()))
        columns.append(Column(texts, codes.astype(code_type(len(texts)))))
    return columns


def _small_numbers(array: NDArray[Any]) -> NDArray[np.uint8] | None:
    """The array turned on its side, in bytes, if it holds only NaN and whole numbers below 128."""
    small = np.empty(array.shape[::-1], np.uint8)
    step = max(_BLOCK_CELLS // max(array.shape[1], 1), 1)
    for start in range(0, len(array), step):
        block = array[start : start + step]
        with np.errstate(invalid="ignore"):
            codes = block.astype(np.uint8) & np.uint8(127)
        if (differs := codes != block).any():
            if not np.array_equal(differs, block != block):
                return None
            codes |= differs.view(np.uint8) * np.uint8(_EMPTY)
        small[:, start : start + step] = codes.T
    return small


def _small_column(codes: NDArray[np.uint8], boolean: bool) -> Column:
    codes += 1  # an empty cell wraps round to 0
    present = [code for code in range(int(codes.max(initial=0)) + 1) if (codes == code).any()]
    texts = [str(code == 2 if boolean else code - 1) if code else "" for code in present]
    if present and present[-1] - present[0] == len(present) - 1:
        codes -= present[0]
        return Column(texts, codes)
    return Column(texts, np.searchsorted(present, codes).astype(np.uint8))


def _from_rows(rows: Sequence[Any], options: Options) -> Table:
    if rows and all(isinstance(row, Mapping) for row in rows):
        return from_records(rows)
    if not all(map(is_vector, rows)):
        raise InputError("A list of ratings needs one row a subject, each with two raters or more.")
    lengths = [len(row) for row in rows]
    if len(set(lengths)) > 1:
        odd = next(i for i, length in enumerate(lengths) if length != lengths[0])
        raise InputError(
            f"Row {odd + 1} has {lengths[odd]} ratings but row 1 has {lengths[0]}. "
            "Write None where a rater gave no rating."
        )
    if len(rows) == 2 and lengths[0] > 2 and options.transpose is None:
        raise InputError(
            "A list of two rows could be two raters or two subjects. For two raters, pass a tuple: "
            "(first, second). For two subjects, pass numpy.array(rows)."
        )
    columns = [Column.of(cells) for cells in zip(*rows, strict=True)]
    if len(rows) > 2 and _is_header(rows[0], columns):
        return Table(list(map(text_of, rows[0])), [c.take(slice(1, None)) for c in columns])
    return unnamed(columns)


def _is_header(row: Sequence[Any], columns: list[Column]) -> bool:
    """Whether a first row is all words that are not labels and occur nowhere else."""
    if not all(isinstance(cell, str) and not labels.is_blank(cell) for cell in row):
        return False
    names = {column[0] for column in columns}
    uses = sum(c.counts[i] for c in columns for i, text in enumerate(c.values) if text in names)
    return uses == len(names) and not any(labels.key(name) in labels.STANDARD for name in names)


def from_records(records: Iterable[Mapping[Any, Any]]) -> Table:
    """One row a record. Nested keys are joined with dots."""
    found: dict[str, tuple[Builder, list[int], list[int]]] = {}
    row = -1
    for row, record in enumerate(records):
        for name, value in _flat(record, "", 1):
            if name not in found:
                limits.check(len(found) + 1, limits.COLUMNS, "columns")
                found[name] = Builder(), [], []
            builder, rows, codes = found[name]
            rows.append(row)
            codes.append(builder.code(value))
    columns = []
    for builder, rows, codes in found.values():
        cells = np.full(row + 1, builder.code("") if len(rows) <= row else 0, np.int32)
        cells[rows] = codes
        columns.append(builder.column(cells))
    return Table(list(map(text_of, found)), columns)


def _flat(record: Mapping[Any, Any], prefix: str, depth: int) -> Iterator[tuple[str, Any]]:
    for name, value in record.items():
        if isinstance(value, dict):
            limits.check(depth + 1, limits.JSON_DEPTH, "levels of nesting")
            yield from _flat(value, f"{prefix}{name}.", depth + 1)
        else:
            yield f"{prefix}{name}", value[0] if type(value) is list and len(value) == 1 else value


def _from_mapping(source: Mapping[Any, Any]) -> Table:
    """Columns by name. Those that are themselves keyed by subject are matched on their keys."""
    values = list(source.values())
    if values and all(is_a(value, "pandas", "Series") for value in values):
        aligned = all(value.index.equals(values[0].index) for value in values)
        if not aligned and not all(value.index.is_unique for value in values):
            raise InputError("The Series have different indexes, in which some labels repeat.")
        return _from_pandas(sys.modules["pandas"].DataFrame(source))
    if values and all(isinstance(value, Mapping) for value in values):
        ids = list(dict.fromkeys(subject for value in values for subject in value))
        table = _named({name: [cells.get(i) for i in ids] for name, cells in source.items()})
        return Table(["", *table.names], [Column.of(ids), *table.columns])
    if not all(map(is_vector, values)):
        raise InputError("A dict of ratings needs one list of ratings for each rater.")
    return _named(source)


def _named(vectors: Mapping[Any, Any]) -> Table:
    table = Table(list(map(text_of, vectors)), [column_of(v) for v in vectors.values()])
    if len({len(column) for column in table.columns}) > 1:
        lengths = (f"{n} has {len(c):,}" for n, c in zip(table.names, table.columns, strict=True))
        raise InputError(f"The raters need equally many ratings, but {quoted_list(lengths)}.")
    return table


def _from_pair(pair: tuple[Any, ...]) -> Table:
    """Two raters' vectors. Series are matched on their index."""
    first, second = pair
    if all(is_a(v, "pandas", "Series") for v in pair) and not first.index.equals(second.index):
        if not (first.index.is_unique and second.index.is_unique) or (
            len(first.index.symmetric_difference(second.index))
        ):
            raise InputError(
                "The two Series have different indexes. To match them on the index, pass a dict "
                "of them. To match them by position, pass their .to_numpy()."
            )
        second = second.reindex(first.index)
    names = [getattr(vector, "name", None) for vector in pair]
    if not all(isinstance(name, str) and name for name in names) or names[0] == names[1]:
        names = ["R1", "R2"]
    return replace(_named(dict(zip(names, (first, second), strict=True))), named=False)


def _from_pandas(frame: Any) -> Table:
    """An index that says something becomes the first columns."""
    limits.check(frame.shape[1], limits.COLUMNS, "columns", "Subjects belong in rows.")
    columns = [column_of(cells) for _, cells in frame.items()]
    levels = [frame.columns.get_level_values(i) for i in range(frame.columns.nlevels)]
    headers = zip(*([level for level in levels if level.nunique() > 1] or levels), strict=True)
    table = Table([" ".join(filter(None, map(text_of, name))) for name in headers], columns)
    index = frame.index
    plain = index.names == [None] and index.dtype.kind in "iu"
    if plain and (not index.is_unique or np.array_equal(index, np.arange(len(index)))):
        numbered = is_a(frame.columns, "pandas", "RangeIndex") and frame.columns.start == 0
        return unnamed(columns) if numbered else table
    extra = [i for i, name in enumerate(index.names) if text_of(name) not in table.names]
    names = [text_of(index.names[i]) for i in extra]
    ids = [column_of(index.get_level_values(i)) for i in extra]
    return Table([*names, *table.names], [*ids, *columns])


def _from_frame(source: Any) -> Source:
    import narwhals as nw

    frame = nw.from_native(source, pass_through=True)
    if isinstance(frame, nw.LazyFrame):
        from grasscard.io.lazy import LazyTable

        return LazyTable.of(frame)
    if not isinstance(frame, nw.DataFrame):
        raise InputError(
            f"Cannot read ratings from a {type(source).__name__}. Pass a path, a data frame, or an "
            "array with subjects in rows and at least two raters in columns."
        )
    return Table(list(map(text_of, frame.columns)), eager_columns(frame))


def eager_columns(frame: Any) -> list[Column]:
    """The columns of a narwhals frame."""
    if frame.implementation.is_pyarrow():
        frame = frame.to_polars()
        return [column_of(cells) for cells in frame.iter_columns()]
    return [column_of(cells.to_native()) for cells in frame.iter_columns()]
