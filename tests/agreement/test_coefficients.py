import itertools
import json
import re

import numpy as np
import pytest

import grasscard as gc
from tests.support import DATA, EXPECTED, draw, panel

SIX = ["pabak", "mean_ac1", "gwet_ac1", "fleiss_kappa", "cohen_kappa", "krippendorff_a"]
TINY = json.loads((DATA / "files" / "tiny_panels.json").read_text())


@pytest.mark.parametrize("name", EXPECTED)
def test_reference_values(name):
    found = gc.coefficients(panel(name))
    assert list(found) == SIX
    for metric, (observed, (low, high)) in found.items():
        assert observed == pytest.approx(EXPECTED[name][metric], abs=1e-6)
        assert low < observed < high
    assert found.positive_agreement == pytest.approx(EXPECTED[name]["positive_agreement"], abs=1e-6)


@pytest.mark.parametrize("case", TINY, ids=lambda case: case["trap"])
def test_tiny_panels_give_their_values_and_a_whole_card(case):
    rows = [[None if c == "." else int(c) for c in word] for word in case["rows"].split()]
    calls = np.array(rows, float)
    found = gc.coefficients(calls)
    for metric in case.keys() & set(SIX):
        assert found[metric].observed == pytest.approx(case[metric], abs=1e-6)
        if case[metric] is None:
            assert any(metric in note.fields.get("metrics", ()) for note in found.notes)
        else:
            assert found[metric].ci[0] < found[metric].ci[1]
    card = gc.grass_report(calls)
    assert not re.search(r"\bnan\b", json.dumps(card.to_dict(), allow_nan=False) + card.summary())


@pytest.mark.parametrize(("k", "blanks"), [(4, 0.0), (5, 0.3), (120, 0.96)])
def test_mean_ac1_and_conger_follow_their_definitions(k, blanks):
    calls, _ = draw(np.random.default_rng(k), 150, np.linspace(0.6, 0.95, k), None, 0.3, blanks)
    calls = calls[(~np.isnan(calls)).sum(axis=1) > 1]
    calls = calls[:, ~np.isnan(calls).all(axis=0)]
    p = np.nanmean(calls, axis=1)
    m = p.mean() + np.nansum(calls - p[:, None], axis=0) / len(p)
    d, ac1 = [], []
    for row in calls:
        pairs = list(itertools.combinations(np.flatnonzero(~np.isnan(row)), 2))
        differ = np.array([row[a] != row[b] for a, b in pairs])
        rate = np.array([(m[a] + m[b]) / 2 for a, b in pairs])
        d.append(differ.mean())
        ac1.append((differ / (1 - 2 * rate * (1 - rate))).mean())
    chance = 2 * m.mean() * (1 - m.mean()) + 2 * m.var(ddof=1) / len(m)
    found = gc.coefficients(calls)
    assert found["mean_ac1"].observed == pytest.approx(1 - np.mean(ac1))
    assert found["cohen_kappa"].observed == pytest.approx(1 - np.mean(d) / chance)


def test_cohens_kappa_of_a_table_by_hand():
    # Agreement 0.70 against 0.5 * 0.6 + 0.5 * 0.4 by chance.
    found = gc.coefficients(gc.Ratings.from_table([[15, 10], [5, 20]]))
    assert found["cohen_kappa"].observed == pytest.approx(0.4)
    assert (found.positive_agreement, found.negative_agreement) == pytest.approx((40 / 55, 30 / 45))


@pytest.mark.parametrize(
    ("k", "n", "q", "prevalence"), [(2, 100, 0.9, 0.03), (30, 20, 0.6, 0.5), (25, 20, 0.9, 0.1)]
)
def test_intervals_cover_at_hard_designs(k, n, q, prevalence):
    rng = np.random.default_rng(0)
    d, rate = 2 * q * (1 - q), prevalence * q + (1 - prevalence) * (1 - q)
    chance = 2 * rate * (1 - rate)
    truth = {"pabak": 1 - 2 * d, "mean_ac1": 1 - d / (1 - chance), "fleiss_kappa": 1 - d / chance}
    studies = [gc.coefficients(draw(rng, n, [q] * k, None, prevalence)[0]) for _ in range(200)]
    for metric, value in truth.items():
        assert np.mean([s[metric].ci[0] <= value <= s[metric].ci[1] for s in studies]) >= 0.91
