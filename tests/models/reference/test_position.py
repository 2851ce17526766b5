import json

import numpy as np
import pytest
from scipy import stats

import grasscard as gc
from tests.support import EXPECTED, draw, panel

DESIGN = {"pi_hat": 0.354, "k": 5, "n": 200}


def ends(band):
    return [band.low, band.high]


@pytest.mark.parametrize("name", EXPECTED)
def test_reference_values(name):
    expected = EXPECTED[name]
    plain = gc.position_on_surface(ratings=panel(name), dispersion=1)
    assert plain.q_hat == pytest.approx(expected["q_hat"], abs=1e-6)
    assert plain.percentile == pytest.approx(expected["percentile"], abs=0.2)
    assert ends(plain.band) == pytest.approx(expected["band"], abs=0.001)
    widened = gc.position_on_surface(ratings=panel(name))
    assert widened.dispersion == pytest.approx(expected["dispersion"], abs=0.002)
    assert ends(widened.band) == pytest.approx(
        expected.get("widened_band", expected["band"]), abs=0.001
    )


@pytest.mark.parametrize(
    ("metric", "observed", "design", "q_hat", "percentile", "band"),
    [
        ("pabak", 0.156, (0.304, 5, 200), 0.6975, 33.6, [0.658, 0.733]),
        ("pabak", 0.110, (0.304, 5, 200), 0.6658, 26.4, [0.620, 0.706]),
        ("fleiss_kappa", 0.18, (0.08, 3, 200), 0.9355, 87.8, [0.912, 0.955]),
        ("pabak", 0.5372, (0.237, 5, 1000), 0.8665, 71.9, [0.856, 0.876]),
    ],
)
def test_published_examples(metric, observed, design, q_hat, percentile, band):
    found = gc.position_on_surface(observed, metric, **dict(zip(DESIGN, design, strict=True)))
    assert found.q_hat == pytest.approx(q_hat, abs=5e-5)
    assert found.percentile == pytest.approx(percentile, abs=0.2)
    assert ends(found.band) == pytest.approx(band, abs=0.001)


def test_a_value_midway_between_two_attainable_ones():
    found = gc.position_on_surface(0.62, pi_hat=0.42, k=5, n=50)
    assert 77 <= found.percentile <= 78.5
    assert ends(found.band) == pytest.approx([0.85, 0.93], abs=0.005)


@pytest.mark.parametrize("metric", ["pabak", "mean_ac1", "fleiss_kappa", "krippendorff_a", "icc"])
@pytest.mark.parametrize(("k", "n"), [(2, 30), (3, 80), (12, 25)])
def test_ratings_and_a_published_number_agree(metric, k, n):
    calls, _ = draw(np.random.default_rng(n), n, [0.85] * k, prevalence=0.3)
    own = gc.position_on_surface(metric=metric, ratings=calls, dispersion=1)
    published = gc.position_on_surface(own.observed, metric, pi_hat=calls.mean(), k=k, n=n)
    figures = [[at.q_hat, at.percentile, *ends(at.band)] for at in (own, published)]
    assert figures[0] == pytest.approx(figures[1], abs=1e-6)


def test_cohens_kappa_takes_the_disagreement_itself_from_ratings():
    calls = panel("two_overcallers")
    own = gc.position_on_surface(metric="cohen_kappa", ratings=calls)
    assert own.q_hat == pytest.approx(EXPECTED["two_overcallers"]["q_hat"], abs=1e-6)


def test_what_is_passed_wins():
    found = gc.position_on_surface(0.6, ratings=panel("symmetric"), n=50)
    assert ends(found.band) == ends(gc.position_on_surface(0.6, **DESIGN | {"n": 50}).band)


def test_clamping_and_no_quality():
    near = gc.position_on_surface(-0.01, **DESIGN | {"pi_hat": 0.5})
    assert (near.q_hat, near.clamped, near.q_hat_stderr, near.band.open_low) == (
        0.5,
        True,
        None,
        True,
    )
    far = gc.position_on_surface(-0.06, **DESIGN | {"pi_hat": 0.5})
    assert far.band is None
    assert "no_quality_fits" in [note.code for note in far.notes]


def test_standard_error_is_the_spread_of_q_hat():
    r = np.random.default_rng(0).binomial(5, 0.85, (20_000, 200))
    spread = np.sqrt(1 - 2 * (r * (5 - r) / 10).mean(axis=1)).std() / 2
    assert gc.position_on_surface(0.49, **DESIGN).q_hat_stderr == pytest.approx(spread, rel=0.03)


def test_delta_method_is_near_the_exact_one():
    exact, normal = (gc.position_on_surface(0.414, **DESIGN, method=m) for m in ("exact", "delta"))
    assert ends(normal.band) == pytest.approx(ends(exact.band), abs=0.003)
    assert ends(normal.band) != ends(exact.band)


