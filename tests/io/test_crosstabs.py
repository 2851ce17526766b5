"""Two raters' square tables give the ratings that they count."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import grasscard as gc
from grasscard.core.errors import InputError
from tests.io.kit import patterns, saved, upload, workbook

COUNTS = np.array([[20, 4, 0], [6, 15, 3], [0, 2, 11]])
GRADES = ["mild", "moderate", "total occlusion"]
FIRST, SECOND = (np.repeat(side.ravel(), COUNTS.ravel()) for side in np.indices((3, 3)))
WANTED = gc.read_ratings(np.c_[FIRST, SECOND], scale="ordinal")
A, B, C = GRADES


@pytest.mark.parametrize(
    "table",
    [
        f",{A},{B},{C}\n{A},20,4,0\n{B},6,15,3\n{C},0,2,11\n",
        f"Table 2\n\n,,Second reader,,,\n,,{A},{B},{C},Total\nFirst reader,{A},20,4,-,24\n"
        f",{B},6,15,3,24\n,{C},,2,11,13\nTotal,,26,21,14,61\nCounts are of arteries.\n",
        f"x;{C};{A};{B.upper()}\n{B};3;6;15\n{A};0;20;4\n{C};11;0;2\n",
        f",R2 {A},R2 {B},R2 {C}\nR1 {A},20,4,0\nR1 {B},6,15,3\nR1 {C},0,2,11\n",
    ],
)
def test_tables_as_papers_print_them(table):
    assert patterns(gc.read_ratings(upload(table), order=GRADES)) == patterns(WANTED)
    assert gc.read_ratings(upload(table)).scale.kind == "nominal"


def test_a_category_named_like_a_total_is_kept_among_dashes():
    table = f",{A},{B},{C}\n{A},20,4,-\n{B},6,15,-\n{C},-,-,11\n"
    assert gc.read_ratings(upload(table)).n == 56


def test_frames_and_workbooks():
    table = pd.crosstab(pd.Series(FIRST, name="Ann"), pd.Series(SECOND, name="Bo"), margins=True)
    flat = pl.DataFrame({"Ann": ["0", "1", "2"], **dict(zip("012", COUNTS.T, strict=True))})
    book = saved(workbook(table=[["", 0, 1, 2], *([i, *COUNTS[i].tolist()] for i in range(3))]))
    for source in (table, flat, flat.lazy(), book, upload(table.to_csv())):
        assert patterns(gc.read_ratings(source, scale="ordinal")) == patterns(WANTED)


def test_a_label_that_one_rater_never_gave():
    second = np.minimum(SECOND, 1)
    found = gc.read_ratings(pd.crosstab(FIRST, second), scale="ordinal")
    assert patterns(found) == patterns(gc.read_ratings(np.c_[FIRST, second], scale="ordinal"))


@pytest.mark.parametrize("rows", ["1,0,1,1\n2,1,1,1\n3,0,0,1\n", "1,4,5,5\n2,1,1,2\n3,3,3,4\n"])
def test_numbered_subjects_and_raters_are_no_table(rows):
    assert gc.read_ratings(upload("id,1,2,3\n" + rows), scale="ordinal").k == 3


@pytest.mark.parametrize(("weights", "power"), [("linear", 1), ("quadratic", 2)])
def test_from_table_gives_cohens_weighted_kappa(weights, power):
    apart = np.abs(np.subtract.outer([0, 1, 4], [0, 1, 4])) ** power
    by_chance = np.outer(COUNTS.sum(axis=1), COUNTS.sum(axis=0)) / COUNTS.sum()
    ratings = gc.Ratings.from_table(COUNTS, labels=[0, 1, 4], weights=weights)
    kappa = gc.grass_report(ratings, bootstrap=0).coefficients["cohen_kappa"].observed
    assert kappa == pytest.approx(1 - (apart * COUNTS).sum() / (apart * by_chance).sum())
    assert patterns(ratings) == patterns(WANTED)


@pytest.mark.parametrize(
    ("table", "options"),
    [
        (COUNTS, {}),
        (COUNTS, {"labels": [1, 2, 3]}),
        (COUNTS, {"labels": ["a", "b"]}),
        (COUNTS, {"labels": ["a", "A", "b"]}),
        (COUNTS, {"labels": GRADES, "scale": "nominal", "weights": "linear"}),
        (pd.DataFrame(COUNTS, GRADES, GRADES), {"labels": [C, A, B]}),
    ],
)
def test_from_table_refuses_what_is_unclear(table, options):
    with pytest.raises(InputError):
        gc.Ratings.from_table(table, **options)
