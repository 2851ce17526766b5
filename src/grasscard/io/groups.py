"""Splitting a table by criterion, site or rater, so that one faulty group loses no other."""

from collections.abc import Sequence

import numpy as np

from grasscard.core import progress
from grasscard.core.arrays import Ints
from grasscard.core.errors import InputError
from grasscard.core.tally import BLANK
from grasscard.data.ratings import Ratings
from grasscard.io import limits
from grasscard.io.cells import natural, quoted
from grasscard.io.plan import Plan
from grasscard.io.roster import spellings
from grasscard.io.table import Source, Table
from grasscard.io.tallying import Reading, tally

# Each group's ratings or error, and the positions of its rows.
Groups = tuple[dict[str, Ratings | InputError], dict[str, Ints | None]]
NO_NAME = "(blank)"


def group_columns(plan: Plan) -> list[int]:
    return [j for j in (plan.by, None if plan.occasion is None else plan.rater) if j is not None]


def group_names(table: Source, column: int) -> dict[str, str]:
    """The group that each of a column's texts stands for."""
    texts = table.values(column)
    limits.check(len(texts), limits.GROUPS, "groups", f"Is {quoted(table.names[column])} meant?")
    best = spellings(texts)
    return {text: best[text.casefold()] or NO_NAME for text in texts}


def tally_groups(table: Table, reading: Reading) -> Groups:
    plan = reading.plan
    if not (columns := group_columns(plan)):
        name = "" if plan.occasion is None else "R1"
        return {name: tally_group(table, reading)}, {}
    parts = []
    for j in columns:
        names = group_names(table, j)
        parts.append(table.columns[j].renamed([names[text] for text in table.columns[j].values]))
    key = parts[0] if len(parts) == 1 else parts[0].beside(parts[1])
    limits.check(len(key.values), limits.GROUPS, "groups")
    rows = np.split(np.argsort(key.codes, kind="stable"), np.cumsum(key.counts)[:-1])
    positions: dict[str, Ints | None] = {}
    found: dict[str, Ratings | InputError] = {}
    for name, own in sorted(zip(key.values, rows, strict=True), key=lambda g: natural(g[0])):
        progress.report("Reading", len(found) / len(rows))
        group = table.take(own)
        if NO_NAME not in name.split(" / ") or _has_ratings(group, reading):
            found[name], positions[name] = tally_group(group, reading, columns), own
    return found, positions


def _has_ratings(table: Table, reading: Reading) -> bool:
    texts = (text for j in reading.plan.ratings for text in table.columns[j].values)
    return any(reading.labels.code(text) != BLANK for text in texts)


def tally_group(
    table: Table, reading: Reading, columns: Sequence[int] = ()
) -> Ratings | InputError:
    plan = reading.plan
    for j in columns:
        if table.columns[j].values == [""]:
            return no_group(table.names[j])
    if plan.occasion is not None and table.profile(plan.occasion).distinct == 1:
        return one_occasion(table.names[plan.occasion])
    try:
        return tally(table, reading)
    except InputError as error:
        return error.with_traceback(None)


def no_group(column: str) -> InputError:
    return InputError(f"Some rows have ratings but no {quoted(column)}.")


def one_occasion(column: str) -> InputError:
    return InputError(
        f"This rater rated on one occasion only (column {quoted(column)}). Intra-rater agreement "
        "needs two or more."
    )
