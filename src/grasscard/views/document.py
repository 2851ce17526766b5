"""A report's sections in reading order, for HTML and Markdown alike."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, cast

from grasscard.card.card import Card
from grasscard.card.cards import Cards
from grasscard.card.disputed import disputed_count
from grasscard.core import progress
from grasscard.views import card as card_view
from grasscard.views import raters
from grasscard.views.blocks import Block, Bullets, Facts, Heading, Paragraph, Table, Title
from grasscard.views.categories import category_blocks
from grasscard.views.frames import disputed_table
from grasscard.views.gate import gate_blocks
from grasscard.views.glossary import glossary
from grasscard.views.names import (
    noun,
    origin,
)
from grasscard.views.numbers import UNKNOWN, counted
from grasscard.views.overview import overview_blocks, set_paper
from grasscard.views.paragraph import Paper, paper
from grasscard.views.saving import figure_bytes

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from grasscard.views.plots.page import Plot

_MOST_DISPUTED = 20
_MOST_CALLS_SHOWN = 8
_MOST_GROUPS_DRAWN = 12
_MOST_RATERS_FOLDED = 1000
_DISPUTED_TITLES = {"vote": "majority", "p_yes": "chance of yes"}


@dataclass(frozen=True)
class Picture:
    kind: str
    caption: str
    figure: "Plot"

    @classmethod
    def of(cls, kind: str, caption: str, figure: "Figure") -> "Picture":
        """`figure` is one of ours, drawn on a page of its own."""
        return cls(kind, caption, cast("Plot", figure))

    @property
    def source(self) -> str:
        """A data address: as an image, an SVG can run nothing and load nothing."""
        drawn = base64.b64encode(figure_bytes(self.figure, "svg")).decode()
        return f"data:image/svg+xml;base64,{drawn}"


@dataclass(frozen=True)
class Section:
    """`folded` blocks are long: a heading and what it opens on the screen."""

    name: str
    blocks: Sequence[Block] = ()
    pictures: Sequence[Picture] = ()
    folded: Sequence[Block] = ()


@dataclass(frozen=True)
class Chapter:
    """One card, or the overview. `group` is set for a group's card."""

    title: Title
    sections: Sequence[Section]
    group: str | None = None


@dataclass(frozen=True)
class Document:
    chapters: Sequence[Chapter]
    closing: Sequence[Section]


def document(result: Card | Cards, *, drawn: bool) -> Document:
    if isinstance(result, Card):
        cards = [result]
        chapters = [Chapter(card_view.title(result), _sections(result, drawn))]
    else:
        cards = list(result.values())
        chapters = [_overview(result, drawn)]
        for group, card in result.items():
            progress.report("Writing the report", (len(chapters) - 1) / len(cards))
            title = Title(f"{result.by}: {group}", card_view.design(card))
            sections = _sections(card, drawn and len(cards) <= _MOST_GROUPS_DRAWN)
            chapters.append(Chapter(title, sections, group))
    if source := origin(cards[0], group=isinstance(result, Card)):
        title = chapters[0].title
        chapters[0] = replace(chapters[0], title=replace(title, text=f"{title.text}: {source}"))
    terms = Section("glossary", [Heading("Glossary"), glossary(cards)])
    return Document(chapters, [terms, Section("colophon", [_colophon(cards[0])])])


def _overview(cards: Cards, drawn: bool) -> Chapter:
    title, *blocks = overview_blocks(cards)
    assert isinstance(title, Title)
    blocks = [Heading("Overview"), *blocks, *gate_blocks(cards.gate)]
    caption = "The overview's figures for each group, with their 95% ranges."
    pictures = [Picture.of("intervals", caption, cards.plot())] if drawn else []
    return Chapter(
        title, [Section("overview", blocks, pictures), Section("paper", _paper(set_paper(cards)))]
    )


