"""The two small forms: position a published coefficient, and plan a study."""

from collections.abc import Iterator, Mapping
from typing import Any

import grasscard
from grasscard.core.errors import InputError, choice
from grasscard.views.display import as_blocks
from grasscard.views.document import Picture
from grasscard.views.html import render
from grasscard.web.jobs import Event

METRIC_NAMES = {
    "cohen_kappa": "Cohen's or Conger's kappa",
    "fleiss_kappa": "Fleiss' kappa",
    "pabak": "PABAK",
    "gwet_ac1": "AC1 (pooled)",
    "mean_ac1": "AC1 (mean over pairs)",
    "krippendorff_a": "Krippendorff's alpha",
    "icc": "ICC (logistic model)",
}
FIELDS = {
    "observed": "Published value",
    "pi_hat": "Share of ratings that are yes",
    "k": "Raters",
    "n": "Subjects",
    "q": "Expected quality",
    "prevalence": "Share of subjects truly yes",
    "power": "Power",
    "value": "Value of the aim",
}
_UNKNOWNS = ("n", "k", "power", "q", "prevalence")


def position(form: Mapping[str, str]) -> Iterator[Event]:
    given = _numbers(form, "observed", "pi_hat", "k", "n")
    found = grasscard.position_on_surface(metric=form.get("metric", ""), **given)
    figure = grasscard.plot_surface(found.metric, **given)
    caption = "What raters of each quality would give at this design, and the published value."
    pictures = [Picture.of("surface", caption, figure)]
    yield {"result": render("page/answer.html", blocks=as_blocks(found), pictures=pictures)}


def plan(form: Mapping[str, str]) -> Iterator[Event]:
    aim = choice("aim", form.get("aim"), ("q0", "target", "width"))
    unknown = choice("unknown", form.get("unknown"), _UNKNOWNS)
    given = _numbers(form, "value", *(name for name in _UNKNOWNS if name != unknown))
    given[aim] = given.pop("value")
    found = grasscard.grass_power(form.get("metric", "pabak"), **given)
    pictures = [Picture.of("power", "The chance that the study meets its aim.", found.plot())]
    yield {"result": render("page/answer.html", blocks=as_blocks(found), pictures=pictures)}


def _numbers(form: Mapping[str, str], *names: str) -> dict[str, Any]:
    numbers = {}
    for name in names:
        try:
            numbers[name] = float(form.get(name, ""))
        except ValueError:
            raise InputError(f"Enter a number for “{FIELDS[name]}”.") from None
    return numbers
