"""Planning: power against brute force, and planned studies put through `grass_report`.

Run as `python -m validation.planning [SCALE]`.
"""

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
    return f"{_against_simulation(studies)}\n\n{_through_the_card(cards)}"


def _against_simulation(studies):
    found = [(design, *row) for design in DESIGNS for row in comparisons(design, studies)]
    misses = [abs(planned - simulated) for *_, planned, simulated in found]
    (q, prevalence, k, n), metric, aim, value, planned, simulated = found[np.argmax(misses)]
    return (
        f"In {len(found):,} comparisons with {studies:,} simulated studies each, the planned "
        f"power is off by {np.mean(misses):.4f} on average. The worst is {metric} with {aim} "
        f"{value:g}, at quality {q}, prevalence {prevalence}, {k} raters and {n} subjects: "
        f"{planned:.3f} planned, {simulated:.3f} simulated."
    )


def _through_the_card(cards):
    plans = [gc.grass_power(**given) for given in PLANS]
    shares = [[p.achieved_power, *np.mean(list(outcomes(p, cards)), axis=0)] for p in plans]
    promised, met, printed = np.mean(shares, axis=0)
    return (
        f"{len(plans)} plans, each run as {cards:,} simulated studies through `grass_report`, "
        f"promised a power of {promised:.3f} and met {met:.3f}. Less the cards that withhold their "
        f"band as divergent, that is {printed:.3f}."
    )
