"""Real studies with true labels: the band, the accuracy range and the real accuracy."""

from pathlib import Path

import grasscard as gc
from grasscard.views.numbers import UNKNOWN, band_text, decimal, outer
from validation.grid import table

# Studies that hold their true labels in a column. Any NAME.csv beside a NAME.gold.csv is read too.
_IN_A_COLUMN = {
    "judges/llmbar_prompts": {"columns": "Vanilla*,CoT*,Metrics*", "gold": "gold", "positive": 1},
    "readers/mitotic": {"by": "modality", "subject": "cell", "gold": "truth"},
    "readers/vandyke": {
        "by": "treatment",
        "subject": "case",
        "rater": "reader",
        "rating": "rating",
        "positive": ">=3",
        "gold": "truth",
    },
}


def _cards(folder: Path) -> dict[str, gc.Card]:
    cards = {}
    for gold in sorted(folder.rglob("*.gold.csv")):
        name = gold.name.removesuffix(".gold.csv")
        path = gold.with_name(f"{name}.csv")
        try:
            cards[name] = gc.grass_report(path, gold=gold, bootstrap=0)
        except gc.InputError:  # its numbers are codes
            cards[name] = gc.grass_report(path, gold=gold, scale="nominal")
    for study, options in _IN_A_COLUMN.items():
        path = folder / f"{study}.csv"
        if path.exists() and "by" in options:
            each = gc.grass_report_by(path, bootstrap=0, **options)
            cards |= {f"{path.stem}, {group}": card for group, card in each.items()}
        elif path.exists():
            cards[path.stem] = gc.grass_report(path, bootstrap=0, **options)
    return cards


def readings(folder: Path) -> str:
    rows, in_range, in_band = [], [], []
    for name, card in _cards(folder).items():
        bounds, real, band = (
            card.accuracy_range,
            card.gold.accuracy,
            card.coefficients["pabak"].band,
        )
        in_range.append(bounds.low <= real <= bounds.high)
        if band:
            in_band.append(band.low <= real <= band.high)
        design = f"{card.sample.k} x {card.sample.n:,}, {len(card.scale)}"
        held = "-".join(outer((bounds.low, bounds.high)))
        rows.append(
            [
                name,
                design,
                band_text(band),
                held,
                decimal(real),
                UNKNOWN if in_range[-1] else "missed",
            ]
        )
    header = [
        "Study",
        "Raters x subjects, answers",
        "Band",
        "Range",
        "Real accuracy",
        "Range missed",
    ]
    return (
        f"{table(header, rows)}\n\nThe range holds the real accuracy in {sum(in_range)} of "
        f"{len(in_range)}, and the band in {sum(in_band)} of {len(in_band)}."
    )
