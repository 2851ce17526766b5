"""The six agreement coefficients with 95% intervals that do not rest on the reference model."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from grasscard.agreement.definitions import COEFFICIENTS, Coefficient
from grasscard.agreement.intervals import draws
from grasscard.core.arrays import Interval
from grasscard.core.codes import Code
from grasscard.core.results import Note, Tabular, plain
from grasscard.core.tally import Tally


class Estimate(NamedTuple):
    observed: float | None
    ci: Interval | None

    def to_dict(self) -> dict[str, Any]:
        return dict(plain(self._asdict()))


@dataclass(frozen=True, repr=False)
class Coefficients(Tabular, Mapping[str, Estimate]):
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


def undefined_notes(tally: Tally, found: Mapping[str, Estimate]) -> list[Note]:
    """Why a coefficient has no value."""
    missing = [name for name, estimate in found.items() if estimate.observed is None]
    nameless = [name for name in missing if tally.anonymous and COEFFICIENTS[name].needs_raters]
    causes: dict[Code, list[str]] = {
        "no_rater_names": nameless,
        "undefined": [m for m in missing if m not in nameless],
    }
    return [Note(code, {"metrics": names, "k": tally.k}) for code, names in causes.items() if names]


def estimates(tally: Tally, names: Iterable[str], seed: int) -> dict[str, Estimate]:
    drawn = draws(tally, seed)

    def estimate(coefficient: Coefficient) -> Estimate:
        value = coefficient.value(tally)
        return Estimate(value, None if value is None else drawn.interval(coefficient, value))

    return {name: estimate(COEFFICIENTS[name]) for name in names}
