"""Two raters' 2 x 2 table of counts, as a sheet or a frame shows it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from grasscard.reading import labels
from grasscard.reading.cells import Column
from grasscard.reading.names import like_a_total, role
from grasscard.reading.table import Table

MOST_ROWS = 12


@dataclass(frozen=True, eq=False)
class Crosstab(Table):
    """The four patterns of two raters, and a last column of their counts."""


def crosstab(rows: Sequence[Sequence[str]]) -> Crosstab | None:
    """The table, if the same two labels head two columns of counts and begin their two rows."""
    rows = [row for row in rows if any(row)]
    if len(rows) > MOST_ROWS or max(map(len, rows), default=0) > 8:
        return None
    grid = [[*row, *[""] * (8 - len(row))] for row in rows]
    counted = [i for i, row in enumerate(grid) if _counts(row) and not _is_margin(row)]
    for upper, lower in pairwise(counted):
        if lower != counted[-1] or len(counted) > 3:
            continue
        for top in range(max(upper - 2, 0), upper):
            for j in range(1, 7):
                if table := _at(grid, top, (upper, lower), j):
                    return table
    return None


def _counts(row: Sequence[str]) -> bool:
    return sum(cell[:1].isdigit() for cell in row) >= 2


def _is_margin(row: Sequence[str]) -> bool:
    lead = next(filter(None, row))
    return like_a_total(lead) or lead == "All"


def _at(grid: list[list[str]], top: int, rows: tuple[int, int], j: int) -> Crosstab | None:
    heads, stubs = grid[top][j : j + 2], [grid[i][j - 1] for i in rows]
    counts = [cell for i in rows for cell in grid[i][j : j + 2]]
    (second, across), (first, down) = _rater_and_labels(heads), _rater_and_labels(stubs)
    keys = {labels.key(text) for text in across}
    beyond = grid[top][j + 2]
    if len(keys) < 2 or "" in keys or keys != {labels.key(text) for text in down}:
        return None
    if (beyond and not _is_margin([beyond])) or not all(cell[:1].isdigit() for cell in counts):
        return None
    if keys == {"0", "1"} and {labels.key(cell) for cell in counts} <= keys:
        corner = grid[top][j - 1]
        if role(corner) is not None:  # two subjects and two raters, all numbered from 0
            return None
    names = [first, second] if first and second and first != second else ["R1", "R2"]
    columns = [[down[0], down[0], down[1], down[1]], across * 2, counts]
    return Crosstab([*names, "count"], [Column.of(cells) for cells in columns])


def _rater_and_labels(cells: list[str]) -> tuple[str, list[str]]:
    """Ann yes and Ann no, as Ann and the two labels."""
    parts = [cell.replace("=", " ").replace(":", " ").replace("_", " ").split() for cell in cells]
    if min(map(len, parts)) > 1 and parts[0][:-1] == parts[1][:-1]:
        if all(labels.key(words[-1]) in labels.STANDARD for words in parts):
            return " ".join(parts[0][:-1]), [words[-1] for words in parts]
    return "", cells
