"""The panel's subjects, told apart by what the candidates said of them."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from grasscard.checks.gold.strata import calls_of
from grasscard.core.arrays import Ints
from grasscard.core.counting import of_raters, with_clusters
from grasscard.core.tally import BLANK, Tally, spans


def beside_candidates(
    joint: Tally, members: Collection[str], candidates: Collection[str]
) -> tuple[Tally, dict[str, Ints]]:
    """The members' tally with a row for each of the `joint` patterns, and each candidate's calls.

    So a pattern may repeat, which true labels can bear and most other statistics cannot.
    """
    counted = of_raters(joint, np.isin(joint.names, list(members)))
    assert counted and joint.gold is not None  # noqa: PT018
    panel, kept = counted.tally, np.flatnonzero(counted.pattern >= 0)
    kept = kept[np.argsort(counted.pattern[kept], kind="stable")]
    size = panel.size[counted.pattern[kept]]
    held = spans(panel.start[counted.pattern[kept]], size)
    tally = replace(
        panel,
        start=np.append(0, np.cumsum(size)),
        rater=panel.rater[held],
        value=panel.value[held],
        count=joint.count[kept],
        gold=joint.gold[kept],
    )
    if cells := joint.clusters:
        row = np.full(len(joint.count), -1)
        row[kept] = np.arange(len(kept))
        truth = np.where(cells.truth == len(joint.scale), BLANK, cells.truth)
        tally = with_clusters(tally, row[cells.pattern], cells.cluster, truth, cells.count)
    present = sorted(set(candidates) & set(joint.names))
    return tally, {name: calls_of(joint, joint.names.index(name))[kept] for name in present}
