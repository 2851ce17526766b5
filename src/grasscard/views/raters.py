"""A card's tables on its raters: one by one, in pairs, and against true labels."""

from collections.abc import Mapping, Sequence

from grasscard.card.card import Card
from grasscard.card.records import Rater
from grasscard.checks.gold import AgainstGold
from grasscard.checks.pairwise import AgainstMajority, Pair
from grasscard.views.blocks import Block, Heading, Paragraph, Table
from grasscard.views.names import noun
from grasscard.views.numbers import (
    UNKNOWN,
    counted,
    decimal,
    estimate,
    ordinal,
    outer,
    percent,
    span,
)

MOST_IN_TABLE = 12
_MOST_IN_MATRIX = 8
_EXTREME_PAIRS = 4


def shown_raters(card: Card, most: int | None = MOST_IN_TABLE) -> list[str]:
    """All the raters in their own order or, of a crowd, those who matter most, first."""
    names = list(card.sample.raters)
    if len(names) <= MOST_IN_TABLE or card.rater_check is None:
        return names
    named = {name: place for place, name in enumerate(card.differences)}
    gaps = card.rater_check.per_rater
    return sorted(names, key=lambda n: (named.get(n, len(named)), -gaps[n].term))[:most]


def rater_blocks(card: Card, most: int | None = MOST_IN_TABLE) -> list[Block]:
    if not card.per_rater or card.table:
        return calls_blocks(card)
    who, names, fit = noun(card), shown_raters(card, most), card.latent_class
    raters = [card.per_rater[name] for name in names]
    marked = card.rater_check.stand_out if card.rater_check else ()
    columns = {who: [f"{name} *" if name in marked else name for name in names]}
    if not card._ratings.tally.complete:
        columns["subjects"] = [f"{r.n:,}" for r in raters]
    columns["says yes"] = [percent(r.positive_rate) for r in raters]
    columns["agreement"] = [_at_least(r.agreement, r.agreement_low) for r in raters]
    remarks = ["* stands out."] if marked else []
    remarks.append(f"Agreement is with the other {who}s, with its lower 95% limit.")
    if fit:
        columns["sensitivity"] = [estimate(r.se, r.se_ci) for r in raters]
        columns["specificity"] = [estimate(r.sp, r.sp_ci) for r in raters]
        columns["accuracy"] = [estimate(r.accuracy, r.accuracy_ci) for r in raters]
        intervals = ", 95% intervals" if card.settings.bootstrap else ""
        remarks.append(
            f"The last three columns assume that {who}s err independently (latent-class fit"
            f"{intervals}), and are most often too high if they do not."
        )
        if fit._doubtful:
            wider = ", so the intervals are widened" if card.settings.bootstrap else ""
            remarks.append(f"Here they err together on some subjects{wider}.")
    if len(names) < card.sample.k:
        remarks.append(
            f"These {len(names)} differ most from the rest; the summary and the JSON list all "
            f"{card.sample.k:,}."
        )
    return [Heading(f"Each {who}"), Table.of_columns(columns), Paragraph(" ".join(remarks))]


def _at_least(value: float | None, limit: float | None) -> str:
    if value is None or limit is None:
        return UNKNOWN
    low = outer((limit, 1))[0]
    return f"{decimal(value, len(low) - 2)} ({low})"


def card_majority_blocks(card: Card, most: int | None = MOST_IN_TABLE) -> list[Block]:
    if len(card.per_rater) < 3:
        return []
    return majority_blocks({n: card.per_rater[n] for n in shown_raters(card, most)}, noun(card))


def majority_blocks(raters: Mapping[str, Rater | AgainstMajority], who: str) -> list[Block]:
    def cell(share: float | None, of: int | None) -> str:
        return f"{decimal(share)} of {of:,}" if of else UNKNOWN

    rows = [
        [name, cell(r.se_tilde, r.n_pos), cell(r.sp_tilde, r.n_neg), f"{r.n_excl:,}"]
        for name, r in raters.items()
    ]
    return [
        Heading("Against the majority of the others (reads backwards when the minority is right)"),
        Table([who, "agrees with their yes", "agrees with their no", "ties left out"], rows),
    ]


def calls_blocks(card: Card) -> list[Block]:
    """Two raters' table of calls."""
    if not card.table:
        return []
    (first, second), labels = card.sample.raters, card.scale.labels[::-1]
    rows = [
        [f"{first}: {said}", *(f"{count:,}" for count in reversed(row))]
        for said, row in zip(labels, reversed(card.table), strict=True)
    ]
    return [Heading("Their calls"), Table(["", *(f"{second}: {said}" for said in labels)], rows)]


