"""Simulated exports, in the forms that their tools document."""

import json

import numpy as np
import pytest

from grasscard import grass_report, grass_report_by, read_ratings
from tests.io import kit
from tests.io.kit import CALLS, NAMES, TRUTH, expected, patterns, refusal, upload, word

CALLS_BY_NAME = dict(zip(NAMES, CALLS.T, strict=True))
RATED = [(i, NAMES[j], int(c)) for (i, j), c in np.ndenumerate(CALLS) if c == c]
# A tag's value for a no and for a yes, and the label of the yes.
TAGS = {
    "pairwise": ({"selected": "left"}, {"selected": "right"}, "right"),
    "rating": ({"rating": 2}, {"rating": 5}, "5"),
    "number": ({"number": 0}, {"number": 1}, "1"),
    "taxonomy": ({"taxonomy": [["Bird", "Owl"]]}, {"taxonomy": [["Fish", "Eel"]]}, "Fish / Eel"),
}


def notes(ratings):
    return {note.code: note.message for note in ratings.notes}


def annotation(who, value, **more):
    return {"id": 1, "completed_by": who, "result": [{"from_name": "kind", "value": value}], **more}


def project(value, truths=(), **data):
    tasks = [{"id": i, "data": {"clip": f"{i}.wav", **data}, "annotations": []} for i in range(30)]
    for i, who, call in RATED:
        tasks[i]["annotations"].append(annotation(who, value(call)))
    for i in truths:
        tasks[i]["annotations"].append(annotation("Boss", value(TRUTH[i]), ground_truth=True))
    return upload(json.dumps(tasks), "project.json")


@pytest.mark.parametrize("tag", TAGS)
def test_label_studio_answers_of_each_tag_in_each_form(tag):
    *values, yes = TAGS[tag]
    flat = [
        {"id": i, "annotator": who, "annotation_id": n, "hint": word(i % 2), "kind": [values[call]]}
        for n, (i, who, call) in enumerate(RATED)
    ]
    rows = [list(flat[0]), *([*list(r.values())[:-1], json.dumps(r["kind"])] for r in flat)]
    for file in (
        project(values.__getitem__, verdict="yes", kind="no", id=7),
        upload(json.dumps(flat), "min.json"),
        upload(rows),
    ):
        ratings = read_ratings(file, positive=yes)
        assert (patterns(ratings), ratings.record.rating) == (expected(), "kind")


def test_label_studio_data_is_never_read_in_place_of_regions():
    refusal(project(lambda call: {"labels": ["Owl"], "start": 3}, verdict="yes"), "Regions")


def test_label_studio_ground_truth_is_gold():
    ratings = read_ratings(project(lambda call: {"choices": [word(call)]}, truths=range(12)))
    known = read_ratings(upload(kit.wide_rows()), gold=[*TRUTH[:12], *[None] * 18])
    assert patterns(ratings) == expected()
    assert np.array_equal(ratings.tally.gold, known.tally.gold)
    assert notes(ratings)["ground_truth"].startswith("12 annotations marked as ground truth read")


def test_label_studio_several_choices_are_a_list_of_codes():
    file = project(lambda call: {"choices": ["wind; rain", "owl"] if call else ["wind; rain"]})
    refusal(file, "--multi-label")
    file = project(lambda call: {"choices": ["wind", "owl"] if call else ["wind"]})
    cards = grass_report_by(file, multi_label=True, bootstrap=100)
    assert cards["owl"].to_dict()["sample"] == grass_report(CALLS_BY_NAME).to_dict()["sample"]


def test_prodigy_several_choices_are_a_list_of_codes():
    def answer(call):
        options = [{"id": "owl"}, {"id": "wind"}]
        chosen = ["wind", "owl"] if call else []
        return {
            "options": options,
            "accept": chosen,
            "answer": "accept" if call == call else "ignore",
        }

    cards = grass_report_by(dataset(answer), multi_label=True, bootstrap=100)
    assert cards["owl"].to_dict()["sample"] == grass_report(CALLS_BY_NAME).to_dict()["sample"]


def test_mturk_items_of_different_hits_stay_apart():
    rows = [["hit_id", "Worker Id", "Assignment Status", *(f"Answer.pic{j}" for j in range(10))]]
    for hit in range(3):
        for j, who in enumerate(NAMES):
            rows.append([f"H{hit}", who, "Submitted", *map(word, CALLS[10 * hit :, j][:10])])
        rows.append([f"H{hit}", "Spam", "Rejected", *["yes"] * 10])
    refusal(upload(rows), "--rating", "--transpose")
    ratings = read_ratings(upload(rows), transpose=True)
    assert patterns(ratings) == expected()
    assert ratings.index.locate(["H2 / Answer.pic9"])[0][0] >= 0
    assert notes(ratings)["rejected_assignments"] == "3 rejected assignments left out."


def test_mturk_one_answer_a_hit():
    rows = [["HITId", "WorkerId", "Input.label", "Answer.spam", "Answer.comments", "Reject"]]
    rows += [[f"H{i}", who, word(i % 2), word(call), "ok", ""] for i, who, call in RATED]
    rows += [["H1", "Zed", "yes", "no", "", "too fast"]]
    assert patterns(read_ratings(upload(rows))) == expected()


def dataset(answer):
    tasks = (
        {"_input_hash": -i, "_task_hash": 5 * i, "_session_id": NAMES[j], **answer(call)}
        for (i, j), call in np.ndenumerate(CALLS)
    )
    return upload("\n".join(map(json.dumps, tasks)), "dataset.jsonl")


@pytest.mark.parametrize("button", ["ignore", "reject"])
def test_prodigy_choices_count_only_if_accepted(button):
    def answer(call):
        return {
            "accept": ["ham" if call == 0 else "spam"],
            "answer": word(call, *["accept"] * 2, button),
        }

    ratings = read_ratings(dataset(answer), positive="spam")
    assert patterns(ratings) == expected()
    assert notes(ratings)["skipped_tasks"].startswith(f"{np.isnan(CALLS).sum()} ignored")


def test_prodigy_buttons_are_ratings_only_in_binary_tasks():
    binary = dataset(lambda call: {"answer": word(call, "accept", "reject", "ignore")})
    assert patterns(read_ratings(binary)) == expected()
    assert patterns(read_ratings(binary, positive="accept", missing="ignore")) == expected()
    refusal(dataset(lambda call: {"answer": "accept", "_view_id": "ner_manual"}), "only the button")


def redcap(*instruments):
    rows = [["Record ID"], *([name] for name in NAMES)]
    for header, calls in instruments:
        rows[0] += [*header, "Complete?"]
        for row, own in zip(rows[1:], calls.T, strict=True):
            row += [*map(word, own), "Complete"]
    return upload(rows)


def test_redcap_repeated_headers():
    films = [f"Film {i}: torn?" for i in range(30)]
    for file in (
        redcap((films, CALLS * np.nan), (films, CALLS)),
        redcap((["Film shows a tear?"] * 30, CALLS)),
    ):
        assert patterns(read_ratings(file, transpose=True, columns="Film*")) == expected()
    twice = redcap((films, CALLS), (films, 1 - CALLS))
    refusal(twice, "'Film 0: torn? (2)'", transpose=True, columns="Film*")
    assert patterns(read_ratings(twice, transpose=True, columns="*(2)")) == expected(1 - CALLS)
