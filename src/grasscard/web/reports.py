"""The jobs on a study: its report on the page, and each download."""

import base64
from collections.abc import Iterator

from grasscard.card.card import Card
from grasscard.card.cards import Cards
from grasscard.core import progress
from grasscard.core.errors import InputError, choice
from grasscard.views.document import document
from grasscard.views.frames import csv_bytes, disputed_table
from grasscard.views.html import render
from grasscard.views.saving import FIGURE_FORMATS, REPORT_FORMATS, figure_bytes, report_bytes
from grasscard.web.jobs import Event
from grasscard.web.panel import panel
from grasscard.web.study import Submission


def report(study: Submission) -> Iterator[Event]:
    try:
        result = study.result()
    except InputError as error:
        yield {"read": panel(study, error)}
        return
    yield {"read": panel(study, result)}
    progress.report("Writing the report")
    yield {"result": render("page/result.html", document=document(result, drawn=True))}


def download(study: Submission) -> Iterator[Event]:
    """Nothing was kept, so the card is made again. The seed is fixed, so it is the same card."""
    name, _, form = (study.chosen("download") or "").partition(".")
    result = study.result()
    progress.report("Writing the file")
    data = _file(result, name, form, study.chosen("group"))
    yield {"file": f"grasscard-{name}.{form}", "data": base64.b64encode(data).decode()}


def _file(result: Card | Cards, name: str, form: str, group: str | None) -> bytes:
    if name == "report":
        return report_bytes(result, choice("format", form, REPORT_FORMATS))
    if (name, form) == ("disputed", "csv"):
        return csv_bytes(*disputed_table(result, None))
    if isinstance(result, Cards) and group is not None:
        if group not in result:
            raise InputError("That group has no card.")
        result = result[group]
    return figure_bytes(result.plot(name), choice("format", form, FIGURE_FORMATS))
