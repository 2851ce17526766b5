import numpy as np
import pytest
from scipy import stats

import grasscard as gc
from tests.support import EXPECTED, draw, having, panel


@pytest.mark.parametrize("name", having("majority"))
def test_majority_table(name):
    table = gc.pairwise_agreement(panel(name)).majority_frame()
    for column, values in EXPECTED[name]["majority"].items():
        assert table[column].tolist() == pytest.approx(values, abs=0.002)


@pytest.mark.parametrize(("k", "blanks"), [(4, 0.3), (80, 0.95)])
def test_each_pair_is_a_two_rater_study_of_its_shared_subjects(k, blanks):
    calls, _ = draw(np.random.default_rng(k), 120, [0.8] * k, blanks=blanks)
    result = gc.pairwise_agreement(calls)
    rated = (~np.isnan(calls)).astype(int)
    assert len(result.pairs) == np.count_nonzero(np.triu(rated.T @ rated, 1))
    for pair in result.pairs[:20]:
        two = calls[:, [int(pair.a[1:]) - 1, int(pair.b[1:]) - 1]]
        two = two[~np.isnan(two).any(axis=1)]
        assert (pair.n, pair.pabak) == pytest.approx(
            (len(two), 2 * np.mean(two[:, 0] == two[:, 1]) - 1)
        )
        alone = gc.position_on_surface(pair.pabak, pi_hat=0.5, k=2, n=pair.n)
        assert pair.percentile == pytest.approx(alone.percentile, abs=0.05)
    assert "minority is right" in str(result)


def test_a_card_keeps_the_pairs_that_share_most():
    calls, _ = draw(np.random.default_rng(0), 60, [0.9] * 50, blanks=0.5)
    card, every = gc.grass_report(calls, bootstrap=0), gc.pairwise_agreement(calls).pairs
    assert (len(card.pairwise), card.pairs_omitted) == (1000, 225)
    assert min(p.n for p in card.pairwise) >= max(p.n for p in set(every) - set(card.pairwise))


def test_two_rater_bounds_and_floors():
    card = gc.grass_report(panel("two_raters"))
    assert card.per_rater["R1"].se_bounds == pytest.approx((0.395, 1))
    assert card.per_rater["R1"].sp_bounds == pytest.approx((0.605, 1))
    card = gc.grass_report(gc.Ratings.from_table([[70, 4], [6, 20]]))
    first = card.per_rater["R1"]
    assert card.table == ((70, 4), (6, 20))
    assert (first.se_floor, first.sp_floor) == pytest.approx((20 / 24, 70 / 76))
    limit = stats.binomtest(20, 24, alternative="greater").proportion_ci().low
    assert first.se_floor_limit == pytest.approx(limit)
    assert gc.grass_report(gc.Ratings.from_table([[9, 9], [9, 9]])).per_rater["R1"].se_floor is None
