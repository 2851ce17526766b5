"""What the raters and their answers are called in a sentence."""

from collections.abc import Sequence

from grasscard.card.card import Card
from grasscard.views.numbers import counted, listed


def noun(card: Card) -> str:
    """What a column is: a rater, or one rater's occasion."""
    return "occasion" if card.axis == "intra" else "rater"


def called(names: str | Sequence[str], who: str = "rater", most: int = 8) -> str:
    """Names as they can stand in a sentence, where a bare number would read as a count.

    >>> called(["Ann", "Bo"]), called("3"), called(["3", "12"], "Occasion")
    ('Ann and Bo', 'rater 3', 'Occasions 3 and 12')
    """
    names = [names] if isinstance(names, str) else names
    if all(any(letter.isalpha() for letter in name) for name in names):
        return listed(names, most)
    return f"{who}{'s' if names[1:] else ''} {listed(names, most)}"


def groups_called(groups: Sequence[Sequence[str]]) -> str:
    more = f"; and {counted(len(groups) - 3, 'more group')}" if len(groups) > 3 else ""
    return "; ".join(listed(group) for group in groups[:3]) + more


def answer(side: Sequence[str]) -> str:
    """The labels on one side of a split, as one answer."""
    return f'"{side[0]}"' if len(side) == 1 else f'"{side[0]}" to "{side[-1]}"'


def capital(text: str) -> str:
    """For a sentence that starts with our own word. A user's name keeps its case."""
    return text[0].upper() + text[1:]
