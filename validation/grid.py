"""The designs that the validation covers, and how a rate is measured over them."""

import itertools
import re
import zlib
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from scipy.special import ndtri

from grasscard.agreement.definitions import split
from grasscard.models.reference.model import quality

RATERS = (2, 3, 5, 10, 25, 50)
SUBJECTS = (10, 20, 50, 200, 1000, 100_000)
QUALITIES = (0.6, 0.75, 0.9, 0.97, 0.995)
PREVALENCES = (0.02, 0.1, 0.5)
CONDITIONS = ("plain", "blanks", "hard", "blanks and hard")
BLANK_SHARE, HARD_SHARE = 0.2, 0.3
MOST_RATINGS = 10**6


@dataclass(frozen=True)
class Cell:
    """Equal raters of quality `q`, who keep a quarter of their edge on a hard subject."""

    k: int
    n: int
    q: float
    prevalence: float
    condition: str = "plain"

    def __str__(self) -> str:
        return f"{self.k} x {self.n:,}, q {self.q}, prevalence {self.prevalence}, {self.condition}"

    @property
    def kinds(self) -> list[tuple[float, float]]:
        """(share of subjects, quality on them)."""
        if "hard" in self.condition:
            return [(1 - HARD_SHARE, self.q), (HARD_SHARE, 0.5 + (self.q - 0.5) / 4)]
        return [(1.0, self.q)]

    @property
    def accuracy(self) -> float:
        return sum(share * q for share, q in self.kinds)

    @property
    def disagreement(self) -> float:
        return sum(share * split(q) for share, q in self.kinds)

    @property
    def true_quality(self) -> float:
        """The quality that gives the panel's expected disagreement."""
        return float(quality(self.disagreement))

    def draw(self, rng: np.random.Generator) -> np.ndarray:
        """A simulated panel. The first subject has no blanks, so that there is always a study."""
        calls = self._right(rng) == (rng.random((self.n, 1)) < self.prevalence)
        if "blanks" not in self.condition:
            return calls
        calls = calls.astype(np.float32)
        calls[1:][rng.random((self.n - 1, self.k), np.float32) < BLANK_SHARE] = np.nan
        return calls

    def _right(self, rng: np.random.Generator) -> np.ndarray:
        shares, qualities = zip(*self.kinds, strict=True)
        luck = rng.random((self.n, self.k), np.float32)
        return luck < rng.choice(qualities, (self.n, 1), p=shares)


class Graded(Cell):
    """Difficulty on a normal scale, a third of the variance. Some subjects mislead everyone."""

    def __str__(self) -> str:
        return super().__str__().replace("plain", "graded").replace("blanks", "blanks and graded")

    def _right(self, rng: np.random.Generator) -> np.ndarray:
        luck = rng.normal(0, (2 / 3) ** 0.5, (self.n, self.k))
        return luck + rng.normal(0, (1 / 3) ** 0.5, (self.n, 1)) < ndtri(self.q)


def cells(count: int, keep: Callable[[Cell], bool] = lambda cell: True) -> list[Cell]:
    """A seeded part of the full grid, with the pairs of raters and subjects taken in turn."""
    rng = np.random.default_rng(0)
    by_size = []
    for k, n in itertools.product(RATERS, SUBJECTS):
        levels = itertools.product(QUALITIES, PREVALENCES, CONDITIONS)
        group = [cell for rest in levels if keep(cell := Cell(k, n, *rest))]
        if k * n <= MOST_RATINGS:
            by_size.append([group[i] for i in rng.permutation(len(group))])
    in_turn = itertools.chain.from_iterable(itertools.zip_longest(*by_size))
    return list(itertools.islice(filter(None, in_turn), count))


# A trial simulates one study and says, for each measure that applies to it, what happened.
Trial = Callable[[object, np.random.Generator], dict[str, float]]
Rates = dict[str, tuple[float, int]]


def measure(trial: Trial, cell: object, studies: int, round_: int = 0) -> Rates:
    """Each measure's mean over the studies to which it applied, and their number."""
    rng = np.random.default_rng([zlib.crc32(str(cell).encode()), round_])
    if isinstance(cell, Cell) and cell.k * cell.n >= 25_000 and not round_:
        studies //= 4
    seen: dict[str, list[float]] = {}
    for _ in range(studies):
        for name, outcome in trial(cell, rng).items():
            seen.setdefault(name, []).append(outcome)
    return {name: (float(np.mean(outcomes)), len(outcomes)) for name, outcomes in seen.items()}


def measure_all(trial: Trial, grid: Sequence[object], studies: int, round_: int = 0) -> list[Rates]:
    with ProcessPoolExecutor() as pool:
        jobs = [pool.submit(measure, trial, cell, studies, round_) for cell in grid]
        return [job.result() for job in jobs]


def survey(
    trial: Trial, grid: Sequence[Cell], studies: int, low_is_bad: Callable[[str], bool]
) -> str:
    """A table of each claim's mean over the grid, and its worst cell.

    Measures named "claim: figure" share their claim's row, which shows the worst of them.
    The worst of many noisy cells looks worse than it is. So each measure's two worst are run again
    on eight times as many fresh studies, and that figure is the one shown.
    """
    first = dict(zip(grid, measure_all(trial, grid, studies), strict=True))
    rates: dict[str, dict[Cell, float]] = {}
    for cell, found in first.items():
        for name, (rate, count) in found.items():
            if count >= studies // 10:
                rates.setdefault(name, {})[cell] = rate

    def straying(name: str, cell: Cell) -> float:
        """How far the cell lies on the bad side of the mean, in its own standard errors."""
        away = rates[name][cell] - np.mean(list(rates[name].values()))
        return (-away if low_is_bad(name) else away) * np.sqrt(first[cell][name][1])

    suspects = {name: sorted(rates[name], key=partial(straying, name))[-2:] for name in rates}
    again = list(dict.fromkeys(itertools.chain(*suspects.values())))
    second = dict(zip(again, measure_all(trial, again, 8 * studies, 1), strict=True))
    claims: dict[str, list[str]] = {}
    for name in sorted(rates):
        claims.setdefault(name.partition(": ")[0], []).append(name)
    rows = []
    for claim, names in claims.items():
        pick = min if low_is_bad(names[0]) else max
        pairs = [(name, cell) for name in names for cell in suspects[name]]
        name, cell = pick(pairs, key=lambda pair: second[pair[1]][pair[0]][0])
        rate, count = second[cell][name]
        error = 100 * np.sqrt(rate * (1 - rate) / count)
        mean = pick(np.mean(list(rates[own].values())) for own in names)
        where = f"{name.partition(': ')[2]}: {cell}".removeprefix(": ")
        rows.append([claim, f"{mean:.1%}", f"{rate:.1%} ± {error:.1f}", where])
    return table(["Claim", "Mean", "Worst", "Worst cell"], rows)


def table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def joined(first: str, second: str) -> str:
    """Two tables with the same header, as one."""
    return "\n".join([first, *second.splitlines()[2:]])


def publish(name: str, tables: str, page: Path | None) -> None:
    """Print a section's tables and, given a page, put them between its two marks there."""
    print(f"## {name}\n\n{tables}\n", flush=True)
    if page:
        before, _, after = re.split(f"<!-- /?{name} -->", page.read_text("utf-8"))
        page.write_text(f"{before}<!-- {name} -->\n{tables}\n<!-- /{name} -->{after}", "utf-8")
