"""From coded ratings to a tally, in an order that owes nothing to how they were arranged."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grasscard.arrays import Ints
from grasscard.tally import BLANK, YES, Tally, spans

Hashes = NDArray[np.uint64]
_MOST_REFINEMENTS = 24
_CACHED = 65_536  # entries whose working arrays stay in the processor's cache


class RepeatError(Exception):
    """Some rater has two ratings of one subject."""


class Counted(NamedTuple):
    """A tally, each input subject's pattern (-1 if left out) and each rater's input number."""

    tally: Tally
    pattern: Ints
    raters: Ints


def count_wide(calls: Ints, priority: Ints, weight: Ints | None = None) -> Counted | None:
    """Tally a subjects x raters table of YES, NO and BLANK. None if no subject is rated twice.

    `priority` ranks the raters, to order those whom the ratings cannot tell apart. `weight` is
    the number of subjects that each row stands for.
    """
    example, kind = distinct_rows(calls + np.int8(1), 3)
    rows = calls[example]
    row, rater = np.nonzero(rows != BLANK)
    size = np.bincount(row, minlength=len(rows))
    return _tally(size, rater, rows[row, rater], kind, priority, weight)


def count_long(
    subject: Ints, rater: Ints, value: Ints, n: int, priority: Ints, weight: Ints | None = None
) -> Counted | None:
    """Tally one YES or NO an entry, of `n` subjects. A subject and rater twice is a RepeatError."""
    k = len(priority)
    if n * k <= 16 * len(value):
        calls = np.full(n * k, BLANK, np.int8)
        for start in range(0, len(value), _CACHED):
            part = slice(start, start + _CACHED)
            calls[subject[part].astype(np.int64) * k + rater[part]] = value[part]
        if np.count_nonzero(calls != BLANK) < len(value):
            raise RepeatError
        return count_wide(calls.reshape(n, k), priority, weight)
    symbol = (subject.astype(np.int64) * k + rater) * 2 + value
    symbol.sort()
    if not np.diff(symbol >> 1).all():
        raise RepeatError
    symbol %= 2 * k
    size = np.bincount(subject, minlength=n)
    first = np.cumsum(size) - size
    kind = np.empty(n, np.int64)
    examples: list[Ints] = []
    by_size = np.argsort(size, kind="stable")
    for members in np.split(by_size, np.flatnonzero(np.diff(size[by_size])) + 1):
        rows = symbol[first[members, None] + np.arange(size[members[0]])]
        example, local = distinct_rows(rows, 2 * k)
        kind[members] = local + sum(map(len, examples))
        examples.append(members[example])
    example = np.concatenate(examples)
    symbol = symbol[spans(first[example], size[example])]
    return _tally(size[example], symbol // 2, symbol % 2, kind, priority, weight)


def count_anonymous(size: Ints, yes: Ints, weight: Ints | None = None) -> Counted | None:
    """Tally subjects known only by their number of ratings and of yes."""
    k = int(size.max(initial=0))
    example, kind = distinct_rows(np.column_stack([size, yes]), k + 1)
    size, yes = size[example], yes[example]
    slot = spans(np.zeros_like(size), size)
    value = (slot < np.repeat(yes, size)).astype(np.int8)
    counted = _tally(size, slot, value, kind, np.arange(k), weight)
    return counted and counted._replace(tally=replace(counted.tally, anonymous=True))


def with_gold(tally: Tally, pattern: Ints, gold: Ints, weight: Ints | None = None) -> Tally:
    """The tally with the true labels (YES, NO or BLANK) of subjects that show `pattern`."""
    known = (pattern >= 0) & (gold != BLANK)
    key = 2 * pattern[known].astype(np.int64) + (gold[known] == YES)
    counts = np.bincount(key, None if weight is None else weight[known], 2 * len(tally.count))
    return replace(tally, gold=counts.astype(np.int64).reshape(-1, 2))


def distinct_rows(rows: Ints, base: int) -> tuple[Ints, Ints]:
    """One example of each distinct row of digits below `base`, and each row's kind."""
    code: Ints = np.zeros(len(rows), np.int64)
    codes = 1
    for column in rows.T:
        if codes * base >= 2**63:
            code, codes = _renumber(code, codes)
        code *= base
        code += column
        codes *= base
    kind, kinds = _renumber(code, codes)
    example = np.empty(kinds, np.int64)
    example[kind] = np.arange(len(rows))
    return example, kind


