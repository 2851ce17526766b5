"""The subjects to adjudicate, most uncertain first."""

from typing import Any

import numpy as np

from grasscard.checks.connected import yes_probability
from grasscard.core.arrays import Ints
from grasscard.core.errors import whole
from grasscard.core.tally import BLANK, MOST_SUBJECTS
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
    fitted = yes_probability(ratings.tally, seed) if len(ratings.raters) > 2 else None
    leaning = tally.share if fitted is None else np.where(np.isnan(fitted), tally.share, fitted)
    split = np.flatnonzero(tally.split)
    keys = [np.abs(x[split] - 0.5).round(12) for x in (tally.share, leaning)]
    patterns: Ints = split[np.lexsort(keys)]
    if ratings.index is None:
        patterns = patterns[:limit]
        columns: Columns = [("subjects", tally.count[patterns].tolist())]
    else:
        ids, patterns = ratings.index.find(patterns, limit)
        columns = [("subject", ids)]
    yes, no = tally.yes[patterns], (tally.size - tally.yes)[patterns]
    majority = np.select([yes > no, yes < no], ["yes", "no"], "tie")
    columns += [("yes", yes.tolist()), ("no", no.tolist()), ("vote", majority.tolist())]
    if fitted is not None:
        columns.append(("p_yes", [None if p != p else p for p in fitted[patterns].tolist()]))
    return _distinct(columns, _calls(ratings, patterns) if ratings.raters else [])


def _calls(ratings: Ratings, patterns: Ints) -> Columns:
    tally = ratings.tally
    if tally.k <= _MOST_COLUMNS or 4 * tally.design.ratings >= tally.n * tally.k:
        calls = tally.calls(patterns)
        table = np.where(calls == BLANK, np.array(None), calls)
        return list(ratings.tally.by_name(lambda j: table[:, j].tolist()).items())
    names, place = ratings.raters, np.argsort(ratings.tally.shown)[tally.rater].tolist()
    start, value = tally.start.tolist(), tally.value.tolist()

    def who(pattern: int, said: int) -> str:
        held = range(start[pattern], start[pattern + 1])
        return "; ".join(names[j] for j in sorted(place[i] for i in held if value[i] == said))

    return [
        (title, [who(pattern, said) for pattern in patterns.tolist()])
        for title, said in (("said_yes", 1), ("said_no", 0))
    ]


def _distinct(own: Columns, calls: Columns) -> Columns:
    """Raters keep their names, so one of our own titles gives way if a rater has it."""
    taken = {title for title, _ in calls}

    def free(title: str) -> str:
        return free(title + "_") if title in taken else title

    return [*((free(title), values) for title, values in own), *calls]
