import numpy as np
import pytest

import grasscard as gc
from tests.support import draw, panel


def test_split_subjects_come_most_uncertain_first():
    calls = panel("symmetric")
    card = gc.grass_report(calls)
    table = card.disputed()
    rows = table["subject"].astype(int).to_numpy() - 1
    assert sorted(rows) == np.flatnonzero(calls.sum(axis=1) % 5).tolist()
    assert (table[list(card.per_rater)].to_numpy() == calls[rows]).all()
    assert (table["yes"] == calls[rows].sum(axis=1)).all()
    assert (np.diff(np.abs(table["p_yes"] - 0.5)) >= -1e-9).all()
    se, sp = np.array([(r.se, r.sp) for r in card.per_rater.values()]).T
    odds = np.where(calls[rows], se / (1 - sp), (1 - se) / sp).prod(axis=1)
    odds /= 1 / card.latent_class.prevalence - 1
    assert table["p_yes"].to_numpy() == pytest.approx(odds / (1 + odds), abs=1e-4)
    assert card.disputed(limit=3).equals(table.head(3))
    assert card.disputed(limit=3).attrs["omitted"] == len(table) - 3


def test_a_crowd_lists_names_instead_of_a_column_each():
    calls, _ = draw(np.random.default_rng(0), 200, [0.85] * 80, blanks=0.93)
    table = gc.grass_report(calls).disputed()
    for subject, said_yes in zip(table["subject"], table["said_yes"], strict=True):
        assert said_yes.split("; ") == [
            f"R{j + 1}" for j in np.flatnonzero(calls[int(subject) - 1] == 1)
        ]


def test_counted_input_lists_patterns():
    table = gc.grass_report(gc.Ratings.from_table([[50, 4], [7, 20]])).disputed()
    assert sorted(table[["subjects", "R1", "R2"]].to_numpy().tolist()) == [[4, 0, 1], [7, 1, 0]]
    assert "p_yes" not in table
