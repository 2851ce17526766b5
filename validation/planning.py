"""Planning: power against brute force, and planned studies put through `grass_report`.

Run as `python -m validation.planning [SCALE]`.
"""

import sys

import numpy as np

import grasscard as gc
from validation.planning_simulation import Simulated

METRICS = ("pabak", "mean_ac1", "gwet_ac1", "fleiss_kappa", "cohen_kappa", "krippendorff_a", "icc")
AIMS = ("q0", "target", "width")
STUDIES, CARDS = 30_000, 300
DESIGNS = [  # quality, prevalence, raters, subjects
    (0.97, 0.03, 2, 20),
    (0.90, 0.30, 2, 20),
    (0.72, 0.50, 2, 30),
    (0.95, 0.03, 2, 200),
    (0.97, 0.03, 3, 20),
    (0.90, 0.10, 3, 20),
    (0.95, 0.03, 3, 100),
    (0.97, 0.03, 4, 20),
    (0.95, 0.03, 5, 20),
    (0.85, 0.30, 5, 100),
    (0.95, 0.03, 8, 20),
    (0.98, 0.30, 25, 20),
]
PLANS = [
    {"metric": "pabak", "q0": 0.8, "q": 0.9, "prevalence": 0.3, "k": 2, "power": 0.8},
    {"metric": "pabak", "q0": 0.8, "q": 0.9, "prevalence": 0.03, "k": 3, "power": 0.8},
    {"metric": "pabak", "width": 0.08, "q": 0.9, "prevalence": 0.3, "k": 6, "power": 0.9},
    {"metric": "mean_ac1", "width": 0.1, "q": 0.95, "prevalence": 0.03, "k": 2, "power": 0.8},
    {"metric": "fleiss_kappa", "target": 0.45, "q": 0.97, "pi_hat": 0.1, "k": 3, "power": 0.9},
    {"metric": "icc", "q0": 0.85, "q": 0.9, "prevalence": 0.3, "k": 5, "power": 0.8},
]


def comparisons(design, studies, metrics=METRICS):
    """(metric, aim, value, planned, simulated), at round values over which the power falls."""
    simulated = Simulated(*design, studies)
    given = dict(zip(("q", "prevalence", "k", "n"), design, strict=True))
    for metric in metrics:
        low, high = simulated.bands(metric).T
        seen = {"q0": (low, 3), "target": (simulated.values(metric), 2), "width": (high - low, 3)}
        for aim, (values, digits) in seen.items():
            spread = np.nanquantile(values, [0.1, 0.3, 0.5, 0.7, 0.9]).round(digits)
            for value in np.unique(spread[spread > 0]).tolist():
                planned = gc.grass_power(metric, **{aim: value}, **given).power
                yield metric, aim, value, planned, simulated.power(metric, aim, value)


def outcomes(plan, cards):
    """For simulated studies of the plan's design: if each met the aim, and if its card shows it."""
    for seed in range(cards):
        panel = gc.simulate_panel(
            n=plan.n, k=plan.k, se=plan.q, prevalence=plan.prevalence, seed=seed + 1000 * plan.n
        )
        card = gc.grass_report(panel, metric=plan.metric)
        row = card.coefficients[plan.metric]
        if plan.aim == "target":
            met = row.observed is not None and row.observed >= plan.target
            yield met, met
            continue
        band = row.band or card.coefficients["pabak"].band
        met = bool(card.chance_check.beaten and band) and (
            band.low > plan.q0 if plan.aim == "q0" else band.high - band.low <= plan.width
        )
        yield met, met and card.band is not None


def run(scale: float = 1.0) -> str:
    studies, cards = max(round(STUDIES * scale), 300), max(round(CARDS * scale), 10)
    return "\n\n".join([*_against_simulation(studies), *_through_the_card(cards)])


def _against_simulation(studies):
    found = [(design, *row) for design in DESIGNS for row in comparisons(design, studies)]

    def miss(row):
        return abs(row[4] - row[5])

    def largest(place, key):
        own = [row for row in found if row[place] == key]
        return [f"{max(miss(row) for row in own if row[2] == aim):.3f}" for aim in AIMS]

    (q, prevalence, k, n), metric, aim, value, planned, simulated = max(found, key=miss)
    yield (
        f"`grass_power` against {studies:,} simulated studies of each design (standard error up to "
        f"{0.5 / studies**0.5:.3f}; about twice that for the ICC's bands with five or more raters, "
        "which are read in part of the studies). Each coefficient and aim is tried at up to five "
        f"round values, {len(found):,} comparisons in all, and the tables give the largest "
        "difference in power. The limit is 0.015."
    )
    yield _table(
        ["quality", "prevalence", "raters", "subjects", *AIMS],
        [[*design, *largest(0, design)] for design in DESIGNS],
    )
    yield _table(["metric", *AIMS], [[metric, *largest(1, metric)] for metric in METRICS])
    yield (
        f"The mean difference is {np.mean([miss(row) for row in found]):.4f}. Over the limit: "
        f"{sum(miss(row) > 0.015 for row in found)}. The worst cell is {metric} "
        f"with {aim} {value:g}, at quality {q}, prevalence {prevalence}, {k} raters and {n} "
        f"subjects: {planned:.3f} planned, {simulated:.3f} simulated."
    )


def _through_the_card(cards):
    rows, shares = [], []
    for given in PLANS:
        plan = gc.grass_power(**given)
        shares.append([plan.achieved_power, *np.mean(list(outcomes(plan, cards)), axis=0)])
        design = [plan.q, f"{plan.prevalence:.2f}", plan.k, plan.n, plan.power]
        rows.append([plan.metric, f"{plan.aim} {given[plan.aim]}", *design])
    rows.append(["all", *[""] * 6])
    shares.append(np.mean(shares, axis=0))
    yield (
        f"Each plan below is solved for its subjects, and {cards:,} simulated studies of that size "
        f"go through `grass_report` (standard error about {0.4 / cards**0.5:.3f} a plan, and "
        f"{0.4 / (cards * len(PLANS)) ** 0.5:.3f} for all). The last column leaves out the studies "
        "whose band is not printed because the card calls the raters divergent."
    )
    design = ["metric", "aim", "quality", "prevalence", "raters", "subjects"]
    yield _table(
        [*design, "asked", "promised", "met", "met and printed"],
        [[*row, *(f"{x:.3f}" for x in share)] for row, share in zip(rows, shares, strict=True)],
    )


def _table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


if __name__ == "__main__":
    print(run(*map(float, sys.argv[1:])))
