"""Ids that are one subject's, though a spreadsheet or a typist wrote them differently."""

import re
from collections.abc import Sequence

# What a number may gain or lose on its way through a spreadsheet: zeros before it, and .0 after.
_LEADING_ZERO = re.compile(r"0(?<![0-9.]0)0*(?=[0-9])")
_PADDING = re.compile(rf"{_LEADING_ZERO.pattern}|\.(?<=[0-9]\.)0+$", re.MULTILINE)


def id_keys(ids: Sequence[str]) -> list[str]:
    """One spelling for ids that differ only in letter case or in the padding of their numbers.

    >>> id_keys(["P001", "0010", "7.0", "1.05", "00"])
    ['p1', '10', '7', '1.05', '0']
    """
    return _PADDING.sub("", "\n".join(ids).lower()).split("\n")


def alike_ids(ids: Sequence[str]) -> dict[str, str]:
    """For ids that have one key, the least spelling."""
    joined = "\n".join(ids)
    padded = ".0" in joined or bool(_LEADING_ZERO.search(joined))
    if padded:  # but ids of one width are all padded alike
        padded = len(set(map(len, ids))) > 1
    if not padded and (joined == joined.lower() or joined == joined.upper()):
        return {}
    keys = id_keys(ids)
    if len(set(keys)) >= len(ids):
        return {}
    least: dict[str, str] = {}
    for key, text in zip(keys, ids, strict=True):
        least[key] = min(text, least.get(key, text))
    return {text: least[key] for key, text in zip(keys, ids, strict=True) if least[key] != text}
