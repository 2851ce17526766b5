"""One timed job a process, so that its peak memory is its own."""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

import grasscard as gc

QUALITY, PREVALENCE = 0.85, 0.3


def panel(n: int, k: int, blanks: float = 0.0) -> np.ndarray:
    calls = gc.simulate_panel(n=n, k=k, se=QUALITY, prevalence=PREVALENCE).astype(float)
    calls[np.random.default_rng(0).random(calls.shape, np.float32) < blanks] = np.nan
    return calls


def crowd(n: int, k: int, each: int, spread: float) -> dict[str, np.ndarray]:
    """`each` of `k` raters a subject. Their qualities lie within `spread` of the usual."""
    rng = np.random.default_rng(0)
    rater = (
        rng.integers(k, size=(n, 1)) + rng.integers(1, k // each, (n, each)).cumsum(axis=1)
    ) % k
    right = rng.random((n, each)) < rng.uniform(QUALITY - spread, QUALITY + spread, k)[rater]
    rating = right == (rng.random((n, 1)) < PREVALENCE)
    return {"subject": np.arange(n).repeat(each), "rater": rater.ravel(), "rating": rating.ravel()}


def forget() -> None:
    """Empty every cache, so that no run gains from the one before."""
    for name, module in list(sys.modules.items()):
        if name.startswith("grasscard."):
            for value in vars(module).values():
                getattr(value, "cache_clear", lambda: None)()


def whole_card(source: object, **options: object) -> gc.Card:
    """Every check, the resampled intervals, the JSON and the printed text."""
    card = gc.grass_report(source, **options)
    card.to_dict()
    str(card)
    return card


def _job(name: str, args: list[str]) -> Callable[[], object]:
    if name == "card":
        calls = panel(int(args[0]), int(args[1]), float(args[2]))
        return lambda: whole_card(calls)
    if name == "printed":
        calls = panel(int(args[0]), int(args[1]))
        return lambda: str(gc.grass_report(calls))
    if name == "crowd":
        long = crowd(int(args[0]), 2000, 5, float(args[1]))
        return lambda: whole_card(long)
    if name == "fit":
        calls = np.load(args[0])
        return lambda: gc.latent_class_fit(calls, bootstrap=int(args[1]))
    if name == "file":
        return lambda: whole_card(args[0])
    if name == "parquet":
        return lambda: whole_card(args[0], gold="gold").disputed()
    import pandas as pd

    return lambda: pd.read_csv(args[0])


def main(name: str, *args: str) -> None:
    """The best of as many runs as fit in three seconds, once the libraries are loaded."""
    job = _job(name, list(args))
    if name != "read_csv":
        whole_card(panel(50, 4))
    times: list[float] = []
    while sum(times) < 3:
        forget()
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    # Linux only. getrusage would count the parent's memory too.
    kilobytes = int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0])
    print(json.dumps({"seconds": min(times), "megabytes": kilobytes / 1024}))


if __name__ == "__main__":
    main(*sys.argv[1:])
