"""Brute force for the planning checks: draw every rating, and read each panel as the card does."""

from functools import cache, cached_property
from itertools import combinations

import numpy as np

from grasscard.agreement.definitions import COEFFICIENTS
from grasscard.checks.screening import chance_beaten
from grasscard.io import as_ratings
from grasscard.models.icc import fit_many
from grasscard.models.reference.position import Study, locate

ICC_READINGS = 4000  # different panels; each costs several fits


class Simulated:
    """So many `studies` of raters of quality `q`. Costly steps run once for panels that agree."""

    def __init__(self, q, prevalence, k, n, studies, seed=0):
        rng = np.random.default_rng([seed, k, n])
        self.k, self.n = k, n
        self.panels = np.array(
            [(rng.random((n, k)) < q) == (rng.random((n, 1)) < prevalence) for _ in range(studies)]
        )
        self.yes = self.panels.sum(axis=2)
        self.margins = self.panels.mean(axis=1)
        self.pi_hat = self.margins.mean(axis=1)
        self.d = (self.yes * (k - self.yes)).mean(axis=1) * 2 / (k * (k - 1))
        counts = np.array([np.bincount(row, minlength=k + 1) for row in self.yes])
        self.counts, self.example, self.kind = np.unique(counts, True, True, axis=0)
        self.values = cache(self._values)
        self.bands = cache(self._bands)

    def power(self, metric, aim, value):
        if aim == "target":
            return float(np.mean(self.values(metric) >= value - 1e-12))

        def spare(by):
            low, high = self.bands(by).T
            return np.nan_to_num(low - value if aim == "q0" else value - (high - low), nan=-1)

        met, steady = spare(metric) > 0, spare("pabak")
        # Where only the first studies have an ICC band, PABAK's bands show how typical they are.
        like = steady > np.quantile(steady[: len(met)], 1 - met.mean())
        return float(met.mean() + like.mean() - like[: len(met)].mean())

    def _values(self, metric):
        k, d, m = self.k, self.d, self.margins
        if metric == "icc":
            cells = np.arange(k + 1)
            return fit_many(np.full(k + 1, k), cells, self.counts, "quadrature")[self.kind]
        if metric == "mean_ac1":
            total = 0.0
            for j, other in combinations(range(k), 2):
                differ = (self.panels[:, :, j] != self.panels[:, :, other]).mean(axis=1)
                rate = (m[:, j] + m[:, other]) / 2
                total = total + 1 - differ / (1 - 2 * rate * (1 - rate))
            return total * 2 / (k * (k - 1))
        chance = 2 * self.pi_hat * (1 - self.pi_hat)
        scale = {
            "pabak": np.full(len(d), 0.5),
            "gwet_ac1": 1 - chance,
            "fleiss_kappa": chance,
            "cohen_kappa": chance + 2 * m.var(axis=1, ddof=1) / k,
            "krippendorff_a": chance / (1 - 1 / (k * self.n)),
        }[metric]
        return 1 - d / np.where(scale > 0, scale, np.nan)

    @cached_property
    def beaten(self):
        """The card's chance check. From five standard deviations, Cantelli's bound settles it."""
        n, m = self.n, self.margins

        def paired(x):
            return (x.sum(axis=1) ** 2 - (x * x).sum(axis=1)) / 2

        coincidences = (self.yes * (self.yes - 1)).sum(axis=1) // 2
        spread = n * np.sqrt(np.maximum(paired(m * (1 - m)), 0) / (n - 1))
        excess = coincidences - n * paired(m)
        beaten = (excess > 5 * spread) & (spread > 1e-9)
        known = {}
        for i in np.flatnonzero(~beaten & (excess > spread / 2)):
            key = (*np.sort(m[i]), coincidences[i])
            if key not in known:
                known[key] = chance_beaten(as_ratings(self.panels[i]).tally, 0)
            beaten[i] = known[key]
        return beaten

    @cached_property
    def _studies(self):
        return [Study.of(as_ratings(self.panels[i]).tally) for i in self.example]

    def _bands(self, metric):
        """Each study's band, NaN if it has none. The kappas and alpha imply PABAK's d."""
        if metric not in ("pabak", "mean_ac1", "icc"):
            return self.bands("pabak")
        values, known, bands = self.values(metric), {}, []
        keys = self.kind
        if metric != "icc":  # the sweep reads the implied disagreement at the nearest total
            implied = COEFFICIENTS[metric].implied_disagreement(values, self.pi_hat)
            keys = np.ceil(implied * self.n * self.k * (self.k - 1) - 1e-6)
        for i, (key, value) in enumerate(zip(keys, values, strict=True)):
            study = self._studies[self.kind[i]]
            if not self.beaten[i] or (metric == "icc" and study.dispersion > 1):
                bands.append(self.bands("pabak")[i] if self.beaten[i] else (np.nan, np.nan))
                continue
            if (key, study.dispersion) not in known:
                if metric == "icc" and len(known) == ICC_READINGS:
                    break
                band = locate(float(value), metric, study).band
                known[key, study.dispersion] = (band.low, band.high) if band else (np.nan, np.nan)
            bands.append(known[key, study.dispersion])
        return np.array(bands)
