import numpy as np
import pytest
from scipy import stats

import grasscard as gc
from tests.support import draw


def wilson(hits, of):
    return tuple(stats.binomtest(int(hits), int(of)).proportion_ci(method="wilson"))


def test_gold_figures_by_hand():
    calls, truth = draw(np.random.default_rng(0), 150, [0.9, 0.8, 0.7, 0.85], blanks=0.1)
    card = gc.grass_report(calls, gold=truth)
    used = np.flatnonzero((~np.isnan(calls)).sum(axis=1) > 1)
    known, truth = calls[used], truth[used]
    right = np.where(np.isnan(known), np.nan, known == truth[:, None])
    assert (card.gold.n, card.gold.accuracy) == pytest.approx(
        (len(used), np.nanmean(right, axis=1).mean())
    )
    of_yes = right[truth == 1, 2]
    assert card.gold.per_rater["R3"].se == pytest.approx(np.nanmean(of_yes))
    assert card.gold.per_rater["R3"].se_ci == pytest.approx(
        wilson(np.nansum(of_yes), np.isfinite(of_yes).sum())
    )
    vote = np.nanmean(right, axis=1)
    assert card.gold.majority_ties == (vote == 0.5).sum()
    assert card.gold.majority.accuracy == pytest.approx((vote > 0.5).sum() / (vote != 0.5).sum())
    assert card.coefficients == gc.grass_report(calls).coefficients


def test_panel_accuracy_counts_subjects_not_ratings():
    truth = np.arange(50) % 2
    calls = np.repeat(np.where(np.arange(50) < 40, truth, 1 - truth)[:, None], 8, axis=1)
    assert gc.grass_report(calls, gold=truth).gold.accuracy_ci == pytest.approx(wilson(40, 50))
