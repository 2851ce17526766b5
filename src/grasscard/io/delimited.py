"""Delimited text. We find the separator and the header; Polars parses the rest, all as text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import numpy as np
import polars as pl

from grasscard.core import progress
from grasscard.core.arrays import Ints
from grasscard.core.errors import InputError
from grasscard.io import labels, limits, series
from grasscard.io.cells import Column, quoted, tidy
from grasscard.io.crosstab import crosstab
from grasscard.io.header import SAMPLE_ROWS, Rows, find_start
from grasscard.io.names import Role, role
from grasscard.io.options import Options
from grasscard.io.sheets import from_columns
from grasscard.io.table import ShortRows, Table

_SEPARATORS = "\t;|,"  # a tie goes to the one that is rarer inside cells
_BLOCK_BYTES = 3_000_000
_QUOTE, _NEWLINE = ord('"'), ord("\n")


def read_delimited(data: bytes, options: Options) -> Table:
    """The table in UTF-8 text."""
    data = _plain_line_ends(data)
    separator = _separator(data)
    quotes = b'"' in data
    if separator == " " or (
        quotes and not all(_well_quoted(b, separator) for b in _blocks(data, quotes))
    ):
        data, separator, quotes = _rewritten(data, separator), ",", True
    sample = _sample(data, separator)
    if counted := crosstab(sample):
        return counted
    at, body = find_start(sample, options)
    widths = Counter(len(row) for row in sample[body:] if any(row))
    if not widths:
        return Table([], [])
    header = None if at is None else _with_row_names(sample[at], sample[body:])
    width = max(widths, key=lambda w: (widths[w], w)) if header is None else len(header)
    columns, short = _columns(data, separator, quotes, width, body)
    table = from_columns(header, columns, body + 1)
    # Empty columns are gone, so count a short row's cells among those that are left.
    kept = np.cumsum(
        [bool(header and header[j]) or c.values != [""] for j, c in enumerate(columns)]
    )
    return replace(table, short=short._replace(cells=kept[short.cells - 1]))


def _columns(
    data: bytes, separator: str, quotes: bool, width: int, skip: int
) -> tuple[list[Column], ShortRows]:
    """The columns below the first `skip` rows. `quotes` says whether the text may hold any."""
    encoders = [series.Encoder() for _ in range(width)]
    lines: list[Ints] = [np.zeros(0, np.int64)]
    sizes = lines.copy()
    spelled_out, line, done = False, 0, 0
    for block in _blocks(data, quotes):
        progress.report("Reading", done / len(data))
        frame, cells = _parse(block, separator, quotes, width)
        skipped = min(max(skip - line, 0), frame.height)
        first, line, done = line + skipped + 1, line + frame.height, done + len(block)
        frame = frame.slice(skipped)
        _check_rows(frame, width, first, separator if quotes and b'"' in block else None)
        if cells is not None:
            cells = cells[skipped:]
            _check_shifted(frame, cells, width, first)
            short = np.flatnonzero((cells > 1) & (cells < width))
            lines.append(short + first)
            sizes.append(cells[short])
        if width > 1 and (last := frame.to_series(width - 1)).has_nulls():
            ends_empty = (last.is_null() & frame.to_series(1).is_not_null()).to_numpy()
            spelled_out |= bool((ends_empty if cells is None else ends_empty[cells >= width]).any())
        for encoder, column in zip(encoders, frame.iter_columns(), strict=False):
            encoder.add(column)
    columns = [encoders.pop().column() for _ in range(width)][::-1]
    return columns, ShortRows(np.concatenate(lines), np.concatenate(sizes), spelled_out)


def first_rows(data: bytes) -> list[list[str]]:
    """The first rows of UTF-8 text, however untidy."""
    data = _plain_line_ends(data)
    return _sample(data, _separator(data))


def _plain_line_ends(data: bytes) -> bytes:
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data


def _reader(data: bytes, separator: str, *, strict: bool = False) -> Iterator[list[str]]:
    csv.field_size_limit(max(csv.field_size_limit(), limits.CELL_CHARACTERS))
    lines = io.TextIOWrapper(io.BytesIO(data), "utf-8", "replace", newline="")
    source = (line.strip() for line in lines) if separator == " " else lines
    return csv.reader(source, delimiter=separator, skipinitialspace=True, strict=strict)


def _sample(data: bytes, separator: str) -> list[list[str]]:
    rows: list[list[str]] = []
    cells = 0
    with suppress(csv.Error):  # an overlong cell is refused once the separator is known
        for row in islice(_reader(data, separator), SAMPLE_ROWS):
            limits.check(len(row), limits.COLUMNS, "columns", "Subjects belong in rows.")
            rows.append([tidy(cell) for cell in row])
            cells += len(row)
            if cells > 30_000 and len(rows) > 20:
                break
    return rows


def _separator(data: bytes) -> str:
    """Of the separators that most rows hold, the one that leaves most cells as plain labels."""
    head = data[:_BLOCK_BYTES]
    splits = {s: _sample(head, s) for s in _SEPARATORS if s.encode() in head}
    rows = {s: [row for row in split if any(row)] for s, split in splits.items()}
    parted = {s: [row for row in rows[s] if len(row) > 1] for s in rows}
    usual = [s for s in rows if 2 * len(parted[s]) >= len(rows[s]) > 0]

    def fit(separator: str) -> tuple[int, int]:
        cells = (cell for row in parted[separator] for cell in row)
        labels_a_row = sum(labels.key(c) in labels.STANDARD for c in cells) / len(rows[separator])
        return round(labels_a_row + 0.3), max(Counter(map(len, parted[separator])).values())

    if usual:
        return max(usual, key=fit)
    spaced = [len(row) for row in _sample(head, " ") if row]
    if spaced and 2 * sum(width > 2 or width == spaced[0] > 1 for width in spaced) > len(spaced):
        return " "
    return max(rows, key=lambda s: len(parted[s]), default=",")


def _blocks(data: bytes, has_quotes: bool) -> Iterator[bytes]:
    """Whole rows, a few megabytes at a time, which keeps the work in the processor's cache."""
    start = 0
    while start < len(data):
        end = data.find(b"\n", start + _BLOCK_BYTES) + 1 or len(data)
        quotes = data.count(b'"', start, end) if has_quotes else 0
        while quotes % 2 and end < min(len(data), start + 4 * _BLOCK_BYTES):
            further = data.find(b"\n", end) + 1 or len(data)
            quotes, end = quotes + data.count(b'"', end, further), further
        yield data[start:end]
        start = end


