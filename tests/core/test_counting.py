import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from grasscard.core import counting
from grasscard.core.tally import BLANK


def panel(seed, n, k, blanks):
    rng = np.random.default_rng(seed)
    calls = (rng.random((n, k)) < 0.4).astype(np.int8)
    calls[1:][rng.random((n - 1, k)) < blanks] = BLANK
    return calls


def names(k):
    return [f"R{j}" for j in range(k)]


def stored(tally):
    return [part.tolist() for part in (tally.start, tally.rater, tally.value, tally.count)]


panels = st.builds(
    panel,
    st.integers(0, 999),
    st.integers(1, 60),
    st.sampled_from([2, 3, 7, 90]),
    st.sampled_from([0, 0.3, 0.97]),
)


@given(panels)
def test_each_subject_finds_its_own_ratings_in_the_tally(calls):
    tally, pattern, raters = counting.count_wide(calls, names(calls.shape[1]))
    used = (calls != BLANK).sum(axis=1) > 1
    assert np.array_equal(pattern >= 0, used)
    assert np.array_equal(tally.calls(pattern[used]), calls[used][:, raters])
    assert np.array_equal(np.bincount(pattern[used]), tally.count)
    assert len(tally.count) == len(np.unique(calls[used], axis=0))


@given(panels)
def test_order_and_layout_do_not_change_the_tally(calls):
    n, k = calls.shape
    rng = np.random.default_rng(0)
    order = rng.permutation(k)
    shuffled = calls[rng.permutation(n)][:, order]
    subject, rater = np.nonzero(shuffled != BLANK)
    long = counting.count_long(
        subject, rater, shuffled[subject, rater], n, [names(k)[j] for j in order]
    )
    assert stored(long.tally) == stored(counting.count_wide(calls, names(k)).tally)


@given(panels)
def test_an_anonymous_tally_keeps_the_cells(calls):
    named = counting.count_wide(calls, names(calls.shape[1])).tally
    tally = counting.count_anonymous(
        np.column_stack([(calls == c).sum(axis=1) for c in (0, 1)])
    ).tally
    assert tally.anonymous
    assert np.array_equal(tally.cells, named.cells)


def test_weights_and_gold():
    calls, weight = np.array([[1, 1], [1, 1], [0, 1], [0, BLANK]], np.int8), np.array([5, 2, 0, 9])
    tally, pattern, _ = counting.count_wide(calls, names(2), weight)
    assert (tally.count.tolist(), pattern.tolist()) == ([7], [0, 0, -1, -1])
    assert counting.with_gold(tally, pattern, np.array([1, 0, 1, 1]), weight).gold.tolist() == [
        [2, 5]
    ]
    assert counting.count_wide(calls[3:], names(2)) is None
