"""The differences between conditions, against plain formulas and by seeded simulation."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from grasscard.checks.change import compare
from grasscard.io.conditions import read_conditions
from validation.comparisons import Study, trial
from validation.grid import measure


def frame(calls, ids=None, **more):
    table = pd.DataFrame(calls, columns=["Ann", "Bo", "Cy"][: calls.shape[1]])
    return table.assign(id=np.arange(len(calls)) if ids is None else ids, **more)


def differences(before, after, cohen=False, **options):
    read = read_conditions({"before": before, "after": after}, **options)
    own = {name: read.within(name, ratings) for name, ratings in read.ratings.items()}
    return compare(read.joint, own, "before", cohen)["after"]


@pytest.fixture(scope="module")
def grades():
    rng = np.random.default_rng(0)
    severity = rng.normal(size=(300, 1))
    seen = [severity + noise * rng.normal(size=(300, 3)) for noise in (0.7, 0.5, 0)]
    before, after, truth = (np.searchsorted([-0.5, 0.3, 1], one) for one in seen)
    return before, after, truth[:, 0]


def kappa(first, second):
    """Weighted, from the pairs of ratings `first` and `second`."""
    return 1 - np.mean((first - second) ** 2) / np.mean(np.subtract.outer(first, second) ** 2)


def fleiss(calls):
    return kappa(calls[:, [0, 0, 1, 1, 2, 2]].ravel(), calls[:, [1, 2, 0, 2, 0, 1]].ravel())


def test_paired_means_are_the_paired_t_test(grades):
    before, after, truth = grades
    both = frame(before, truth=truth), frame(after, truth=truth)
    found = differences(*both, scale="ordinal", gold="truth")
    each = {
        found.agreement: lambda calls: (calls == np.roll(calls, 1, axis=1)).mean(axis=1),
        found.accuracy: lambda calls: (calls == truth[:, None]).mean(axis=1),
        found.per_rater["Bo"].agreement: lambda c: (c[:, [0, 2]] == c[:, [1]]).mean(axis=1),
        found.per_rater["Cy"].accuracy: lambda calls: 1.0 * (calls[:, 2] == truth),
    }
    for change, score in each.items():
        test = stats.ttest_rel(score(after), score(before))
        assert (change.baseline, change.value) == pytest.approx(
            (score(before).mean(), score(after).mean())
        )
        assert change.ci == pytest.approx(tuple(test.confidence_interval()), abs=1e-4)
        assert change.p_value == pytest.approx(test.pvalue, rel=0.02)


def test_kappa_and_its_jackknife(grades):
    before, after = (calls[:60] for calls in grades[:2])
    found = differences(frame(before), frame(after), scale="ordinal")
    less_one = [fleiss(np.delete(after, i, 0)) - fleiss(np.delete(before, i, 0)) for i in range(60)]
    arm = stats.t.ppf(0.975, 59) * np.sqrt(59 * np.var(less_one))
    assert found.kappa.difference == pytest.approx(fleiss(after) - fleiss(before))
    assert arm <= np.ptp(found.kappa.ci) / 2 <= 1.1 * arm
    own = kappa(after[:, [1, 1]].ravel(), after[:, [0, 2]].ravel())
    assert found.per_rater["Bo"].kappa.value == pytest.approx(own)
    pair = differences(frame(before[:, :2]), frame(after[:, :2]), cohen=True, scale="ordinal")
    assert pair.kappa.value == pytest.approx(kappa(after[:, 0], after[:, 1]))


def test_other_subjects_are_about_welchs_test(grades):
    before, after = grades[0][:200], grades[1][200:]
    found = differences(frame(before), frame(after, np.arange(200, 300)), scale="ordinal")
    same = [(calls == np.roll(calls, 1, axis=1)).mean(axis=1) for calls in (after, before)]
    welch = stats.ttest_ind(*same, equal_var=False).confidence_interval()
    assert found.n_paired == 0
    assert found.agreement.ci == pytest.approx(tuple(welch), abs=0.002)


def test_no_seen_difference_still_has_a_width():
    calls = np.repeat([[0, 0], [1, 1]], 15, axis=0)
    found = differences(frame(calls), frame(calls), cohen=True)
    assert found.agreement.p_value == found.kappa.p_value == 1
    assert found.agreement.ci[1] == pytest.approx(1 - 0.025 ** (1 / 30), abs=0.005)  # exact limit
    assert found.kappa.ci[1] > 0.2


def test_what_is_undefined_is_left_out():
    varied = np.array([[0, 0], [1, 1], [0, 1]])
    found = differences(frame(varied), frame(0 * varied))
    assert (found.kappa, found.accuracy, found.agreement.value) == (None, None, 1)
    one = differences(frame(varied), frame(varied[2:])).agreement
    assert (one.difference, one.ci, one.p_value) == (pytest.approx(-2 / 3), None, None)


def test_labels_picked_under_one_condition_are_weighted_under_both():
    rng = np.random.default_rng(1)
    truth, hard = rng.integers(2, size=(6000, 1)), rng.random((6000, 1)) < 0.3
    before, after = (truth ^ (rng.random((6000, 2)) < hard * 0.45) for _ in range(2))
    disputed = before[:, 0] != before[:, 1]

    def accuracy(labelled):
        known = np.where(labelled, truth[:, 0], np.nan)
        both = frame(before, truth=known), frame(after, truth=known)
        return differences(*both, gold="truth").accuracy

    found = accuracy(disputed | (rng.random(6000) < 0.2))
    assert found.value == pytest.approx((after == truth).mean(), abs=0.015)
    assert not found.clear
    assert accuracy(disputed) is None


def test_one_judge_under_two_prompts():
    rng = np.random.default_rng(2)
    truth = rng.integers(2, size=200)
    first, second = (truth ^ (rng.random(200) < wrong) for wrong in (0.25, 0.1))
    before = frame(first[:150, None], truth=truth[:150])
    found = differences(before, frame(second[:, None], truth=truth), gold="truth")
    assert (found.agreement, found.kappa, found.n_paired) == (None, None, 150)
    assert found.accuracy.baseline == pytest.approx((first == truth)[:150].mean())
    assert found.accuracy.value == pytest.approx((second == truth).mean())
    assert found.accuracy.clear


def test_intervals_cover_and_equal_conditions_keep_their_size():
    studies = [
        Study(2, 30, "yes/no", 1, 0.3, 1),
        Study(3, 30, "nominal", 0.5, 0.6, 0.5),
        Study(3, 30, "ordinal", 0, 0.6, 1),
        Study(2, 30, "rare yes", 1, 0.6, 0.5),
        Study(2, 30, "yes/no", 1, 0.6, 1, "clusters"),
    ]
    rates = pd.DataFrame(
        {name: rate for name, (rate, _) in measure(trial, study, 50).items()} for study in studies
    ).mean()
    assert rates.filter(like="covered").min() >= 0.93
    assert rates.filter(like="no change").max() <= 0.07