def _well_quoted(block: bytes, separator: str) -> bool:
    """Whether quotes only enclose whole cells. Polars loses its place in the rows otherwise."""
    if b'"' not in block:
        return True
    text = np.frombuffer(b"\n" + block + b"\n", np.uint8)
    quotes = np.flatnonzero(text == _QUOTE)
    edge = np.zeros(256, np.bool_)
    edge[[_QUOTE, _NEWLINE, ord(separator)]] = True
    opens, closes = text[quotes[::2] - 1], text[quotes[1::2] + 1]
    return len(opens) == len(closes) and bool(edge[opens].all() and edge[closes].all())


def _rewritten(data: bytes, separator: str) -> bytes:
    """Loosely quoted or space-aligned text as regular CSV."""
    if separator != " ":
        data = re.sub(rb'" +(?=%b|\n|\Z)' % re.escape(separator.encode()), b'"', data)
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    done = 0
    try:
        for row in _reader(data, separator, strict=True):
            writer.writerow(row)
            done += 1
    except csv.Error as error:
        cause = "has a quotation mark that is not closed at the end of its cell"
        if "limit" in str(error):
            cause += f", or a cell past the limit of {limits.CELL_CHARACTERS:,} characters"
        raise InputError(f"Row {done + 1} {cause}.") from None
    return out.getvalue().encode()


def _with_row_names(header: list[str], body: Rows) -> list[str]:
    """R leaves its column of row names out of the header."""
    rows = [row for row in body if any(row)]
    longer = all(len(row) == len(header) + 1 and row[-1] for row in rows)
    if not longer or len({row[0] for row in rows}) < len(rows):
        return header
    second_is_label = all(labels.key(row[1]) in labels.STANDARD for row in rows[:5])
    return (
        header if role(header[0]) in (Role.SUBJECT, Role.ID) and second_is_label else ["", *header]
    )


def _parse(
    block: bytes, separator: str, quotes: bool, width: int
) -> tuple[pl.DataFrame, Ints | None]:
    """The block's rows, and how many cells each has unless all are known to have `width`."""

    def read(columns: int) -> pl.DataFrame:
        names = separator.join(map(str, range(columns))).encode() + b"\n"
        quote = '"' if quotes else None
        return pl.read_csv(names + block, separator=separator, quote_char=quote, infer_schema=False)

    with suppress(pl.exceptions.ComputeError):  # a row with too many cells
        frame = read(width)
        if not frame.to_series(-1).has_nulls():
            return frame, None
        if b'"' not in block and block.count(separator.encode()) == frame.height * (width - 1):
            return frame, None
    text = np.frombuffer(block.removesuffix(b"\n") + b"\n", np.uint8)
    outside = ~np.logical_xor.accumulate(text == _QUOTE)
    marks = text[((text == ord(separator)) | (text == _NEWLINE)) & outside]
    cells = np.diff(np.flatnonzero(marks == _NEWLINE), prepend=-1)
    limits.check(int(cells.max()) * len(cells), limits.SHEET_CELLS, "cells in uneven rows")
    return read(max(width, int(cells.max()))), cells


def _check_shifted(frame: pl.DataFrame, cells: Ints, width: int, first: int) -> None:
    """An odd row with a spare empty cell is harmless, unless a gap in it may be that cell."""
    rows = np.flatnonzero(cells > width)
    if 2 * len(rows) >= np.count_nonzero(cells > 1):
        return
    for row, found in zip(rows.tolist(), frame[rows].iter_rows(), strict=True):
        filled = [j for j, cell in enumerate(found) if cell and cell.strip()]
        if filled and filled[-1] - filled[0] >= len(filled):
            raise InputError(
                f"Row {first + row} has more than the {width} cells of the other rows. "
                "Look for a stray separator."
            )


def _check_rows(frame: pl.DataFrame, width: int, first: int, separator: str | None) -> None:
    """Refuse cells beyond the header, and rows swallowed by a pair of stray quotation marks."""
    for column in frame.get_columns()[width:]:
        if len(rows := (column.str.strip_chars() != "").arg_true()):
            raise InputError(
                f"Row {first + rows[0]} has more than the {width} cells of the other rows: it goes "
                f"on with {quoted(column[rows[0]])}. Look for a stray separator, or put the cell "
                "that holds one in quotation marks."
            )
    if separator is None or width < 3:
        return
    s = re.escape(separator) if separator != "\t" else r"\t"
    label = r"(?:[01]|yes|no|true|false|y|n|pass|fail|include|exclude)"
    whole_row = rf"(?i)\n(?:[^\n{s}]*{s}){{1,{min(width, 9)}}}{label}(?:{s}|$)"
    for column in frame.iter_columns():
        for row in column.str.contains("\n", literal=True).arg_true():
            cell = column[row]
            if cell.count(separator) % (width - 1) == 0 and re.search(whole_row, cell):
                raise InputError(
                    f"Row {first + row} opens a quotation mark that swallows the rows after it."
                )
