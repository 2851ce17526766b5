"""Cells as text: one form for every source, and the way that messages show it."""

import datetime
import re
import unicodedata
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any

import numpy as np

from grasscard.core.terms import DIRECTION_MARKS

# Terminal colours, control characters other than spaces, marks of no width, and those of direction.
_INVISIBLE = re.compile(
    r"\x1b\[[0-9;]*m|[\0-\x08\x0e-\x1b\x7f\u200b\u2060\ud800-\udfff\ufeff]"
    rf"|{DIRECTION_MARKS.pattern}"
)


def tidy(text: str) -> str:
    """Text without stray spaces or invisible marks, its accents in composed form."""
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text))
    return " ".join(text.split())


def text_of(value: Any) -> str:
    """A cell as tidy text. Every kind of missing value is empty, and 1.0 is 1."""
    if isinstance(value, str):
        return tidy(value)
    if value is None or value is np.ma.masked or type(value).__name__ in ("NAType", "NaTType"):
        return ""
    if isinstance(value, float | np.floating | Decimal):
        if value != value:
            return ""
        return str(int(value)) if abs(float(value)) < 1e18 and value == int(value) else str(value)
    if isinstance(value, bytes):
        return tidy(value.decode(errors="backslashreplace"))
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return tidy(str(value))


def quoted(text: str) -> str:
    """A user's text as a message shows it."""
    return repr(text if len(text) <= 60 else text[:57] + "...")


def quoted_list(texts: Iterable[str], most: int = 12) -> str:
    shown = list(texts)
    more = f" and {len(shown) - most:,} more" if len(shown) > most else ""
    return ", ".join(map(quoted, shown[:most])) + more


def natural(text: str) -> tuple[list[Any], str]:
    """A sort key that puts R2 before R10."""
    parts = re.split(r"([0-9]{1,30})", text.casefold())
    return [int(part) if i % 2 else part for i, part in enumerate(parts)], text


def with_counts(counts: Mapping[str, int], most: int = 20) -> str:
    """Labels as a message lists them, the commonest first."""
    texts = sorted(filter(None, counts), key=lambda text: (-counts[text], text))
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(f"{quoted(text)} ({counts[text]:,})" for text in texts[:most]) + more
