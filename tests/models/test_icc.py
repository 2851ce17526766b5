import json

import numpy as np
import pytest

from grasscard import icc
from grasscard.core.errors import InputError
from grasscard.data.ratings import Ratings
from grasscard.io import as_ratings
from grasscard.models.icc import FORMS, METHODS, fit_many, point, result
from grasscard.views.icc import NOTES
from tests.support import DATA, EXPECTED, draw, having, panel

TINY = [case["rows"] for case in json.loads((DATA / "files" / "tiny_panels.json").read_text())]


def written(rows):
    return np.array([[np.nan if c == "." else int(c) for c in row] for row in rows.split()])


def codes(found):
    return [note.code for note in found.notes]


@pytest.mark.parametrize("name", having("icc"))
def test_matches_lme4_on_the_reference_panels(name):
    tally = as_ratings(panel(name)).tally
    for method, forms in EXPECTED[name]["icc"].items():
        for form, expected in forms.items():
            assert point(tally, form, method) == pytest.approx(expected, abs=1e-4)


def test_matches_lme4_with_blanks():
    rows = np.arange(1000)
    calls = panel("two_overcallers")
    calls[rows, rows % 5] = np.nan
    calls[rows[::3], rows[::3] // 3 % 5] = np.nan
    # glmer with tolPwrss = 1e-12, at nAGQ = 1 and 50.
    lme4 = {
        "laplace": {"1,1": 0.44732, "2,1": 0.50089, "3,1": 0.56445},
        "quadrature": {"1,1": 0.49021, "3,1": 0.6044},
    }
    for method, forms in lme4.items():
        for form, expected in forms.items():
            found = icc(calls, form=form, method=method)
            assert found.observed == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("form", FORMS)
def test_swapping_yes_and_no_changes_only_the_mean(form, method):
    calls = draw(np.random.default_rng(1), 60, [0.9, 0.7, 0.8], prevalence=0.3, blanks=0.1)[0]
    first, second = (icc(one, form=form, method=method) for one in (calls, 1 - calls))
    assert second.observed == pytest.approx(first.observed, abs=1e-5)
    assert second.ci == pytest.approx(first.ci, abs=1e-5)
    assert second.mu == pytest.approx(-first.mu, abs=1e-4)
    assert first.observed == pytest.approx(
        first.tau2 / (first.tau2 + (first.s2 or 0) + np.pi**2 / 3)
    )


def test_the_interval_is_the_same_when_swapped_at_even_shares():
    calls = written("000 000 111 111 111 100 100 100")
    assert calls.mean() == 0.5
    assert icc(1 - calls).ci == pytest.approx(icc(calls).ci, abs=1e-9)


@pytest.mark.parametrize("rows", [*TINY, "10 10 10", "110", "100 110 111 000", "10. .10 0.1 11."])
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("form", FORMS)
def test_tiny_panels_give_a_value_or_a_reason(rows, form, method):
    found = icc(written(rows), form=form, method=method)
    if found.observed is None:
        assert found.ci is None
        assert found.notes
    else:
        low, high = found.ci
        assert 0 <= low <= found.observed <= high <= 1
        assert low < high
    assert "icc_not_converged" not in codes(found)
    assert all(NOTES[note.code](**note.fields) for note in found.notes)


@pytest.mark.parametrize(
    ("rows", "form", "observed", "notes"),
    [
        ("111 111", "1,1", None, ["icc_one_answer"]),
        ("110", "1,1", None, ["icc_one_subject"]),
        ("11 00 00", "1,1", 1, ["icc_unanimous"]),
        ("11 00 00", "2,1", 1, ["icc_unanimous"]),
        ("01 10 01 10 11", "1,1", 0, ["icc_at_zero"]),
        ("01 10 01 10 11", "3,1", 0, ["icc_at_zero"]),
        ("00 00 01 01", "3,1", None, ["icc_raters_explain_all"]),
        ("000 100 110 111", "3,1", 1, ["icc_ordered_raters"]),
        ("000 100 110 111 1.0 .00 11.", "3,1", 1, ["icc_ordered_raters"]),
        ("000 110 110 000", "3,1", 1, ["icc_constant_raters", "icc_ordered_raters"]),
    ],
)
def test_degenerate_panels(rows, form, observed, notes):
    found = icc(written(rows), form=form)
    assert (found.observed, codes(found)) == (observed, notes)


def test_a_constant_rater_leaves_form_3_1_to_the_others():
    calls = panel("three_raters")
    found = icc(np.column_stack([calls, np.zeros(len(calls))]), form="3,1")
    assert found.observed == pytest.approx(icc(calls, form="3,1").observed, abs=1e-4)
    assert codes(found) == ["icc_constant_raters"]


def test_an_empty_corner_does_not_make_form_3_1_certain():
    table = Ratings.from_table([[6, 0], [8, 6]])
    found = icc(table, form="3,1")
    assert found.observed == 1
    assert found.ci[0] <= icc(table).ci[0]


def test_a_crowd_recovers_the_variances_that_made_it():
    rng = np.random.default_rng(2)
    logits = rng.normal(0, 2, (400, 1)) + rng.normal(0, 1, 40)
    calls = (rng.logistic(size=logits.shape) < logits).astype(float)
    calls[rng.random(calls.shape).argsort(axis=1) >= 5] = np.nan
    found = icc(calls, form="2,1")
    assert found.ci[0] < 4 / (5 + np.pi**2 / 3) < found.ci[1]
    assert found.s2 == pytest.approx(1, abs=0.5)


def test_fit_many_agrees_with_single_fits():
    size, yes, subjects = as_ratings(panel("three_raters")).tally.cells
    counts = [subjects, [9, 0, 0, 0], [9, 0, 0, 2], [0, 5, 5, 0]] * 400
    expected = [EXPECTED["three_raters"]["icc"]["quadrature"]["1,1"], np.nan, 1, 0] * 400
    np.testing.assert_allclose(fit_many(size, yes, counts, "quadrature"), expected, atol=1e-4)


def test_prints_and_serialises():
    found = icc(panel("headline"), form="2,1")
    assert "0.56 (95% CI" in repr(found)
    assert json.loads(json.dumps(found.to_dict(), allow_nan=False))["form"] == "2,1"


@pytest.mark.parametrize("options", [{"form": "4,1"}, {"method": "exact"}, {"seed": -1}])
def test_refuses_bad_options(options):
    with pytest.raises(InputError):
        icc(panel("three_raters"), **options)


def test_refuses_rater_effects_for_too_many_raters():
    raters = np.arange(result.MOST_TWO_WAY_RATERS + 1)
    calls = np.where(raters % 3 == np.arange(3)[:, None], raters % 2, np.nan)
    with pytest.raises(InputError, match="up to 2,000 raters"):
        icc(calls, form="3,1")
