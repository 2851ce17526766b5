"""From files, frames and arrays to `Ratings`.

Every source becomes a table of text columns (`files`, `memory`, `lazy`). The columns' names and
distinct values settle the layout (`layout`) and the labels (`labels`). Only then are rows counted
(`tallying`), group by group.
"""

import io
import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

from grasscard.core.errors import InputError
from grasscard.data.ratings import HeldIndex, Ratings
from grasscard.io.files import is_file
from grasscard.io.gold import attach, read_gold, rows_or_subjects
from grasscard.io.labels import Labels
from grasscard.io.options import Name, Options, ReadOptions, UnsettledError, Upload
from grasscard.io.previews import Preview, preview
from grasscard.io.reader import read

__all__ = [
    "Preview",
    "ReadOptions",
    "UnsettledError",
    "Upload",
    "as_ratings",
    "preview",
    "read_groups",
    "read_ratings",
]


def read_ratings(
    source: Any,
    *,
    subject: Name | Iterable[Name] | None = None,
    rater: Name | None = None,
    rating: Name | None = None,
    columns: Name | Iterable[Name] | None = None,
    count: Name | None = None,
    gold: Any = None,
    gold_positive: Any = None,
    positive: Any = None,
    negative: Any = None,
    missing: Any = None,
    sheet: Name | None = None,
    transpose: bool | None = None,
    encoding: str | None = None,
) -> Ratings:
    """Read yes/no ratings, or raise an `InputError` that says what is unclear.

    `source` is a path, a list of paths (one file a rater), "-" for standard input, a data frame,
    a lazy frame, an array or nested list with subjects in rows, a dict of columns, or a tuple of
    two raters' vectors. Most input needs no option.

    subject, rater, rating
        The columns of long data. Several `subject` columns may make up one id.
    columns
        The raters, by name or glob: a list, or a comma-separated string.
    count
        The column that says how many subjects each row stands for.
    gold
        True labels: a column's name, a path, a mapping or Series by subject or, for wide input,
        a sequence with one value a row.
    positive, negative, missing
        The label or labels that mean yes, no and blank. `negative="*"` means all the rest.
    sheet, encoding
        A workbook's sheet, and a text file's encoding.
    transpose
        Whether the raters are in rows.

    >>> ratings = read_ratings({"Ann": ["torn", "intact"], "Bo": ["torn", "torn"]}, positive="torn")
    >>> ratings.raters, ratings.n, ratings.pi_hat
    (('Ann', 'Bo'), 2, 0.75)
    """
    return as_ratings(
        source,
        subject=subject,
        rater=rater,
        rating=rating,
        columns=columns,
        count=count,
        gold=gold,
        gold_positive=gold_positive,
        positive=positive,
        negative=negative,
        missing=missing,
        sheet=sheet,
        transpose=transpose,
        encoding=encoding,
    )


def as_ratings(source: Any, **options: Unpack[ReadOptions]) -> Ratings:
    """Whatever a public function accepts as `ratings`, as `Ratings`."""
    if unknown := options.keys() & {"by", "occasion"}:
        raise TypeError(f"Unexpected keyword argument {unknown.pop()!r}: use grass_report_by.")
    given = Options.given(options)
    if isinstance(source, Ratings):
        return _with_files(_already_read(source, given), given.gold)
    found = read(source, given)[""]
    if isinstance(found, InputError):
        raise found
    return _with_files(found, *_each(source), given.gold)


def read_groups(
    source: Any,
    *,
    by: Name | None = None,
    occasion: Name | None = None,
    **options: Unpack[ReadOptions],
) -> dict[str, Ratings | InputError]:
    """The ratings of each group of `by`, in natural order. An unusable group holds its error.

    With `occasion`, long data gives an entry for each rater, whose occasions take the place of
    raters. With both, the keys are like "site / rater".

    >>> table = {"site": ["b", "b", "a"], "Ann": [1, 0, 1], "Bo": [1, 1, 0]}
    >>> {site: ratings.n for site, ratings in read_groups(table, by="site").items()}
    {'a': 1, 'b': 2}
    """
    if isinstance(source, Ratings):
        raise InputError("Ratings that are already read have no groups. Pass the file or frame.")
    if by in (None, "") and occasion in (None, ""):
        raise InputError("Name the column of groups with --by, or of occasions with --occasion.")
    groups = read(source, Options.given({**options, "by": by, "occasion": occasion}))
    inputs = (*_each(source), options.get("gold"))
    return {
        name: one if isinstance(one, InputError) else _with_files(one, *inputs)
        for name, one in groups.items()
    }


def _each(source: Any) -> Iterable[Any]:
    return source if isinstance(source, list | tuple) and is_file(source[0]) else [source]


def _with_files(ratings: Ratings, *sources: Any) -> Ratings:
    """Remember which files were read, so that no report is saved over one."""
    named = (getattr(one, "name", None) if isinstance(one, io.IOBase) else one for one in sources)
    paths = [os.path.expanduser(one) for one in named if isinstance(one, str | os.PathLike)]  # noqa: PTH111
    files = [Path(path).resolve() for path in paths if os.access(path, os.F_OK)]
    return replace(ratings, files=(*ratings.files, *files)) if files else ratings


def _already_read(ratings: Ratings, options: Options) -> Ratings:
    for name, value in vars(options).items():
        if name not in ("gold", "gold_positive") and value is not None and value != ():
            raise InputError(f"These ratings are already read: pass {name} to read_ratings.")
    if options.gold is None:
        return ratings
    record, index = ratings.record, ratings.index
    if isinstance(options.gold, str) and options.gold == record.gold:
        return ratings
    if isinstance(options.gold, str) and options.gold in (*record.left_aside, *ratings.raters):
        raise InputError("These ratings are already read: name the gold column in read_ratings.")
    gold = read_gold(options.gold, record._labels or Labels({}, {}), options, record.subject)
    if gold.may_be_rows and record.left_aside[:1] == ("column 1",):  # a frame's reordered index
        raise rows_or_subjects()
    by_row = isinstance(index, HeldIndex) and record.layout == "wide"
    rows = len(index.pattern) if isinstance(index, HeldIndex) and by_row else None
    return attach({"": ratings}, gold, {}, rows)[""]
