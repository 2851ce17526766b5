import numpy as np
import pandas as pd
import pytest

import grasscard as gc
from tests.support import draw, graded

N = None


def decided(card):
    table = card.labels().astype(object)
    rows = table[["subject", "label", "decided_by"]].where(table.notna(), None).to_numpy()
    return {subject: tuple(rest) for subject, *rest in rows.tolist()}


@pytest.mark.parametrize("given", ["column", "mapping", "rows"])
def test_every_subject_gets_a_row_that_says_what_decided(given):
    table = {
        "id": list("abcdefg"),
        "Ann": ["cat", "cat", "cat", "dog", N, N, "cat"],
        "Bo": ["cat", "dog", "dog", N, N, N, "cat"],
        "Cy": ["cat", "dog", "eel", N, N, N, "cat"],
    }
    truth = [N, N, N, N, "eel", N, "dog"]
    gold = {"column": "truth", "mapping": {"e": "eel", "g": "dog"}, "rows": truth}[given]
    card = gc.grass_report(table | {"truth": truth}, scale="nominal", gold=gold)
    assert decided(card) == {
        "a": ("cat", "unanimous"),
        "b": ("dog", "vote"),
        "c": (N, "tie"),
        "d": ("dog", "one rating"),
        "e": ("eel", "gold"),
        "f": (N, "no rating"),
        "g": ("dog", "gold"),
    }
    assert list(card.labels()["votes"]) == [3, 2, 1, 1, 0, 0, 0]
    assert list(card.labels()["ratings"]) == [3, 3, 3, 1, 0, 0, 3]
    cut = decided(card.category("dog"))
    assert [cut[s] for s in "cde"] == [
        ("cat or eel", "vote"),
        ("dog", "one rating"),
        ("cat or eel", "gold"),
    ]


def test_a_tie_breaker_decides_the_disputed_subjects():
    calls, _ = graded(np.random.default_rng(1), 150, [0] * 3)
    agreed = calls[:, 0] == calls[:, 1]
    calls[agreed, 2] = np.nan
    card = gc.grass_report(calls, scale="ordinal")
    table = card.labels()
    assert card.sample.k == 2
    assert list(table["label"]) == list(np.where(agreed, calls[:, 0], calls[:, 2]))
    assert list(table["decided_by"]) == list(np.where(agreed, "unanimous", "tie-breaker"))


def test_counted_input_labels_its_patterns():
    table = gc.grass_report(gc.Ratings.from_table([[50, 4], [7, 0]])).labels()
    assert table[["subjects", "decided_by"]].to_numpy().tolist() == [[50, "unanimous"], [11, "tie"]]


def test_groups_are_stacked():
    table = {"site": list("baab"), "Ann": [1, 0, 1, 0], "Bo": [1, 0, 1, 0]}
    found = gc.grass_report_by(table, by="site").labels()[["group", "subject", "label"]]
    assert found.to_numpy().tolist() == [["a", "2", 0], ["a", "3", 1], ["b", "1", 1], ["b", "4", 0]]


def test_the_model_decides_only_split_votes_of_unequal_raters_who_are_not_linked():
    rng = np.random.default_rng(2)
    calls, _ = draw(rng, 600, [0.95, 0.9, 0.7, 0.6, 0.6])
    table, split = gc.grass_report(calls, bootstrap=0).labels(), calls.sum(axis=1) % 5 > 0
    overturned = table["label"] != (calls.sum(axis=1) > 2)
    expected = np.select([overturned, split], ["model", "vote"], "unanimous")
    assert list(table["decided_by"]) == list(expected)
    assert list(table["label"][~split]) == list(calls[~split, 0])
    assert table["probability"][overturned].min() > 0.9
    linked = gc.grass_report(np.column_stack([calls, calls[:, 4]]), bootstrap=0)
    assert linked.linked_raters
    assert "model" not in set(linked.labels()["decided_by"])


def right(score, truth):
    """The share of right answers, where a tie counts as its chance of being right."""
    best = score == score.max(axis=1, keepdims=True)
    return np.mean(best[np.arange(len(truth)), truth] / best.sum(axis=1))


@pytest.mark.parametrize(
    ("study", "gain"),
    [
        (lambda rng: draw(rng, 200, [0.8] * 5), 0),
        (lambda rng: draw(rng, 200, [0.95, 0.9, 0.7, 0.6, 0.6]), 0.02),
        (lambda rng: draw(rng, 200, [0.95] * 4 + [0.7], prevalence=0.2, hard=0.3), -0.002),
        (lambda rng: graded(rng, 200, [0] * 5), 0),
        (lambda rng: graded(rng, 200, [0, 0, 0, 0.6, 0.6]), 0.02),
    ],
)
def test_labels_of_complete_panels_are_no_worse_than_the_vote(study, gain):
    rng, gains = np.random.default_rng(3), []
    for _ in range(4):
        calls, truth = study(rng)
        card = gc.grass_report(calls, scale="ordinal" if calls.max() > 1 else N, bootstrap=0)
        votes, label = (calls[..., None] == np.arange(5)).sum(axis=1), card.labels()["label"]
        chosen = pd.get_dummies(pd.Categorical(label, range(5))).to_numpy()
        gains.append(right(votes + 10 * chosen, truth) - right(votes, truth))
    assert np.mean(gains) >= gain
