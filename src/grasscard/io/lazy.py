"""A lazy frame as a table whose values are counted by the frame's own engine."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib.util import find_spec
from typing import Any

import narwhals as nw
import numpy as np

from grasscard.core import progress
from grasscard.core.errors import InputError
from grasscard.io import limits
from grasscard.io.cells import Column, Profile, text_of
from grasscard.io.memory import eager_columns
from grasscard.io.table import TOP_ROWS, Source, Table

Frame = nw.LazyFrame[Any]
_MOST_VALUES = limits.RATERS + 1


def collect(query: Frame) -> nw.DataFrame[Any]:
    progress.report("Counting")
    if not query.implementation.is_polars():
        return query.collect(backend="pyarrow" if find_spec("pyarrow") else "pandas")
    import polars as pl

    try:
        return query.collect(engine="streaming")
    except pl.exceptions.PolarsError as error:
        raise InputError(f"The ratings cannot be read: {error}") from error


@dataclass(frozen=True, eq=False)
class LazyTable(Source):
    """Columns are renamed c0, c1 and so on, so that no name of the user's enters a query."""

    frame: Frame
    types: list[Any]
    _counts: dict[int, list[tuple[Any, int]]] = field(default_factory=dict)
    _profiles: dict[int, Profile] = field(default_factory=dict)

    @classmethod
    def of(cls, frame: Frame) -> "LazyTable":
        schema = frame.collect_schema()
        names, types = list(schema), list(schema.values())
        if not names:
            raise InputError("There are no ratings.")
        renamed = [f"c{j}" for j in range(len(names))]
        if frame.implementation.is_spark_like():
            frame = nw.from_native(frame.to_native().toDF(*renamed))
        else:
            frame = frame.select(nw.nth(j).alias(name) for j, name in enumerate(renamed))
        coded = [j for j, kind in enumerate(types) if kind in (nw.Categorical, nw.Enum)]
        if coded:
            frame = frame.with_columns(nw.col(renamed[j]).cast(nw.String) for j in coded)
        types = [nw.String() if j in coded else kind for j, kind in enumerate(types)]
        return cls(list(map(text_of, names)), frame, types)

    def counts(self, column: int) -> list[tuple[Any, int]]:
        """The column's commonest values as the engine holds them, with their counts."""
        if self.types[column].is_nested():
            return []
        if column not in self._counts:
            query = self._counted(column).top_k(_MOST_VALUES, by="n")
            values, counts = (cells.to_list() for cells in collect(query).iter_columns())
            self._counts[column] = list(zip(values, counts, strict=True))
        return self._counts[column]

    def _counted(self, column: int) -> Frame:
        return self.frame.select(f"c{column}").group_by(f"c{column}").agg(n=nw.len())

    def profile(self, column: int) -> Profile:
        if column not in self._profiles:
            texts: Counter[str] = Counter()
            for value, count in self.counts(column):
                texts[text_of(value)] += count
            distinct, filled = len(texts.keys() - {""}), texts.total() - texts[""]
            if len(self.counts(column)) == _MOST_VALUES:
                query = self._counted(column).drop_nulls().select(nw.len(), nw.col("n").sum())
                distinct, filled = map(int, collect(query).row(0))
            common = dict(texts.most_common(limits.LABELS + 1))
            self._profiles[column] = Profile(common, distinct, filled)
        return self._profiles[column]

    def values(self, column: int) -> list[str]:
        return sorted({text_of(value) for value, _ in self.counts(column)})

    def held(self, columns: Sequence[int] | None = None) -> Table:
        return self.fetch(self.frame, columns)

    def head(self, rows: int) -> Table:
        return self.fetch(self.frame.head(rows))

    def holding(self, column: int, text: str, subject: Sequence[int]) -> Table:
        if not subject:
            return self.held()
        rows = self.frame.filter(self.among(column, {text}))
        first = rows.with_columns(id=self.ids(subject).cast(nw.String)).sort("id", nulls_last=False)
        return self.fetch(first.head(1))

    def top(self, columns: Sequence[int]) -> list[Column]:
        return self.fetch(self.frame.head(TOP_ROWS), columns).top(columns)

    def varies(self, column: int, numbers: dict[str, int], within: Sequence[int]) -> bool:
        rows = self.frame.select(id=self.ids(within), said=self.mapped(column, numbers))
        said = nw.col("said")
        ends = rows.drop_nulls().filter(said > 0).group_by("id").agg(a=said.min(), b=said.max())
        return len(collect(ends.filter(nw.col("a") != nw.col("b")).head(1))) > 0

    def fetch(self, rows: Frame, columns: Sequence[int] | None = None) -> Table:
        """Some of the frame's rows, in memory."""
        wanted = sorted(range(len(self.names)) if columns is None else columns)
        found = eager_columns(collect(rows.select(f"c{j}" for j in wanted)))
        empty = Column([""], np.zeros(len(found[0]), np.uint8))
        held = dict(zip(wanted, found, strict=True))
        return Table(
            self.names, [held.get(j, empty) for j in range(len(self.names))], file=self.file
        )

    def among(self, column: int, texts: set[str]) -> nw.Expr:
        """Whether a cell reads as one of these texts. Never null."""
        return self.mapped(column, dict.fromkeys(texts, 1)) == 1

    def mapped(self, column: int, numbers: dict[str, int]) -> nw.Expr:
        """Each cell's number by its text, or 0. The cells' values go in as literals."""
        cell, empty = nw.col(f"c{column}"), numbers.get("", 0)
        pairs = [
            (value, numbers.get(text_of(value), 0))
            for value, _ in self.counts(column)
            if text_of(value) and numbers.get(text_of(value), 0) != empty
        ]
        if not pairs:
            return cell.is_null().cast(nw.Int64) * 0 + empty
        if len(pairs) > 3:
            old, new = map(list, zip(*pairs, strict=True))
            return cell.replace_strict(old, new, default=empty, return_dtype=nw.Int64)
        found = nw.lit(empty, nw.Int64)
        for value, number in pairs:
            found = nw.when(cell == nw.lit(value)).then(nw.lit(number, nw.Int64)).otherwise(found)
        return found

    def ids(self, columns: Sequence[int]) -> nw.Expr:
        """The subjects' ids: null where there is none, and otherwise numbers or trimmed text."""
        parts = []
        for j in columns:
            cell = nw.col(f"c{j}")
            if self.types[j].is_float():
                text = cell.fill_nan(None).cast(nw.String)
                cell = text.str.replace_all(r"\.0$", "")
            elif not self.types[j].is_integer():
                text = cell.cast(nw.String).str.strip_chars(" \t\r\n\u00a0")
                cell = nw.when(text != "").then(text)
            parts.append(cell)
        if len(parts) == 1:
            return parts[0]
        return nw.concat_str([p.cast(nw.String).fill_null("") for p in parts], separator=" / ")
