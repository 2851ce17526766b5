"""The report as one file: self-contained HTML, or Markdown without the pictures."""

from grasscard.card.card import Card
from grasscard.card.cards import Cards
from grasscard.card.comparison import Comparison
from grasscard.views.document import document
from grasscard.views.html import render
from grasscard.views.markdown import markdown


def html_report(result: Card | Cards | Comparison) -> str:
    """A page that loads nothing, runs nothing and prints well."""
    return render("report.html", document=document(result, drawn=True))


def markdown_report(result: Card | Cards | Comparison) -> str:
    """The same sections as Markdown."""
    report = document(result, drawn=False)
    parts = []
    for chapter in report.chapters:
        blocks = [block for section in chapter.sections for block in section.blocks]
        parts.append(markdown([chapter.title, *blocks], 2 if chapter.group is None else 3))
    parts += [markdown(section.blocks, 2) for section in report.closing]
    return "\n\n".join(parts) + "\n"