def _renumber(code: Ints, codes: int) -> tuple[Ints, int]:
    if codes > 4 * len(code) + 1024:
        used, kind = np.unique(code, return_inverse=True)
        return kind, len(used)
    seen = np.zeros(codes, np.bool_)
    seen[code] = True
    return (np.cumsum(seen) - 1)[code], int(seen.sum())


def _tally(
    size: Ints, rater: Ints, value: Ints, kind: Ints, priority: Ints, weight: Ints | None
) -> Counted | None:
    """Drop what cannot be used from distinct patterns, and put the rest in canonical order."""
    count = np.bincount(kind, weight, len(size)).astype(np.int64)
    usable = (size >= 2) & (count > 0)
    if not usable.any():
        return None
    held = np.repeat(usable, size)
    raters = np.flatnonzero(np.bincount(rater[held]))
    renumbered = np.zeros(len(priority), np.int64)
    renumbered[raters] = np.arange(len(raters))
    start = np.concatenate([[0], np.cumsum(size[usable])])
    raw = Tally(
        len(raters), start, renumbered[rater[held]], value[held].astype(np.int8), count[usable]
    )

    # Reading the rarer answer as the marked one gives the same order when yes and no are swapped.
    marked = (raw.value ^ (raw.pi_hat > 0.5)).astype(np.uint64)
    rater_order = _rater_order(raw, marked, priority[raters])
    rank = np.argsort(rater_order)[raw.rater]
    key = np.add.reduceat(_mix(2 * rank.astype(np.uint64) + marked), start[:-1])
    order = np.lexsort((key, raw.size))
    place = np.argsort(order)
    entries = np.sort((place[raw.pattern] * raw.k + rank) * 2 + raw.value)
    tally = Tally(
        raw.k,
        np.concatenate([[0], np.cumsum(raw.size[order])]),
        (entries >> 1) % raw.k,
        (entries & 1).astype(np.int8),
        raw.count[order],
    )
    pattern = np.full(len(size), -1, np.int32)
    pattern[usable] = place
    return Counted(tally, pattern[kind], raters[rater_order])


def _rater_order(tally: Tally, marked: Hashes, priority: Ints) -> Ints:
    """Order raters by colour refinement: by what they said, then by whom they said it beside."""
    own = _mix(_mix(tally.count.astype(np.uint64)) + tally.size.astype(np.uint64))
    colour: Hashes = np.zeros(tally.k, np.uint64)
    colours = 1
    for _ in range(_MOST_REFINEMENTS):
        company = own + np.add.reduceat(_mix(colour[tally.rater] + marked), tally.start[:-1])
        colour = _mix(colour)
        np.add.at(colour, tally.rater, _mix(company[tally.pattern] + marked))
        shades, sharing = np.unique(colour, return_counts=True)
        if len(shades) == tally.k:
            break
        if len(shades) == colours:  # the rest are alike: single one out, which may part others
            alike = np.flatnonzero(colour == shades[sharing > 1][0])
            chosen = alike[np.argmin(priority[alike])]
            colour[chosen] = ~colour[chosen]
        colours = len(shades)
    return np.lexsort((priority, colour))


def _mix(x: Hashes) -> Hashes:
    """Scramble 64-bit integers one to one, with the constants of SplitMix64."""
    x = x + np.uint64(0x9E3779B97F4A7C15)
    x ^= x >> np.uint64(30)
    x *= np.uint64(0xBF58476D1CE4E5B9)
    x ^= x >> np.uint64(27)
    x *= np.uint64(0x94D049BB133111EB)
    x ^= x >> np.uint64(31)
    return x
