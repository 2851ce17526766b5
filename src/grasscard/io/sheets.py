"""From a sheet's rows to a table: naming the columns, and dropping what is empty."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Any

import numpy as np

from grasscard.core.arrays import Bools
from grasscard.io import labels, limits
from grasscard.io.cells import Column, text_of
from grasscard.io.crosstab import crosstab
from grasscard.io.header import SAMPLE_ROWS, find_start
from grasscard.io.options import Options
from grasscard.io.table import Table

_RULE = re.compile(r":?-{3,}:?")  # under the header of a Markdown table


def from_grid(grid: Sequence[Sequence[Any]], options: Options) -> Table:
    """The table in a sheet's raw rows."""
    sample = [[text_of(cell) for cell in row] for row in grid[:SAMPLE_ROWS]]
    if counted := crosstab(sample):
        return counted
    header, body = find_start(sample, options)
    columns = [Column.of(cells) for cells in zip_longest(*grid[body:])]
    return from_columns(None if header is None else sample[header], columns, body + 1)


def from_columns(header: Sequence[str] | None, columns: list[Column], first_line: int) -> Table:
    """The table under a sheet's header, less its empty rows and columns."""
    names = [*(header or []), *[""] * len(columns)]
    kept = [
        j
        for j, column in enumerate(columns)
        if names[j] or len(column.values) > (column.empty >= 0)
    ]
    if header is None:
        table = unnamed([columns[j] for j in kept])
    else:
        table = Table([names[j] for j in kept], [columns[j] for j in kept])
    table = replace(table, lines=np.arange(first_line, first_line + len(table), dtype=np.int32))
    empty = _rows_like(table, [""] * len(kept))
    unwanted = empty | _rows_like(table, table.names) if table.named else empty
    if len(table) and all(_RULE.fullmatch(cell) for cell in table.row(0)):
        unwanted[0] = True
    return table.without(unwanted) if unwanted.any() else table


def unnamed(columns: list[Column]) -> Table:
    """Raters R1, R2 and so on, after a first column of ids if there is one."""
    limits.check(len(columns), limits.COLUMNS, "columns", "Subjects belong in rows.")
    names = [f"R{j + 1}" for j in range(len(columns))]
    if len(columns) > 1 and _holds_ids(columns[0], columns[1]):
        names = ["id", *names[:-1]]
    return Table(names, columns, named=False)


def _holds_ids(column: Column, neighbour: Column) -> bool:
    profile = column.profile
    if 2 * profile.distinct <= profile.filled or len(neighbour.values) >= len(column.values) > 9:
        return False
    words = {labels.key(text) for text in profile.common} - {"", *labels.STANDARD}
    words -= {labels.key(text) for text in neighbour.profile.common if not text[:1].isdigit()}
    fractions = any(word.startswith("0.") for word in words)
    telling = profile.unique and (len(column) > 2 or not any(map(str.isdigit, words)))
    return not fractions and len(words) >= (2 if telling else 3)


def _rows_like(table: Table, cells: Sequence[str]) -> Bools:
    """Which rows hold exactly these cells."""
    found = np.ones(len(table), np.bool_)
    pairs = sorted(zip(table.columns, cells, strict=True), key=lambda pair: len(pair[0].values))
    for column, cell in pairs:
        if cell not in column.values:
            return np.zeros(len(table), np.bool_)
        found &= column.codes == column.values.index(cell)
    return found
