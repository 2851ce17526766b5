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
    from grasscard.agreement.estimates import coefficients
    from grasscard.agreement.icc import icc
    from grasscard.card import Card, Cards, grass_report, grass_report_by
    from grasscard.errors import InputError
    from grasscard.planning import grass_power
    from grasscard.raters.latent import latent_class_fit
    from grasscard.raters.pairwise import pairwise_agreement
    from grasscard.raters.screening import check_raters
    from grasscard.ratings import Ratings
    from grasscard.reading import read_ratings
    from grasscard.reference.asymmetry import check_asymmetry, delta_thresholds
    from grasscard.reference.position import position_on_surface
    from grasscard.simulation import simulate_panel
    from grasscard.views.plots import plot_surface

# Names load on first use, so that a command pays only for what it needs.
_HOMES = {
    "Card": "card",
    "Cards": "card",
    "InputError": "errors",
    "Ratings": "ratings",
    "check_asymmetry": "reference.asymmetry",
    "check_raters": "raters.screening",
    "coefficients": "agreement.estimates",
    "delta_thresholds": "reference.asymmetry",
    "grass_power": "planning",
    "grass_report": "card",
    "grass_report_by": "card",
    "icc": "agreement.icc",
    "latent_class_fit": "raters.latent",
    "pairwise_agreement": "raters.pairwise",
    "plot_surface": "views.plots",
    "position_on_surface": "reference.position",
    "read_ratings": "reading",
    "simulate_panel": "simulation",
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
