import itertools

import numpy as np
import pytest
from scipy.special import expit, logit

from grasscard.agreement.definitions import disagreement
from grasscard.api.position import position_on_surface
from grasscard.core.tally import Design
from grasscard.models.icc import METHODS, fit_many
from grasscard.models.reference import model
from grasscard.models.reference.icc_curve import (
    expected_icc,
    implied_quality,
    oracle_quality,
    variance_ratio,
)
from tests.support import panel

DESIGNS = [Design.complete(2, 50), Design.complete(25, 200), Design((2, 3, 7), (10, 50, 20))]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("design", DESIGNS)
def test_implied_quality_inverts_the_curve(design, method):
    for q, prevalence in itertools.product([0.6, 0.85, 0.999], [0.03, 0.5, 0.8]):
        value = float(expected_icc(q, prevalence, design, method))
        found = implied_quality(value, design, model.yes_rate(q, prevalence), method)
        assert found[:2] == (pytest.approx(q, abs=2e-5), False)


@pytest.mark.parametrize("method", METHODS)
def test_the_surface_rises_with_quality_from_0_to_1(method):
    q, prevalence = np.linspace(0.5, 1, 26)[:, None], np.array([0.02, 0.3, 0.5])
    surface = expected_icc(q, prevalence, Design.complete(5, 100), method)
    np.testing.assert_allclose(surface[[0, -1]], [[0] * 3, [1] * 3], atol=1e-5)
    assert (np.diff(surface, axis=0) > 0).all()


def test_a_value_inside_the_jump_of_the_laplace_curve_gets_the_quality_of_the_jump():
    design, pi_hat = Design.complete(3, 200), 0.3
    q = np.linspace(0.9, 0.98, 401)
    curve = expected_icc(q, (pi_hat - 1 + q) / (2 * q - 1), design, "laplace")
    jump = np.diff(curve).argmax()
    assert curve[jump + 1] - curve[jump] > 0.02
    found = implied_quality(curve[jump : jump + 2].mean(), design, pi_hat, "laplace")[0]
    assert q[jump] <= found <= q[jump + 1]


@pytest.mark.parametrize(
    ("observed", "pi_hat", "expected"),
    [(0, 0.3, (0.7, True)), (0, 0.9, (0.9, True)), (0, 0.5, (0.5, True)), (1, 0.3, (1, False))],
)
def test_the_ends_of_the_curve(observed, pi_hat, expected):
    assert implied_quality(observed, DESIGNS[0], pi_hat, "quadrature")[:2] == expected


def test_oracle_quality_matches_simulated_subjects():
    p = expit(np.random.default_rng(0).normal(-1, 2, 400_000))
    variance = logit(0.85 * p + 0.15 * (1 - p)).var()
    found = oracle_quality(variance / (variance + np.pi**2 / 3), (-1, 4))
    assert found[:2] == (pytest.approx(0.85, abs=0.001), False)
    assert oracle_quality(0.9, (-1, 4))[:2] == (1, True)
    assert oracle_quality(0, (-1, 4))[:2] == (0.5, True)


@pytest.mark.parametrize("method", METHODS)
def test_the_variance_ratio_is_finite_and_at_least_1_at_the_ends(method):
    for design, q, pi_hat in itertools.product(DESIGNS, [0.5, 0.8, 1], [0, 1e-6, 0.2, 0.5, 1]):
        assert 1 <= variance_ratio(q, design, pi_hat, method) < 10


def test_the_variance_ratio_matches_simulated_studies():
    design, q, prevalence = Design.complete(25, 2000), 0.93, 0.3
    size, yes, _ = design.outcomes()
    shares = model.cell_probability(size, yes, q, prevalence)
    counts = np.random.default_rng(1).multinomial(design.n, shares / shares.sum(), 200)
    values, rates = fit_many(size, yes, counts, "quadrature"), counts @ (yes / size) / design.n
    of_icc = [
        implied_quality(value, design, rate, "quadrature")[0]
        for value, rate in zip(values, rates, strict=True)
    ]
    of_pabak = model.quality(counts @ disagreement(size, yes) / design.n)
    ratio = variance_ratio(q, design, model.yes_rate(q, prevalence), "quadrature")
    assert ratio > 1.15
    assert np.var(of_icc) / np.var(of_pabak) == pytest.approx(ratio, rel=0.15)


def test_the_band_of_a_large_panel_holds_the_true_quality():
    band = position_on_surface(metric="icc", ratings=panel("large_aligned")).band
    assert band.low < 0.87 < band.high


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize(("observed", "pi_hat"), [(0.2, 0.5), (0.5, 0.03), (0.9, 0.8)])
def test_the_fit_read_off_the_curve_gives_the_variance_ratio_of_a_fresh_one(
    design, observed, pi_hat
):
    q, _, fit = implied_quality(observed, design, pi_hat, "quadrature")
    assert fit
    fresh = variance_ratio(q, design, pi_hat, "quadrature")
    assert variance_ratio(q, design, pi_hat, "quadrature", fit) == pytest.approx(fresh, rel=1e-3)
