"""Any panel, written in any layout and dialect, reads back the same."""

import csv
import gzip
import json
from collections import Counter

import numpy as np
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from grasscard import read_ratings
from grasscard.io import Upload
from tests.io import kit

PAIRS = [
    ("1", "0"),
    ("1.0", "0.0"),
    ("1,0", "0,0"),
    ("TRUE", "false"),
    (" Yes", "NO "),
    ("y", "n"),
    ("+", "-"),
    ("include", "exclude"),
    ("torn", "intact"),
    ("1", "2"),
]
NAMES = [
    ["Ann", "Bo", "Zoë", "Dr. Lee, MD", 'Cy "C" Ng'],
    ["rater1", "rater2", "rater3", "rater4", "rater5"],
    ["A", "B", "N", "Y", "T"],
    ["1", "2", "3", "4", "5"],
]


@st.composite
def studies(draw):
    rng = np.random.default_rng(draw(st.integers(0, 10_000)))
    n, k = draw(st.integers(6, 40)), draw(st.integers(2, 5))
    calls = (rng.random((n, k)) < draw(st.sampled_from([0.1, 0.5, 0.9]))).astype(float)
    calls[rng.random((n, k)) < draw(st.sampled_from([0, 0.15]))] = np.nan
    assume(np.nanmin(calls) < np.nanmax(calls) and ((calls == calls).sum(axis=0) > 3).all())
    names = draw(st.sampled_from(NAMES))[:k]
    yes, no = draw(st.sampled_from(PAIRS))
    words = {"yes": yes, "no": no, "blank": draw(st.sampled_from(["", "NA", "n/a", "."]))}
    return calls, names, words, {"positive": yes} if no in ("intact", "2") else {}


@st.composite
def writers(draw):
    kind = draw(st.sampled_from(["text"] * 5 + ["xlsx", "json", "jsonl"]))
    title = draw(
        st.sampled_from([[], [["Reader study, round 2"], []], [[], ["Site:", "Oslo"], []]])
    )
    dialect = {
        "delimiter": draw(st.sampled_from(",;\t|")),
        "lineterminator": draw(st.sampled_from(["\n", "\r\n", "\r"])),
        "quoting": draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])),
    }
    encoding = draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
    pack = draw(st.sampled_from([bytes, gzip.compress]))

    def write(rows, stem="study"):
        records = [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]
        if kind == "xlsx":
            return Upload(f"{stem}.xlsx", kit.saved(kit.workbook(data=title + rows)).data)
        if kind == "json":
            return Upload(f"{stem}.json", json.dumps(records).encode())
        if kind == "jsonl":
            return Upload(f"{stem}.jsonl", "\n".join(map(json.dumps, records)).encode())
        return Upload(f"{stem}.csv", pack(kit.text(title + rows, **dialect).encode(encoding)))

    return write


@settings(max_examples=250)
@given(studies(), writers(), st.sampled_from(["wide", "long", "transposed", "counts", "files"]))
def test_any_layout_and_dialect_reads_back_the_same(study, write, layout):
    calls, names, words, options = study
    rows = kit.wide_rows(calls, names, **words)
    if layout == "wide":
        ratings = read_ratings(write(rows), **options)
    elif layout == "long":
        header, *body = kit.long_rows(calls, names, **words)
        ratings = read_ratings(write([header, *body[::-1]]), **options)
    elif layout == "transposed":
        turned = [list(column) for column in zip(*rows, strict=True)]
        turned[0][0] = "reader"
        ratings = read_ratings(write(turned), transpose=True, **options)
    elif layout == "counts":
        counts = Counter(tuple(row[1:]) for row in rows[1:])
        table = [[*names, "count"], *([*pattern, n] for pattern, n in counts.items())]
        ratings = read_ratings(write(table), count="count", **options)
    else:
        files = [
            write([["film", "label"], *([row[0], row[j + 1]] for row in rows[1:])], name)
            for j, name in enumerate(names)
        ]
        ratings = read_ratings(files, **options)
    assert kit.patterns(ratings) == kit.expected(calls, names)
