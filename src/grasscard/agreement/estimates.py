"""The six agreement coefficients with 95% intervals that do not rest on the reference model."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from grasscard.agreement.definitions import COEFFICIENTS, Coefficient, specific_agreement
from grasscard.agreement.intervals import draws
from grasscard.arrays import Interval
from grasscard.intake import usable_ratings
from grasscard.results import Note, Result, plain
from grasscard.tally import Tally

if TYPE_CHECKING:
    import pandas as pd

    from grasscard.views.blocks import Block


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
    read = usable_ratings(ratings)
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
    drawn = draws(tally, seed)

    def estimate(coefficient: Coefficient) -> Estimate:
        value = coefficient.value(tally)
        return Estimate(value, None if value is None else drawn.interval(coefficient, value))

    return {name: estimate(COEFFICIENTS[name]) for name in names}
