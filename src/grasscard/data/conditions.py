"""`Conditions`: the ratings under each of several conditions, and how their subjects pair up."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from grasscard.core import counting
from grasscard.core.tally import Tally
from grasscard.data.ratings import Ratings


def paired_name(condition: int, rater: int) -> str:
    """What a condition's rater is called in the joint tally, by their places as shown."""
    return f"c{condition}r{rater}"


@dataclass(frozen=True, eq=False)
class Conditions:
    """Each condition's `ratings`, and one `joint` tally whose raters are (condition, rater) pairs.

    Without subjects' ids, the conditions are not `identified`, and share no subject.
    """

    ratings: Mapping[str, Ratings]
    joint: Tally
    identified: bool

    def within(self, condition: str, used: Ratings) -> counting.Counted:
        """The condition's own tally, of the raters `used`, and where each joint pattern lies in it.

        It has every true label that any condition gave its subjects.
        """
        place, read = list(self.ratings).index(condition), self.ratings[condition].tally
        wanted = set(used.tally.names)
        names = {
            paired_name(place, rank): read.names[j]
            for rank, j in enumerate(read.shown.tolist())
            if read.names[j] in wanted
        }
        named = replace(self.joint, names=tuple(names.get(n, n) for n in self.joint.names))
        own = counting.of_raters(named, np.array([name in names for name in self.joint.names]))
        assert own, "the condition has been counted once already"
        rank = {name: rank for rank, name in enumerate(names.values())}
        shown = np.argsort([rank[name] for name in own.tally.names])
        return own._replace(tally=replace(own.tally, anonymous=read.anonymous, shown=shown))
