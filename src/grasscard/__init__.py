"""The GRASS Report Card: how good are the raters of a yes/no question, at this study's design?

>>> import grasscard as gc
>>> card = gc.grass_report(gc.simulate_panel(n=200, se=[0.85] * 5, prevalence=0.3))
>>> card.flag
'aligned'
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from grasscard.api.planning import grass_power
    from grasscard.api.position import position_on_surface
    from grasscard.api.report import grass_report, grass_report_by
    from grasscard.api.simulation import simulate_panel
    from grasscard.api.statistics import (
        check_asymmetry,
        check_raters,
        coefficients,
        delta_thresholds,
        icc,
        latent_class_fit,
        pairwise_agreement,
    )
    from grasscard.api.surface import plot_surface
    from grasscard.card.card import Card
    from grasscard.card.groups import Cards
    from grasscard.core.errors import InputError
    from grasscard.data.ratings import Ratings
    from grasscard.io import read_ratings

# Names load on first use, so that a command pays only for what it needs.
_HOMES = {
    "Card": "card.card",
    "Cards": "card.groups",
    "InputError": "core.errors",
    "Ratings": "data.ratings",
    "check_asymmetry": "api.statistics",
    "check_raters": "api.statistics",
    "coefficients": "api.statistics",
    "delta_thresholds": "api.statistics",
    "grass_power": "api.planning",
    "grass_report": "api.report",
    "grass_report_by": "api.report",
    "icc": "api.statistics",
    "latent_class_fit": "api.statistics",
    "pairwise_agreement": "api.statistics",
    "plot_surface": "api.surface",
    "position_on_surface": "api.position",
    "read_ratings": "io",
    "simulate_panel": "api.simulation",
}
__all__ = [
    "Card",
    "Cards",
    "InputError",
    "Ratings",
    "check_asymmetry",
    "check_raters",
    "coefficients",
    "delta_thresholds",
    "grass_power",
    "grass_report",
    "grass_report_by",
    "icc",
    "latent_class_fit",
    "pairwise_agreement",
    "plot_surface",
    "position_on_surface",
    "read_ratings",
    "simulate_panel",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'grasscard' has no attribute {name!r}")
        return getattr(import_module(f"grasscard.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
