"""Where on a scale the raters agree and where they do not: in words, and in tables."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from grasscard.agreement.categories import Split
from grasscard.card.card import Card
from grasscard.views.blocks import Block, Heading, Paragraph, Table
from grasscard.views.names import answer_noun, quoted
from grasscard.views.numbers import UNKNOWN, coefficient, decimal, listed, percent

MOST_CATEGORIES_SHOWN = 12
_FEWEST_SUBJECTS = 5  # in a category, for its figures to be worth a sentence
_MOST_MIX_UPS = 2
_WEIGHTINGS = {
    "none": "unweighted",
    "linear": "with linear ones",
    "quadratic": "with quadratic ones",
}


class MixUp(NamedTuple):
    """Two answers, and their `share` of all disagreements."""

    first: str
    second: str
    share: float


def mix_ups(card: Card) -> list[MixUp]:
    """The pairs of answers that are confused, most often first."""
    pairs, labels = np.triu(np.array(card.confusion), 1), card.scale.labels
    found = [MixUp(labels[a], labels[b], pairs[a, b] / pairs.sum()) for a, b in np.argwhere(pairs)]
    return sorted(found, key=lambda pair: -round(pair.share, 12))


def _named_cuts(card: Card) -> dict[str, Split]:
    top, cuts = card.scale.labels[-1], card.cuts or {}
    return {grade if grade == top else f"{grade} or above": cut for grade, cut in cuts.items()}


def weakest_and_best(card: Card) -> list[tuple[str, Split]]:
    """Of the cuts or, with no order, the categories. Empty unless two can be told apart."""
    known = [
        (label, split)
        for label, split in (_named_cuts(card) or card.categories or {}).items()
        if split.kappa is not None
        and card.sample.n * min(split.share, 1 - split.share) >= _FEWEST_SUBJECTS
    ]
    known.sort(key=lambda item: item[1].kappa or 0)
    if len(known) < 2 or decimal(known[0][1].kappa) == decimal(known[-1][1].kappa):
        return []
    return [known[0], known[-1]]


def leaves_out_an_extreme(card: Card) -> bool:
    """Whether a rare cut or category has a kappa beyond those of `weakest_and_best`."""
    kappas = [s.kappa for s in (card.cuts or card.categories or {}).values() if s.kappa is not None]
    return [min(kappas), max(kappas)] != [split.kappa for _, split in weakest_and_best(card)]


def where_raters_disagree(card: Card) -> str:
    sentences = []
    if (pairs := mix_ups(card)[:_MOST_MIX_UPS]) and len(card.scale) > 2:
        first, *others = (f"{quoted(pair.first)} and {quoted(pair.second)}" for pair in pairs)
        text = (
            f"The {answer_noun(card, 2)} most often mixed up are {first} "
            f"({percent(pairs[0].share)} of disagreements)"
        )
        sentences.append(
            f"{text}, then {others[0]} ({percent(pairs[1].share)})." if others else f"{text}."
        )
    if ends := weakest_and_best(card):
        (weak, low), (best, high) = ends
        the = "Rare ones apart, the" if leaves_out_an_extreme(card) else "The"
        sentences.append(
            f"{the} weakest {'cut' if card.cuts else 'category'} is {quoted(weak)} (kappa "
            f"{decimal(low.kappa)}, confirmed {percent(low.specific_agreement)} of the time), and "
            f"the best is {quoted(best)} (kappa {decimal(high.kappa)})."
        )
    return " ".join(sentences)


def weights_blocks(card: Card) -> list[Block]:
    if not card.kappa_by_weights:
        return []
    others = [
        f"{coefficient(*found)} {_WEIGHTINGS[weighting]}"
        for weighting, found in card.kappa_by_weights.items()
        if weighting != card.scale.weights
    ]
    return [Paragraph(f"The weights are {card.scale.weights}. Kappa is {listed(others)}.")]


def category_blocks(card: Card, most: int | None = MOST_CATEGORIES_SHOWN) -> list[Block]:
    if not card.categories:
        return []
    blocks = _splits(f"Each {answer_noun(card)} against the rest", card.categories, most)
    if card.cuts:
        blocks += _splits("Each cut", _named_cuts(card), most)
    return blocks


def _splits(title: str, splits: Mapping[str, Split], most: int | None) -> list[Block]:
    commonest = sorted(splits, key=lambda label: -splits[label].share)[:most]
    if len(commonest) < len(splits):
        title += f" (the {most} commonest of {len(splits)}; the summary has all)"
    rows = []
    for label, one in splits.items():
        if label in commonest:
            kappa = coefficient(one.kappa, one.kappa_ci) if one.share else UNKNOWN
            rows.append([label, percent(one.share), percent(one.specific_agreement), kappa])
    return [Heading(title), Table(["", "share", "confirmed", "kappa (95% CI)"], rows)]


def confusion_blocks(card: Card) -> list[Block]:
    """For the summary: the whole table, or its commonest cells if it is too wide for a page."""
    if not card.confusion:
        return []
    labels = card.scale.labels
    if len(labels) > MOST_CATEGORIES_SHOWN:
        pairs = mix_ups(card)[:MOST_CATEGORIES_SHOWN]
        rows = [[pair.first, pair.second, percent(pair.share)] for pair in pairs]
        return [Heading("Most often mixed up"), Table(["", "", "of disagreements"], rows)]
    given = [
        [percent(x / sum(row)) if sum(row) else UNKNOWN for x in row] for row in card.confusion
    ]
    heading = Heading("When one rating is the row's answer, how often another is the column's")
    return [heading, Table.square(labels, given)]
