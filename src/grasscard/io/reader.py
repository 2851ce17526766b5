"""The steps of reading, in order: load, settle the labels, tally each group, match the gold."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from grasscard.core.errors import InputError
from grasscard.core.results import Note
from grasscard.core.tally import BLANK, NO, YES
from grasscard.data.ratings import Ratings, Record
from grasscard.io import labels, limits
from grasscard.io.aligning import load_aligned
from grasscard.io.cells import quoted, quoted_list
from grasscard.io.gold import attach, read_gold
from grasscard.io.groups import Groups, tally_groups
from grasscard.io.labels import Labels, LabelsError
from grasscard.io.loading import Planned
from grasscard.io.long import check_rating_of_files
from grasscard.io.options import Options, UnsettledError
from grasscard.io.pasted import check_join
from grasscard.io.plan import Plan
from grasscard.io.roster import Roster
from grasscard.io.stacking import stacked
from grasscard.io.table import Source, Table
from grasscard.io.tallying import Reading, cell_place, coded
from grasscard.io.truth_labels import settle_truth


def read(source: Any, options: Options) -> dict[str, Ratings | InputError]:
    """One entry a group. Input without groups has one entry, named by the empty string."""
    parts, options = load_aligned(source, options)
    notes = [note for table, plan in parts for note in _row_notes(table, plan)]
    if len(parts) > 1:
        files = [(table.held(), plan) for table, plan in parts]
        if options.subject is None:
            check_join(files)
        check_rating_of_files(files, options)
    known = _settle(parts, options)
    record = _record(parts, known)
    table, plan = parts[0]
    if len(parts) > 1 or plan.layout == "transposed":
        held = [(table.held(), plan) for table, plan in parts]
        for part, own in held if plan.by is None else []:  # while rows and columns can be named
            for j in own.ratings:
                coded(part, j, own, known)
        table, plan = stacked(held)
    roster = _roster(table, plan, options, record.layout)
    if roster is not None:
        record = replace(record, left_aside=(*record.left_aside, *roster.aside))
        record = replace(record, gold=record.gold or roster.gold)
    truth = known if plan.gold is None else settle_truth(table.profile(plan.gold).common, known)
    reading = Reading(plan, known, roster, record, tuple(notes), truth, len(parts) > 1)
    if options.gold is None or record.gold is not None:
        return _checked_gold(_tally(table, reading)[0], record)
    _check_gold_name(table, options.gold)
    gold = read_gold(options.gold, known, options, record.subject)
    if not plan.subject or gold.ids is None or gold.unnamed:
        table = table.held(plan.used)
    groups, positions = _tally(table, reading)
    usable = {name: one for name, one in groups.items() if isinstance(one, Ratings)}
    rows = len(table) if isinstance(table, Table) and plan.layout != "long" else None
    return {**groups, **attach(usable, gold, positions, rows)} if usable else groups


def _tally(table: Source, reading: Reading) -> Groups:
    if not isinstance(table, Table):
        from grasscard.io.lazy import LazyTable
        from grasscard.io.lazy_tally import tally_lazily

        assert isinstance(table, LazyTable)
        if (found := tally_lazily(table, reading)) is not None:
            return found, {}
    return tally_groups(table.held(reading.plan.used), reading)


def _check_gold_name(table: Source, gold: Any) -> None:
    if isinstance(gold, str) and gold != "-" and not os.access(os.path.expanduser(gold), os.F_OK):  # noqa: PTH111
        raise UnsettledError(
            f"--gold {quoted(gold)} is neither a file nor a column. The columns are "
            f"{quoted_list(table.names, 30)}.",
            "gold",
            table.names,
        )


def _checked_gold(
    groups: dict[str, Ratings | InputError], record: Record
) -> dict[str, Ratings | InputError]:
    """A group with no true label has no gold, and a gold column with none at all is an error."""
    usable = {name: one for name, one in groups.items() if isinstance(one, Ratings)}
    lacking = [name for name, one in usable.items() if not np.any(one.tally.gold)]
    if record.gold is None:
        return groups
    if usable and len(lacking) == len(usable):
        raise InputError(
            f"{quoted(record.gold)} gives no gold label for any subject that was rated."
        )
    for name in lacking:
        groups[name] = replace(usable[name], tally=replace(usable[name].tally, gold=None))
    return groups


def _row_notes(table: Source, plan: Plan) -> Iterator[Note]:
    """Notes on rows that were dropped, or that end before their last rating."""
    if not isinstance(table, Table):
        return
    yield from table.notes
    if table.short is not None and len(table.short.lines) and table.lines is not None:
        lines, cells, unusual = table.short
        cut = lines[(cells <= max(plan.ratings)) & np.isin(lines, table.lines)]
        if len(cut) and unusual and plan.layout != "long":
            raise InputError(
                f"Row {cut[0]}{table.inside} has fewer cells than the other rows, so it is not "
                "clear whose rating is missing. Give it a cell, empty or not, for every column."
            )
        if len(cut):
            yield Note("short_rows", {"count": len(cut), "first": int(cut[0])})


def _settle(parts: Sequence[Planned], options: Options) -> Labels:
    counts: Counter[str] = Counter()
    for table, plan in parts:
        for j in plan.ratings:
            counts.update(table.profile(j).common)
    try:
        if len(counts) > limits.LABELS:
            varied = max(((t.profile(j).distinct, t.names[j]) for t, p in parts for j in p.ratings))
            remedy = f"Column {quoted(varied[1])} does not hold yes/no ratings: see --columns."
            limits.check(len(counts), limits.LABELS, "different labels", remedy)
        known = labels.settle(dict(counts), options)
    except LabelsError as error:
        if error.suspect is None:
            raise
        where = next(_places(parts, error.suspect))
        message = f"{error} The rarest, {quoted(error.suspect)}, is in {where}."
        raise UnsettledError(
            message, error.option, {t: counts[t] for t in error.candidates}
        ) from None
    if parts[0][0].file:
        labels.check_ticks(known, options)
    return known


def _places(parts: Sequence[Planned], text: str) -> Iterator[str]:
    for source, plan in parts:
        for j in plan.ratings:
            if text in source.profile(j).common:
                table = source.holding(j, text, plan.subject)
                column = table.columns[j]
                rows = np.flatnonzero(column.codes == column.values.index(text))
                yield cell_place(table, plan, table.first(rows, plan.subject), j)


def _record(parts: Sequence[Planned], known: Labels) -> Record:
    table, plan = parts[0]

    def name(column: int | None) -> str | None:
        return None if column is None else table.names[column]

    aside = [
        own.names[j] or f"column {j + 1}"
        for own, its in parts
        for j in sorted(set(range(len(own.names))).difference(its.used))
    ]
    long = plan.layout == "long"
    subject = " / ".join(table.names[j] for j in plan.subject) if plan.subject else None
    if plan.layout == "transposed" and table.named:
        subject = "(header)"
    return Record(
        layout="files" if len(parts) > 1 else plan.layout,
        positive=known.texts(YES),
        negative=known.texts(NO),
        missing=known.texts(BLANK),
        left_aside=tuple(dict.fromkeys(aside)),
        sheet=table.sheet if len(parts) == 1 else None,
        subject=subject,
        rater=name(plan.rater),
        rating=name(plan.ratings[0]) if long else None,
        count=name(plan.count) if plan.layout == "counts" else None,
        occasion=name(plan.occasion),
        gold=next((own.names[its.gold] for own, its in parts if its.gold is not None), None),
        _to_explain=labels.to_explain(known),
        _labels=known,
    )


def _roster(table: Source, plan: Plan, options: Options, layout: str) -> Roster | None:
    if plan.occasion is not None:
        return Roster.of(table.values(plan.occasion), None, None)
    if plan.rater is None:
        return None
    wanted = None
    if layout == "long" and options.columns is not None:
        wanted = Source(table.values(plan.rater)).split(options.columns)
    gold = options.gold if plan.gold is None else None
    return Roster.of(table.values(plan.rater), wanted, gold, layout)
