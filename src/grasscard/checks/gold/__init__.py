"""Raters against true labels: the only way to see a mistake that they all make.

`strata` finds out which subjects were picked for labelling, `sample` weights them and gives every
interval, `figures` says what is measured, and `differences` tests whether raters differ.
"""

from grasscard.checks.gold.figures import against_gold
from grasscard.checks.gold.records import AgainstGold, Detected, Difference, Gold, Share, Unlabelled
from grasscard.checks.gold.sample import labels_needed

__all__ = [
    "AgainstGold",
    "Detected",
    "Difference",
    "Gold",
    "Share",
    "Unlabelled",
    "against_gold",
    "labels_needed",
]
