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

_DRAWS = 4000
_FEWEST_DRAWS = 1000
_WORK = 2 * 10**7  # draws x cells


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
    drawn = np.concatenate(
        [
            cell_weights(tally.cells, rng, batch) @ terms
            for batch in batches("Coefficient intervals", draws, 2 * 10**6 // len(size))
        ]
    )
    seen = subjects @ terms / tally.n
    return {name: _estimate(COEFFICIENTS[name], tally, seen, drawn.T) for name in names}


def _estimate(coefficient: Coefficient, tally: Tally, seen: Floats, drawn: Floats) -> Estimate:
    """The pooled form's interval, moved to the coefficient's own value."""
    observed = coefficient.value(tally)
    if observed is None:
        return Estimate(None, None)

    def pooled(means: Floats) -> Any:
        d, pi_hat = means[2:4] / means[4] if coefficient.weighs_ratings else means[:2]
        return coefficient.curve(d, pi_hat, tally.design.ratings)

    values = np.sort(pooled(drawn))
    cut = round(0.025 * len(values))
    low, high = values[[cut - 1, -cut]] - pooled(seen)
    if coefficient.name != "pabak" and tally.design.size[-1] > 3:
        # Few subjects of the rarer class skew these draws the wrong way: trust the longer arm.
        low, high = -max(-low, high), max(-low, high)
    return Estimate(
        observed,
        (
            min(max(observed + float(low), -1.0), observed),
            max(min(observed + float(high), 1.0), observed),
        ),
    )
