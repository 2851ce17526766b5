"""The same simulated ratings through other packages."""

from collections import defaultdict

import numpy as np

import grasscard as gc
from peers import ask
from validation.grid import table


def _panels() -> list[np.ndarray]:
    two = gc.simulate_panel(n=150, se=[0.9, 0.8], sp=[0.8, 0.9], prevalence=0.3)
    equal = gc.simulate_panel(n=200, se=[0.85] * 5, prevalence=0.1)
    uneven = gc.simulate_panel(
        n=200, se=np.linspace(0.7, 0.95, 6), sp=[0.9, 0.7] * 3, prevalence=0.4
    )
    gaps = np.where(np.random.default_rng(0).random(uneven.shape) < 0.2, np.nan, uneven)
    return [two, equal, uneven, gaps[(~np.isnan(gaps)).sum(axis=1) > 1]]


def peers() -> str:
    apart: dict[tuple[str, str], list[float]] = defaultdict(list)
    for calls in _panels():
        blanks, ours = bool(np.isnan(calls).any()), gc.coefficients(calls)
        for package in ("irrCAC", "krippendorff", *["statsmodels"] * (not blanks)):
            for name, value in ask(f"with_{package.lower()}.py", calls).items():
                if name in ours:
                    what = f"`{name}`" + " with blanks" * (blanks and name == "cohen_kappa")
                    apart[package, what].append(value - ours[name].observed)
        for fit, value in ask("with_lme4.R", calls, "values").items():
            form, method = fit.split()
            apart["lme4", f"ICC {fit}"].append(
                value - gc.icc(calls, form=form, method=method).observed
            )
        if calls.shape[1] > 2:
            theirs, fit = ask("with_crowdkit.py", calls, "values"), gc.latent_class_fit(calls)
            each = fit.to_frame()
            differences = [theirs["prevalence"] - fit.prevalence]
            differences += [*(theirs["se"] - each["se"]), *(theirs["sp"] - each["sp"])]
            apart["crowd-kit", "prevalence, sensitivities, specificities"].append(
                max(differences, key=abs)
            )
    rows = [
        [*key, len(found), f"{np.abs(found).max():.0e}"] for key, found in sorted(apart.items())
    ]
    return table(["Package", "Figure", "Panels", "Largest difference"], rows)
