"""A column as its distinct texts and a small code for each cell, whatever it was read from."""

import datetime
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np

from grasscard.core.arrays import Bools, Ints
from grasscard.io import limits

# Terminal colours, control characters other than spaces, and marks of no width.
_INVISIBLE = re.compile(
    r"\x1b\[[0-9;]*m|[\0-\x08\x0e-\x1b\x7f\u200b\u200e\u200f\u2060\ud800-\udfff\ufeff]"
)


def tidy(text: str) -> str:
    """Text without stray spaces or invisible marks, its accents in composed form."""
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text))
    return " ".join(text.split())


def text_of(value: Any) -> str:
    """A cell as tidy text. Every kind of missing value is empty, and 1.0 is 1."""
    if isinstance(value, str):
        return tidy(value)
    if value is None or value is np.ma.masked or type(value).__name__ in ("NAType", "NaTType"):
        return ""
    if isinstance(value, float | np.floating | Decimal):
        if value != value:
            return ""
        return str(int(value)) if abs(float(value)) < 1e18 and value == int(value) else str(value)
    if isinstance(value, bytes):
        return tidy(value.decode(errors="backslashreplace"))
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return tidy(str(value))


def quoted(text: str) -> str:
    """A user's text as a message shows it."""
    return repr(text if len(text) <= 60 else text[:57] + "...")


def quoted_list(texts: Iterable[str], most: int = 12) -> str:
    shown = list(texts)
    more = f" and {len(shown) - most:,} more" if len(shown) > most else ""
    return ", ".join(map(quoted, shown[:most])) + more


def natural(text: str) -> tuple[list[Any], str]:
    """A sort key that puts R2 before R10."""
    parts = re.split(r"([0-9]{1,30})", text.casefold())
    return [int(part) if i % 2 else part for i, part in enumerate(parts)], text


@dataclass(frozen=True)
class Profile:
    """All that the checks know of a column: its commonest texts, and how varied it is."""

    common: dict[str, int]
    distinct: int
    filled: int

    @property
    def unique(self) -> bool:
        return self.distinct == self.filled > 0


@dataclass(frozen=True, eq=False)
class Column:
    """Cell `i` holds `values[codes[i]]`. The values are tidy and distinct, and all occur."""

    values: Sequence[str]
    codes: Ints
    one_case: bool = False  # whether it is known that no two values differ in letter case alone

    @classmethod
    def of(cls, cells: Iterable[Any]) -> "Column":
        builder = Builder()
        return builder.column(np.array(list(map(builder.code, cells)), np.int32))

    @classmethod
    def of_texts(cls, texts: list[str], codes: Ints) -> "Column":
        """From distinct texts that may need tidying."""
        joined = "".join(texts)
        if len(joined) > limits.CELL_CHARACTERS:
            limits.check(max(map(len, texts)), limits.CELL_CHARACTERS, "characters in a cell")
        column = cls(texts, codes)
        if joined.isascii() and joined.isprintable() and " " not in joined:
            return column
        return column.renamed(list(map(tidy, texts)))

    @classmethod
    def merging(cls, texts: Iterable[str], codes: Ints) -> "Column":
        """From tidy texts, one for each code, some of which may be equal."""
        seen: dict[str, int] = {}
        table = [seen.setdefault(text, len(seen)) for text in texts]
        return cls(list(seen), np.array(table, code_type(len(seen))).take(codes))

    @classmethod
    def stacked(cls, parts: Sequence["Column"]) -> "Column":
        """The columns end to end."""
        merged = cls.of(value for part in parts for value in part.values)
        ends = np.cumsum([len(part.values) for part in parts])
        tables = np.split(merged.codes, ends[:-1])
        codes = [table[part.codes] for table, part in zip(tables, parts, strict=True)]
        return cls(merged.values, np.concatenate(codes))

    def __len__(self) -> int:
        return len(self.codes)

    def __iter__(self) -> Iterator[str]:
        return map(list(self.values).__getitem__, self.codes.tolist())

    def __getitem__(self, row: Any) -> str:
        return self.values[int(self.codes[row])]

    @cached_property
    def counts(self) -> Ints:
        """How many cells hold each value."""
        size = len(self.values)
        if size <= 24:
            return np.array([np.count_nonzero(self.codes == i) for i in range(size)], np.int64)
        return np.bincount(self.codes, minlength=size)

    @cached_property
    def empty(self) -> int:
        """The code of an empty cell, or -1."""
        return self.values.index("") if "" in self.values else -1

    @cached_property
    def profile(self) -> Profile:
        common = np.arange(len(self.values))
        if len(common) > limits.LABELS:
            common = np.argsort(-self.counts, kind="stable")[: limits.LABELS + 1]
        blanks = int(self.counts[self.empty]) if self.empty >= 0 else 0
        counts = {self.values[i]: int(self.counts[i]) for i in common.tolist()}
        return Profile(counts, len(self.values) - (blanks > 0), len(self) - blanks)

    def filled(self) -> Bools:
        return np.asarray(self.codes != self.empty)

    def mapped(self, table: Any) -> Any:
        """`table[code]` for every cell."""
        table = np.asarray(table)
        if table.itemsize == self.codes.itemsize == 1:  # several times faster than indexing
            translated = self.codes.tobytes().translate(table.tobytes().ljust(256))
            return np.frombuffer(translated, table.dtype)
        return table[self.codes]

    def renamed(self, texts: list[str]) -> "Column":
        """The column with each value replaced. Values that become equal are merged."""
        return self if texts == list(self.values) else Column.merging(texts, self.codes)

    def take(self, rows: Any) -> "Column":
        codes = self.codes[rows]
        if 16 * len(codes) < len(self.values):
            used, codes = np.unique(codes, return_inverse=True)
            return Column([self.values[i] for i in used.tolist()], codes)
        seen = np.zeros(len(self.values), np.bool_)
        seen[codes] = True
        table = (np.cumsum(seen) - 1).astype(codes.dtype)
        return Column(list(compress(self.values, seen.tolist())), table[codes])

    def beside(self, other: "Column") -> "Column":
        """The two columns as one key, such as patient / eye."""
        width = len(other.values)
        pairs, codes = np.unique(
            self.codes.astype(np.int64) * width + other.codes, return_inverse=True
        )
        texts = [(self.values[p // width], other.values[p % width]) for p in pairs.tolist()]
        return Column([" / ".join(pair) if any(pair) else "" for pair in texts], codes)


class Builder:
    """Numbers cells one at a time, making text of each distinct value only once."""

    def __init__(self) -> None:
        self._seen: dict[str | int, int] = {}

    def code(self, cell: Any) -> int:
        key = cell if type(cell) is str or type(cell) is int else text_of(cell)
        return self._seen.setdefault(key, len(self._seen))

    def column(self, codes: Ints) -> Column:
        """The column of these codes, among which every code given out must occur."""
        texts = list(map(str, self._seen))
        merged = Column.merging(texts, codes)
        return Column.of_texts(list(merged.values), merged.codes)


def code_type(values: int) -> type[np.integer[Any]]:
    return np.uint8 if values <= 255 else np.int32