def bounds_blocks(card: Card) -> list[Block]:
    """What two raters' calls imply for their sensitivity and specificity."""
    if not card.table:
        return []
    who = noun(card)
    rows = [
        [
            name,
            percent(r.positive_rate),
            span(r.se_bounds),
            _at_least(r.se_floor, r.se_floor_limit),
            span(r.sp_bounds),
            _at_least(r.sp_floor, r.sp_floor_limit),
        ]
        for name, r in card.per_rater.items()
    ]
    return [
        Heading(f"Each {who}"),
        Table([who, "says yes", "sensitivity", "at least", "specificity", "at least"], rows),
        Paragraph(
            f"Two {who}s allow only bounds (Hui and Walter), and only if they err independently. "
            '"At least" is the floor that their agreement sets, with its lower 95% limit.'
        ),
    ]


def card_pair_blocks(card: Card, everything: bool = False) -> list[Block]:
    """Two raters have one pair, and its PABAK is the card's."""
    if len(card.sample.raters) < 3:
        return []
    placed = card.chance_check.beaten
    return pair_blocks(card.pairwise, card.sample.raters, card.pairs_omitted, placed, everything)


def pair_blocks(
    pairs: Sequence[Pair],
    raters: Sequence[str],
    omitted: int = 0,
    placed: bool = True,
    everything: bool = False,
) -> list[Block]:
    """A matrix for a few raters, and otherwise the extremes. `placed` adds the percentiles."""
    if len(raters) <= _MOST_IN_MATRIX and not everything:
        cells = {
            (p.b, p.a): decimal(p.pabak) + f" ({ordinal(p.percentile)})" * placed for p in pairs
        }
        matrix = [
            [b, *(cells.get((b, a), UNKNOWN * (j <= i)) for j, a in enumerate(raters[:-1]))]
            for i, b in enumerate(raters[1:])
        ]
        heading = Heading("Each pair: PABAK" + " (percentile)" * placed)
        return [heading, Table(["", *raters[:-1]], matrix)]
    shown, total, remarks = list(pairs), len(pairs) + omitted, []
    if not everything and len(pairs) > 2 * _EXTREME_PAIRS:
        enough = min(30, max(pair.n for pair in pairs))
        ranked = sorted((p for p in pairs if p.n >= enough), key=lambda p: p.pabak)
        shown = ranked[:_EXTREME_PAIRS] + ranked[_EXTREME_PAIRS:][-_EXTREME_PAIRS:]
        remarks.append(
            f"The lowest and highest of the pairs that share {counted(enough, 'subject')} or more."
        )
    if len(shown) < total:
        remarks.append(f"The Python library gives all {total:,} pairs.")
    rows = [
        [f"{p.a} and {p.b}", f"{p.n:,}", decimal(p.pabak), *[ordinal(p.percentile)] * placed]
        for p in shown
    ]
    return [
        Heading("Pairs"),
        Table(["pair", "subjects", "PABAK", *["percentile"] * placed], rows),
        *[Paragraph(" ".join(remarks))] * bool(remarks),
    ]


def gold_blocks(card: Card, most: int | None = MOST_IN_TABLE) -> list[Block]:
    if not (gold := card.gold):
        return []

    def row(name: str, r: AgainstGold) -> list[str]:
        figures = ((r.se, r.se_ci), (r.sp, r.sp_ci), (r.accuracy, r.accuracy_ci))
        return [name, f"{r.n:,}", *(estimate(*figure) for figure in figures)]

    rows = [row(name, gold.per_rater[name]) for name in shown_raters(card, most)]
    if card.sample.k > 2:
        rows.append(row("majority vote", gold.majority))
    rows.append(["all ratings", f"{gold.n:,}", "", "", estimate(gold.accuracy, gold.accuracy_ci)])
    remarks = [f"{gold.n_yes:,} of the {gold.n:,} are truly yes."]
    if gold.accuracy is None:
        rows[-1][-1] = decimal(gold.plain_accuracy)
        remarks.append("These figures are for the labelled subjects only.")
    if gold.majority_ties and card.sample.k > 2:
        remarks.append(f"The majority vote leaves out {counted(gold.majority_ties, 'tie')}.")
    return [
        Heading("Against the true labels (95% intervals)"),
        Table([noun(card), "subjects", "sensitivity", "specificity", "accuracy"], rows),
        Paragraph(" ".join(remarks)),
    ]
