"""One simulated study saved in many ways, and files that must be refused."""

import json

import numpy as np
import pytest

from grasscard import read_ratings
from tests.io.kit import refusal
from tests.support import DATA

ENTRIES = json.loads((DATA / "files" / "expected.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("entry", ENTRIES, ids=lambda e: " ".join([e["file"], *e["args"]]))
def test_file_reads_or_is_refused_as_stated(entry):
    args = [*entry["args"], True]
    options = {args[i][2:]: args[i + 1] for i in range(0, len(args) - 1, 2)}
    path = DATA / "files" / entry["file"]
    if "refused_naming" in entry:
        refusal(path, *entry["refused_naming"], **options)
        return
    ratings = read_ratings(path, **options)
    tally = ratings.tally
    split = 2 * tally.yes * (tally.size - tally.yes) / (tally.size * (tally.size - 1))
    assert (ratings.n, ratings.k) == (entry["n"], entry["k"])
    assert sorted(ratings.raters) == sorted(entry["raters"])
    assert ratings.pi_hat == pytest.approx(entry["pi_hat"])
    assert 1 - 2 * np.average(split, weights=tally.count) == pytest.approx(entry["pabak"], abs=1e-6)
