"""Which columns hold ratings. One with a slip in it still does, so that the slip is named."""

from collections import Counter
from collections.abc import Mapping, Sequence

from grasscard.core.tally import BLANK, NO
from grasscard.io import labels
from grasscard.io.names import Role, like_a_rater, plain_series, role
from grasscard.io.options import Options
from grasscard.io.table import Source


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
        spoken = sum(n for word, n in own.items() if word in known and word.isalpha())
        if 2 * hits >= own.total() or 5 * spoken >= own.total() or (hits and len(own) <= 3):
            return True
        repeats = len(own) <= 12 and len(own) < own.total()
        named = role(table.names[j]) is None and like_a_rater(table.names[j])
        return named and (repeats or (j > 0 and plain_series(table.names[j]) is not None))

    return [j for j in candidates if is_rated(j)]


def picked(
    table: Source, roles: Mapping[int, Role | None], options: Options
) -> tuple[list[int], list[int]]:
    """The columns that --columns names, in the table's order, and those that it passes over.

    A glob passes over columns named like a truth or a note, unless it fits nothing else.
    """
    chosen: set[int] = set()
    fitting: set[int] = set()
    for pattern in table.split(options.columns):
        matches = [j for j in table.matching(pattern) if j in roles]
        plain = [j for j in matches if roles[j] in (None, Role.RATER)]
        chosen.update(plain or matches or [table.find(pattern, "columns")])
        fitting.update(matches)
    return sorted(chosen), sorted(fitting - chosen)


def varies(table: Source, column: int, within: Sequence[int], options: Options) -> bool:
    """Whether a column of a few labels has two of them for one value of `within`."""
    numbers = {word: i for i, word in enumerate(spelled(table, column, options), 1)}
    texts = {text: numbers.get(labels.key(text), 0) for text in table.profile(column).common}
    return len(numbers) > 1 and table.varies(column, texts, within)


def shares_labels(table: Source, column: int, options: Options) -> bool:
    """Whether most of a column's values are those of the next few columns too."""
    own = spelled(table, column, options)
    others = range(column + 1, min(column + 6, len(table.names)))
    shared = {word for j in others for word in spelled(table, j, options)} | known_words(options)
    return 2 * sum(own[word] for word in shared) > own.total()
