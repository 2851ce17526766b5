"""True labels: reading them by the ratings' rules, and matching them to subjects."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from grasscard.core import counting
from grasscard.core.arrays import Ints
from grasscard.core.errors import InputError
from grasscard.core.results import Note
from grasscard.core.tally import BLANK, NO, YES
from grasscard.data.ratings import UNKNOWN, HeldIndex, Ratings
from grasscard.io import rated
from grasscard.io.cells import Column, quoted, quoted_list
from grasscard.io.files import File, is_file, read_file
from grasscard.io.labels import Labels
from grasscard.io.memory import column_of, from_object, is_a, is_vector
from grasscard.io.names import Role, role, stem, surely_a_truth
from grasscard.io.options import Options
from grasscard.io.table import Table
from grasscard.io.totals import without_totals
from grasscard.io.truth_labels import could_be_truth, settle_truth


def gold_codes(table: Table, column: int, truth: Labels) -> Ints:
    """A column of true labels as YES, NO and BLANK."""
    cells = table.columns[column]
    codes: Ints = cells.mapped(np.array([truth.code(text) for text in cells.values], np.int8))
    return codes


@dataclass(frozen=True)
class Gold:
    """True labels from outside the ratings: by id or, with no `ids`, one an input row."""

    name: str
    calls: Ints
    ids: list[str] | None = None
    groups: list[str] | None = None
    first_row: int | None = None  # whether row numbers as ids start at 0 or 1, if that is known
    may_be_rows: bool = False  # a Series whose index is only its row numbers
    unnamed: bool = False  # a Series whose index does not say what it is


def read_gold(source: Any, known: Labels, options: Options, subject: str | None) -> Gold:
    """Gold from a file, a frame, a mapping, a Series or a sequence.

    `subject` is what the ratings call their subjects' column.
    """
    known = replace(known, gold_positive=options.gold_positive)
    if is_file(source):
        file = File.open(source)
        own = Options(
            None, positive=options.positive, negative=options.negative, missing=options.missing
        )
        tables = [table.held() for table in read_file(file, own)]
        tables = [t for t in tables if len(t.names) > 1] or tables
        if len(tables) != 1:
            raise InputError(f"The gold file {file.name} must have one sheet of ids and labels.")
        found = _from_table(without_totals(tables[0], own), known, options, subject)
        return replace(found, name=file.name, first_row=1)
    if is_a(source, "pandas", "Series"):
        index = source.index
        ids = Table([], [column_of(index.get_level_values(i)) for i in range(index.nlevels)])
        table = Table(["id", "gold"], [ids.key(range(index.nlevels)), column_of(source)])
        unnamed = index.names == [None] and index.dtype.kind in "iu"
        plain = unnamed and np.array_equal(index, np.arange(len(index)))
        return replace(_of(table, 1, (0,), known), first_row=0, may_be_rows=plain, unnamed=unnamed)
    if isinstance(source, Mapping):
        table = Table(["id", "gold"], [Column.of(source), Column.of(source.values())])
        return _of(table, 1, (0,), known)
    if hasattr(source, "columns") or hasattr(source, "collect_schema"):
        return _from_table(from_object(source, Options()).held(), known, options, subject)
    if not is_vector(source):
        raise InputError("gold must be a column's name, a path, a mapping, a Series or a sequence.")
    return _of(Table(["gold"], [column_of(source)]), 0, (), known)


def _of(table: Table, column: int, subject: Sequence[int], known: Labels) -> Gold:
    calls = gold_codes(table, column, settle_truth(table.profile(column).common, known))
    return Gold("given", calls, list(table.key(subject)) if subject else None)


def _from_table(table: Table, known: Labels, options: Options, ids: str | None) -> Gold:
    by = table.find(options.by, "by") if options.by is not None and table.has(options.by) else None
    free = [j for j in range(len(table.names)) if j != by]
    if len(free) == 1:
        return _of(table, free[0], (), known)
    roles = [role(name) for name in table.names]
    subject = _id_columns(table, free, options, ids)
    free = [j for j in free if j not in subject]
    fitting = [j for j in free if could_be_truth(table.profile(j).common, known)]
    fitting = [
        j for j in fitting if table.profile(j).filled and roles[j] not in (Role.OTHER, Role.GROUP)
    ]
    named = [j for j in free if roles[j] in (Role.TRUTH, Role.RATING)]
    sure = [j for j in named if surely_a_truth(table.names[j]) and table.profile(j).distinct > 1]
    found = sure or sorted({*named, *fitting}) or free
    if len(found) != 1:
        raise InputError(
            f"It is not clear which column{table.inside} holds the true labels: "
            f"{quoted_list(table.names[j] for j in found)}. Name it 'gold', or remove the others."
        )
    gold = _of(table, found[0], subject, known)
    return gold if by is None else replace(gold, groups=list(table.columns[by]))


def _id_columns(table: Table, free: list[int], options: Options, own: str | None) -> list[int]:
    """The columns named as in the ratings, or else the one that is most like ids."""
    if own and all(map(table.has, own.split(" / "))):
        return [table.find(name, "subject") for name in own.split(" / ")]
    roles = [role(name) for name in table.names]
    ids = [j for kind in (Role.SUBJECT, Role.ID) for j in free if roles[j] is kind]
    ids = [j for j in ids if not rated.only_labels(table, j, options)] or ids
    ids = [j for j in ids if stem(table.names[j])[:1] == stem(own or "")[:1]] or ids
    numeric = [j for j in ids if all(map(str.isdigit, filter(None, table.profile(j).common)))]
    if numeric[:1] == ids[:1] and len({tuple(table.columns[j]) for j in numeric}) > 1:
        raise InputError(
            f"It is not clear which column{table.inside} holds the subjects: "
            f"{quoted_list(table.names[j] for j in numeric)}. Name it as in the ratings, or "
            "remove the others."
        )
    return (ids or [j for j in free if roles[j] not in (Role.TRUTH, Role.RATING)] or free)[:1]


def attach(
    groups: Mapping[str, Ratings],
    gold: Gold,
    positions: Mapping[str, Ints | None],
    rows: int | None,
) -> dict[str, Ratings]:
    """Give each group its subjects' true labels.

    `rows` is the number of input rows if each is a subject, and `positions` say which of them
    are each group's.
    """
    if any(ratings.index is None for ratings in groups.values()):
        raise InputError("Counted ratings have no subjects to match gold to. Use a gold column.")
    by_row = gold.ids is None or (gold.may_be_rows and rows == len(gold.calls))
    if by_row and rows != len(gold.calls):
        raise InputError(
            "In this layout gold must name its subjects: pass a mapping, a Series or a file."
            if rows is None
            else f"gold has {len(gold.calls):,} values for {rows:,} rows of ratings."
        )
    matched = np.zeros(len(gold.calls), np.bool_)
    known = gold.calls != BLANK
    found = {}
    for name, ratings in groups.items():
        if by_row:
            _check_row_order(ratings, gold)
            assert isinstance(ratings.index, HeldIndex)
            own = positions.get(name)
            entry = np.arange(len(gold.calls)) if own is None else own
            pattern = ratings.index.pattern
        else:
            if gold.unnamed and rows is not None:
                _check_not_rows(ratings, gold, rows, positions.get(name))
            entry, pattern = _matches(ratings, gold, name, rows)
        matched[entry] = True
        found[name] = counting.with_gold(ratings.tally, pattern, gold.calls[entry])
    unmatched = int((known & ~matched).sum())
    if not any(tally.gold is not None and tally.gold.any() for tally in found.values()):
        sample = f" Its ids include {quoted_list(gold.ids[:3])}." if gold.ids else ""
        raise InputError(f"No gold label matches a subject that was rated twice or more.{sample}")
    if gold.may_be_rows and not by_row and not matched[0]:
        raise InputError("The gold Series has only row numbers as its index. Index it by subject.")
    notes = [Note("gold_unmatched", {"count": unmatched})] if unmatched else []
    return {
        name: replace(
            ratings,
            tally=replace(found[name], gold=None) if not np.any(found[name].gold) else found[name],
            record=replace(ratings.record, gold=gold.name),
            notes=(*(n for n in ratings.notes if n.code != "gold_unmatched"), *notes),
        )
        for name, ratings in groups.items()
    }


def _check_row_order(ratings: Ratings, gold: Gold) -> None:
    """Subjects numbered from 0 but out of order make a Series' default index ambiguous."""
    index = ratings.index
    if gold.ids and isinstance(index, HeldIndex) and ratings.record.subject is not None:
        ids = list(index.ids)
        if ids != gold.ids and set(ids) == set(gold.ids):
            raise rows_or_subjects()