def _sections(card: Card, drawn: bool) -> list[Section]:
    sections = [
        Section("reading", [*card_view.reading_blocks(card), *gate_blocks(card.gate)]),
        Section(
            "agreement",
            [
                *card_view.coefficient_blocks(card),
                *card_view.rest_blocks(card),
                *category_blocks(card, None),
                *card_view.check_blocks(card, everything=True),
            ],
        ),
        Section("notes", card_view.note_blocks(card)),
        Section("pictures", pictures=_pictures(card) if drawn else []),
        _raters(card),
        Section("disputed", _disputed(card)),
        Section("paper", _paper(paper(card))),
        Section("input", card_view.input_blocks(card)),
    ]
    return [section for section in sections if section.blocks or section.pictures]


def _pictures(card: Card) -> list[Picture]:
    from grasscard.views.plots import caption, kinds_that_matter

    pictures = []
    for kind in kinds_that_matter(card):
        progress.report("Drawing the pictures")
        pictures.append(Picture.of(kind, caption(card, kind), card.plot(kind)))
    return pictures


def _raters(card: Card) -> Section:
    blocks = [*raters.gold_blocks(card), *raters.rater_blocks(card)]
    if card_view.shows_raters(card):
        blocks += [*raters.card_majority_blocks(card), *raters.card_pair_blocks(card)]
    if not raters.MOST_IN_TABLE < len(card.per_rater) <= _MOST_RATERS_FOLDED:
        return Section("raters", blocks)
    everyone = [*raters.gold_blocks(card, None), *raters.rater_blocks(card, None)]
    heading = Heading(f"Show all {counted(card.sample.k, noun(card))}")
    return Section("raters", blocks, folded=[heading, *everyone])


def _disputed(card: Card) -> list[Block]:
    heading, total = Heading("Disputed subjects"), disputed_count(card._ratings)
    if not total:
        return [heading, Paragraph("There are none: every subject's ratings agree.")]
    titles, rows = disputed_table(card, _MOST_DISPUTED)
    names = set(card.sample.raters)
    columns = [
        _disputed_column(title, values, title in names)
        for title, *values in zip(titles, *rows, strict=True)
        if _worth_showing(title, names)
    ]
    header, *body = zip(*columns, strict=True)
    text = f"The ratings disagree on {total:,} of {counted(card.sample.n, 'subject')}."
    if card._ratings.index is None:
        text += " The input holds counts, so each row is a pattern of ratings."
    elif total > len(rows):
        text += f" These are the {len(rows)} most uncertain; the disputed list (CSV) has them all."
    if "p_yes" in titles:
        text += " The chance of yes is estimated from agreement."
    return [heading, Paragraph(text), Table(header, body)]


def _worth_showing(title: str, names: set[str]) -> bool:
    """A crowd's calls do not fit a page, and two raters' vote is always a tie."""
    if title in names or title.startswith("said_"):
        return len(names) <= _MOST_CALLS_SHOWN
    return len(names) != 2 or title.startswith("subject")


def _disputed_column(title: str, values: list[Any], is_rater: bool) -> list[str]:
    if is_rater:
        words = {None: UNKNOWN, 0: "no", 1: "yes"}
        return [title, *(words.get(call, call) for call in values)]
    title = title.rstrip("_")
    if title == "p_yes":
        cells = [UNKNOWN if p is None else _chance(p) for p in values]
    else:
        cells = [value if isinstance(value, str) else f"{value:,}" for value in values]
    return [_DISPUTED_TITLES.get(title, title), *cells]


def _chance(p: float) -> str:
    return "<1%" if p < 0.01 else ">99%" if p > 0.99 else f"{p:.0%}"


def _paper(text: Paper) -> list[Block]:
    texts = Facts([("In brief", text.brief), ("Methods", text.methods), ("Results", text.results)])
    return [Heading("For your paper"), texts, Bullets(text.references)]


def _colophon(card: Card) -> Paragraph:
    settings = card.settings
    return Paragraph(
        f"Made with grasscard {card.version} (seed {settings.seed}, {settings.bootstrap:,} "
        "resamples). GRASS is the method of Austin Semmel and Rachel Gidaro."
    )
