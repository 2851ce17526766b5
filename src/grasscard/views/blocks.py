"""The few kinds of block that every result is laid out in, whatever the medium.

Blocks hold plain text. Each renderer (terminal, HTML, Markdown) does its own escaping.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Title:
    text: str
    aside: str = ""


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Paragraph:
    text: str


@dataclass(frozen=True)
class Table:
    """`marked` is the row to report, if there is one."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    marked: int | None = None

    @classmethod
    def of_columns(cls, columns: Mapping[str, Sequence[str]]) -> "Table":
        return cls(list(columns), list(zip(*columns.values(), strict=True)))


@dataclass(frozen=True)
class Facts:
    """Short labels, each with its text."""

    items: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]


Block = Title | Heading | Paragraph | Table | Facts | Bullets
