"""From a scale to yes and no."""

import numpy as np

from grasscard.core.arrays import Bools
from grasscard.core.counting import Counted, carried, count_anonymous, count_long
from grasscard.core.tally import Tally


def recoded(tally: Tally, yes: Bools) -> Counted:
    """The tally in which the marked categories are yes. Its input subjects are the patterns."""
    answer = np.asarray(yes, np.int8)
    if tally.anonymous:
        said = tally.votes @ answer
        counted = count_anonymous(np.column_stack([tally.size - said, said]), tally.count)
    else:
        column = np.argsort(tally.shown)[tally.rater]
        value, patterns = answer[tally.value], len(tally.count)
        counted = count_long(tally.pattern, column, value, patterns, tally.raters, tally.count)
    assert counted, "every pattern keeps its ratings"
    return carried(tally, counted, answer)
