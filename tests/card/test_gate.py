import json
import re

import numpy as np
import pytest
from scipy import stats

import grasscard as gc
from tests.support import draw, panel
from tests.views.kinds import KINDS, card_of


def passes_up_to(card, limit):
    return (card.meets(limit), card.meets(limit + 1e-6)) == (True, False)


def test_the_gate_takes_the_worst_case():
    card = gc.grass_report(panel("symmetric"), min_quality=0.65)
    assert passes_up_to(card, card.accuracy_range.low)
    assert card.to_dict()["gate"] == {
        "min_quality": 0.65,
        "passed": True,
        "reason": "At worst, quality is 0.67, at least 0.65.",
    }


def test_a_refusal_inside_the_range_says_how_many_labels_would_settle_it():
    calls, truth = draw(np.random.default_rng(0), 5000, [0.9] * 3)
    reason = gc.grass_report(calls).gate_at(0.85).reason
    assert reason.startswith("At worst, quality is 0.81, below 0.85.")
    labels = int(re.search(r"about (\d+) random subjects", reason)[1])

    def passes(count, start):
        chosen = (np.arange(5000) - start) % 5000 < count
        return gc.grass_report(calls, gold=np.where(chosen, truth, np.nan)).meets(0.85)

    assert np.mean([passes(labels, start) for start in range(0, 5000, 250)]) >= 0.5
    assert np.mean([passes(labels // 5, start) for start in range(0, 5000, 250)]) < 0.5


def test_a_refusal_above_the_range_asks_for_better_ratings():
    card = card_of("aligned")
    assert f"upper limit is {card.accuracy_range.high:.2f}, so" in card.gate_at(0.9).reason


def test_each_rater_must_pass_where_they_differ():
    card = card_of("stand_out")
    low = {name: rater.agreement_low for name, rater in card.per_rater.items()}
    worst, next_worst, *_ = sorted(low, key=low.get)
    assert passes_up_to(card, low[worst])
    reason = card.gate_at(card.accuracy_range.low).reason
    assert f"that of {worst}: {low[worst] - 0.005:.2f}, below" in reason
    assert reason.endswith(f"short: {next_worst}. True labels for their subjects would settle it.")


def test_a_rater_who_misses_the_rarer_answer_fails_a_good_panel():
    calls, truth = draw(np.random.default_rng(0), 3000, [0.95] * 4 + [0.15], [0.99] * 5, 0.1)
    for card in (gc.grass_report(calls), gc.grass_report(calls, gold=truth)):
        assert min(rater.agreement_low for rater in card.per_rater.values()) > 0.85
        assert not card.meets(0.85)
        assert 'the F1 of R5 for "yes" is not above 0.5' in card.gate_at(0.85).reason


def test_true_labels_decide_where_there_are_any():
    assert passes_up_to(card_of("gold"), card_of("gold").gold.accuracy_ci[0])
    assert card_of("gold").gold.accuracy_ci[0] > card_of("gold").accuracy_range.low
    prompts = card_of("two_prompts")
    assert passes_up_to(prompts, prompts.gold.per_rater["R1"].accuracy_ci[0])
    assert "accuracy is that of R1" in prompts.gate_at(prompts.gold.accuracy_ci[0]).reason


def test_labels_of_easy_subjects_vouch_for_no_rater():
    calls, truth = draw(np.random.default_rng(0), 2000, [0.99] * 3, [0.99, 0.99, 0.8])
    card = gc.grass_report(calls, gold=np.where(np.ptp(calls, axis=1) == 0, truth, np.nan))
    assert card.gold.per_rater["R3"].accuracy_ci[0] > 0.99
    assert card.gold.accuracy_ci[0] > 0.8
    assert not card.meets(0.8)


def test_with_few_rarer_labels_the_agreement_must_carry_signal():
    card = gc.grass_report(np.ones((100, 3)), gold=[1] * 100)
    assert card.gold.accuracy_ci[0] == pytest.approx(
        stats.binomtest(100, 100).proportion_ci(method="wilson").low
    )
    assert not card.meets(0.5)


@pytest.mark.parametrize(
    "kind",
    ["chance", "too_few", "below_chance", "one_answer", "unconfirmed", "undetected", "linked"],
)
def test_ratings_without_signal_pass_nothing(kind):
    assert not card_of(kind).meets(0)


def test_raters_whom_no_quality_fits_do_not_pass_on_their_band():
    # Two large teams agree within themselves, and mostly against each other.
    calls, _ = draw(np.random.default_rng(0), 400, [0.9, 0.9, 0.9, 0.1, 0.1])
    assert not gc.grass_report(calls).meets(0.5)


@pytest.mark.parametrize("kind", KINDS)
def test_the_gate_never_contradicts_the_card(kind):
    card = card_of(kind)
    if card.next_step.startswith("Do not report"):
        assert not card.meets(0)
    if card.accuracy_range and not card.gold:
        assert not card.meets(card.accuracy_range.low + 1e-6)
    found = json.loads(json.dumps(card.to_dict()))["assessment"]
    assert list(found) == ["case", "raters_differ", "rarer_confirmed", "caveats"]
    assert found["case"] == card.assessment.case


def test_pure_noise_is_assessed_as_chance():
    card = card_of("chance")
    assert (card.flag, card.assessment.case, card.accuracy_range) == ("aligned", "chance", None)


def test_groups_keep_the_usable_and_gate_them_all():
    rng = np.random.default_rng(1)
    calls = np.vstack([draw(rng, 100, [q] * 3)[0] for q in (0.95, 0.82)] + [[1, np.nan, np.nan]])
    table = {
        "site": ["good"] * 100 + ["poor"] * 100 + ["lone"],
        **dict(zip("ABC", calls.T, strict=True)),
    }
    cards = gc.grass_report_by(table, by="site", min_quality=0.6)
    assert (list(cards), list(cards.errors)) == (["good", "poor"], ["lone"])
    assert cards["poor"].coefficients == gc.grass_report(calls[100:200]).coefficients
    assert all(card.gate.passed for card in cards.values())
    assert "no card for lone" in cards.gate.reason
    assert not cards.gate.passed
    assert "poor" in cards.gate_at(0.85).reason
    assert list(cards.to_dict()) == ["format", "version", "by", "cards", "errors", "gate"]
    assert cards.to_frame()["group"].tolist() == ["good"] * 4 + ["poor"] * 4
    assert set(cards.disputed()["group"]) == {"good", "poor"}
    assert "lone" in cards.summary()
