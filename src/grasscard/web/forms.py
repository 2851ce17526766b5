"""The two small forms: position a published coefficient, and plan a study."""

from collections.abc import Iterator, Mapping
from typing import Any

import grasscard
from grasscard.core.errors import InputError, choice
from grasscard.core.numerals import typed_count, typed_number
from grasscard.views.blocks import Paragraph
from grasscard.views.display import as_blocks
from grasscard.views.document import Picture
from grasscard.views.glossary import PERCENTILE
from grasscard.views.html import render
from grasscard.web.controls import AIMS, FIELDS
from grasscard.web.jobs import Event

_UNKNOWNS = ("n", "k", "power", "q", "prevalence")


def position(form: Mapping[str, str]) -> Iterator[Event]:
    given = _numbers(form, "observed", "pi_hat", "k", "n")
    found = grasscard.position_on_surface(metric=form.get("metric", ""), **given)
    figure = grasscard.plot_surface(found.metric, **given)
    caption = "What raters of each quality would give at this design, and the published value."
    pictures = [Picture.of("surface", caption, figure)]
    blocks = as_blocks(found)
    if found.percentile is not None:
        blocks.append(Paragraph(f"Percentile: {PERCENTILE[0].lower()}{PERCENTILE[1:]}"))
    yield {"result": render("page/answer.html", blocks=blocks, pictures=pictures)}


def plan(form: Mapping[str, str]) -> Iterator[Event]:
    aim = choice("aim", form.get("aim"), AIMS)
    unknown = choice("unknown", form.get("unknown"), _UNKNOWNS)
    given = _numbers(form, "value", *(name for name in _UNKNOWNS if name != unknown))
    given[aim] = given.pop("value")
    found = grasscard.grass_power(form.get("metric", "pabak"), **given)
    pictures = [Picture.of("power", "The chance that the study meets its aim.", found.plot())]
    yield {"result": render("page/answer.html", blocks=as_blocks(found), pictures=pictures)}


def _numbers(form: Mapping[str, str], *names: str) -> dict[str, Any]:
    numbers = {}
    for name in names:
        if not (text := form.get(name, "").strip()):
            raise InputError(f"Enter a number for “{FIELDS[name]}”.")
        try:
            numbers[name] = typed_count(text) if name in ("k", "n") else typed_number(text)
        except InputError as error:
            raise InputError(f"“{FIELDS[name]}”: {error}") from None
    return numbers