def _check_not_rows(ratings: Ratings, gold: Gold, rows: int, own: Ints | None) -> None:
    """An unnamed index of numbers may be left over from the frame that the ratings came from."""
    assert gold.ids is not None
    assert isinstance(ratings.index, HeldIndex)
    numbers = list(map(int, gold.ids))
    if ratings.record.subject is None:
        if len(numbers) >= rows and numbers != list(range(1, rows + 1)):
            raise rows_or_subjects()
    elif numbers and min(numbers) >= 0 and max(numbers) < rows:
        at = range(rows) if own is None else own.tolist()
        ids = dict(zip(map(str, at), ratings.index.ids, strict=True))
        moved = any(ids.get(number, number) != number for number in gold.ids)
        if moved and not set(ids.values()).isdisjoint(gold.ids):
            raise rows_or_subjects()


def rows_or_subjects() -> InputError:
    return InputError(
        "The gold Series' index could be row numbers or subjects. Pass its .to_dict() for "
        "subjects. For rows, make it a column of the ratings, or pass one value a row, in order, "
        "with .to_numpy()."
    )


def _matches(ratings: Ratings, gold: Gold, group: str, rows: int | None) -> tuple[Ints, Ints]:
    """The entries of gold that are this group's subjects, each subject once, and their patterns."""
    assert gold.ids is not None
    assert ratings.index is not None
    mine = gold.calls != BLANK
    if gold.groups is not None:
        key = group.casefold()
        mine &= [
            key == own.casefold() or key.startswith(own.casefold() + " / ") for own in gold.groups
        ]
    entries = np.flatnonzero(mine)
    ids = [gold.ids[i] for i in entries.tolist()]
    if ratings.record.subject is None:
        ids = _row_numbers(ids, gold, rows)
    subject, pattern = ratings.index.locate(ids)
    held = subject != UNKNOWN
    entries, subject, pattern = entries[held], subject[held], pattern[held]
    calls = gold.calls[entries]
    if len(both := np.intersect1d(subject[calls == YES], subject[calls == NO])):
        name = gold.ids[entries[np.argmax(subject == both[0])]]
        raise InputError(f"Subject {quoted(name)} has both yes and no as its gold label.")
    repeat = np.ones(len(subject), np.bool_)
    repeat[np.unique(subject, return_index=True)[1]] = False
    return entries, np.where(repeat, -1, pattern)


def _row_numbers(ids: list[str], gold: Gold, rows: int | None) -> list[str]:
    """Subjects without ids go by row number, from 1. Gold's numbers may start at 0."""
    assert gold.ids is not None
    first = 0 if "0" in gold.ids else 1 if str(rows) in gold.ids else gold.first_row
    if first is None and any(text.isdecimal() for text in ids):
        raise InputError(
            "The ratings have no subject ids, and gold's keys could count rows from 0 or from 1. "
            "Give every subject a value, with None where the truth is unknown."
        )
    return [str(int(text) + 1) if first == 0 and text.isdecimal() else text for text in ids]
