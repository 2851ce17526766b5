import numpy as np
import pytest

from grasscard import latent_class_fit
from grasscard.io import as_ratings
from grasscard.models.latent import intervals
from grasscard.models.latent.fit import maximum_likelihood
from tests.support import draw


def fitted(calls):
    return maximum_likelihood(as_ratings(calls).tally)


@pytest.mark.parametrize(
    ("n", "k", "quality", "prevalence", "blanks", "panels"),
    [
        (200, 5, 0.85, 0.3, 0, 80),
        (30, 3, 0.8, 0.3, 0, 100),
        (100, 10, 0.99, 0.1, 0.2, 30),
        (600, 60, 0.8, 0.3, 0.93, 4),
    ],
)
def test_limits_cover_and_are_not_optimistic(n, k, quality, prevalence, blanks, panels):
    rng = np.random.default_rng(n)
    found = [
        intervals.limits(fitted(draw(rng, n, [quality] * k, None, prevalence, blanks)[0]), 199, rng)
        for _ in range(panels)
    ]
    low, high = np.hstack([one.low for one in found]), np.hstack([one.high for one in found])
    assert ((low <= quality) & (quality <= high)).mean(axis=1).min() >= 0.92
    assert (low[2] > quality).mean() <= 0.04


@pytest.mark.parametrize(("n", "k", "blanks"), [(12_000, 6, 0.2), (25_000, 30, 0.86)])
def test_the_normal_limit_is_what_resampling_gives(n, k, blanks):
    rng = np.random.default_rng(k)
    fit = fitted(draw(rng, n, np.linspace(0.7, 0.85, k), None, 0.4, blanks)[0])
    normal, resampled = intervals.normal_limits(fit), intervals.bootstrap_limits(fit, 600, rng)
    width = resampled.high - resampled.low
    assert np.mean((normal.high - normal.low) / width) == pytest.approx(1, abs=0.05)
    assert np.abs((normal.low - resampled.low) / width).max() < 0.15


def test_the_result_names_its_method():
    rng = np.random.default_rng(0)
    clear = draw(rng, 20_000, [0.8] * 10, prevalence=0.3)[0]
    assert latent_class_fit(clear).interval_method == "normal"
    assert latent_class_fit(clear[:500], bootstrap=40).interval_method == "bootstrap"


def test_a_faint_class_is_not_at_the_normal_limit():
    calls = draw(np.random.default_rng(1), 20_000, [0.7] * 10, prevalence=0.01)[0]
    assert intervals.normal_limits(fitted(calls)) is None


def test_three_weak_raters_stay_uncertain_in_a_large_study():
    # EM crawls here, and refits stopped early would give narrow intervals around their start.
    calls = draw(np.random.default_rng(0), 100_000, [0.6] * 3, prevalence=0.15)[0]
    found = intervals.limits(fitted(calls), 199, np.random.default_rng(0))
    assert found.settled
    assert (found.high[1] - found.low[1]).min() > 0.15
