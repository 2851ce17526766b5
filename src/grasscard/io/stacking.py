"""Raters in rows, and one file a rater, rewritten as one long table."""

from collections.abc import Sequence
from pathlib import PurePath

import numpy as np

from grasscard.core.errors import InputError
from grasscard.io.cells import Column, quoted, quoted_list
from grasscard.io.options import UnsettledError
from grasscard.io.plan import Plan
from grasscard.io.table import Table

Part = tuple[Table, Plan]
_CARRIED = ("gold", "by", "occasion")


def stacked(parts: Sequence[Part]) -> Part:
    """The parts as columns of rating, subject and rater, then whatever else the plans use."""
    carried = [c for c in _CARRIED if any(getattr(plan, c) is not None for _, plan in parts)]
    blocks = []
    for (table, plan), raters in zip(parts, _raters(parts), strict=True):
        others = [
            _constant("", len(table))
            if getattr(plan, c) is None
            else table.columns[getattr(plan, c)]
            for c in carried
        ]
        ids = None if plan.layout == "transposed" else _ids(table, plan)
        for place, j in enumerate(plan.ratings):
            header = _constant(table.names[j] if table.named else str(place + 1), len(table))
            own = _constant(table.names[j], len(table))
            blocks.append(
                [
                    table.columns[j],
                    header if ids is None else ids,
                    own if raters is None else raters,
                    *others,
                ]
            )
    columns = [Column.stacked(pieces) for pieces in zip(*blocks, strict=True)]
    names = ["rating", "subject", "rater"]
    for c in carried:
        names.append(next(t.names[getattr(p, c)] for t, p in parts if getattr(p, c) is not None))
    at = {c: 3 + i for i, c in enumerate(carried)}
    plan = Plan("long", (0,), (1,), 2, None, at.get("gold"), at.get("by"), at.get("occasion"))
    return Table(names, columns), plan


def _constant(text: str, rows: int) -> Column:
    return Column([text], np.zeros(rows, np.uint8))


def _ids(table: Table, plan: Plan) -> Column:
    if not plan.subject:
        raise UnsettledError(
            f"Files are joined on the subject, but there is no column of ids{table.inside}. "
            "Name it with --subject.",
            "subject",
            table.names,
        )
    ids = table.key(plan.subject)
    return (
        ids.renamed([text.removesuffix(".0") for text in ids.values]) if _all_floats(ids) else ids
    )


def _all_floats(ids: Column) -> bool:
    return all(text.endswith(".0") for text in ids.values if text)


def _raters(parts: Sequence[Part]) -> list[Column | None]:
    """Who gave each row of each part. None where the raters head the columns."""
    own = [None if plan.rater is None else table.columns[plan.rater] for table, plan in parts]
    singles = [column.values[0] for column in own if column and len(column.values) == 1]
    if len(singles) == len(parts) > 1 and len(set(singles)) < len(singles):
        own = [None] * len(parts)  # each was annotator 1 of their own project
    headers = [table.names[j] for table, plan in parts for j in plan.ratings]
    stems = _file_names([table for table, _ in parts])
    found: list[Column | None] = []
    for (table, plan), column, stem in zip(parts, own, stems, strict=True):
        if column is None and plan.layout == "transposed":
            column = Column([f"R{i + 1}" for i in range(len(table))], np.arange(len(table)))
        elif column is None and len(plan.ratings) == 1:
            column = _constant(stem, len(table))
        elif column is None and len(set(headers)) < len(headers):
            names = [table.names[j] for j in plan.ratings]
            raise UnsettledError(
                f"Several files have the columns {quoted_list(names)}. If each file is one rater, "
                "pick the question with --rating. If each holds other subjects, paste them into "
                "one table.",
                "rating",
                names,
            )
        found.append(column)
    return found


def _file_names(tables: Sequence[Table]) -> list[str]:
    """The shortest way to tell the tables apart: by sheet, file name, or folder and file name."""
    paths = [PurePath(table.file) for table in tables]
    for names in (
        [path.stem for path in paths],
        [table.sheet or "" for table in tables],
        [path.name for path in paths],
        [path.parent.name for path in paths],
        [
            f"{path.with_suffix('') if path.name else ''} {t.sheet or ''}".strip()
            for path, t in zip(paths, tables, strict=True)
        ],
    ):
        if len({name.casefold() for name in names}) == len(names) and (
            all(names) or len(names) == 1
        ):
            return names
    twice = next(
        table.file
        for table in tables
        if sum(t.file.casefold() == table.file.casefold() for t in tables) > 1
    )
    raise InputError(f"{quoted(twice)} is given twice. Each rater needs a file of their own name.")
