"""Polars series as columns. Only each distinct value becomes a Python object."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from grasscard.core.arrays import Ints
from grasscard.io import limits
from grasscard.io.cells import Column, code_type, text_of

Hashes = NDArray[np.uint64]
_PIECE_ROWS = 200_000
_FREE = -1
_FEW = 500
_MANY = 100_000


def column_of(series: pl.Series) -> Column:
    if series.dtype.is_nested() or series.dtype in (pl.Object, pl.Null):
        return Column.of(series.to_list())
    series = series.alias("")  # Polars takes some names for patterns
    encoder = Encoder()
    for start in range(0, len(series), _PIECE_ROWS):
        encoder.add(series.slice(start, _PIECE_ROWS))
    return encoder.column()


def _plain(text: str) -> bool:
    """Whether this is all visible ASCII, which needs no tidying."""
    codes = np.frombuffer(text.encode(), np.uint8)
    return bool(codes.min() >= ord("!") and codes.max() <= ord("~"))


class _Texts(Sequence[str]):
    """Many ids, left in Polars until they are needed one by one. Most never are."""

    def __init__(self, series: pl.Series) -> None:
        self._series = series

    @cached_property
    def _listed(self) -> list[str]:
        return self._series.to_list()

    def __len__(self) -> int:
        return len(self._series)

    def __getitem__(self, at: Any) -> Any:
        return vars(self).get("_listed", self._series)[at]

    def __iter__(self) -> Iterator[str]:
        return iter(self._listed)

    def __contains__(self, text: object) -> bool:
        return bool((self._series == text).any())

    def index(self, value: Any, *_: Any) -> int:
        return int((self._series == value).arg_true()[0])


class Encoder:
    """Numbers a column's distinct values, piece by piece, in a table of their 64-bit hashes.

    On a million shuffled ids this is several times faster than Polars' categoricals.
    """

    def __init__(self) -> None:
        self._hashes: Hashes = np.zeros(1, np.uint64)  # by code, with room to grow
        self._slots: Ints = np.full(2, _FREE, np.int32)
        self._size = 0
        self._values: list[pl.Series] = []
        self._codes: list[Ints] = []
        self._short: pl.Series | None = None  # the column so far, while it is too short to hash

    def add(self, piece: pl.Series) -> None:
        if self._short is not None:
            piece, self._short = pl.concat([self._short, piece]), None
        if not self._codes and len(piece) < _FEW:
            self._short = piece
            return
        hashes = piece.hash().to_numpy()
        if 4 * np.count_nonzero(np.diff(hashes[:_FEW])) > _FEW:
            codes, new = self._encode(hashes)
        else:  # sorted data comes in runs, and one look-up serves a run
            starts = np.append(0, np.flatnonzero(hashes[1:] != hashes[:-1]) + 1)
            codes, new = self._encode(hashes[starts])
            codes, new = np.repeat(codes, np.diff(starts, append=len(piece))), starts[new]
        self._codes.append(codes.astype(code_type(self._size), copy=False))
        if len(new):
            self._values.append(piece[new])

    def column(self) -> Column:
        if not self._codes:
            return Column.of([] if self._short is None else self._short.to_list())
        values, codes = pl.concat(self._values), np.concatenate(self._codes)
        self._codes.clear()
        if values.dtype.is_integer():
            values = values.cast(pl.String)
        if values.dtype != pl.String or (values.has_nulls() and (values == "").any()):
            return Column.merging(map(text_of, values.to_list()), codes)
        values = values.fill_null("")
        if len(values) > _MANY and _plain(joined := values.str.join().item()):
            limits.check(
                int(values.str.len_bytes().to_numpy().max()),
                limits.CELL_CHARACTERS,
                "characters in a cell",
            )
            one_case = joined == joined.lower() or joined == joined.upper()
            return Column(_Texts(values), codes, one_case)
        return Column.of_texts(values.to_list(), codes)

    def _encode(self, hashes: Hashes) -> tuple[Ints, Ints]:
        """Each hash's code, and the positions of those that got a new one, in code order."""
        self._make_room(len(hashes))
        slot = self._home(hashes)
        codes = self._slots.take(slot, mode="wrap")  # the mode that checks least
        waiting = self._unmatched(codes, hashes)
        slot, found, hashes, new = slot[waiting], codes[waiting], hashes[waiting], [waiting[:0]]
        while len(waiting):
            free = np.flatnonzero(found == _FREE)
            wanted = slot[free]
            self._slots[wanted] = free  # of those that want one slot, one is left holding it
            won = free[self._slots.take(wanted) == free]
            fresh = slice(self._size, self._size + len(won))
            self._slots[slot[won]] = np.arange(fresh.start, fresh.stop)
            self._hashes[fresh], self._size = hashes[won], fresh.stop
            new.append(waiting[won])
            slot += found != _FREE
            codes[waiting] = found = self._slots.take(slot, mode="wrap")
            left = self._unmatched(found, hashes)
            waiting, slot, found, hashes = waiting[left], slot[left], found[left], hashes[left]
            slot &= len(self._slots) - 1
        return codes, np.concatenate(new)

    def _unmatched(self, codes: Ints, hashes: Hashes) -> Ints:
        return np.flatnonzero((self._hashes.take(codes, mode="clip") != hashes) | (codes == _FREE))

    def _home(self, hashes: Hashes) -> Ints:
        return (hashes >> np.uint64(65 - len(self._slots).bit_length())).view(np.int64)

    def _make_room(self, more: int) -> None:
        """Keep the table at most half full."""
        if self._size + more <= len(self._hashes):
            return
        known = self._hashes[: self._size]
        room = 1 << (2 * self._size + more).bit_length()
        self._hashes = np.zeros(room, np.uint64)
        self._hashes[: self._size] = known
        self._slots = np.full(2 * room, _FREE, np.int32)
        codes, slot = np.arange(self._size), self._home(known)
        while len(codes):
            free = self._slots.take(slot) == _FREE
            self._slots[slot[free]] = codes[free]
            taken = np.flatnonzero(self._slots.take(slot) != codes)
            codes, slot = codes[taken], (slot[taken] + 1) & (len(self._slots) - 1)
