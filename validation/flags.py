"""How often do the checks cry wolf, and how often do they find a rater who differs?"""

from dataclasses import dataclass

import numpy as np

import grasscard as gc
from grasscard.checks.screening import chance_beaten
from validation.grid import Cell, cells, joined, measure_all, survey, table


def equal_trial(cell: Cell, rng: np.random.Generator) -> dict[str, float]:
    card = gc.grass_report(cell.draw(rng), bootstrap=0, seed=int(rng.integers(2**31)))
    where = "hard subjects" if "hard" in cell.condition else "reference model"
    found = {
        f"Equal raters flagged: {where}": card.flag != "aligned",
        f"Equal raters divergent: {where}": card.flag == "divergent",
    }
    missed = card.band is not None and not card.band.low <= cell.true_quality <= card.band.high
    found[f"A printed band misses: {where}"] = missed
    if "hard" not in cell.condition:
        found["Hard subjects found where there are none"] = card.dispersion > 1
        if card.linked_raters is not None:
            found["Linked raters found where there are none"] = bool(card.linked_raters)
    return found


def noise_trial(cell: Cell, rng: np.random.Generator) -> dict[str, float]:
    """Raters who detect nothing, each at a rate of their own."""
    rates = cell.prevalence * np.linspace(0.5, 1.5, cell.k)
    calls = np.where(np.isnan(cell.draw(rng)), np.nan, rng.random((cell.n, cell.k)) < rates)
    ratings, seed = gc.read_ratings(calls), int(rng.integers(2**31))
    return {"Chance check passes noise": chance_beaten(ratings.tally, seed)}


@dataclass(frozen=True)
class OddRater:
    """Raters of quality 0.9, of whom the last is odd."""

    kind: str
    k: int
    n: int
    prevalence: float


ODD = {  # sensitivity and specificity
    "coin flips": (0.5, 0.5),
    "reverse-coded": (0.1, 0.1),
    "weak (0.75)": (0.75, 0.75),
    "biased (Sp 0.7)": (0.9, 0.7),
    "copies another": (0.9, 0.9),
}


def odd_trial(odd: OddRater, rng: np.random.Generator) -> dict[str, float]:
    se, sp = ([0.9] * (odd.k - 1) + [last] for last in ODD[odd.kind])
    seed = int(rng.integers(2**31))
    calls = gc.simulate_panel(n=odd.n, se=se, sp=sp, prevalence=odd.prevalence, seed=seed)
    if odd.kind == "copies another":
        calls[:, -1] = calls[:, 0]
    card = gc.grass_report(calls, bootstrap=0, seed=seed)
    return {
        "delta": card.delta.flag == "divergent",
        "card": card.flag == "divergent",
        "named": f"R{odd.k}" in card.rater_check.stand_out,
        "linked": bool(card.linked_raters),
    }


def false_flags(scale: float) -> str:
    guessing = cells(68, lambda c: c.q == 0.6 and "hard" not in c.condition)
    return joined(
        survey(equal_trial, cells(102), round(50 * scale), lambda _: False),
        survey(noise_trial, guessing, round(50 * scale), lambda _: False),
    )


def power(scale: float) -> str:
    large, small = (
        measure_all(odd_trial, [OddRater(kind, 5, n, 0.5) for kind in ODD], round(200 * scale))
        for n in (200, 50)
    )
    rows = [
        [kind, *(f"{many[name][0]:.0%} ({few[name][0]:.0%})" for name in many)]
        for kind, many, few in zip(ODD, large, small, strict=True)
    ]
    header = ["The odd rater", "delta_hat divergent", "Card divergent", "Named", "Linked group"]
    return table(header, rows)
