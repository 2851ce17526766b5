import itertools

import numpy as np
import pytest

import grasscard as gc
from grasscard.core.counting import count_long
from grasscard.models.reference import delta_null
from tests.support import EXPECTED, draw, having, panel


@pytest.mark.parametrize("name", having("delta"))
def test_reference_values(name):
    found, expected = gc.check_asymmetry(panel(name)), EXPECTED[name]["delta"]
    assert found.delta_hat == pytest.approx(expected["delta_hat"], abs=1e-6)
    assert found.percentile == pytest.approx(expected["percentile"], abs=3)
    assert found.caution_cut == pytest.approx(expected["caution_cut"], rel=0.15)
    assert found.divergent_cut == pytest.approx(expected["divergent_cut"], rel=0.15)
    rank = expected["percentile"]
    assert found.flag == ("divergent" if rank >= 99 else "caution" if rank >= 95 else "aligned")
    assert found.flag in str(found)


def test_two_raters_have_no_delta():
    found = gc.check_asymmetry(panel("two_raters"))
    assert (found.flag, found.delta_hat, found.percentile) == ("not_applicable", None, None)


def test_ties_count_half():
    found = gc.check_asymmetry([[1, 1, 1], [0, 0, 0], [0, 0, 0]])
    assert (found.delta_hat, found.percentile, found.flag) == (0, 50, "aligned")


def test_a_clamped_ac1_is_left_out():
    found = gc.check_asymmetry(
        [[1, 1, 0]] * 6 + [[1, 1, 1]] * 2 + [[0, 0, 0]] * 1 + [[1, 0, 0]] * 3 + [[0, 0, 0]]
    )
    assert found.panel["mean_ac1"].clamped != found.panel["mean_ac1"].in_delta_hat


def test_thresholds_for_a_design():
    cuts = gc.delta_thresholds(k=5, n=200, q=0.8217, prevalence=0.273)
    assert (cuts.caution_cut, cuts.divergent_cut) == pytest.approx((0.0305, 0.046), rel=0.15)
    with pytest.raises(gc.InputError, match="raters"):
        gc.delta_thresholds(k=2, n=200, q=0.8, prevalence=0.3)


def plain_null(rated, q, prevalence, rng, draws):
    """delta_hat by its definition, on whole simulated panels with these blanks."""
    n, k = rated.shape
    y = ((rng.random((draws, n, k)) < q) == (rng.random((draws, n, 1)) < prevalence)) * rated
    size = rated.sum(axis=1)
    p = y.sum(axis=2) / size
    pi_hat = p.mean(axis=1)
    m = pi_hat[:, None] + ((y - p[:, :, None]) * rated).sum(axis=1) / n
    d = ac1 = 0
    for a, b in itertools.combinations(range(k), 2):
        apart = (
            ((y[:, :, a] != y[:, :, b]) * rated[:, a] * rated[:, b]) @ (2 / size / (size - 1)) / n
        )
        rate = (m[:, a] + m[:, b]) / 2
        d, ac1 = d + apart, ac1 + apart / (1 - 2 * rate * (1 - rate))
    ac1 *= 1 - 2 * pi_hat * (1 - pi_hat)
    return 50 * np.abs(np.sqrt(1 - 2 * d) - np.sqrt(1 - 2 * ac1))


@pytest.mark.parametrize(
    ("n", "k", "blanks", "most_factored"),
    [
        (60, 4, 0, 9),
        (40, 8, 0, 9),
        (70, 5, 0.3, 9),
        (260, 4, 0, 9),
        (300, 5, 0.3, 9),
        (300, 5, 0.3, 0),
    ],
)
def test_every_route_draws_the_same_null(monkeypatch, n, k, blanks, most_factored):
    monkeypatch.setattr(delta_null, "_MOST_FACTORED", most_factored)
    rng = np.random.default_rng(n)
    calls, _ = draw(rng, n, [0.85] * k, blanks=blanks)
    calls = calls[(~np.isnan(calls)).sum(axis=1) > 1]
    ours = delta_null.sampler(gc.read_ratings(calls).tally, 0.87, 0.2).draw(rng, 6000)
    plain = plain_null(~np.isnan(calls), 0.87, 0.2, rng, 6000)
    ranks = [100 * np.mean(plain < cut) for cut in np.percentile(ours, [50, 95, 99])]
    assert (np.abs(np.array(ranks) - [50, 95, 99]) < [3, 1.2, 0.6]).all()


def crowd(rater):
    subject, names = np.arange(len(rater)).repeat(5), [str(j) for j in range(rater.max() + 1)]
    return count_long(subject, rater.ravel(), subject % 2, len(rater), names).tally


def test_a_crowd_drawn_rater_by_rater_has_the_same_null(monkeypatch):
    rng = np.random.default_rng(0)
    tally = crowd(rng.random((4000, 500)).argsort(axis=1)[:, :5])
    quick = delta_null.sampler(tally, 0.85, 0.3)
    monkeypatch.setattr(delta_null, "_MOST_OVERLAP", 0)
    whole = delta_null.sampler(tally, 0.85, 0.3)
    assert quick.cost != whole.cost
    null = whole.draw(rng, 5000)
    ranks = [
        100 * np.mean(null < cut) for cut in np.percentile(quick.draw(rng, 5000), [50, 95, 99])
    ]
    assert (np.abs(np.array(ranks) - [50, 95, 99]) < [3, 1.2, 0.6]).all()


def test_a_crowd_of_fixed_teams_is_not_drawn_rater_by_rater(monkeypatch):
    monkeypatch.delattr(delta_null._RaterSums, "independent")
    teams = crowd(np.arange(500).reshape(-1, 5).repeat(20, axis=0))
    assert (delta_null.sampler(teams, 0.85, 0.3).draw(np.random.default_rng(0), 10) > 0).all()
