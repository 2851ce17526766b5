"""From a planned table to `Ratings`, with every check that needs the rows themselves."""

import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from grasscard.core import counting
from grasscard.core.arrays import Bools, Ints
from grasscard.core.errors import InputError
from grasscard.core.results import Note
from grasscard.core.tally import BLANK, MOST_SUBJECTS, NO, YES
from grasscard.data.ratings import Ratings, Record, assemble
from grasscard.io import labels, limits
from grasscard.io.cells import Column, quoted
from grasscard.io.gold import gold_codes
from grasscard.io.labels import STRAY, Labels
from grasscard.io.plan import Plan
from grasscard.io.roster import ASIDE, GOLD, NOBODY, Roster
from grasscard.io.table import Table

_THOUSANDS = re.compile(r"[0-9]{1,3}(?:[,. '][0-9]{3})+")


@dataclass(frozen=True)
class Reading:
    """What was settled over the whole input, and holds for each of its groups."""

    plan: Plan
    labels: Labels
    roster: Roster | None  # of long data that names its raters
    record: Record
    notes: tuple[Note, ...]
    truth: Labels
    loose_numbers: bool = False  # whether 007 and 7 may be one subject, as between files


def tally(table: Table, reading: Reading) -> Ratings:
    return (_long if reading.plan.layout == "long" else _wide)(table, reading)


def coded(
    table: Table, column: int, plan: Plan, known: Labels, counts: Bools | None = None
) -> Ints:
    """A column as YES, NO and BLANK. A stray label in a row that `counts` is refused."""
    cells = table.columns[column]
    meanings = [known.code(text) for text in cells.values]
    calls: Ints = cells.mapped(np.array(meanings, np.int8))
    if STRAY in meanings:
        rows = np.flatnonzero((calls == STRAY) & (True if counts is None else counts))
        if len(rows):
            row = table.first(rows, plan.subject)
            raise known.refusal(cells[row], cell_place(table, plan, row, column))
    return calls


def cell_place(table: Table, plan: Plan, row: int, column: int) -> str:
    who = "" if plan.rater is None else f"rater {quoted(table.columns[plan.rater][row])}, "
    name = quoted(table.names[column])
    return f"{table.place(row, plan.subject)}, {who}column {name}{table.inside}"


def _wide(table: Table, reading: Reading) -> Ratings:
    plan = reading.plan
    calls = np.empty((len(plan.ratings), len(table)), np.int8).T
    for place, j in enumerate(plan.ratings):
        calls[:, place] = coded(table, j, plan, reading.labels)
    ids = table.key(plan.subject) if plan.subject else None
    if ids is not None and len(ids.values) < len(ids) and plan.count is None:
        rows = np.flatnonzero(ids.filled() & (calls != BLANK).any(axis=1))
        if np.bincount(ids.codes[rows]).max(initial=0) > 1:
            raise _repeat(table, plan, rows, ids.codes[rows])
    weight = None if plan.count is None else _weights(table, plan, plan.count)
    names = [table.names[j] for j in plan.ratings]
    limits.check(len(names), limits.RATERS, "raters")
    if len(names) > limits.RATINGS_OF_A_SUBJECT:
        check_size(np.count_nonzero(calls != BLANK, axis=1))
    return assemble(
        counting.count_wide(calls, names, weight),
        names,
        reading.record,
        ids=_row_ids(table, ids),
        weight=weight,
        gold=None if plan.gold is None else gold_codes(table, plan.gold, reading.truth),
        notes=reading.notes,
    )


def _row_ids(table: Table, ids: Column | None) -> Any:
    """Each row's id or, in a group of rows that have none, its number."""
    if ids is None:
        return None if table.rows is None else table.rows + 1
    if ids.empty < 0:
        return ids
    named = list(ids)
    for row in np.flatnonzero(~ids.filled()).tolist():
        named[row] = f"row {table.line(row)}"
    return named


def _weights(table: Table, plan: Plan, column: int) -> Ints:
    cells = table.columns[column]
    thousands = not all(re.fullmatch(r"[0-9]+[.,]000", text) for text in cells.values)
    counts = []
    for code, text in enumerate(cells.values):
        digits = (
            re.sub(r"\D", "", text)
            if thousands and _THOUSANDS.fullmatch(text)
            else labels.key(text)
        )
        if (
            not (digits.isascii() and digits.isdigit() and len(digits) < 20)
            or int(digits) > MOST_SUBJECTS
        ):
            where = cell_place(table, plan, int(np.argmax(cells.codes == code)), column)
            raise InputError(
                f"{quoted(text)} in {where} is not a count: a whole number from 0 to "
                f"{MOST_SUBJECTS:,}."
            )
        counts.append(int(digits))
    limits.check(
        sum(map(int.__mul__, counts, cells.counts.tolist())), 4 * MOST_SUBJECTS, "subjects"
    )
    return np.array(counts, np.int64)[cells.codes]


def check_size(sizes: Ints) -> None:
    limits.check(
        int(sizes.max(initial=0)),
        limits.RATINGS_OF_A_SUBJECT,
        "ratings of one subject",
        "If the raters are in rows, pass --transpose.",
    )


