"""Counting patterns in a lazy frame's own engine, and finding subjects there afterwards.

Rater `j` is worth `2**j`, so that a subject's pattern is two sums over its rows: `rated` and
`yes`. A third sum, `marks`, counts its ratings and gold labels. A repeat or a stray label makes
that count too large, and such a subject is then fetched and refused by the checks that files get.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import narwhals as nw
import numpy as np

from grasscard.core import counting
from grasscard.core.arrays import Ints
from grasscard.core.errors import InputError
from grasscard.core.tally import BLANK, NO, YES
from grasscard.data.ratings import HeldIndex, Ratings, assemble
from grasscard.io.cells import natural, text_of
from grasscard.io.groups import (
    NO_NAME,
    group_columns,
    group_names,
    no_group,
    one_occasion,
    tally_groups,
)
from grasscard.io.labels import STRAY
from grasscard.io.lazy import Frame, LazyTable, collect
from grasscard.io.roster import ASIDE, GOLD, NOBODY
from grasscard.io.tallying import Reading, check_size

MOST_RATERS = 30  # beyond this, patterns are about as many as subjects
_GOLD_NO, _GOLD_YES = 2**21, 2**42
_SUMS = ("rated", "yes", "marks")
_MOST_LITERALS = 20_000
Found = dict[str, Ratings | InputError]


def tally_lazily(table: LazyTable, reading: Reading) -> Found | None:
    """Each group's ratings, or None where the rows are needed in memory."""
    plan = reading.plan
    raters = reading.roster.names if reading.roster else plan.ratings
    if plan.count is not None or len(raters) > MOST_RATERS:
        return None
    query = _Query.of(table, reading)
    twins = query.case_twins() if plan.layout == "long" else {}
    found: dict[str, Ratings | InputError | list[str]] = replace(query, twins=twins).run()
    if twins and any(isinstance(one, list) for one in found.values()):
        exact = query.run()
        found = {name: exact[name] if isinstance(one, list) else one for name, one in found.items()}
    faulty = [subject for one in found.values() if isinstance(one, list) for subject in one]
    if faulty:
        if not plan.subject or (plan.layout != "long" and "" in faulty):
            return None
        ids = table.ids(plan.subject).cast(nw.String).fill_null("")
        rows = table.frame.filter(ids.is_in(sorted(set(faulty)))).head(1_000_000)
        errors = tally_groups(table.fetch(rows, plan.used), reading)[0]
        for name in [name for name, one in found.items() if isinstance(one, list)]:
            if not isinstance(error := errors.get(name), InputError):
                return None
            found[name] = error
    return {name: one for name, one in found.items() if not isinstance(one, list)}


