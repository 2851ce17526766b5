import numpy as np
import pytest
from scipy import stats

import grasscard as gc
from grasscard.models.reference.dispersion import dispersion
from grasscard.planning.bands import dispersions
from grasscard.planning.points import Points
from grasscard.planning.question import Setting
from grasscard.planning.studies import Studies
from validation.planning import METRICS, comparisons, outcomes
from validation.planning_simulation import Simulated


@pytest.mark.parametrize(
    ("q", "n", "simulated"), [(0.95, 80, 0.537), (0.95, 1000, 0.699), (0.97, 61, 0.899)]
)
def test_kappa_allows_for_each_studys_own_rate_of_yes(q, n, simulated):
    plan = gc.grass_power("fleiss_kappa", q=q, target=0.45, pi_hat=0.1, k=3, n=n)
    assert plan.power == pytest.approx(simulated, abs=0.006)


@pytest.mark.parametrize(("k", "n"), [(2, 20), (2, 100), (3, 50), (2, 5_000_000)])
def test_pabak_of_two_or_three_raters_is_a_binomial_tail(k, n):
    split, worth = 1 - 0.9**k - 0.1**k, 2 / k
    target = 0.6 if n < 1000 else 0.6398
    exact = stats.binom.cdf(np.floor(n * (1 - target) / 2 / worth + 1e-6), n, split)
    plan = gc.grass_power(q=0.9, target=target, prevalence=0.2, k=k, n=n)
    assert plan.power == pytest.approx(exact, abs=0.001)


@pytest.mark.parametrize("aim", [{"q0": 0.7}, {"width": 0.2}])
def test_two_raters_match_every_table_enumerated(aim):
    n, q, prevalence = 30, 0.93, 0.1
    split, both = 2 * q * (1 - q), prevalence * q * q + (1 - prevalence) * (1 - q) ** 2
    cells = [both, split / 2, split / 2, 1 - both - split]
    yes, a, b = (x.ravel() for x in np.indices((15, 12, 12)))
    yes, a, b = (x[yes + a + b < n] for x in (yes, a, b))
    chance = stats.multinomial.pmf(np.column_stack([yes, a, b, n - yes - a - b]), n, cells)
    beaten = stats.hypergeom.sf(yes - 1, n, yes + a, yes + b) <= 0.05
    limits = stats.beta.ppf([[0.975], [0.025]], [a + b + 1, a + b], [n - a - b, n - a - b + 1])
    low, high = (1 + np.sqrt(np.maximum(1 - 2 * np.nan_to_num(limits), 0))) / 2
    met = low > aim["q0"] if "q0" in aim else high - low <= aim["width"]
    plan = gc.grass_power(q=q, prevalence=prevalence, k=2, n=n, **aim)
    assert plan.chance_power == pytest.approx(chance @ beaten, abs=0.004)
    assert plan.power == pytest.approx(chance @ (beaten & met), abs=0.004)


@pytest.mark.parametrize("design", [(0.97, 0.03, 2, 20), (0.98, 0.03, 3, 20)])
def test_every_metric_and_aim_matches_brute_force(design):
    found = list(comparisons(design, 20_000))
    assert {row[0] for row in found} == set(METRICS)
    assert max(abs(planned - simulated) for *_, planned, simulated in found) < 0.015


def test_many_raters_match_brute_force_where_their_own_rates_count():
    simulated = Simulated(0.95, 0.03, 8, 20, 20_000)
    for metric, target in [("mean_ac1", 0.86), ("mean_ac1", 0.89), ("cohen_kappa", 0.3)]:
        plan = gc.grass_power(metric, q=0.95, target=target, prevalence=0.03, k=8, n=20)
        assert plan.power == pytest.approx(simulated.power(metric, "target", target), abs=0.015)


@pytest.mark.parametrize(("k", "n"), [(5, 40), (12, 300)])
def test_bands_are_widened_in_the_studies_where_the_card_would_widen_them(k, n):
    studies = Studies(Setting(0.85, 0.3, k, n))
    planned = dispersions(studies)
    assert 0.02 < (planned > 1).mean() < 0.07
    for study in [*range(20), *np.flatnonzero(planned > 1)[:20]]:
        yes = np.repeat(studies.yes, studies.counts[:, study].astype(int))
        tally = gc.read_ratings(np.arange(k) < yes[:, None]).tally
        assert planned[study] == pytest.approx(dispersion(tally), abs=1e-4)


def test_a_planned_study_succeeds_on_the_card_as_often_as_promised():
    # Here the band alone would need few subjects: it is the chance check that sets the size.
    plan = gc.grass_power(q=0.97, q0=0.7, prevalence=0.1, k=2, power=0.7)
    met = sum(met for met, _ in outcomes(plan, 100))
    assert stats.binomtest(met, 100, plan.achieved_power).pvalue > 0.01
    assert plan.chance_power == pytest.approx(plan.achieved_power, abs=0.01)


@pytest.mark.parametrize(
    ("trials", "p"), [(5, 0.3), (17, 0.5), (100, 0.085), (40, 0.97), (10**9, 3e-9), (10**7, 0.4)]
)
def test_binomial_draws_are_its_quantiles(trials, p):
    drawn = Points().binomial(np.full(8191, float(trials)), p)
    values, counts = np.unique(drawn, return_counts=True)
    assert np.cumsum(counts) / 8191 == pytest.approx(stats.binom.cdf(values, trials, p), abs=0.001)


@pytest.mark.parametrize("k", [2, 5, 10, 11, 300])
def test_studies_keep_their_subjects_and_their_ratings(k):
    studies = Studies(Setting(0.9, 0.2, k, 40))
    assert (studies.counts.sum(axis=0) == 40).all()
    assert studies.margins.mean(axis=0) == pytest.approx(studies.pi_hat)
    assert studies.pi_hat.mean() == pytest.approx(0.26, abs=0.001)
    assert studies.d.mean() == pytest.approx(0.18, abs=0.001)
