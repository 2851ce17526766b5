"""A first look at a file, for choosing options. It asks nothing of the content."""

from dataclasses import dataclass
from typing import Any

from grasscard.core.errors import InputError
from grasscard.io.files import File, is_file, read_file
from grasscard.io.header import find_start
from grasscard.io.memory import from_object
from grasscard.io.options import Name, Options
from grasscard.io.table import Source

ROWS = 8


@dataclass(frozen=True)
class Preview:
    """A workbook's `sheets` and the one shown; the names that options take; the first rows."""

    sheets: tuple[str, ...]
    sheet: str | None
    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]


def preview(source: Any, *, sheet: Name | None = None, encoding: str | None = None) -> Preview:
    """The header and first rows as text, even where `read_ratings` would refuse.

    Of several files it shows the first, and of a workbook the largest sheet unless one is named.

    >>> from grasscard.io import Upload
    >>> preview(Upload("pasted", b"id\\tAnn\\tBo\\n7\\tyes\\tyse\\n8\\tno\\tno")).rows
    (('7', 'yes', 'yse'), ('8', 'no', 'no'))
    """
    options = Options.given({"sheet": sheet, "encoding": encoding})
    if isinstance(source, list | tuple) and source and is_file(source[0]):
        source = source[0]
    if not is_file(source):
        return _of(from_object(source, options), ())
    file = File.open(source)
    try:
        tables = read_file(file, options)
    except InputError:
        if file.kind != "text" or file.is_json(text := file.utf8(encoding)):
            raise
        from grasscard.io.delimited import first_rows

        rows = first_rows(text)
        header, body = find_start(rows, options)
        shown = tuple(tuple(cell[:200] for cell in row) for row in rows[body : body + ROWS])
        return Preview((), None, () if header is None else tuple(rows[header]), shown)
    if file.kind != "workbook":
        return _of(tables[0], ())
    from grasscard.io.workbooks import Workbook

    if not tables:
        return Preview((), None, (), ())
    largest = max(tables, key=lambda table: len(table.held()) * len(table.names))
    return _of(largest, tuple(Workbook(file.name, file.data).sheets))


def _of(source: Source, sheets: tuple[str, ...]) -> Preview:
    table = source.head(ROWS)
    rows = tuple(tuple(cell[:200] for cell in table.row(i)) for i in range(len(table)))
    return Preview(sheets, source.sheet, tuple(source.names), rows)
