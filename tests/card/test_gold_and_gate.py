import numpy as np
import pytest
from scipy import stats

import grasscard as gc
from tests.support import draw, panel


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


def test_gate_on_the_band():
    card = gc.grass_report(panel("symmetric"), min_quality=0.8)
    assert (card.meets(0.79), card.meets(0.8)) == (True, False)
    assert card.to_dict()["gate"] == {
        "min_quality": 0.8,
        "passed": False,
        "reason": "The lower end of the quality band is 0.79, below 0.8.",
    }


def test_gate_on_each_rater_when_a_test_says_divergent():
    card = gc.grass_report(panel("two_overcallers"))
    lowest = min(rater.accuracy_ci[0] for rater in card.per_rater.values())
    assert (card.meets(lowest), card.meets(lowest + 0.001)) == (True, False)
    assert card.coefficients["pabak"].band.low > 0.75
    assert all(name in card.gate_at(0.75).reason for name in ("R4", "R5"))
    assert not gc.grass_report(panel("two_overcallers"), bootstrap=0).meets(0.5)


def test_gate_on_the_floors_of_two_raters():
    card = gc.grass_report(gc.Ratings.from_table([[600, 2], [60, 340]]))
    floor = stats.binomtest(340, 400, alternative="greater").proportion_ci().low
    assert (card.meets(floor - 1e-6), card.meets(floor + 1e-6)) == (True, False)


def test_gate_on_gold_needs_no_chance_check():
    card = gc.grass_report(np.ones((100, 3)), gold=[1] * 100)
    assert not card.chance_check.beaten
    assert (card.meets(0.96), card.meets(0.97)) == (True, False)


def test_groups_keep_the_usable_and_gate_them_all():
    rng = np.random.default_rng(1)
    calls = np.vstack([draw(rng, 100, [q] * 3)[0] for q in (0.95, 0.82)] + [[1, np.nan, np.nan]])
    table = {
        "site": ["good"] * 100 + ["poor"] * 100 + ["lone"],
        **dict(zip("ABC", calls.T, strict=True)),
    }
    cards = gc.grass_report_by(table, by="site", min_quality=0.6)
    assert (list(cards), list(cards.errors)) == (["good", "poor"], ["lone"])
    assert cards["poor"].coefficients == gc.grass_report(calls[100:200]).coefficients
    assert all(card.gate.passed for card in cards.values())
    assert "no card for lone" in cards.gate.reason
    assert not cards.gate.passed
    assert "poor" in cards.gate_at(0.85).reason
    assert list(cards.to_dict()) == ["format", "version", "by", "cards", "errors", "gate"]
    assert cards.to_frame()["group"].tolist() == ["good"] * 4 + ["poor"] * 4
    assert set(cards.disputed()["group"]) == {"good", "poor"}
    assert "lone" in cards.summary()