def _long(table: Table, reading: Reading) -> Ratings:
    plan, roster = reading.plan, reading.roster
    who = plan.who
    rater, counts = None, None
    names: list[str] = []
    if roster is not None and who is not None:
        seats, names = roster.seats(table.columns[who].values)
        rater = table.columns[who].mapped(seats)
        counts = rater != ASIDE if ASIDE in seats else None
    value = coded(table, plan.ratings[0], plan, reading.labels, counts)
    rated = value >= 0
    ids = table.key(plan.subject)
    if ids.empty >= 0:
        _refuse_unnamed(table, plan, rated & ~ids.filled(), plan.subject[0])
    if rater is not None and who is not None and rater.min(initial=0) < 0:
        _refuse_unnamed(table, plan, rated & (rater == NOBODY), who)
        rated &= rater >= 0
    rows: slice | Bools = slice(None) if rated.all() else rated
    subjects = _alike_merged(ids, reading.loose_numbers)
    if rater is None:
        counted = _count(subjects, rows, None, value, names)
    else:
        for candidate in (subjects, ids):  # ids that differ in case and share a rater stay apart
            with suppress(counting.RepeatError):
                subjects, counted = candidate, _count(candidate, rows, rater, value, names)
                break
        else:
            pairs = ids.codes.astype(np.int64) * len(names) + rater
            raise _repeat(table, plan, np.flatnonzero(rated), pairs[rated])
    gold = None
    if plan.gold is not None:
        known = gold_codes(table, plan.gold, reading.truth)
        gold = _by_subject(table, subjects, known)
    elif rater is not None and roster is not None and roster.gold:
        gold = _by_subject(table, subjects, np.where(rater == GOLD, value, BLANK))
    return assemble(
        counted, names, reading.record, ids=subjects.values, gold=gold, notes=reading.notes
    )


def _count(
    subjects: Column, rows: slice | Bools, rater: Ints | None, value: Ints, names: list[str]
) -> counting.Counted | None:
    subject, n = subjects.codes[rows], len(subjects.values)
    if rater is None:
        size = np.bincount(subject, minlength=n)
        check_size(size)
        yes = np.bincount(subject[value[rows] == YES], minlength=n)
        return counting.count_anonymous(np.column_stack([size - yes, yes]))
    if len(names) > limits.RATINGS_OF_A_SUBJECT:
        check_size(np.bincount(subject))
    return counting.count_long(subject, rater[rows], value[rows], n, names)


def _alike_merged(ids: Column, loose_numbers: bool) -> Column:
    """Ids that differ only in letter case as one, under the least spelling."""
    if ids.one_case and not loose_numbers:
        return ids
    keys = [text.lower() for text in ids.values]
    if loose_numbers:
        keys = [text.lstrip("0") or "0" if text.isdigit() else text for text in keys]
    if len(set(keys)) == len(keys):
        return ids
    least: dict[str, str] = {}
    for key, text in zip(keys, ids.values, strict=True):
        least[key] = min(text, least.get(key, text))
    return ids.renamed([least[key] for key in keys])


def _repeat(table: Table, plan: Plan, rows: Ints, keys: Ints) -> InputError:
    """The error for rows with one key: a subject or, in long data, a subject and rater."""
    _, kind, times = np.unique(keys, return_inverse=True, return_counts=True)
    row = table.first(rows[times[kind] > 1], plan.subject)
    subject = table.key(plan.subject)
    who = plan.who
    own = (times[kind] > 1) & (subject.codes[rows] == subject.codes[row])
    if who is None:
        problem = f"Subject {quoted(subject[row])} has more than one row"
    else:
        row = min(rows[own].tolist(), key=table.columns[who].__getitem__)
        label = "Rater" if plan.occasion is None else "Occasion"
        name = quoted(table.columns[who][row])
        problem = f"{label} {name} has more than one rating of subject {quoted(subject[row])}"
    if table.lines is not None:
        first, second = rows[keys == keys[np.searchsorted(rows, row)]][:2]
        problem += f" (rows {table.line(first)} and {table.line(second)})"
    again = "--occasion COLUMN" if who is not None else "one column an occasion and --axis intra"
    return InputError(
        f"{problem}{table.inside}. Remove the repeat. If these are separate criteria or rounds, "
        "name their column with --by. If one rater rated again, that is the intra-rater axis: "
        f"use {again}. If it takes two columns to identify a subject, pass --subject A,B."
        + ("" if plan.rater is None else " If another column names the raters, pass --rater.")
    )


def _refuse_unnamed(table: Table, plan: Plan, unnamed: Bools, column: int) -> None:
    if unnamed.any():
        row = table.first(np.flatnonzero(unnamed), plan.subject)
        where = table.place(row, plan.subject)
        if table.lines is None and where.startswith("row"):
            where = "a row"
        raise InputError(
            f"There is a rating but no {quoted(table.names[column])} in {where}{table.inside}. "
            "Fill it in on every row."
        )


def _by_subject(table: Table, subjects: Column, known: Ints) -> Ints:
    """Each subject's true label, from those given on its rows."""
    said = np.zeros((2, len(subjects.values)), np.bool_)
    for value in (NO, YES):
        said[value, subjects.codes[known == value]] = True
    if (both := said.all(axis=0)).any():
        name = min(subjects.values[i] for i in np.flatnonzero(both).tolist())
        raise InputError(
            f"Subject {quoted(name)} has both yes and no as its gold label{table.inside}."
        )
    return np.where(said.any(axis=0), said[YES], BLANK).astype(np.int8)
