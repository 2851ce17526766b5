"""Our reading of real studies, and implied quality beside accuracy against true labels."""

from pathlib import Path

import grasscard as gc
from grasscard.views.numbers import decimal, estimate
from validation.grid import table


def readings(folder: Path) -> str:
    """Every NAME.csv of `folder`, with NAME.gold.csv as its true labels where there is one."""
    rows, against_gold = [], []
    for path in sorted(folder.glob("*.csv")):
        if path.stem.endswith(".gold"):
            continue
        try:
            cards = {path.stem: gc.grass_report(path)}
        except gc.InputError:  # repeated ratings: read each rater against themselves
            each = gc.grass_report_by(path, occasion="replicate")
            cards = {f"{path.stem}, rater {rater}": card for rater, card in each.items()}
        for name, card in cards.items():
            linked = "; ".join(", ".join(group) for group in card.linked_raters or ())
            design = f"{card.sample.k} x {card.sample.n:,}"
            rows.append([name, design, card.delta.flag, card.flag, card.verdict, linked])
        if (gold := path.with_suffix(".gold.csv")).exists():
            against_gold.append([path.stem, *_beside_gold(gc.grass_report(path, gold=gold))])
    header = ["Study", "Raters x subjects", "delta_hat", "Card", "Verdict, without gold", "Linked"]
    gold_header = ["Study", "Implied quality", "True accuracy (95% CI)", "Mean error of a rater's"]
    gold_header[-1] += " estimated accuracy"
    gold_header += ["Raters' intervals that hold it", "Verdict, with gold"]
    return f"{table(header, rows)}\n\n{table(gold_header, against_gold)}"


def _beside_gold(card: gc.Card) -> list[str]:
    pairs = [(rater, card.gold.per_rater[name].accuracy) for name, rater in card.per_rater.items()]
    error = sum(abs(rater.accuracy - truth) for rater, truth in pairs) / len(pairs)
    held = sum(rater.accuracy_ci[0] <= truth <= rater.accuracy_ci[1] for rater, truth in pairs)
    return [
        decimal(card.coefficients["pabak"].q_hat),
        estimate(card.gold.accuracy, card.gold.accuracy_ci),
        decimal(error),
        f"{held} of {len(pairs)}",
        card.verdict,
    ]
