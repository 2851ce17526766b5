"""A report's sections in reading order, for HTML and Markdown alike."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, cast

from grasscard.card.card import Card
from grasscard.card.cards import Cards
from grasscard.card.comparison import Comparison
from grasscard.core import progress
from grasscard.views import card as card_view
from grasscard.views import raters
from grasscard.views.blocks import Block, Bullets, Facts, Heading, Paragraph, Title, fitted
from grasscard.views.categories import category_blocks
from grasscard.views.comparison import paragraph as compared_paragraph
from grasscard.views.comparison import tables as compared
from grasscard.views.gate import gate_blocks
from grasscard.views.glossary import glossary
from grasscard.views.lists import disputed_blocks
from grasscard.views.names import noun, origin
from grasscard.views.numbers import counted, listed
from grasscard.views.overview import overview_blocks, set_paper
from grasscard.views.paragraph import Paper, paper
from grasscard.views.saving import figure_bytes

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from grasscard.views.plots.page import Plot

_MOST_CHANGES_DRAWN = 10  # raters under conditions: more would not fit a page
_MOST_GROUPS_DRAWN = 12
_MOST_RATERS_FOLDED = 1000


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


def document(result: Card | Cards | Comparison, *, drawn: bool) -> Document:
    if isinstance(result, Card):
        cards = [result]
        chapters = [Chapter(card_view.title(result), _sections(result, drawn))]
    else:
        cards = list(result.cards.values())
        if isinstance(result, Cards):
            by, chapters = result.by, [_overview(result, drawn)]
        else:
            by, chapters = result.condition, [_comparison(result, drawn)]
        for group, card in result.cards.items():
            progress.report("Writing the report", (len(chapters) - 1) / len(cards))
            title = Title(f"{by}: {group}", card_view.design(card))
            sections = _sections(card, drawn and len(cards) <= _MOST_GROUPS_DRAWN)
            chapters.append(Chapter(title, sections, group))
    sources = [origin(card, group=isinstance(result, Card)) for card in cards]
    if source := listed(list(dict.fromkeys(filter(None, sources))), 3):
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
    if drawn and any(card.candidates for card in cards.values()):
        caption = "Each candidate's kappa less the panel's in each group, with its 95% interval."
        pictures.insert(0, Picture.of("candidates", caption, cards.plot("candidates")))
    return Chapter(
        title, [Section("overview", blocks, pictures), Section("paper", _paper(set_paper(cards)))]
    )


def _comparison(result: Comparison, drawn: bool) -> Chapter:
    pictures = []
    if drawn and any(found.items() for found in result.differences.values()):
        caption = "Each condition's differences from the baseline, with their 95% intervals."
        pictures = [Picture.of("differences", caption, result.plot())]
    raters, of_raters = compared.rater_blocks(result, None), []
    if drawn and raters and len(compared.by_rater(result)) <= _MOST_CHANGES_DRAWN:
        caption = "Each rater's differences from the baseline, with their 95% intervals."
        of_raters = [Picture.of("per_rater", caption, result.plot("per_rater"))]
    sections = [
        Section("reading", compared.panel_blocks(result), pictures),
        Section("raters", raters, of_raters),
        Section("paper", _paper(compared_paragraph.paper(result))),
        Section("input", compared.condition_blocks(result)),
    ]
    return Chapter(compared.title(result), [section for section in sections if section.blocks])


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
        Section("disputed", disputed_blocks(card)),
        Section("paper", _paper(paper(card))),
        Section("input", card_view.input_blocks(card)),
    ]
    return [
        replace(section, blocks=[part for block in section.blocks for part in fitted(block)])
        for section in sections
        if section.blocks or section.pictures
    ]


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


def _paper(text: Paper) -> list[Block]:
    texts = Facts([("In brief", text.brief), ("Methods", text.methods), ("Results", text.results)])
    return [Heading("For your paper"), texts, Bullets(text.references)]


def _colophon(card: Card) -> Paragraph:
    settings = card.settings
    return Paragraph(
        f"Made with grasscard {card.version} (seed {settings.seed}, {settings.bootstrap:,} "
        "resamples). GRASS is the method of Austin Semmel and Rachel Gidaro."
    )
