"""From a sheet's rows to a table: naming the columns, and dropping what is empty."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Any

import numpy as np

from grasscard.core.arrays import Bools, Ints
from grasscard.io import limits, rules
from grasscard.io.guessing.crosstab import crosstab
from grasscard.io.guessing.header import find_start, holds_ids
from grasscard.io.options import Options
from grasscard.io.tables.column import Column
from grasscard.io.tables.table import Table
from grasscard.io.tables.text import text_of

_RULE = re.compile(r":?-{3,}:?")  # under the header of a Markdown table


def from_grid(grid: Sequence[Sequence[Any]], options: Options) -> Table:
    """The table in a sheet's raw rows."""
    sample = [list(map(text_of, row)) for row in grid[: rules.HEADER_ROWS]]
    if counted := crosstab(sample):
        return counted
    header, body = find_start(sample, options)
    columns = [Column.of(cells) for cells in zip_longest(*grid[body:])]
    return from_columns(None if header is None else sample[header], columns, body + 1)


def from_columns(header: Sequence[str] | None, columns: list[Column], lines: Ints | int) -> Table:
    """The table under a header, less its empty rows and columns. `lines` may be the first alone."""
    names = [*(header or []), *[""] * len(columns)]
    kept = [j for j, column in enumerate(columns) if names[j] or any(column.values)]
    columns = [columns[j] for j in kept]
    table = unnamed(columns) if header is None else Table([names[j] for j in kept], columns)
    if isinstance(lines, int):
        lines = np.arange(lines, lines + len(table), dtype=np.int32)
    unwanted = _rows_like(table, [""] * len(kept))
    if table.named:
        unwanted |= _rows_like(table, table.names)
    if len(table) and all(map(_RULE.fullmatch, table.row(0))):
        unwanted[0] = True
    return replace(table, lines=lines).without(unwanted)


def unnamed(columns: list[Column]) -> Table:
    """Raters R1, R2 and so on, after a first column of ids if there is one."""
    limits.check_columns(len(columns))
    names = [f"R{j + 1}" for j in range(len(columns))]
    if len(columns) > 1 and holds_ids(columns[0], columns[1]):
        names = ["id", *names[:-1]]
    return Table(names, columns, named=False)


def _rows_like(table: Table, cells: Sequence[str]) -> Bools:
    """Which rows hold exactly these cells."""
    found = np.ones(len(table), np.bool_)
    pairs = zip(table.columns, cells, strict=True)
    for column, cell in sorted(pairs, key=lambda pair: len(pair[0].values)):
        if cell not in column.values:
            return np.zeros(len(table), np.bool_)
        found &= column.codes == column.values.index(cell)
    return found
