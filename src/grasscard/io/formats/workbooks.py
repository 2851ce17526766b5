"""Excel and OpenDocument workbooks, as the raw rows of their sheets."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from fnmatch import fnmatchcase
from typing import Any

import python_calamine as calamine

from grasscard.core.errors import InputError, Remedy
from grasscard.io import limits
from grasscard.io.options import Name
from grasscard.io.tables.text import quoted, quoted_list, text_of

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]+)([0-9]+)"[^>]*(?<!/)>')
_TABLE_TAG = re.compile(rb"<table:(table|table-row|(?:covered-)?table-cell)(\s[^>]*|/?)>")
_REPEATED = re.compile(rb'-repeated="([0-9]{1,18})"')


class Workbook:
    """An open workbook. `sheets` are the worksheets that a user sees."""

    def __init__(self, name: str, data: bytes) -> None:
        self._name = name
        with self._readable():
            if data.startswith(b"PK"):
                _check_size(data)
            self._book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        found = [s for s in self._book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
        self._all = [s.name for s in found]
        self.sheets = [s.name for s in found if s.visible == calamine.SheetVisibleEnum.Visible]

    def pick(self, wanted: Name) -> list[str]:
        """The sheet of this name or number, or the sheets that match a glob."""
        text = text_of(wanted).casefold()
        found = [name for name in self._all if text_of(name).casefold() == text]
        if text.isdecimal() and not (found and isinstance(wanted, str)):
            position = int(text) - isinstance(wanted, str)  # Python counts from 0, people from 1
            found = self.sheets[position : position + 1]
        found = found or [name for name in self.sheets if fnmatchcase(name.casefold(), text)]
        if not found:
            raise InputError(
                f"{quoted(text_of(wanted))} is not a sheet of {self._name}. "
                f"The sheets are {quoted_list(self.sheets)}.",
                Remedy.among("Give one of them to {}.", "sheet", self.sheets),
            )
        return found

    def grid(self, name: str) -> list[list[Any]]:
        """A sheet from its cell A1. A cell merged downwards counts in each of its rows."""
        with self._readable():
            try:
                sheet = self._book.get_sheet_by_name(name, load_merged_cells=True)
                merged = sheet.merged_cell_ranges
            except calamine.MergedCellsNotSupported:  # OpenDocument
                sheet, merged = self._book.get_sheet_by_name(name, load_merged_cells=False), []
            last_row, last_column = sheet.end or (0, 0)
            limits.check((last_row + 1) * (last_column + 1), limits.SHEET_CELLS, "cells in a sheet")
            rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        grid = [[c.value if isinstance(c, calamine.CellError) else c for c in row] for row in rows]
        for (top, left), (bottom, right) in merged:
            if left == right <= last_column:
                for row in grid[top + 1 : bottom + 1]:
                    row[left] = grid[top][left]
        return grid

    @contextmanager
    def _readable(self) -> Iterator[None]:
        try:
            yield
        except calamine.PasswordError:
            raise InputError(f"{self._name} has a password. Save a copy without one.") from None
        except (
            calamine.CalamineError,
            zipfile.BadZipFile,
            zlib.error,
            OSError,
            EOFError,
            RuntimeError,
            UnicodeError,
        ) as error:
            raise InputError(
                f"{self._name} cannot be read as a workbook ({error}). If it is a zip archive, "
                "unpack it first."
            ) from None


def _check_size(data: bytes) -> None:
    """Refuse before calamine unpacks the archive, or fills the space up to a far-off cell."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        size = sum(member.file_size for member in archive.infolist())
        limits.check(size, limits.UNPACKED_BYTES, "bytes in an unpacked workbook", "Save as CSV.")
        for name in archive.namelist():
            excel = name.startswith("xl/worksheets/") and name.endswith(".xml")
            if excel or name == "content.xml":
                cells = (_excel_extent if excel else _open_document_extent)(archive.read(name))
                remedy = "Look for a stray cell far below or beside the table."
                limits.check(cells, limits.SHEET_CELLS, "cells in a sheet", remedy)


def _excel_extent(xml: bytes) -> int:
    """The number of cells from A1 to the last row and column that hold something."""
    rows, letters = 0, set()
    for cell in _FILLED_CELL.finditer(xml):
        letters.add(cell[1])
        rows = max(rows, int(cell[2]))
    return rows * max(map(_column_number, letters), default=0)


def _open_document_extent(xml: bytes) -> int:
    """The same for the largest sheet, where rows and cells say how often they repeat."""
    largest = row = column = width = 0
    for tag in _TABLE_TAG.finditer(xml):
        times = int(repeated[1]) if (repeated := _REPEATED.search(tag[2])) else 1
        if tag[1] == b"table":
            row = width = 0
        elif tag[1] == b"table-row":
            row, column = row + times, 0
        else:
            column += times
            if b"value" in tag[2]:
                width = max(width, column)
                largest = max(largest, row * width)
    return largest


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**i for i, letter in enumerate(reversed(letters)))
