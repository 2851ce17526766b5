"""From coded ratings to a tally, in an order that owes nothing to how they were arranged."""

from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grasscard.core.arrays import Bools, Floats, Ints
from grasscard.core.scale import YES_NO, Scale
from grasscard.core.tally import BLANK, Clusters, Tally, spans

Hashes = NDArray[np.uint64]
_MOST_REFINEMENTS = 24
_ANSWER_REFINEMENTS = 3  # an answer's company, its raters, and their company
_CACHED = 65_536  # entries whose working arrays stay in the processor's cache
_TABLE_UP_TO = 12  # possible codes for each row, among which a table is faster than sorting
_DENSE_UP_TO = 16  # cells of the subjects x raters table for each rating


class RepeatError(Exception):
    """Some rater has two ratings of one subject."""


class Counted(NamedTuple):
    """A tally, each input subject's pattern (-1 if left out) and each rater's input number."""

    tally: Tally
    pattern: Ints
    raters: Ints


def count_wide(
    calls: Ints, names: Sequence[str], weight: Ints | None = None, scale: Scale = YES_NO
) -> Counted | None:
    """Tally a subjects x raters table of values and BLANK. None if no two raters share a subject.

    `weight` is the number of subjects that each row stands for.
    """
    least = int(calls.min(initial=0))  # without blanks, rows have fewer possible digits
    example, kind = distinct_rows(calls - np.int8(least) if least else calls, len(scale) - least)
    rows = np.ascontiguousarray(calls.T.take(example, axis=1).T)
    rated = rows != BLANK
    rater = np.tile(np.arange(rows.shape[1], dtype=np.int32), (len(rows), 1))[rated]
    return _tally(rated.sum(axis=1), rater, rows[rated], kind, names, weight, scale)


