import numpy as np
import pytest

from grasscard.core.errors import InputError
from grasscard.io import read_groups
from tests.io.kit import (
    CALLS,
    IDS,
    expected,
    long_rows,
    patterns,
    upload,
    wide_rows,
    with_column,
)


def stack(write, **groups):
    tables = [with_column(write(calls), "criterion", [name]) for name, calls in groups.items()]
    return [tables[0][0], *(row for table in tables for row in table[1:])]


@pytest.mark.parametrize("write", [wide_rows, long_rows])
def test_groups_come_in_natural_order_and_a_faulty_one_loses_no_other(write):
    rows = stack(write, c10=CALLS, c2=1 - CALLS, c3=0 * CALLS, c4=CALLS, c5=CALLS)
    rows[1][-1] = "C10 "
    rows[-1][-2] = "yse"
    *again, said, _ = next(row for row in rows if row[-1] == "c4" and row[-2])
    rows += [[*again, "no" if said == "yes" else "yes", "c4"], [*rows[1][:-2], "no", ""]]
    groups = read_groups(upload(rows), by="Criterion")
    assert list(groups) == ["(blank)", "c2", "c3", "c4", "c5", "c10"]
    assert patterns(groups["c10"]) == expected()
    assert patterns(groups["c2"]) == expected(1 - CALLS)
    assert groups["c3"].pi_hat == 0
    for name, said in (("(blank)", "no 'criterion'"), ("c4", "more than one"), ("c5", "'yse'")):
        assert isinstance(groups[name], InputError)
        assert said in str(groups[name])


def test_own_labels_are_settled_over_the_whole_file():
    rows = stack(lambda calls: wide_rows(calls, yes="torn", no="intact"), a=CALLS, b=0 * CALLS)
    assert read_groups(upload(rows), by="criterion", positive="torn")["b"].pi_hat == 0


def test_occasions_take_the_place_of_raters():
    rows = long_rows(names=["1", "2", "3"], header=("item", "round", "label"))
    assert list(read_groups(upload(rows), occasion="round")) == ["R1"]
    rows = [*with_column(rows, "rater", ["Ann"]), ["P01", "1", "yes", "Bo"]]
    groups = read_groups(upload(rows), occasion="round")
    assert patterns(groups["Ann"]) == expected(names="123")
    assert "one occasion" in str(groups["Bo"])
    both = read_groups(upload(with_column(rows, "site", ["Oslo"])), by="site", occasion="round")
    assert list(both) == ["Oslo / Ann", "Oslo / Bo"]


def test_gold_goes_to_its_group():
    file = upload(stack(wide_rows, a=np.ones((30, 3)), b=np.zeros((30, 3))))
    rows = [["film", "criterion", "gold"], *([i, "a", 1] for i in IDS), ["P01", "b", 0]]
    for gold in (upload(rows), [1] * 30 + [0] + [None] * 29):
        groups = read_groups(file, by="criterion", gold=gold)
        assert [one.tally.gold.tolist() for one in groups.values()] == [[[0, 30]], [[1, 0]]]
