"""Which columns of a wide table are raters. What might be one is asked about, never dropped."""

from collections import Counter
from collections.abc import Sequence

from grasscard.reading import labels
from grasscard.reading.cells import quoted_list
from grasscard.reading.names import Role, like_a_rater, like_a_subject, role, series
from grasscard.reading.options import Options, UnsettledError
from grasscard.reading.table import Source
from grasscard.tally import BLANK, NO


def spelled(table: Source, column: int, options: Options) -> Counter[str]:
    """A column's labels by key, without those that are or may be blanks."""
    given = labels.declared(options)
    counts: Counter[str] = Counter()
    for text, count in table.profile(column).common.items():
        if given.get(labels.key(text), BLANK if labels.may_be_blank(text) else NO) != BLANK:
            counts[labels.key(text)] += count
    return counts


def known_words(options: Options) -> set[str]:
    return {*labels.STANDARD, *labels.declared(options)}


def only_labels(table: Source, column: int, options: Options) -> bool:
    """Whether the column holds known labels and nothing else."""
    words = spelled(table, column, options)
    return bool(words) and words.keys() <= known_words(options)


def rating_columns(
    table: Source, candidates: Sequence[int], options: Options, variety: int = 4
) -> list[int]:
    """The columns that hold ratings, slips and all.

    A study's own labels show by being shared among columns of at most `variety` values.
    """
    words = {j: spelled(table, j, options) for j in candidates}
    given = {word for word, value in labels.declared(options).items() if value != BLANK}
    narrow = [own for own in words.values() if len(own) <= variety]
    shared = {word for word, n in Counter(w for own in narrow for w in own).items() if n > 1}
    beside = {w for own in words.values() if len(own) <= 12 and given & own.keys() for w in own}
    known = known_words(options) | shared | (beside if labels.REST in options.negative else set())

    def is_rated(j: int) -> bool:
        own = words[j]
        if not own:
            return any(labels.key(text) in ("-", "none") for text in table.profile(j).common)
        hits = sum(count for word, count in own.items() if word in known)
        if j == 0 and len(own) == own.total() > 2 and own.keys() - known:
            return False  # ids, even if they run 0, 1, 2
        if 2 * hits >= own.total() or (hits and len(own) <= 3):
            return True
        repeats = len(own) <= 12 and len(own) < own.total()
        named = role(table.names[j]) is None and like_a_rater(table.names[j])
        return named and (repeats or (j > 0 and series(table.names[j]) is not None))

    return [j for j in candidates if is_rated(j)]


def picked(table: Source, free: Sequence[int], options: Options) -> list[int]:
    """The columns that --columns names, in the table's order.

    A glob passes over columns named like a truth or a note, unless it fits nothing else.
    """
    chosen: set[int] = set()
    for pattern in table.split(options.columns):
        matches = sorted(set(table.matching(pattern)).intersection(free))
        plain = [j for j in matches if role(table.names[j]) in (None, Role.RATER)]
        chosen.update(plain or matches or [table.find(pattern, "columns")])
    return sorted(chosen)


def check_raters(table: Source, raters: Sequence[int], options: Options) -> None:
    """Ask about a yes/no column that is unlike the raters beside it."""
    names = [table.names[j] for j in raters]
    stems = Counter(filter(None, map(series, names)))
    families = [
        frozenset(labels.FAMILY.get(word) for word in spelled(table, j, options)) for j in raters
    ]
    usual, sharing = Counter(families).most_common(1)[0]
    in_series = 2 * max(stems.values(), default=0) > len(names)
    one_wording = sharing >= max(2, 2 * len(names) / 3) and None not in usual
    odd = [
        name or f"column {j + 1}"
        for j, name, family in zip(raters, names, families, strict=True)
        if role(name) is Role.SERIAL
        or (
            not like_a_rater(name)
            and only_labels(table, j, options)
            and (in_series or (one_wording and not family & usual))
        )
    ]
    if odd:
        raise UnsettledError(
            f"Is {quoted_list(odd)} a rater? It holds yes and no, but is not named or filled in "
            f"like the others{table.inside}. Name the raters' columns with --columns.",
            "columns",
            filter(None, names),
        )


def check_orientation(
    table: Source, raters: Sequence[int], who: Sequence[int], subject: Sequence[int]
) -> None:
    """Ask for --transpose where the headers say that raters are in rows."""
    names = [table.names[j] for j in raters]
    lead = subject[0] if subject else None
    if lead is not None and role(table.names[lead]) is Role.SUBJECT:
        if table.profile(lead).distinct > 1:
            return
    if 2 * sum((like_a_rater(n) and not n[-1:].isdigit()) or bool(series(n)) for n in names) > len(
        names
    ):
        return
    evidence = None
    if 2 * sum(map(like_a_subject, names)) > len(names):
        evidence = f"the columns are named like subjects ({quoted_list(names, 3)})"
    elif heads := [j for j in who if table.profile(j).unique and j < raters[0]]:
        evidence = f"each row has its own {quoted_list([table.names[heads[0]]])}"
    elif lead is not None and role(table.names[lead]) is not Role.ID:
        rows = list(table.profile(lead).common)
        if 2 * sum(series(row) not in (None, "r") for row in rows) >= len(rows):
            evidence = f"the rows are named like raters ({quoted_list(rows, 3)})"
    if evidence:
        raise UnsettledError(
            f"The raters seem to be in rows{table.inside}: {evidence}. Pass --transpose if they "
            "are, or --no-transpose if each column is a rater.",
            "transpose",
        )
