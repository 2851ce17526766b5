"""Maximise a smooth function of a few variables by Newton's method on finite differences."""

from collections.abc import Callable
from itertools import combinations
from typing import NamedTuple

import numpy as np

from grasscard.core.arrays import Floats

_OFFSET = 2e-3  # of the finite differences


class Maximum(NamedTuple):
    at: Floats
    value: float
    converged: bool


def maximise(
    log_likelihood: Callable[[Floats], float], at: Floats, low: Floats, high: Floats
) -> Maximum:
    """The local maximum of a log-likelihood uphill from `at`, within bounds."""
    at = np.clip(at, low, high)
    value = log_likelihood(at)
    for _ in range(60):
        gradient, hessian = _derivatives(log_likelihood, at, value)
        free = np.where(gradient > 0, at < high, at > low)
        curvature, axes = np.linalg.eigh(hessian[np.ix_(free, free)])
        step = np.zeros(len(at))
        step[free] = axes @ (gradient[free] @ axes / np.maximum(np.abs(curvature), 1e-9))
        step /= max(np.abs(step).max(), 1)
        if np.abs(step).max() < 1e-3:
            return Maximum(np.clip(at + step, low, high), value, True)
        while (reached := log_likelihood(trial := np.clip(at + step, low, high))) <= value:
            step /= 2
            if np.abs(step).max() < 1e-4:
                return Maximum(at, value, True)
        gain, at, value = reached - value, trial, reached
        if gain < 1e-7:
            return Maximum(at, value, True)
    return Maximum(at, value, False)


def _derivatives(
    log_likelihood: Callable[[Floats], float], at: Floats, value: float
) -> tuple[Floats, Floats]:
    offsets = _OFFSET * np.eye(len(at))
    up, down = (
        np.array([log_likelihood(at + sign * offset) for offset in offsets]) for sign in (1, -1)
    )
    hessian = np.diag(up + down - 2 * value)
    for i, j in combinations(range(len(at)), 2):
        offset = offsets[i] + offsets[j]
        both = log_likelihood(at + offset) + log_likelihood(at - offset) - 2 * value
        hessian[i, j] = hessian[j, i] = (both - hessian[i, i] - hessian[j, j]) / 2
    return (up - down) / (2 * _OFFSET), hessian / _OFFSET**2
