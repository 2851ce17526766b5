"""From a scale to yes and no, or to fewer labels."""

import numpy as np

from grasscard.core.arrays import Bools, Ints
from grasscard.core.counting import Counted, carried, count_anonymous, count_long
from grasscard.core.scale import YES_NO, Scale
from grasscard.core.tally import Tally


def recoded(tally: Tally, becomes: Bools | Ints, scale: Scale = YES_NO) -> Counted:
    """The tally in which each category `becomes` a value of this scale, so True becomes yes.

    Its input subjects are the patterns.
    """
    answer = np.asarray(becomes, np.int8)
    if tally.anonymous:
        votes = tally.votes @ (answer[:, None] == np.arange(len(scale)))
        counted = count_anonymous(votes, tally.count, scale)
    else:
        column = np.argsort(tally.shown)[tally.rater]
        value, patterns = answer[tally.value], len(tally.count)
        counted = count_long(
            tally.pattern, column, value, patterns, tally.raters, tally.count, scale
        )
    assert counted, "every pattern keeps its ratings"
    return carried(tally, counted, answer)
