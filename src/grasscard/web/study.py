"""What the page sent: files in memory and the user's choices, as calls to the library."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from flask import Request
from werkzeug.exceptions import BadRequest

from grasscard.api.report import grass_report, grass_report_by
from grasscard.card.card import Card
from grasscard.card.cards import Cards
from grasscard.core.errors import InputError, Remedy
from grasscard.io import Upload

MEANINGS = ("positive", "negative", "missing")
_ANY_LAYOUT = ("sheet", "encoding", "gold", "by", "axis", "metric")
_BY_LAYOUT = {
    "wide": ("subject", "count"),
    "long": ("subject", "rater", "rating", "occasion"),
    "transposed": (),
}


@dataclass(frozen=True)
class Submission:
    """`choices` holds each control's values. A `label` is like "positive:torn"."""

    files: Sequence[Upload]
    gold: Upload | None
    choices: Mapping[str, Sequence[str]]

    @classmethod
    def sent(cls, request: Request) -> "Submission":
        files, gold = (
            [Upload(part.filename or "upload", part.read()) for part in request.files.getlist(name)]
            for name in ("ratings", "gold")
        )
        if not files:
            raise BadRequest("Choose a file of ratings, or paste some cells.")
        return cls(files, gold[0] if gold else None, _choices(request.form.get("choices", "{}")))

    def chosen(self, control: str) -> str | None:
        """A control's value, or None where it is left to the reader."""
        return next(reversed(self.choices.get(control, ())), None) or None

    @property
    def labels(self) -> dict[str, str]:
        """The meaning that the user gave to each label."""
        pairs = (value.partition(":") for value in self.choices.get("label", ()))
        return {text: meaning for meaning, _, text in pairs if meaning in MEANINGS}

    def result(self) -> Card | Cards:
        options = self._options()
        source = self.files[0] if len(self.files) == 1 else list(self.files)
        grouped = options.keys() & {"by", "occasion"}
        return grass_report_by(source, **options) if grouped else grass_report(source, **options)

    def _options(self) -> dict[str, Any]:
        layout = self.chosen("layout") or ""
        usable = _BY_LAYOUT.get(layout, (*_BY_LAYOUT["long"], "count"))
        options: dict[str, Any] = {name: self.chosen(name) for name in (*_ANY_LAYOUT, *usable)}
        for meaning in MEANINGS:
            options[meaning] = [text for text, m in self.labels.items() if m == meaning] or None
        if options.get("subject") and (second := self.chosen("subject2")):
            options["subject"] = [options["subject"], second]
        if layout != "long":
            options["columns"] = self.choices.get("columns")
        elif not options["rating"]:
            raise InputError("One column must hold the ratings.", Remedy("Set {}.", "rating"))
        if layout in _BY_LAYOUT:
            options["transpose"] = layout == "transposed"
        if options["gold"] and self.gold:
            raise InputError("Take the true labels from a column or from a file, not from both.")
        options["gold"] = self.gold or _no_path(options["gold"])
        if options["gold"]:
            options["gold_positive"] = self.choices.get("gold_positive")
        return {name: value for name, value in options.items() if value is not None}


def _choices(text: str) -> dict[str, list[str]]:
    try:
        choices = json.loads(text)
    except (ValueError, RecursionError):
        choices = None
    if not isinstance(choices, dict) or not all(
        isinstance(values, list) and all(isinstance(value, str) for value in values)
        for values in choices.values()
    ):
        raise BadRequest("The choices must be JSON: a list of texts for each control.")
    return choices


def _no_path(column: str | None) -> str | None:
    """The library takes a name that is not a column for a path. The page opens no path."""
    path = os.path.expanduser(column or "")  # noqa: PTH111
    if column == "-" or (os.access(path, os.F_OK) and not os.path.isdir(path)):  # noqa: PTH112
        raise InputError("Rename the column of true labels: its name could be taken for a file's.")
    return column
