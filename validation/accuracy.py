"""Does the accuracy range hold the real accuracy, and does the gate pass only below it?"""

import itertools
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtr, ndtri

import grasscard as gc
from validation.grid import BLANK_SHARE, survey

RATERS = (2, 3, 5, 10, 25)
SUBJECTS = (20, 50, 200, 2000)
QUALITIES = (0.7, 0.85, 0.97)
PREVALENCES = (0.1, 0.5)
# In "coin", a subject is either plain to all or a toss-up: there the floor equals the accuracy.
KINDS = ("plain", "hard", "coin", "graded", "unequal", "graded and unequal")
_POPULATION = 200_000  # subjects, from whom the real accuracy is taken


@dataclass(frozen=True)
class Panel:
    """Raters of about quality `q`, of whom many would be right by a majority on every subject."""

    k: int
    n: int
    q: float
    prevalence: float
    kind: str
    blanks: bool = False

    def __str__(self) -> str:
        design = f"{self.k} x {self.n:,}, q {self.q}, prevalence {self.prevalence}"
        return f"{design}, {self.kind}{', blanks' if self.blanks else ''}"

    def chance_right(self, rng: np.random.Generator, n: int) -> np.ndarray:
        """For each subject and rater."""
        luck, skill = rng.random((n, 1)), np.ones(self.k)
        if "unequal" in self.kind:
            skill = np.linspace(0.6, 1.4, self.k)
        if "graded" in self.kind:  # the distance from the line between yes and no is half-normal
            return ndtr(ndtri(0.5 + luck / 2) * np.tan(np.pi * (self.q - 0.5)) * skill)
        right = np.broadcast_to(ndtr(ndtri(self.q) * skill), (n, self.k))
        if self.kind == "hard":
            return np.where(luck < 0.3, 0.5 + (right - 0.5) / 4, right)
        if self.kind == "coin":
            return np.where(luck < 2 * (1 - self.q), 0.5, np.ones_like(right))
        return right

    @cached_property
    def accuracy(self) -> float:
        return float(self.chance_right(np.random.default_rng(0), _POPULATION // self.k).mean())

    def draw(self, rng: np.random.Generator) -> np.ndarray:
        right = rng.random((self.n, self.k)) < self.chance_right(rng, self.n)
        calls = (right == (rng.random((self.n, 1)) < self.prevalence)).astype(float)
        if self.blanks:
            calls[1:][rng.random((self.n - 1, self.k)) < BLANK_SHARE] = np.nan
        return calls


def trial(panel: Panel, rng: np.random.Generator) -> dict[str, float]:
    card, truth = gc.grass_report(panel.draw(rng), bootstrap=0), panel.accuracy
    found = {"the gate refuses a Q just above the real accuracy": not card.meets(truth + 1e-9)}
    if bounds := card.accuracy_range:
        found["the range holds the real accuracy"] = bounds.low <= truth <= bounds.high
    return found


def panels(count: int) -> list[Panel]:
    """A seeded part of the grid."""
    grid = itertools.product(RATERS, SUBJECTS, QUALITIES, PREVALENCES, KINDS, (False, True))
    every = [Panel(*cell) for cell in grid]
    return [every[i] for i in np.random.default_rng(0).permutation(len(every))[:count]]


def run(scale: float) -> str:
    return survey(trial, panels(60), round(100 * scale), lambda _: True)
