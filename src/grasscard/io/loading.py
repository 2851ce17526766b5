"""From any source to planned tables: one, or one for each rater's file."""

import os
from dataclasses import replace
from typing import Any

import numpy as np

from grasscard.core.errors import InputError
from grasscard.io import labels, labelstudio
from grasscard.io.cells import quoted, quoted_list
from grasscard.io.files import File, is_file, read_file
from grasscard.io.layout import make_plan
from grasscard.io.memory import from_object
from grasscard.io.options import NoRatingsError, Options, UnsettledError
from grasscard.io.plan import Plan
from grasscard.io.table import Source, Table
from grasscard.io.totals import without_totals

Planned = tuple[Source, Plan]
_COVER_ROWS = 20


def load(source: Any, options: Options) -> tuple[list[Planned], Options]:
    """The planned tables, and the options with any value codes replaced by their labels."""
    if is_file(source):
        source = [source]
    elif isinstance(source, list) and all(_is_label(one) for one in source[:1]):
        raise InputError("A list of ratings needs one row a subject, each with two raters or more.")
    if not (isinstance(source, list | tuple) and source and all(map(is_file, source))):
        return [_planned(from_object(source, options), options, alone=True)], options
    files = [read_file(File.open(one), options) for one in source]
    if len({tables[0].file for tables in files if tables}) < len(files):
        files = [
            [
                replace(t, file=os.fspath(one)) if isinstance(one, str | os.PathLike) else t
                for t in tables
            ]
            for one, tables in zip(source, files, strict=True)
        ]
    options = _with_value_labels([table for tables in files for table in tables], options)
    if options.sheet is not None:
        files = [[table] for tables in files for table in tables]
    return [_only_sheet(tables, options, alone=len(files) == 1) for tables in files], options


def _is_label(value: Any) -> bool:
    return isinstance(value, str) and value != "-" and labels.key(value) in labels.STANDARD


def _planned(table: Source, options: Options, *, alone: bool) -> Planned:
    if not alone or options.transpose or labelstudio.is_export(table):
        table = table.held()
    if isinstance(table, Table):
        table = without_totals(_without_qualtrics_headers(table), options)
        if labelstudio.is_export(table):
            table, options = labelstudio.settled(table, options, alone=alone)
    return table, make_plan(table, options, alone=alone)


def _without_qualtrics_headers(table: Table) -> Table:
    """Qualtrics puts the questions' wording, and then their import ids, under the header."""
    if "ResponseId" not in table.names or len(table) < 2:
        return table
    ids = table.columns[table.names.index("ResponseId")]
    extra = 2 if "ImportId" in ids[1] else int(ids[0] == "Response ID")
    return table.without(np.arange(len(table)) < extra) if extra else table


def _only_sheet(tables: list[Source], options: Options, *, alone: bool) -> Planned:
    """The one sheet that holds ratings. A sheet that holds faulty ones counts as one."""
    filled = [table for table in tables if len(table.names) > 1] or tables[:1]
    if not filled:
        raise InputError("The workbook has no visible sheet. Name one with --sheet.")
    if len(filled) == 1:
        return _planned(filled[0], options, alone=alone)
    usable = [table for table in filled if _holds_ratings(table, options, alone)]
    if len(usable) == 1:
        return _planned(usable[0], options, alone=alone)
    names = [table.sheet or "" for table in usable or filled]
    raise UnsettledError(
        f"{'Several sheets' if usable else 'No sheet'} of {filled[0].file} "
        f"{'hold' if usable else 'holds'} two raters' ratings. Choose among {quoted_list(names)} "
        "with --sheet or, if each is one rater, pass --sheet '*'.",
        "sheet",
        names,
    )


def _holds_ratings(table: Source, options: Options, alone: bool) -> bool:
    assert isinstance(table, Table)
    repeats = any(column.profile.distinct < column.profile.filled for column in table.columns)
    if not len(table) or not repeats:
        return False
    try:
        _planned(table, options, alone=alone)
    except NoRatingsError:
        return False
    except UnsettledError as error:
        if getattr(options, error.option) is not None:  # it lacks a column that was named
            return False
        return error.option not in ("subject", "rating", "rater") or len(table) > _COVER_ROWS
    except InputError:
        return True
    return True


def _with_value_labels(tables: list[Source], options: Options) -> Options:
    """In an SPSS or Stata file, --positive 1 means the value that is coded 1."""
    coded = [table for table in tables if isinstance(table, Table) and table.codes]
    if not coded:
        return options

    def labelled(texts: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(_value_label(coded, text) for text in texts)

    return replace(
        options,
        positive=labelled(options.positive),
        negative=labelled(options.negative),
        missing=labelled(options.missing),
    )


def _value_label(tables: list[Table], code: str) -> str:
    found = {label for table in tables for label in table.codes.get(code, ())}
    if len(found) > 1:  # other variables have labels too: take the one that most columns use
        columns = [column for table in tables for column in table.columns]
        uses = {label: sum(label in column.values for column in columns) for label in found}
        found = {label for label in found if uses[label] == max(uses.values())}
    if len(found) > 1:
        raise InputError(
            f"The code {quoted(code)} has the labels {quoted_list(sorted(found))}. Name the label."
        )
    return min(found, default=code)
