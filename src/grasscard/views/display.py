"""Which view shows which result: as text, in a notebook and as a frame."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from grasscard.agreement.estimates import Coefficients
from grasscard.card.card import Card
from grasscard.card.cards import Cards
from grasscard.card.comparison import Comparison
from grasscard.checks.asymmetry import Asymmetry, Thresholds
from grasscard.checks.latent_class import LatentClassFit
from grasscard.checks.pairwise import PairwiseAgreement
from grasscard.checks.screening import RaterCheck
from grasscard.core.results import Result, Tabular, plain
from grasscard.data.ratings import Ratings
from grasscard.models.icc import Icc
from grasscard.models.reference.position import Position
from grasscard.models.reference.sweep import SweepPoint
from grasscard.planning.result import Plan
from grasscard.views import card, frames, icc, latent, overview, parts, plan, text
from grasscard.views.blocks import Block
from grasscard.views.comparison.tables import comparison_blocks, comparison_records
from grasscard.views.input import ratings_blocks

if TYPE_CHECKING:
    import pandas as pd

_BLOCKS: dict[type, Callable[[Any], list[Block]]] = {
    Asymmetry: parts.asymmetry_blocks,
    Card: card.card_blocks,
    Cards: overview.groups_blocks,
    Coefficients: parts.coefficients_blocks,
    Comparison: comparison_blocks,
    Icc: icc.icc_blocks,
    LatentClassFit: latent.latent_blocks,
    PairwiseAgreement: parts.pairwise_blocks,
    Plan: plan.plan_blocks,
    Position: parts.position_blocks,
    RaterCheck: parts.rater_check_blocks,
    Ratings: ratings_blocks,
    Thresholds: parts.thresholds_blocks,
}
_FRAMES: dict[type, Callable[[Any], "pd.DataFrame"]] = {
    Asymmetry: lambda found: frames.keyed_frame("metric", plain(found.panel)),
    Card: frames.card_frame,
    Cards: frames.card_frame,
    Coefficients: lambda found: frames.keyed_frame("metric", found.to_dict()),
    Comparison: lambda found: frames.frame(comparison_records(found)),
    LatentClassFit: latent.latent_frame,
    PairwiseAgreement: lambda found: frames.frame(plain(found.pairs)),
    Plan: plan.plan_frame,
    Position: lambda found: frames.frame(found.sweep or (), SweepPoint._fields),
    RaterCheck: lambda found: frames.keyed_frame("rater", plain(found.per_rater)),
}


def as_blocks(result: Result) -> list[Block]:
    """The result laid out for reading."""
    return _BLOCKS[type(result)](result)


def as_text(result: Result) -> str:
    return text.render(as_blocks(result))


def as_html(result: Result) -> str:
    from grasscard.views.html import fragment  # Jinja is slow to import

    return fragment(as_blocks(result))


def as_frame(result: Tabular) -> "pd.DataFrame":
    return _FRAMES[type(result)](result)
