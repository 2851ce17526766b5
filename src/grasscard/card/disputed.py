"""The subjects to adjudicate, most uncertain first."""

from typing import Any

import numpy as np

from grasscard.agreement.accuracy import exact_agreement
from grasscard.checks.connected import yes_probability
from grasscard.core.arrays import Floats, Ints
from grasscard.core.errors import whole
from grasscard.core.tally import MOST_SUBJECTS, Tally
from grasscard.data.ratings import Ratings

_MOST_COLUMNS = 50  # raters, past which a sparse design lists names instead of a column each
MOST_LISTED = 10**6  # about the most rows that a spreadsheet opens

Columns = list[tuple[str, list[Any]]]


def disputed_count(ratings: Ratings) -> int:
    tally = ratings.tally
    return int(tally.count @ tally.split)


def disputed_columns(ratings: Ratings, seed: int, limit: int | None = None) -> Columns:
    """Named columns: the subject, the vote, the fitted probability of yes, and each call.

    Counted input has no subjects to name, so each row is a pattern with its number of subjects.
    """
    tally = ratings.tally
    limit = MOST_LISTED if limit is None else whole("limit", limit, 0, MOST_SUBJECTS)
    binary = tally.scale.binary
    fitted = yes_probability(tally, seed) if binary and len(ratings.raters) > 2 else None
    patterns = _most_uncertain_first(tally, fitted)
    if ratings.index is None:
        patterns = patterns[:limit]
        columns: Columns = [("subjects", tally.count[patterns].tolist())]
    else:
        ids, patterns = ratings.index.find(patterns, limit)
        columns = [("subject", ids)]
    votes, labels = tally.votes[patterns], np.array(tally.scale.labels)
    tied = (votes == votes.max(axis=1, keepdims=True)).sum(axis=1) > 1
    for c in (1, 0) if binary else range(len(labels)):
        columns.append((str(labels[c]) if binary else f"n_{labels[c]}", votes[:, c].tolist()))
    columns.append(("vote", np.where(tied, "tie", labels[votes.argmax(axis=1)]).tolist()))
    if fitted is not None:
        columns.append(("p_yes", [None if p != p else p for p in fitted[patterns].tolist()]))
    return _distinct(columns, _calls(ratings, patterns) if ratings.raters else [])


def _most_uncertain_first(tally: Tally, fitted: Floats | None) -> Ints:
    """The split patterns: grades widest apart first, and then the least clear answer."""
    keys = [exact_agreement(tally)]
    if fitted is not None:
        keys.append(np.abs(np.where(np.isnan(fitted), tally.share, fitted) - 0.5))
    if tally.scale.ordinal:
        score, first = tally.scale.scores[tally.value], tally.start[:-1]
        keys.append(np.minimum.reduceat(score, first) - np.maximum.reduceat(score, first))
    split = np.flatnonzero(tally.split)
    return split[np.lexsort([key[split].round(12) for key in keys])]


def _calls(ratings: Ratings, patterns: Ints) -> Columns:
    tally = ratings.tally
    if tally.k <= _MOST_COLUMNS or 4 * tally.design.ratings >= tally.n * tally.k:
        calls = tally.calls(patterns)
        said = (0, 1) if tally.scale.binary else tally.scale.labels
        table = np.array([*said, None], object)[calls]
        return list(ratings.tally.by_name(lambda j: table[:, j].tolist()).items())
    names, place = ratings.raters, np.argsort(ratings.tally.shown)[tally.rater].tolist()
    start, value = tally.start.tolist(), tally.value.tolist()

    def who(pattern: int, said: int) -> str:
        held = range(start[pattern], start[pattern + 1])
        return "; ".join(names[j] for j in sorted(place[i] for i in held if value[i] == said))

    return [
        (title, [who(pattern, said) for pattern in patterns.tolist()])
        for title, said in reversed([(f"said_{x}", c) for c, x in enumerate(tally.scale.labels)])
    ]


def _distinct(own: Columns, calls: Columns) -> Columns:
    """Raters keep their names, so one of our own titles gives way if a rater has it."""
    taken = {title for title, _ in calls}

    def free(title: str) -> str:
        return free(title + "_") if title in taken else title

    return [*((free(title), values) for title, values in own), *calls]
