"""Planning a study: how many subjects and raters an aim needs.

`studies` stands for every outcome of one design. `chance`, `bands` and `icc` read them as the card
would, which gives the `power`. `solve` then varies the unknown.
"""

from grasscard.planning.api import grass_power
from grasscard.planning.result import Plan

__all__ = ["Plan", "grass_power"]