@dataclass(frozen=True)
class _Query:
    """`rows` has the columns `keys` (the groups, as numbers), `id` and the three sums."""

    table: LazyTable
    reading: Reading
    rows: Frame
    names: list[str]
    keys: dict[str, list[str]]
    twins: dict[str, str]

    @classmethod
    def of(cls, table: LazyTable, reading: Reading) -> "_Query":
        plan, frame = reading.plan, table.frame
        keys, added = {}, {}
        for j in group_columns(plan):
            groups = group_names(table, j)
            order = keys[f"g{j}"] = [NO_NAME, *sorted(set(groups.values()) - {NO_NAME})]
            number = {name: i for i, name in enumerate(order)}
            added[f"g{j}"] = table.mapped(j, {text: number[name] for text, name in groups.items()})
        if plan.subject:
            added["id"] = table.ids(plan.subject)
        elif frame.implementation.is_polars():
            frame = nw.from_native(frame.to_native().with_row_index("id", offset=1))
        frame = frame.with_columns(**added) if added else frame
        rows, names = (_long if plan.layout == "long" else _wide)(table, reading, frame)
        if plan.gold is not None:
            texts = table.values(plan.gold)
            worth = {NO: _GOLD_NO, YES: _GOLD_YES, STRAY: 2, BLANK: 0}
            meanings = list(map(reading.truth.code, texts))
            gold = table.mapped(
                plan.gold, {t: worth[m] for t, m in zip(texts, meanings, strict=True)}
            )
            rows = rows.with_columns(marks=nw.col("marks") + gold)
        kept = [name for name in (*keys, "id", *_SUMS) if name in rows.collect_schema()]
        return cls(table, reading, rows.select(kept), names, keys, {})

    def case_twins(self) -> dict[str, str]:
        """For ids that differ only in letter case, the least spelling."""
        if self.rows.collect_schema()["id"] != nw.String:
            return {}
        ids = self.rows.select("id").drop_nulls().unique()
        ids = ids.with_columns(lower=nw.col("id").str.to_lowercase())
        shared = ids.group_by("lower").agg(n=nw.len()).filter(nw.col("n") > 1)
        lower = collect(shared.select("lower"))["lower"].to_list()
        if not lower:
            return {}
        texts = collect(ids.filter(nw.col("lower").is_in(lower)))["id"].to_list()
        least = {text.lower(): text for text in sorted(texts, reverse=True)}
        return {text: least[text.lower()] for text in texts}

    def subjects(self, *conditions: nw.Expr) -> Frame:
        """One row a subject, with its sums."""
        rows = self.rows
        if self.twins:
            rows = rows.with_columns(nw.col("id").replace_strict(self.twins, default=nw.col("id")))
        rows = rows.filter(*conditions) if conditions else rows
        if not self.reading.plan.subject:
            return rows
        return rows.group_by(*self.keys, "id").agg(nw.col(*_SUMS).sum())

    def run(self) -> dict[str, Any]:
        """Each group's ratings, its error, or a list of some of its faulty subjects."""
        subjects = self.subjects().with_columns(nw.col(*_SUMS).cast(nw.Int64))
        named = bool(self.reading.plan.subject)
        example = nw.col("id").cast(nw.String).fill_null("") if named else nw.lit("")
        grouped = subjects.with_columns(example=example).group_by(*self.keys, *_SUMS)
        counts = collect(grouped.agg(nw.col("example").min(), n=nw.len()))
        if not self.keys:
            name = "" if self.reading.plan.occasion is None else "R1"
            return {name: self._group(counts, {})}
        found = {}
        for numbers, part in counts.group_by(*self.keys):
            key = dict(zip(self.keys, map(int, numbers), strict=True))
            name = " / ".join(self.keys[column][number] for column, number in key.items())
            blank = [self.table.names[int(column[1:])] for column in key if not key[column]]
            if not blank:
                found[name] = self._group(part, key)
            elif (part["marks"].to_numpy() % _GOLD_NO).any():
                found[name] = no_group(blank[0])
        return {name: found[name] for name in sorted(found, key=natural)}

    def _group(self, counts: nw.DataFrame[Any], key: dict[str, int]) -> Any:
        reading, plan = self.reading, self.reading.plan
        rated, yes, marks, weight = (counts[c].to_numpy().astype(np.int64) for c in (*_SUMS, "n"))
        gold_no, gold_yes = marks % _GOLD_YES >= _GOLD_NO, marks >= _GOLD_YES
        anonymous = not self.names
        most = 1 if plan.layout != "long" else rated if anonymous else np.bitwise_count(rated)
        faulty = (marks % _GOLD_NO > most) | (gold_no & gold_yes)
        present = np.arange(len(self.names))
        if plan.layout == "long" and key:  # a group's raters are those who rated in it
            present = present[(np.bitwise_or.reduce(rated) >> present) & 1 > 0]
        if plan.occasion is not None and len(present) == 1 and not faulty.any():
            return one_occasion(self.table.names[plan.occasion])
        if faulty.any():
            return sorted(np.array(counts["example"].to_list(), object)[faulty])[:100]
        names = [self.names[j] for j in present]
        gold = np.where(gold_yes, YES, np.where(gold_no, NO, BLANK))
        try:
            if anonymous:
                check_size(rated)
                counted = counting.count_anonymous(np.column_stack([rated - yes, yes]), weight)
            else:
                has, said = ((bits[:, None] >> present) & 1 for bits in (rated, yes))
                counted = counting.count_wide((has + said - 1).astype(np.int8), names, weight)
            ratings = assemble(
                counted,
                names,
                reading.record,
                weight=weight,
                gold=None if reading.record.gold is None else gold,
                notes=reading.notes,
            )
        except InputError as error:
            return error.with_traceback(None)
        if counted is None or "id" not in self.rows.collect_schema():
            return ratings
        index = LazyIndex(
            self, key, rated << MOST_RATERS | yes, counted.pattern, ratings.tally.count
        )
        return replace(ratings, index=index)


def _label_numbers(
    table: LazyTable, column: int, reading: Reading, worth: dict[int, int]
) -> nw.Expr:
    texts = table.values(column)
    return table.mapped(column, {text: worth.get(reading.labels.code(text), 0) for text in texts})


