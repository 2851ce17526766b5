"""The sweep against full enumeration, against Clopper-Pearson, and against itself."""

from collections import Counter
from fractions import Fraction
from math import comb

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, stats

import grasscard as gc
from grasscard.core.tally import Design
from grasscard.models.reference.sweep import pair_percentiles, sweep
from tests.support import draw

GRID = 0.55 + 0.44 * (np.arange(220) + 0.5) / 220


def enumerated(sizes, q):
    """The distribution of sum(d_i), with every total an exact fraction."""
    totals = Counter({Fraction(0): 1.0})
    for k in sizes:
        step = Counter()
        for total, p in totals.items():
            for r in range(k + 1):
                chance = comb(k, r) * q**r * (1 - q) ** (k - r)
                step[total + Fraction(r * (k - r), comb(k, 2))] += p * chance
        totals = step
    return totals


def quality_of(d):
    return (1 + np.sqrt(max(1 - 2 * d, 0))) / 2


@settings(max_examples=40)
@given(st.data(), st.sampled_from([(2, 2), (3, 3), (7, 7), (2, 5), (6, 13)]), st.integers(1, 4))
def test_tiny_designs_match_full_enumeration(data, reach, n):
    sizes = data.draw(st.lists(st.integers(*reach), min_size=n, max_size=n))
    yes = [data.draw(st.integers(0, k)) for k in sizes]
    seen = sum(Fraction(r * (k - r), comb(k, 2)) for k, r in zip(sizes, yes, strict=True))
    q = np.concatenate([GRID, np.linspace(0.5, 1, 5001)])
    chances = enumerated(sizes, q)
    at_least = sum(p for total, p in chances.items() if total >= seen)
    at_most = sum(p for total, p in chances.items() if total <= seen)
    fits = q[220:][((at_least >= 0.025) & (at_most >= 0.025))[220:]]

    rows = [[1] * r + [0] * (k - r) + [np.nan] * (13 - k) for k, r in zip(sizes, yes, strict=True)]
    found = gc.position_on_surface(ratings=np.array(rows), dispersion=1)
    assert found.percentile == pytest.approx(100 * at_least[:220].mean(), abs=0.2)
    band = found.band and (found.band.low, found.band.high)
    assert band == (pytest.approx((fits[0], fits[-1]), abs=0.001) if len(fits) else None)


@pytest.mark.parametrize(
    ("groups", "total"),
    [
        ({3: 306}, Fraction(472, 3)),
        ({7: 400}, Fraction(2200, 21)),
        ({4: 28, 5: 600}, Fraction(5401, 30)),
        ({2: 300, 3: 200, 7: 1}, Fraction(2530, 21)),
        ({40: 25}, Fraction(5000, 780)),
        ({9: 30, 10: 40, 11: 3}, Fraction(3960 + 99, 1980)),
    ],
)
def test_large_designs_match_a_plain_convolution(groups, total):
    steps = np.lcm.reduce([comb(k, 2) for k in groups])
    n, seen = sum(groups.values()), int(total * steps)

    def tails(q):
        transform = 1
        for k, count in groups.items():
            r = np.arange(k + 1)
            one = np.bincount(r * (k - r) * steps // comb(k, 2), stats.binom.pmf(r, k, q))
            transform = transform * np.fft.rfft(one, 2 * steps * n) ** count
        p = np.fft.irfft(transform)
        return p[: seen + 1].sum() - 0.025, p[seen:].sum() - 0.025

    band = sweep(Design(tuple(groups), tuple(groups.values())), float(total / n)).band
    low = 0.5 if tails(0.5)[0] > 0 else optimize.brentq(lambda q: tails(q)[0], 0.5, 1, xtol=1e-5)
    high = optimize.brentq(lambda q: tails(q)[1], 0.5, 1, xtol=1e-5)
    assert (band.low, band.high) == pytest.approx((low, high), abs=0.001)


@given(st.integers(1, 10**7), st.floats(0, 0.5))
def test_two_raters_give_the_clopper_pearson_interval(n, share):
    differing = int(n * share**2 * 2)
    band = gc.position_on_surface(1 - 2 * differing / n, pi_hat=0.5, k=2, n=n).band
    exact = stats.binomtest(differing, n).proportion_ci()
    assert band.low == pytest.approx(quality_of(exact.high), abs=2e-4)
    assert band.high == pytest.approx(quality_of(exact.low), abs=2e-4)
    assert (band.open_low, band.open_high) == (exact.high >= 0.5, differing == 0)


@pytest.mark.parametrize(("k", "n"), [(2, 7), (3, 40), (5, 200), (25, 12), (10, 10**6)])
@pytest.mark.parametrize("metric", ["pabak", "fleiss_kappa"])
def test_percentile_never_falls_as_the_coefficient_rises(metric, k, n):
    values = np.linspace(-0.2, 1, 61)
    found = [gc.position_on_surface(v, metric, pi_hat=0.4, k=k, n=n).percentile for v in values]
    placed = [percentile for percentile in found if percentile is not None]
    assert found[-len(placed) :] == placed  # only the lowest values are impossible
    assert len(placed) >= 49
    assert (np.diff(placed) >= -1e-9).all()
    assert found[-1] == pytest.approx(100)


@pytest.mark.parametrize("dispersion", [1.5, 12])
def test_dispersion_widens_both_tails_on_the_normal_scale(dispersion):
    band = gc.position_on_surface(0.6, pi_hat=0.5, k=2, n=300, dispersion=dispersion).band
    tail = stats.norm.cdf(-1.959964 * dispersion**0.5)
    ends = stats.beta.isf(tail, 61, 240), stats.beta.ppf(tail, 60, 241)
    assert (band.low, band.high) == pytest.approx(tuple(map(quality_of, ends)), abs=0.001)


def test_pair_percentiles_are_those_of_the_sweep():
    shared, differing = np.array([[1, 1, 20, 20, 200, 5e4], [0, 1, 3, 15, 50, 9000]])
    expected = [
        sweep(Design.complete(2, int(n)), x / n).percentile
        for n, x in zip(shared, differing, strict=True)
    ]
    assert pair_percentiles(shared, differing) == pytest.approx(expected, abs=0.05)


@pytest.mark.parametrize("k", [10, 25])
def test_band_covers_with_hard_subjects(k):
    rng = np.random.default_rng(k)
    truth = quality_of(0.7 * 2 * 0.95 * 0.05 + 0.3 * 2 * 0.6 * 0.4)
    panels = (draw(rng, 200, [0.95] * k, hard=0.3)[0] for _ in range(300))
    bands = [gc.position_on_surface(ratings=calls).band for calls in panels]
    assert np.mean([band.low <= truth <= band.high for band in bands]) >= 0.93
