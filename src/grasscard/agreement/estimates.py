"""The six agreement coefficients with 95% intervals that do not rest on the reference model."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from grasscard.agreement.definitions import COEFFICIENTS, Coefficient, specific_agreement
from grasscard.agreement.draws import cell_weights
from grasscard.arrays import Floats, Interval
from grasscard.progress import batches
from grasscard.randomness import stream
from grasscard.reading import as_ratings
from grasscard.reference.model import disagreement
from grasscard.results import Note, Result, plain
from grasscard.tally import Tally

if TYPE_CHECKING:
    import pandas as pd

    from grasscard.views.blocks import Block

_DRAWS = 3000
_FEWEST_DRAWS = 1000
_WORK = 10**7  # draws x cells


class Estimate(NamedTuple):
    observed: float | None
    ci: Interval | None

    def to_dict(self) -> dict[str, Any]:
        return dict(plain(self._asdict()))


@dataclass(frozen=True, repr=False)
class Coefficients(Result, Mapping[str, Estimate]):
    """A mapping of each coefficient's name to its `(observed, ci)`."""

    _estimates: Mapping[str, Estimate]
    k: int
    positive_agreement: float | None
    negative_agreement: float | None
    notes: tuple[Note, ...]

    def __getitem__(self, name: str) -> Estimate:
        return self._estimates[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._estimates)

    def __len__(self) -> int:
        return len(self._estimates)

    def to_dict(self) -> dict[str, Any]:
        return dict(plain(self._estimates))

    def to_frame(self) -> "pd.DataFrame":
        from grasscard.views.frames import keyed_frame

        return keyed_frame("metric", self.to_dict())

    def _blocks(self) -> "list[Block]":
        from grasscard.views.parts import coefficients_blocks

        return coefficients_blocks(self)


def coefficients(ratings: Any, *, seed: int = 0) -> Coefficients:
    """PABAK, both AC1s, Fleiss' and Cohen's kappa and Krippendorff's alpha, with 95% intervals.

    >>> observed, ci = coefficients([[1, 1], [0, 0], [0, 1], [0, 0]])["pabak"]
    >>> observed
    0.5
    """
    read = as_ratings(ratings)
    tally = read._tally
    found = estimates(tally, COEFFICIENTS, seed)
    notes = (*read._notes, *undefined_notes(tally, found))
    return Coefficients(found, tally.k, *specific_agreement(tally), notes)


def undefined_notes(tally: Tally, found: Mapping[str, Estimate]) -> list[Note]:
    """Why a coefficient has no value."""
    missing = [name for name, estimate in found.items() if estimate.observed is None]
    nameless = [name for name in missing if tally.anonymous and COEFFICIENTS[name].needs_raters]
    causes = {"no_rater_names": nameless, "undefined": [m for m in missing if m not in nameless]}
    return [Note(code, {"metrics": names, "k": tally.k}) for code, names in causes.items() if names]


def estimates(tally: Tally, names: Iterable[str], seed: int) -> dict[str, Estimate]:
    size, yes, subjects = tally.cells
    d, share = disagreement(size, yes), yes / size
    terms = np.column_stack([d, share, d * size, yes, size])
    rng = stream(seed, "coefficients")
    draws = min(max(_WORK // len(size), _FEWEST_DRAWS), _DRAWS)

    def drawn(split_prior: float) -> Floats:
        sizes = batches("Coefficient intervals", draws, 2 * 10**6 // len(size))
        return np.vstack([cell_weights(tally.cells, rng, n, split_prior) @ terms for n in sizes]).T

    # With a handful of split subjects, one prior for both limits covers only 90% at some designs.
    # So each limit takes a quarter of a subject more, or less, on its own cautious side.
    sets = (subjects @ terms / tally.n, drawn(0.75), drawn(0.25))
    return {name: _estimate(COEFFICIENTS[name], tally, *sets) for name in names}


def _estimate(
    coefficient: Coefficient, tally: Tally, seen: Floats, for_low: Floats, for_high: Floats
) -> Estimate:
    """The pooled form's interval, moved to the coefficient's own value."""
    observed = coefficient.value(tally)
    if observed is None:
        return Estimate(None, None)

    def pooled(means: Floats) -> Any:
        d, pi_hat = means[2:4] / means[4] if coefficient.weighs_ratings else means[:2]
        return coefficient.curve(d, pi_hat, tally.design.ratings)

    def arm(means: Floats, side: int) -> float:
        # With many raters the prior drags the draws off the observed value, and would cut an arm
        # short. So an arm is never shorter than it is from the middle of the draws.
        values = np.sort(side * pooled(means))
        start = min(side * pooled(seen), values[len(values) // 2])
        return float(values[-round(0.025 * len(values))] - start)

    low, high = observed - arm(for_low, -1), observed + arm(for_high, 1)
    return Estimate(observed, (max(low, min(observed, -1.0)), min(high, 1.0)))
