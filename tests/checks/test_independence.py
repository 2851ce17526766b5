import numpy as np
import pytest

from grasscard import latent_class_fit
from grasscard.checks import independence
from grasscard.checks.independence import linked_raters
from grasscard.io import as_ratings
from grasscard.models.latent.fit import maximum_likelihood
from grasscard.models.latent.simulation import Simulator
from grasscard.models.latent.yes_no import hits_and_trials
from tests.support import draw, panel


def linked(calls, seed=0):
    return linked_raters(as_ratings(calls).tally, seed)


def with_copies(rng, n, copies, others, blanks=0.0):
    """Near-copies of one mediocre rater, and then better, independent raters."""
    calls = draw(rng, n, [0.7] + [0.88] * others, prevalence=0.4)[0]
    slips = rng.random((n, copies)) < 0.02
    calls = np.hstack([np.abs(calls[:, :1] - slips), calls[:, 1:]])
    return np.where(rng.random(calls.shape) < blanks, np.nan, calls)


@pytest.mark.parametrize("seed", range(4))
def test_three_near_copies_beside_four_better_raters(seed):
    groups = linked(with_copies(np.random.default_rng(seed), 300, 3, 4))
    assert groups in ((("R1", "R2", "R3"),), (("R4", "R5", "R6", "R7"),))


@pytest.mark.parametrize(("n", "others", "blanks"), [(300, 8, 0), (2000, 22, 0.8), (10**5, 8, 0)])
def test_a_copied_pair_is_named(n, others, blanks):
    calls = with_copies(np.random.default_rng(n), n, 2, others, blanks)
    assert linked(calls) == linked(1 - calls) == (("R1", "R2"),)


def test_groups_come_from_every_set_in_the_order_given():
    rng = np.random.default_rng(1)
    calls = np.full((800, 20), np.nan)
    calls[:400, ::2], calls[400:, 1::2] = with_copies(rng, 400, 2, 8), with_copies(rng, 400, 2, 8)
    assert linked(calls) == (("R1", "R3"), ("R2", "R4"))


def test_independent_raters_are_seldom_linked():
    rng = np.random.default_rng(2)
    found = [linked(draw(rng, 60, [0.85] * 6, prevalence=0.3)[0]) for _ in range(200)]
    assert None not in found
    assert sum(map(bool, found)) <= 4


def test_differing_biases_are_not_dependence():
    assert linked(panel("opposed_bias")) == linked(panel("two_overcallers")) == ()


def test_what_cannot_be_checked():
    assert linked(panel("three_raters")) is None
    assert linked(panel("no_signal")) is None
    assert linked(panel("large_aligned")[:29]) is None


@pytest.mark.parametrize(("n", "k", "blanks"), [(200, 5, 0.1), (2000, 20, 0.8)])
def test_residuals_are_observed_less_fitted_correlations(n, k, blanks):
    calls = draw(np.random.default_rng(k), n, [0.85] * k, None, 0.3, blanks)[0]
    ratings = as_ratings(calls)
    fit = latent_class_fit(ratings, bootstrap=0)
    pairs = independence._checkable(maximum_likelihood(ratings.tally))
    classes = np.array([1 - fit.prevalence, fit.prevalence])
    for a, b, residual in zip(pairs.a, pairs.b, pairs.observed(), strict=True):
        names = ratings.tally.names[a], ratings.tally.names[b]
        two = calls[:, [ratings.raters.index(name) for name in names]]
        observed = np.corrcoef(two[~np.isnan(two).any(axis=1)].T)[0, 1]
        x, y = (np.array([1 - fit.per_rater[name].sp, fit.per_rater[name].se]) for name in names)
        mx, my = classes @ x, classes @ y
        fitted = (classes @ (x * y) - mx * my) / np.sqrt(mx * (1 - mx) * my * (1 - my))
        assert residual == pytest.approx(observed - fitted, abs=1e-3)


def test_simulated_panels_keep_the_blanks_and_follow_the_fit():
    rng = np.random.default_rng(3)
    fit = maximum_likelihood(as_ratings(draw(rng, 300, [0.85] * 5, None, 0.3, 0.2)[0]).tally)
    batches = list(Simulator(fit).refits(200, rng))
    totals = np.hstack([columns.T @ weights for columns, weights, _ in batches])
    assert (totals[:5] + totals[5:10] == fit.tally.rated[:, None]).all()
    refitted = np.concatenate([cells for *_, cells in batches], axis=-1)
    hits, trials = hits_and_trials(refitted.mean(axis=-1))
    assert hits / trials == pytest.approx(fit.figures[0], abs=0.015)
