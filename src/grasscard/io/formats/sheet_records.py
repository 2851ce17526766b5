"""What calamine does not tell of an old .xls workbook, or only once it has filled the memory."""

import io
import struct
from collections.abc import Iterator

import olefile

from grasscard.io import limits
from grasscard.io.formats.sheet_xml import Markup

# The kinds of record, as the format's specification (MS-XLS) numbers them.
_FORMULA, _END, _PASSWORD, _COLUMNS, _SHEET, _CALCULATED_BY = 0x06, 0x0A, 0x2F, 0x7D, 0x85, 0x1C1
_CELLS, _RUN_OF_NUMBERS = (_FORMULA, 0xFD, 0x203, 0x204, 0x205, 0x27E), 0xBD
_STAND_INS = (0, 0xFFFF_0000_0000_0003)  # a formula's result of 0, and one of empty text


def xls_sheets(data: bytes) -> list[Markup]:
    """Empty, where calamine is about to refuse the file for its password or its kind."""
    with olefile.OleFileIO(io.BytesIO(data)) as file:
        name = next(filter(file.exists, ("Workbook", "Book")), None)
        stream = file.openstream(name).read() if name else b""
    book = list(_records(stream, 0))
    kinds = {kind for kind, _ in book}
    if _PASSWORD in kinds:
        return []
    starts = (struct.unpack_from("<I", body)[0] for kind, body in book if kind == _SHEET)
    sheets, spanned, filled = [], 0, 0
    for start in starts:
        sheet, extent, cells = _sheet(_records(stream, start), _CALCULATED_BY in kinds)
        sheets.append(sheet)
        spanned, filled = spanned + extent, filled + cells
    limits.check_sheet(spanned, filled)  # calamine loads all the sheets at once
    return sheets


def _sheet(records: Iterator[tuple[int, bytes]], calculated: bool) -> tuple[Markup, int, int]:
    """A sheet's markup, and how many cells it spans and fills.

    Programs that cannot calculate store a stand-in for every formula, and name no calculator.
    """
    hidden, formulas = [], []
    height = width = filled = 0
    for kind, body in records:
        if kind == _COLUMNS:
            first, last, shown_width, _, flags = struct.unpack_from("<5H", body)
            if flags & 1 or not shown_width:
                hidden.append(range(first, last + 1))
        elif kind in _CELLS or kind == _RUN_OF_NUMBERS:
            row, column = struct.unpack_from("<2H", body)
            run = len(body) // 6 - 1 if kind == _RUN_OF_NUMBERS else 1
            height, width, filled = max(height, row + 1), max(width, column + run), filled + run
            if kind == _FORMULA:
                formulas.append((row, column))
                calculated |= struct.unpack_from("<Q", body, 6)[0] not in _STAND_INS
    return Markup(hidden, [] if calculated else formulas), height * width, filled


def _records(stream: bytes, at: int) -> Iterator[tuple[int, bytes]]:
    """Each record's kind and content, to the end of the book's own part or of a sheet's."""
    while at + 4 <= len(stream):
        kind, size = struct.unpack_from("<2H", stream, at)
        if kind == _END:
            return
        yield kind, stream[at + 4 : at + 4 + size]
        at += 4 + size