def _wide(table: LazyTable, reading: Reading, frame: Frame) -> tuple[Frame, list[str]]:
    columns = reading.plan.ratings

    def total(*values: int) -> nw.Expr:
        return nw.sum_horizontal(
            _label_numbers(table, j, reading, dict.fromkeys(values, 2**place))
            for place, j in enumerate(columns)
        )

    frame = frame.with_columns(rated=total(YES, NO), yes=total(YES), stray=total(STRAY))
    marks = (nw.col("rated") > 0).cast(nw.Int64) + 2 * (nw.col("stray") > 0).cast(nw.Int64)
    return frame.with_columns(marks=marks), [table.names[j] for j in columns]


def _long(table: LazyTable, reading: Reading, frame: Frame) -> tuple[Frame, list[str]]:
    plan, roster = reading.plan, reading.roster
    who = plan.who
    worth = nw.lit(1, nw.Int64)
    names: list[str] = []
    if roster is not None and who is not None:
        texts = table.values(who)
        seats, names = roster.seats(texts)
        numbers = [seat if seat < 0 else 2**seat for seat in seats.tolist()]
        worth = table.mapped(who, dict(zip(texts, numbers, strict=True)))
    label = _label_numbers(table, plan.ratings[0], reading, {NO: 1, YES: 2, STRAY: 3})
    frame = frame.with_columns(worth=worth, label=label)
    worth, label = nw.col("worth"), nw.col("label")
    said = (label > 0) & (worth != ASIDE)
    fault = said & ((label == 3) | (worth == NOBODY) | nw.col("id").is_null())
    marks = (said & (worth > 0)).cast(nw.Int64) + fault.cast(nw.Int64)
    if roster is not None and roster.gold is not None:
        for number, gold in ((1, _GOLD_NO), (2, _GOLD_YES)):
            marks += ((worth == GOLD) & (label == number)).cast(nw.Int64) * gold
    frame = frame.with_columns(
        rated=(said & (worth > 0)).cast(nw.Int64) * worth,
        yes=((label == 2) & (worth > 0)).cast(nw.Int64) * worth,
        marks=marks,
    )
    return frame, names


@dataclass(frozen=True, eq=False)
class LazyIndex:
    """A group's subjects, fetched when asked for. Subjects with `sums[i]` show `pattern[i]`."""

    query: _Query
    key: dict[str, int]
    sums: Ints
    pattern: Ints
    count: Ints

    def find(self, patterns: Ints, limit: int | None) -> tuple[list[str], Ints]:
        if limit is not None:
            patterns = patterns[: np.searchsorted(np.cumsum(self.count[patterns]), limit) + 1]
        if not len(patterns) or limit == 0:
            return [], self.pattern[:0]
        rows = self._subjects().filter(self._showing(patterns))
        if limit is not None:
            text = nw.col("id").cast(nw.String)
            last = self._showing(patterns[-1:]).cast(nw.Int32)
            rows = rows.with_columns(last=last, length=text.str.len_chars(), text=text)
            rows = rows.top_k(limit, by=["last", "length", "text"], reverse=True)
        return self._held(rows).find(patterns, limit)

    def locate(self, ids: Sequence[str]) -> tuple[Ints, Ints]:
        wanted = sorted({text.lower().removesuffix(".0") for text in ids})
        if len(wanted) > _MOST_LITERALS and not self.query.rows.implementation.is_polars():
            return self._held(self._subjects()).locate(ids)
        text = nw.col("id").cast(nw.String).str.to_lowercase().str.replace_all(r"\.0$", "")
        return self._held(self._subjects(text.is_in(wanted or [""]))).locate(ids)

    def _subjects(self, *conditions: nw.Expr) -> Frame:
        group = [nw.col(column) == number for column, number in self.key.items()]
        sums = nw.col("rated").cast(nw.Int64) * 2**MOST_RATERS + nw.col("yes").cast(nw.Int64)
        return self.query.subjects(*group, *conditions).select("id", sums=sums)

    def _showing(self, patterns: Ints) -> nw.Expr:
        return nw.col("sums").is_in(np.unique(self.sums[np.isin(self.pattern, patterns)]).tolist())

    def _held(self, rows: Frame) -> HeldIndex:
        found = collect(rows.select("id", "sums"))
        order = np.argsort(self.sums)
        place = np.searchsorted(self.sums, found["sums"].to_numpy(), sorter=order)
        pattern = self.pattern[order[np.minimum(place, len(order) - 1)]]
        return HeldIndex(pattern, list(map(text_of, found["id"].to_list())))