def test_draws_give_their_plain_percentile():
    found = gc.position_on_surface(0.4, **DESIGN, draws=[0.1, 0.4, 0.3, 0.9])
    assert (found.percentile, found.band, found.sweep) == (75, None, None)


@pytest.mark.parametrize("n", [5, 200, 10**6])
def test_sweep_falls_finely_enough_to_draw(n):
    found = gc.position_on_surface(0.52, **DESIGN | {"n": n})
    q, p = np.array(found.sweep).T
    assert (np.diff(q) > 0).all()
    assert -0.15 < np.diff(p).min() <= np.diff(p).max() <= 0
    assert np.interp(found.band.high, q, p) == pytest.approx(0.025, abs=0.002)
    assert json.loads(json.dumps(found.to_dict()))["sweep"] == found.to_frame().to_numpy().tolist()


def test_noise_keeps_its_numbers_with_a_note():
    own = gc.position_on_surface(ratings=panel("no_signal"))
    published = gc.position_on_surface(0.156, pi_hat=0.304, k=5, n=200)
    assert [note.code for note in (*own.notes, *published.notes)] == [
        "chance_not_beaten",
        "chance_in_doubt",
    ]
    assert "detect nothing" in str(published)


def test_icc_band_holds_the_truth_of_the_large_panel():
    band = gc.position_on_surface(metric="icc", ratings=panel("large_aligned")).band
    assert band.low < 0.87 < band.high


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"pi_hat": 1.2}, "pi_hat"),
        ({"pi_hat": 0}, "pi_hat"),
        ({"pi_hat": None}, "pi_hat"),
        ({"metric": "kappa"}, "fleiss_kappa"),
        ({"observed": 1.5}, "-1 to 1"),
        ({"observed": float("nan")}, "-1 to 1"),
        ({"k": 1}, "raters"),
        ({"n": 2.5}, "subjects"),
        ({"dispersion": 0.5}, "dispersion"),
        ({"draws": ["a"]}, "draws"),
        ({"reference": "oracle"}, "ICC only"),
        ({"reference": "oracle", "metric": "icc"}, "profile"),
    ],
)
def test_bad_input(change, named):
    with pytest.raises(gc.InputError, match=named):
        gc.position_on_surface(**{"observed": 0.4, **DESIGN, **change})


def test_ac1_band_covers_with_many_raters_and_few_subjects():
    rng = np.random.default_rng(0)
    panels = (draw(rng, 30, [0.6] * 80)[0] for _ in range(200))
    values = ((gc.coefficients(calls)["mean_ac1"].observed, calls.mean()) for calls in panels)
    bands = [gc.position_on_surface(v, "mean_ac1", pi_hat=p, k=80, n=30).band for v, p in values]
    assert np.mean([bool(band) and band.low <= 0.6 <= band.high for band in bands]) >= 0.92


def test_few_subjects_widen_the_band_as_students_t_would():
    yes = np.array([0, 1, 0, 24, 25, 23, 12, 10, 15, 1])
    d_i = yes * (25 - yes) / 300
    found = gc.position_on_surface(ratings=np.arange(25) < yes[:, None])
    r = np.arange(26)
    model = stats.binom.pmf(r, 25, found.q_hat) @ (r * (25 - r) / 300 - d_i.mean()) ** 2
    student = (stats.t.ppf(0.975, 9) / stats.norm.ppf(0.975)) ** 2
    assert found.dispersion == pytest.approx(d_i.var(ddof=1) / model * student)


@pytest.mark.parametrize(
    ("value", "metric", "pi_hat", "k", "n"),
    [
        (0.41, "pabak", 0.05, 3, 150),
        (-0.2, "fleiss_kappa", 0.2, 3, 150),
        (0.3, "gwet_ac1", 0.9, 2, 200),
    ],
)
def test_an_impossible_published_value_gets_no_position(value, metric, pi_hat, k, n):
    found = gc.position_on_surface(value, metric, pi_hat=pi_hat, k=k, n=n)
    assert (found.percentile, found.band, found.q_hat) == (None, None, None)
    assert "No quality and prevalence can give this value" in str(found).split("\n\n")[1]


def test_guessers_own_values_are_hardly_ever_called_impossible():
    rng, refused = np.random.default_rng(0), 0
    for share, k, n in [(0.5, 2, 30), (0.2, 3, 150), (0.05, 5, 400)] * 60:
        yes = rng.binomial(k, share, n)
        pabak = 1 - 4 * np.mean(yes * (k - yes)) / (k * (k - 1))
        pi_hat = round(yes.mean() / k, 2)
        refused += (
            gc.position_on_surface(round(pabak, 2), pi_hat=pi_hat, k=k, n=n).percentile is None
        )
    assert refused <= 2
