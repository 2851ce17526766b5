import numpy as np
import pytest

import grasscard as gc


def test_rates_follow_the_model():
    calls = gc.simulate_panel(n=200_000, se=[0.9, 0.6], sp=[0.7, 0.95], prevalence=0.2)
    assert calls.mean(axis=0) == pytest.approx([0.18 + 0.24, 0.12 + 0.04], abs=0.004)
    assert calls.all(axis=1).mean() == pytest.approx(0.2 * 0.54 + 0.8 * 0.015, abs=0.003)


def test_seed_decides_the_panel():
    panels = [gc.simulate_panel(n=50, se=0.8, k=3, prevalence=0.5, seed=s) for s in (1, 1, 2)]
    assert np.array_equal(panels[0], panels[1])
    assert not np.array_equal(panels[0], panels[2])


@pytest.mark.parametrize(
    "change", [{"se": 0.9}, {"se": [0.9, 1.2]}, {"sp": [0.9] * 3}, {"n": 0}, {"prevalence": -1}]
)
def test_bad_input(change):
    with pytest.raises(gc.InputError):
        gc.simulate_panel(**{"n": 10, "se": [0.9, 0.9], "prevalence": 0.5, **change})
