"""Columns that count each subject's ratings in each category, and the signs that they do."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from grasscard.core.arrays import Ints
from grasscard.core.errors import InputError, Remedy
from grasscard.core.results import Note
from grasscard.io import limits, rules
from grasscard.io.counting.rows import whole_numbers
from grasscard.io.encoding.labels import STANDARD, key
from grasscard.io.guessing.layout import guess_schema
from grasscard.io.guessing.names import like_a_total, role
from grasscard.io.guessing.survey import Survey
from grasscard.io.options import Options
from grasscard.io.rules import Role
from grasscard.io.tables.column import Column
from grasscard.io.tables.table import Schema, Source, Table
from grasscard.io.tables.text import quoted, quoted_list

# Raters who agree at all make a row's sum vary more than its terms do. Tallies make it vary less.
_STEADY_SUM = 0.25  # of the terms' variances
_FEWEST_ROWS = 8


def tallies_schema(table: Source, options: Options, *, alone: bool) -> Schema:
    """The schema with the tallies where raters would be."""
    for name in ("columns", "rater", "rating", "count", "occasion", "transpose"):
        if getattr(options, name):
            cause = "Tallies have one row a subject, and do not say who gave which rating."
            raise InputError(cause, Remedy("Leave out {}.", name))
    if not alone:
        raise InputError("Tallies cannot be joined. Paste them into one table.")
    found = (table.matching(n) or [table.find(n, "tallies")] for n in table.split(options.tallies))
    names = tuple(table.names[j] for j in sorted({j for own in found for j in own}))
    if len(names) < 2:
        remedy = Remedy.among("Give {} a column for each, noes included.", "tallies", table.names)
        raise InputError("Tallies need two categories or more.", remedy)
    return guess_schema(table, replace(options, columns=names, transpose=False), alone=True)


def one_row_a_rating(table: Table, schema: Schema, options: Options) -> tuple[Table, Schema]:
    """The long data of unnamed raters that the tallies count. A column's name is its label."""
    votes = np.array([whole_numbers(table, schema, j, blank=0) for j in schema.ratings]).T
    if _ends_in_totals(table, schema, votes):
        note = Note("rows_left_aside", {"rows": [table.line(len(table) - 1)]})
        table, votes = replace(table, notes=(*table.notes, note)), votes[:-1]
    limits.check(int(votes.sum(dtype=float)), limits.TALLIED_RATINGS, "ratings in tallies")
    _check_once_each(table, schema)
    labels = [table.names[j] for j in schema.ratings]
    rest = [j for j in range(len(table.names)) if j not in schema.ratings]
    names, columns = [table.names[j] for j in rest], [table.columns[j] for j in rest]
    subject = tuple(rest.index(j) for j in schema.subject) or (len(rest),)
    if len(subject) == 1 and schema.subject and (ids := columns[subject[0]]).empty >= 0:
        columns[subject[0]] = Column.of(t or f"row {table.line(i)}" for i, t in enumerate(ids))
    if not schema.subject:
        names.append("row")
        columns.append(Column.of(range(1, len(table) + 1)))
    cells = np.repeat(np.arange(votes.size, dtype=np.int32), votes.ravel())
    row, label = np.divmod(cells, len(labels))
    long = replace(table, names=names, columns=columns, short=None).take(row)
    said = Column(labels, label).take(slice(None))
    long = replace(long, names=[*names, " + ".join(labels)], columns=[*long.columns, said])
    given = Survey(long, replace(options, subject=None)).given
    return long, replace(given, layout="long", ratings=(len(names),), subject=subject)


def _ends_in_totals(table: Table, schema: Schema, votes: Ints) -> bool:
    if len(table) < 3 or (votes[-1] != votes[:-1].sum(axis=0)).any():
        return False
    name = table.key(schema.subject)[-1] if schema.subject else ""
    return like_a_total(name) or len(table) > _FEWEST_ROWS


def _check_once_each(table: Table, schema: Schema) -> None:
    if not schema.subject:
        return
    ids = table.key([*schema.subject, *schema.groups])
    if twice := [
        text for text, rows in zip(ids.values, ids.counts, strict=True) if text and rows > 1
    ]:
        raise InputError(
            f"Subject {quoted(min(twice))} has more than one row of tallies{table.inside}.",
            Remedy("If these are separate criteria or rounds, name their column with {}.", "by"),
        )


def check_not_tallies(table: Source, columns: Sequence[int], options: Options) -> None:
    """Ask about whole numbers whose sum is steady from row to row, or that head yes and no."""
    if any(getattr(options, name) for name in ("columns", "rater", "rating", "count", "transpose")):
        return
    head = table.head(rules.HEADER_ROWS, columns)
    numeric = [j for j in columns if _are_counts(head.columns[j])]
    if all(int(text or 0) <= 1 for j in numeric for text in head.columns[j].values):
        return
    worded = [
        j for j in numeric if key(table.names[j]) in STANDARD and not table.names[j].isdigit()
    ]
    plain = [j for j in numeric if role(table.names[j]) in (None, Role.RATER) or j in worded]
    plain = [j for j in plain if j or not head.profile(j).unique]
    for found in (plain, numeric[1:], numeric):
        if len(found) < 2 or len(head) < _FEWEST_ROWS:
            continue
        cells = [head.columns[j] for j in found]
        votes = np.array([own.mapped([int(text or 0) for text in own.values]) for own in cells])
        steady = votes.sum(axis=0).var() < _STEADY_SUM * votes.var(axis=1).sum()
        named = found == worded and len({STANDARD[key(table.names[j])] for j in found}) == 2
        zeros = (votes == 0).any() and all(own.empty < 0 for own in cells)
        constant = steady and np.ptp(votes.sum(axis=0)) == 0
        if votes.max() > 1 and (named or constant or (steady and zeros)):
            names = tuple(table.names[j] for j in found)
            raise InputError(
                f"Columns {quoted_list(names)}{table.inside} look like counts of ratings.",
                Remedy("If they are, use {}.", "tallies", names, dict.fromkeys(table.names)),
                Remedy("If each is a rater, name them with {}.", "columns"),
            )


def _are_counts(cells: Column) -> bool:
    return any(cells.values) and all(re.fullmatch("[0-9]{0,4}", text) for text in cells.values)
