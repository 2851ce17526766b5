"""Two raters' 2 x 2 table of counts, as a sheet or a frame shows it."""

from collections.abc import Sequence
from dataclasses import dataclass

from grasscard.io.encoding.labels import STANDARD, is_standard, key
from grasscard.io.guessing.names import like_a_total
from grasscard.io.tables.column import Column
from grasscard.io.tables.table import Table

MOST_ROWS = 12  # the table, its margins, and a few titles and footnotes


@dataclass(frozen=True, eq=False)
class Crosstab(Table):
    """The four patterns of two raters, and a last column of their counts."""


def crosstab(rows: Sequence[Sequence[str]]) -> Crosstab | None:
    """The table, if the same two labels head two columns of counts and begin their two rows."""
    rows = [row for row in rows if any(row)]
    if len(rows) > MOST_ROWS or max(map(len, rows), default=0) > 8:
        return None
    grid = [[*row, *[""] * (9 - len(row))] for row in rows]
    body = [i for i, row in enumerate(grid) if _counts(row) and not _is_margin(row)]
    if len(body) < 2 or body[-1] != body[-2] + 1 or body[-2] == 0:
        return None
    if not all(_is_margin(row) or sum(map(bool, row)) == 1 for row in grid[body[-1] + 1 :]):
        return None
    for top in range(max(body[-2] - 2, 0), body[-2]):
        for j in range(1, 7):
            if set(body[:-2]) <= {top} and (
                table := _at(grid[top], grid[body[-2]], grid[body[-1]], j)
            ):
                return table
    return None


def _counts(row: Sequence[str]) -> bool:
    return sum(cell[:1].isdigit() for cell in row) >= 2


def _is_value(cell: str) -> bool:
    return key(cell).isdigit() or is_standard(cell)


def _is_margin(row: Sequence[str]) -> bool:
    lead = next(filter(None, row))
    return like_a_total(lead) or lead == "All"


def _at(top: list[str], upper: list[str], lower: list[str], j: int) -> Crosstab | None:
    """The table whose counts start in column `j`, if nothing but margins and names surround it."""
    counts = upper[j : j + 2] + lower[j : j + 2]
    second, across = _rater_and_labels(top[j : j + 2])
    first, down = _rater_and_labels([upper[j - 1], lower[j - 1]])
    keys = {key(text) for text in across}
    if len(keys) < 2 or "" in keys or keys != {key(text) for text in down}:
        return None
    end = j + 2 + (bool(top[j + 2]) and _is_margin(top[j + 2 :]))
    before = top[:j] + upper[: j - 1] + lower[: j - 1]
    if any(top[end:] + upper[end:] + lower[end:]) or any(map(_is_value, before)):
        return None
    if not all(cell[:1].isdigit() for cell in counts) or set(map(key, counts)) <= keys:
        return None
    names = [first, second] if first and second and first != second else ["R1", "R2"]
    columns = [[down[0], down[0], down[1], down[1]], across * 2, counts]
    return Crosstab([*names, "count"], [Column.of(cells) for cells in columns])


def _rater_and_labels(cells: list[str]) -> tuple[str, list[str]]:
    """Ann yes and Ann no, as Ann and the two labels."""
    parts = [cell.replace("=", " ").replace(":", " ").replace("_", " ").split() for cell in cells]
    one_rater = min(map(len, parts)) > 1 and parts[0][:-1] == parts[1][:-1]
    if one_rater and all(key(words[-1]) in STANDARD for words in parts):
        return " ".join(parts[0][:-1]), [words[-1] for words in parts]
    return "", cells
