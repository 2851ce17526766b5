"""Pictures of cards, plans and the reference surface.

Each kind is a `Chart`: its words, its size and a function that draws it. Nothing here uses pyplot
or changes matplotlib's settings, so several threads can draw at once.
"""

from grasscard.views.plots.files import figure_bytes
from grasscard.views.plots.groups import plot_groups
from grasscard.views.plots.kinds import KINDS, kinds_that_matter, plot_card
from grasscard.views.plots.power import power_curve

__all__ = ["KINDS", "figure_bytes", "kinds_that_matter", "plot_card", "plot_groups", "power_curve"]