def count_long(
    subject: Ints,
    rater: Ints,
    value: Ints,
    n: int,
    names: Sequence[str],
    weight: Ints | None = None,
    scale: Scale = YES_NO,
) -> Counted | None:
    """Tally one rating an entry, of `n` subjects. A subject and rater twice is a RepeatError."""
    k, categories = len(names), len(scale)
    if n * k <= _DENSE_UP_TO * len(value):
        calls = np.full(n * k, BLANK, np.int8)
        for start in range(0, len(value), _CACHED):
            part = slice(start, start + _CACHED)
            calls[subject[part].astype(np.int64) * k + rater[part]] = value[part]
        if np.count_nonzero(calls != BLANK) < len(value):
            raise RepeatError
        return count_wide(calls.reshape(n, k), names, weight, scale)
    # One number for each subject, rater and answer, so that one sort puts them in order.
    symbol = (subject.astype(np.int64) * k + rater) * categories + value
    symbol.sort()
    if not np.diff(symbol // categories).all():
        raise RepeatError
    symbol %= k * categories
    size = np.bincount(subject, minlength=n)
    first = np.cumsum(size) - size
    kind = np.empty(n, np.int64)
    examples: list[Ints] = []
    by_size = np.argsort(size, kind="stable")
    for members in np.split(by_size, np.flatnonzero(np.diff(size[by_size])) + 1):
        rows = symbol[first[members, None] + np.arange(size[members[0]])]
        example, local = distinct_rows(rows, k * categories)
        kind[members] = local + sum(map(len, examples))
        examples.append(members[example])
    example = np.concatenate(examples)
    rater, value = np.divmod(symbol[spans(first[example], size[example])], categories)
    return _tally(size[example], rater, value, kind, names, weight, scale)


def count_anonymous(
    votes: Ints, weight: Ints | None = None, scale: Scale = YES_NO
) -> Counted | None:
    """Tally subjects known only by their `votes`: a row of ratings in each category."""
    example, kind = distinct_rows(votes, int(votes.max(initial=0)) + 1)
    votes = votes[example]
    size = votes.sum(axis=1)
    highest_first = np.tile(np.arange(len(scale))[::-1], len(votes))
    value = np.repeat(highest_first, votes[:, ::-1].ravel())
    digits = len(str(size.max(initial=0)))  # so that the slots' names sort as their numbers do
    slots = [f"R{j + 1:0{digits}}" for j in range(size.max(initial=0))]
    counted = _tally(size, spans(np.zeros_like(size), size), value, kind, slots, weight, scale)
    return counted and counted._replace(tally=replace(counted.tally, anonymous=True))


def from_cells(size: Ints, yes: Ints, subjects: Floats) -> tuple[Tally, Ints]:
    """The anonymous yes/no tally of so many `subjects` with `size` ratings, `yes` of them yes.

    Each entry's pattern comes with it.
    """
    base = int(size.max()) + 1
    cells, cell = np.unique(size * base + yes, return_inverse=True)
    size, yes = np.divmod(cells, base)
    slot = spans(np.zeros_like(size), size)
    value = (slot < np.repeat(yes, size)).astype(np.int8)
    count = np.bincount(cell, subjects).astype(np.int64)
    return Tally(base - 1, np.append(0, np.cumsum(size)), slot, value, count, anonymous=True), cell


def with_gold(tally: Tally, pattern: Ints, gold: Ints, weight: Ints | None = None) -> Tally:
    """The tally with the true labels (a value or BLANK) of subjects that show `pattern`.

    If no subject of the tally has one, it has no gold.
    """
    known = (pattern >= 0) & (gold != BLANK)
    shape = len(tally.count), len(tally.scale)
    cell = np.ravel_multi_index((pattern[known], gold[known]), shape)
    counts = np.bincount(cell, None if weight is None else weight[known], shape[0] * shape[1])
    return replace(tally, gold=counts.astype(np.int64).reshape(shape) if counts.any() else None)


def with_clusters(
    tally: Tally,
    pattern: Ints,
    cluster: Ints,
    gold: Ints | None = None,
    weight: Ints | None = None,
) -> Tally:
    """The tally with the `cluster` (any whole number) of every subject, which shows `pattern`.

    Its true labels become `gold`, as in `with_gold`.
    """
    assert gold is not None or tally.gold is None, "true labels are needed subject by subject"
    none = len(tally.scale)
    used = pattern >= 0
    if weight is not None:
        used &= weight != 0
    cell = pattern[used].astype(np.int64) * (none + 1)
    if gold is None:
        cell += none
    else:
        tally = with_gold(tally, pattern, gold, weight)
        cell += np.where(gold[used] == BLANK, none, gold[used])
    cells = len(tally.count) * (none + 1)
    names, cluster = np.unique(cluster[used], return_inverse=True)
    codes, entry = np.unique(cluster * cells + cell, return_inverse=True)
    count = np.bincount(entry, None if weight is None else weight[used]).astype(np.int64)
    codes, count = codes[count > 0], count[count > 0]
    cluster, cell = np.divmod(codes, cells)
    pattern, truth = np.divmod(cell, none + 1)

    def content(of_cell: Ints) -> Hashes:
        hashes = _mix(of_cell.astype(np.uint64)) * count.astype(np.uint64)
        return np.add.reduceat(hashes, np.searchsorted(cluster, np.arange(len(names))))

    by_content = np.lexsort((content(cell), content(pattern)))
    cluster = np.argsort(by_content)[cluster]
    order = np.argsort(cluster, kind="stable")
    clusters = Clusters(
        len(names), cluster[order], pattern[order], truth[order], count[order], names[by_content]
    )
    return replace(tally, clusters=clusters)


def relabelled(tally: Tally, pattern: Ints, cluster: Ints, gold: Ints) -> Tally:
    """`with_gold` for a tally with clusters, given the `cluster` of these subjects too."""
    cells, each = tally.clusters, np.ones(len(pattern), np.int64)
    assert cells
    # All subjects start with no label. Each of these is taken out, and put back with its own.
    return with_clusters(
        tally,
        np.concatenate([cells.pattern, pattern, pattern]),
        np.concatenate([cells.given[cells.cluster], cluster, cluster]),
        np.concatenate([np.full(len(cells.count) + len(each), BLANK), gold]),
        np.concatenate([cells.count, -each, each]),
    )


def carried(tally: Tally, counted: Counted, label: Ints | None = None) -> Counted:
    """A recount of the `tally`'s patterns, with its true labels and clusters.

    `label` is the value that each true label takes there, if it changes.
    """
    if label is None:
        label = np.arange(len(tally.scale))
    if tally.clusters is not None:
        cells = tally.clusters
        gold = np.append(label, BLANK)[cells.truth]
        pattern = counted.pattern[cells.pattern]
        new = with_clusters(counted.tally, pattern, cells.given[cells.cluster], gold, cells.count)
    elif tally.gold is not None:
        row, truth = np.nonzero(tally.gold)
        new = with_gold(counted.tally, counted.pattern[row], label[truth], tally.gold[row, truth])
    else:
        return counted
    return counted._replace(tally=new)


def of_raters(tally: Tally, keep: Bools, patterns: Bools | None = None) -> Counted | None:
    """The tally of these raters alone, whose input subjects are the patterns of the whole.

    With `patterns`, the other subjects are left out.
    """
    shown = tally.shown[keep[tally.shown]]
    column = np.zeros(tally.k, np.int64)
    column[shown] = np.arange(len(shown))
    held = keep[tally.rater]
    if patterns is not None:
        held &= patterns[tally.pattern]
    counted = count_long(
        tally.pattern[held],
        column[tally.rater[held]],
        tally.value[held],
        len(tally.count),
        [tally.names[j] for j in shown],
        tally.count,
        tally.scale,
    )
    return counted and carried(tally, counted)


def pooled(tallies: Sequence[Tally], without: Collection[str] = ()) -> Tally | None:
    """All their subjects, `without` some raters. Of unlike scales, only who agrees is kept."""
    names = sorted({name for one in tallies for name in one.names}.difference(without))
    number = {name: j for j, name in enumerate(names)}
    scale = max((one.scale for one in tallies), key=len)
    if any(one.scale != scale for one in tallies):
        scale = Scale("nominal", scale.labels)
    numbers = (np.take([number.get(name, -1) for name in one.names], one.rater) for one in tallies)
    rater = np.concatenate(list(numbers))
    size, value, weight = (
        np.concatenate(parts)
        for parts in zip(*((t.size, t.value, t.count) for t in tallies), strict=True)
    )
    subject, kept = np.arange(len(size)).repeat(size), rater >= 0
    counted = count_long(subject[kept], rater[kept], value[kept], len(size), names, weight, scale)
    return counted and counted.tally


def distinct_rows(rows: Ints, base: int) -> tuple[Ints, Ints]:
    """One example of each distinct row of digits below `base`, and each row's kind."""
    most = base ** min(rows.shape[1], 64)
    narrowest = next((t for t in (np.int16, np.int32) if most <= np.iinfo(t).max), np.int64)
    code: Ints = np.zeros(len(rows), narrowest)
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
    """Each code's rank among those that occur, and their number. All are below `codes`."""
    if codes > _TABLE_UP_TO * len(code) + 1024:
        used, kind = np.unique(code, return_inverse=True)
        return kind, len(used)
    code = code.astype(np.int64, copy=False)
    seen = np.zeros(codes, np.bool_)
    seen[code] = True
    used = np.flatnonzero(seen)
    rank = np.empty(codes, np.min_scalar_type(len(used)))
    rank[used] = np.arange(len(used))
    return rank.take(code).astype(np.int64), len(used)


def _tally(
    size: Ints,
    rater: Ints,
    value: Ints,
    kind: Ints,
    names: Sequence[str],
    weight: Ints | None,
    scale: Scale,
) -> Counted | None:
    """Drop what cannot be used from distinct patterns, and put the rest in canonical order."""
    count = np.bincount(kind, weight, len(size)).astype(np.int64)
    usable = (size >= min(len(names), 2)) & (size > 0) & (count > 0)  # a lone rater has no pairs
    if not usable.any():
        return None
    if not usable.all():
        held = np.repeat(usable, size)
        rater, value = rater[held], value[held]
    present = np.zeros(len(names), np.bool_)
    present[rater] = True
    raters = np.flatnonzero(present)
    if not present.all():
        rater = (np.cumsum(present, dtype=np.int32) - 1)[rater]
    start = np.concatenate([[0], np.cumsum(size[usable])])
    raw = Tally(len(raters), start, rater, value.astype(np.int8), count[usable], scale=scale)

    answer = _answer_order(raw)
    alphabetical = np.argsort(sorted(range(len(names)), key=names.__getitem__))
    rater_order = _rater_order(raw, answer, alphabetical[raters])
    rank = np.argsort(rater_order)
    order = _pattern_order(raw, _mix(len(scale) * rank.astype(np.uint64)[:, None] + answer))
    raters = raters[rater_order]
    tally = replace(
        _rearranged(raw, order, rank),
        names=tuple(names[j] for j in raters.tolist()),
        shown=np.argsort(raters),
    )
    pattern = np.full(len(size), -1, np.int32)
    pattern[np.flatnonzero(usable)[order]] = np.arange(len(order))
    return Counted(tally, pattern.take(kind), raters)


def _pieces(start: Ints) -> Iterator[tuple[slice, slice]]:
    """Runs of whole patterns that fit the processor's cache, each with the run of its ratings."""
    edges = [bisect_left(start, edge) for edge in range(_CACHED, start[-1], _CACHED)]
    for first, last in pairwise(dict.fromkeys([0, *edges, len(start) - 1])):
        yield slice(first, last), slice(start[first], start[last])


def _summed(tally: Tally, table: Hashes) -> Hashes:
    """For each pattern, the sum of `table[rater, value]` over its ratings."""
    sums = np.empty(len(tally.count), np.uint64)
    for rows, held in _pieces(tally.start):
        terms = table.take(tally.rater[held] * table.shape[1] + tally.value[held])
        sums[rows] = np.add.reduceat(terms, tally.start[rows] - held.start)
    return sums


def _pattern_order(tally: Tally, hashes: Hashes) -> Ints:
    """By size, and then by the sum of their ratings' hashes."""
    order = np.argsort(_summed(tally, hashes))
    return order[np.argsort(tally.size[order], kind="stable")]


def _rearranged(tally: Tally, order: Ints, rank: Ints) -> Tally:
    """The patterns in this `order`, with each rater numbered by their `rank`."""
    size = tally.size[order]
    start = np.concatenate([[0], np.cumsum(size)])
    rater, value = np.empty(start[-1], np.int64), np.empty(start[-1], np.int8)
    value_bits = len(tally.scale).bit_length()
    for rows, held in _pieces(start):
        source = spans(tally.start[order[rows]], size[rows])
        # One number for each pattern, rater and answer, so that one sort puts them in order.
        first = np.repeat(np.arange(rows.stop - rows.start) * tally.k, size[rows])
        entry = (first + rank.take(tally.rater.take(source))) << value_bits
        entry += tally.value.take(source)
        entry.sort()
        rater[held], value[held] = (entry >> value_bits) - first, entry & (2**value_bits - 1)
    return Tally(tally.k, start, rater, value, tally.count[order], scale=tally.scale)


def _answer_order(tally: Tally) -> Hashes:
    """Number the answers by how common they are, which is the same whatever they are called.

    Equally common answers of a scale are told apart by who gave them, and beside what.
    """
    shares = np.zeros(len(tally.scale))
    for rows, held in _pieces(tally.start):
        weight = np.repeat(tally.count[rows] / tally.size[rows], tally.size[rows])
        shares += np.bincount(tally.value[held], weight, len(shares))
    shares = (shares / tally.n).round(12)
    colour: Hashes = np.zeros(len(shares), np.uint64)
    if len(shares) > 2 and len(set(shares[shares > 0])) < np.count_nonzero(shares):
        colour = np.unique(shares, return_inverse=True)[1].astype(np.uint64)
        if tally.scale.ordinal:
            from_middle = np.abs(2 * np.arange(len(shares)) - len(shares) + 1)
            colour = _mix(colour) + from_middle.astype(np.uint64)
        of_rater: Hashes = np.zeros(tally.k, np.uint64)
        for _ in range(_ANSWER_REFINEMENTS):
            rating = _mix(_mix(colour)[tally.value] + of_rater[tally.rater])
            company = tally.by_pattern(rating, np.uint64) + tally.count.astype(np.uint64)
            rating = _mix(_mix(company)[tally.pattern] + rating)
            np.add.at(colour, tally.value, rating)
            np.add.at(of_rater, tally.rater, rating)
    return np.argsort(np.lexsort((colour, -shares))).astype(np.uint64)


def _rater_order(tally: Tally, answer: Hashes, priority: Ints) -> Ints:
    """Order raters by colour refinement: by what they said, then by whom they said it beside.

    `priority` orders those whom the ratings cannot tell apart.
    """
    own = _mix(_mix(tally.count.astype(np.uint64)) + tally.size.astype(np.uint64))
    colour: Hashes = np.zeros(tally.k, np.uint64)
    colours = 1
    for _ in range(_MOST_REFINEMENTS):
        company = own + _summed(tally, _mix(colour[:, None] + answer))
        colour = _mix(colour)
        for rows, held in _pieces(tally.start):
            beside = np.repeat(company[rows], tally.size[rows]) + answer.take(tally.value[held])
            np.add.at(colour, tally.rater[held], _mix(beside))
        if len(set(colour.tolist())) == tally.k:
            break
        shades, sharing = np.unique(colour, return_counts=True)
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
