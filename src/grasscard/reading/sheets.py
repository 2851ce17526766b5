"""From a sheet's rows to a table: naming the columns and dropping rows that are not subjects."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Any

import numpy as np

from grasscard.arrays import Bools
from grasscard.errors import InputError
from grasscard.reading import labels, limits
from grasscard.reading.cells import Column, text_of
from grasscard.reading.crosstab import crosstab
from grasscard.reading.header import SAMPLE_ROWS, find_start
from grasscard.reading.names import like_a_total
from grasscard.reading.options import Options
from grasscard.reading.table import Table
from grasscard.results import Note
from grasscard.tally import YES

_FOOT_ROWS = 12


def from_grid(grid: Sequence[Sequence[Any]], options: Options) -> Table:
    """The table in a sheet's raw rows."""
    sample = [[text_of(cell) for cell in row] for row in grid[:SAMPLE_ROWS]]
    if counted := crosstab(sample):
        return counted
    header, body = find_start(sample, options)
    columns = [Column.of(cells) for cells in zip_longest(*grid[body:])]
    lines = np.arange(body, len(grid)) + 1
    return from_columns(None if header is None else sample[header], columns, lines)


def from_columns(header: Sequence[str] | None, columns: list[Column], lines: Any) -> Table:
    """The table under a sheet's header, less its empty rows and columns."""
    names = [*(header or []), *[""] * len(columns)]
    kept = [j for j, column in enumerate(columns) if names[j] or any(column.values)]
    if header is None:
        table = unnamed([columns[j] for j in kept])
    else:
        table = Table([names[j] for j in kept], [columns[j] for j in kept])
    table = replace(table, lines=lines)
    empty = _rows_like(table, [""] * len(kept))
    unwanted = empty | _rows_like(table, table.names) if table.named else empty
    return without(table, unwanted) if unwanted.any() else table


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
    return not fractions and len(words) >= (2 if profile.unique and len(column) > 2 else 3)


def _rows_like(table: Table, cells: Sequence[str]) -> Bools:
    """Which rows hold exactly these cells."""
    found = np.ones(len(table), np.bool_)
    pairs = sorted(zip(table.columns, cells, strict=True), key=lambda pair: len(pair[0].values))
    for column, cell in pairs:
        if cell not in column.values:
            return np.zeros(len(table), np.bool_)
        found &= column.codes == column.values.index(cell)
    return found


def without(table: Table, unwanted: Bools) -> Table:
    return replace(table.take(np.flatnonzero(~unwanted)), rows=None)


def without_totals(table: Table, options: Options) -> Table:
    """The table less rows of totals and footnotes, with a note for each."""
    if not len(table):
        raise InputError(f"There are no ratings{table.inside}.")
    if len(table.columns) < 2:
        return table
    suspects = set(range(max(len(table) - _FOOT_ROWS, 1), len(table)))
    first = table.columns[0]
    if len(first.values) <= 10_000:  # subtotals belong to sheets kept by hand
        marked = first.mapped([like_a_total(text) for text in first.values])
        suspects.update(np.flatnonzero(marked)[: limits.LABELS].tolist())
    meaning = {**labels.STANDARD, **labels.declared(options)}
    rows = [row for row in sorted(suspects) if _is_total(table, row, meaning)]
    for row in range(len(table) - 1, max(len(table) - _FOOT_ROWS, 0), -1):
        if row not in rows and not _is_footnote(table, row):
            break
        rows.append(row)
    if not rows:
        return table
    note = Note("rows_left_aside", {"rows": sorted({table.line(row) for row in rows})})
    unwanted = np.isin(np.arange(len(table)), rows)
    return replace(without(table, unwanted), notes=(*table.notes, note))


def _is_total(table: Table, row: int, meaning: dict[str, int]) -> bool:
    """A row called a total that is not plain ratings, or a last row that adds up the others."""
    lead = next((column[row] for column in table.columns[:3] if column[row]), "")
    called = like_a_total(lead)
    if not called and (row < len(table) - 1 or not table.named):
        return False
    cells = [(column, labels.key(column[row])) for column in table.columns if column[row]]
    calls = [(column, word) for column, word in cells if column.profile.distinct <= 12 + _FOOT_ROWS]
    calls = [(column, word) for column, word in calls if _yes_count(column, meaning) is not None]
    odd = [word for _, word in calls if word not in meaning]
    adds_up = len(calls) > 1 and all(
        word == str((_yes_count(column, meaning) or 0) - (meaning.get(word) == YES))
        for column, word in calls
    )
    if not called:
        return adds_up and len(odd) > 1
    figures = [(column, word) for column, word in cells[1:] if word not in meaning]
    rare = [word for column, word in figures if column.profile.common.get(column[row], 1) <= 2]
    if calls:
        return (adds_up and row == len(table) - 1) or any(
            word[0] in "0123456789=" for word in odd if word in rare
        )
    return len(cells) == 1 or (bool(rare) and all(word[0] in "0123456789=" for _, word in figures))


def _yes_count(column: Column, meaning: dict[str, int]) -> int | None:
    """How many cells say yes. None unless most of the column is labels."""
    counts = [(meaning.get(labels.key(text)), n) for text, n in column.profile.common.items()]
    if 2 * sum(n for value, n in counts if value is not None) < column.profile.filled:
        return None
    return sum(n for value, n in counts if value == YES)


def _is_footnote(table: Table, row: int) -> bool:
    """Words in the first cell alone, unlike the cells above them."""
    first, *others = table.row(row)
    if any(others) or table.lines is None:
        return False
    return len(first.split()) > max(len(table.columns[0][0].split()) + 1, 2)
