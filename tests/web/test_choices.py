import base64

import pytest

from tests.views.pages import Page
from tests.web.client import as_json, post

SITES = b"id,site,Ann,Bo,truth\n" + b"".join(
    b"s%d,%c,%d,%d,%d\n" % (i, b"ab"[i < 12], i % 2, i % 2 or i == 4, i % 2) for i in range(24)
)


@pytest.mark.parametrize(
    ("file", "question", "control", "answer"),
    [
        ("own_labels.csv", "Which label means yes?", "label", "positive:torn"),
        ("raters_in_rows.csv", "in rows or in columns?", "layout", "transposed"),
        ("pattern_counts.csv", "stand for several subjects?", "count", "count"),
    ],
)
def test_a_question_has_a_button_that_settles_it(file, question, control, answer):
    events = post("/report", file)
    panel = Page(events["read"])
    assert "result" not in events
    assert question in panel.text
    assert "--" not in panel.text
    assert (control, answer) in [(a.get("data-control"), a.get("value")) for _, a in panel.elements]
    card = as_json(file, **{control: answer})
    assert card["coefficients"]["pabak"]["observed"] == pytest.approx(0.516667, abs=1e-6)
    assert card["sample"]["pi_hat"] == pytest.approx(0.4125)


def test_codes_are_asked_about_until_each_has_a_meaning():
    panel = Page(post("/report", "coded_1_2_99.csv", label="positive:1")["read"])
    assert {"positive:1", "negative:2", "missing:99"} <= set(panel.values("value"))
    card = as_json("coded_1_2_99.csv", label=["positive:1", "missing:99"])
    assert card["sample"]["pi_hat"] == pytest.approx(0.41875)


def test_a_slip_is_shown_where_it_is():
    assert "'yse' in row 13" in Page(post("/report", "typo.csv")["read"]).text


def test_the_long_layout_asks_for_its_columns():
    assert "Which column holds the ratings?" in post("/report", "long.csv", layout="long")["read"]
    columns = {"subject": "item_id", "rater": "annotator", "rating": "label"}
    assert as_json("long.csv", layout="long", **columns)["sample"]["ratings"] == 156


def test_raters_can_be_picked():
    picked = ["Reader A", "Dr. B"]
    assert as_json("clean.csv", columns=picked)["sample"]["raters"] == picked


def test_two_columns_can_name_a_subject():
    cells = b"patient,side,Ann,Bo\n1,left,1,1\n1,right,0,0\n2,left,1,0\n2,right,0,0\n"
    assert as_json(cells, subject="patient", subject2="side")["sample"]["n"] == 4


def test_groups_and_true_labels_come_from_columns():
    cards = as_json(SITES, by="site", gold="truth")["cards"]
    assert [cards[site]["gold"]["accuracy"] for site in "ab"] == pytest.approx([1, 23 / 24])


def test_a_picture_is_of_its_own_group():
    answer = post("/download", SITES, by="site", gold="truth", download="intervals.svg", group="a")
    assert answer["file"] == "grasscard-intervals.svg"
    assert b"12 subjects" in base64.b64decode(answer["data"])


def test_a_file_that_is_no_table_gets_its_message_in_place():
    assert "error attention" in Page(post("/report", b"PK\x03\x04 broken")["read"]).values("class")


def test_true_labels_in_other_words_are_asked_about():
    cells = SITES.replace(b"1\n", b"torn\n").replace(b"0\n", b"intact\n")
    panel = Page(post("/report", cells, gold="truth")["read"])
    buttons = [(a.get("data-control"), a.get("value")) for _, a in panel.elements]
    assert ("gold_positive", "torn") in buttons
    card = as_json(cells, gold="truth", gold_positive="torn")
    assert card["gold"]["accuracy"] == pytest.approx(47 / 48)


def test_advice_names_the_pages_own_controls():
    text = Page(post("/report", SITES + b"s3,b,1,1,1\n")["read"]).text
    assert "use “Subject column” and “Second subject column”" in text
    assert "name their column with “A card for each”" in text
