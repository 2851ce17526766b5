import json

import numpy as np
import pytest

from grasscard import read_ratings
from grasscard.core.errors import InputError
from grasscard.data.ratings import UNKNOWN, HeldIndex, Ratings
from grasscard.views.input import what_was_read
from tests.io.kit import CALLS, NAMES, expected, patterns, upload, wide_rows


def test_a_table_is_read_with_the_first_rater_in_rows():
    ratings = Ratings.from_table([[4, 1], [0, 2]], raters=["Ann", "Bo"])
    assert patterns(ratings) == expected([[0, 0]] * 4 + [[0, 1]] + [[1, 1]] * 2, NAMES[:2])


@pytest.mark.parametrize(
    "table", [[1, 2, 3, 4], [[1, 2], [3]], [[1, -2], [3, 4]], [[0, 0], [0, 0]]]
)
def test_a_faulty_table_is_refused(table):
    with pytest.raises(InputError):
        Ratings.from_table(table)


def test_some_raters_alone():
    ratings = read_ratings(upload(wide_rows()))
    kept = ratings.of_raters(np.array([name != "Bo" for name in ratings.tally.names]))
    assert patterns(kept) == expected(CALLS[:, ::2], NAMES[::2])


def test_the_index_locates_ids_that_are_nearly_the_same():
    index = HeldIndex(np.array([0, 1, 1, -1, 0, 1]), ["a", "10", "9", "x", "B", "11"])
    subjects, shown = index.locate(["b", "09.0", "90", "x"])
    assert (subjects.tolist(), shown.tolist()) == ([4, 2, UNKNOWN, 3], [0, 1, -1, -1])


def test_what_was_read_is_json_and_stays_short():
    record = json.loads(json.dumps(read_ratings(upload(wide_rows())).to_dict()))["input"]
    assert (record["positive"], record["missing"], record["subject"]) == (["yes"], [""], "film")
    assert what_was_read(read_ratings(np.eye(164))) == (
        "Raters (one column each): R1, R2, R3, R4, R5 and 159 more. Yes is 1; no is 0."
    )
