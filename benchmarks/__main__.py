"""Speed as ratios measured in one run, on one thread: `python -m benchmarks [STUDIES_FOLDER]`.

Prints Markdown. With a folder that holds snow_rte.csv, the crowd fit is timed on that study, and
otherwise on a simulated crowd of its size. It writes about 300 MB of temporary files.
"""

import json
import os
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable, Iterator
from functools import partial
from operator import itemgetter
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl

from benchmarks.jobs import PREVALENCE, QUALITY, crowd, panel
from grasscard.examples import EXAMPLES
from peers import ONE_THREAD, ask
from validation.grid import table

ENV = os.environ | ONE_THREAD


def job(*args: object) -> dict[str, float]:
    command = [sys.executable, "-m", "benchmarks.jobs", *map(str, args)]
    return json.loads(subprocess.check_output(command, env=ENV))


def in_turns(*jobs: Callable[[], dict[str, float]]) -> list[dict[str, float]]:
    """Each job's best of three turns, so that a slow spell of the machine falls on all alike."""
    turns = [[one() for one in jobs] for _ in range(3)]
    return [min(runs, key=itemgetter("seconds")) for runs in zip(*turns, strict=True)]


def cold(*args: object) -> float:
    command = [sys.executable, *map(str, args)]
    return min(timeit.repeat(lambda: subprocess.check_output(command, env=ENV), number=1, repeat=9))


def shown(seconds: float) -> str:
    return f"{1000 * seconds:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def long_form(n: int, k: int, blanks: float, first: int = 0) -> pl.DataFrame:
    rng = np.random.default_rng(first)
    truth = rng.random(n) < PREVALENCE
    columns = {
        "subject": np.arange(first, first + n).repeat(k),
        "rater": pl.Series([f"judge{j}" for j in range(k)]).gather(np.tile(np.arange(k), n)),
        "rating": ((rng.random((n, k)) < QUALITY) == truth[:, None]).ravel().astype(np.int8),
        "gold": truth.repeat(k).astype(np.int8),
    }
    return pl.DataFrame(columns).filter(rng.random(n * k) >= blanks)


def against_peers(folder: Path, studies: Path | None) -> Iterator[list[str]]:
    def faster(work: str, ours: float, peer: str, theirs: float, aim: int) -> list[str]:
        return [
            work,
            shown(ours),
            peer,
            shown(theirs),
            f"{theirs / ours:,.1f}x faster",
            f"{aim:,}x",
        ]

    def within(work: str, ours: float, peer: str, theirs: float, aim: float) -> list[str]:
        return [
            work,
            shown(ours),
            peer,
            shown(theirs),
            f"{ours / theirs:.1f}x its time",
            f"at most {aim}x",
        ]

    def fit(calls: np.ndarray, resamples: int) -> float:
        np.save(folder / "calls.npy", calls)
        return job("fit", folder / "calls.npy", resamples)["seconds"]

    glmer, printed, whole = in_turns(
        partial(ask, "with_lme4.R", panel(200, 5), "time"),
        partial(job, "printed", 200, 5),
        partial(job, "card", 200, 5, 0),
    )
    for work, ours in (("Printed card, 200 x 5", printed), ("Whole card, 200 x 5", whole)):
        yield faster(work, ours["seconds"], "one `lme4::glmer` fit", glmer["seconds"], 5)
    theirs, ours = ask("with_krippendorff.py", panel(10**6, 10)), job("card", 10**6, 10, 0)
    yield faster(
        "Whole card, 1,000,000 x 10", ours["seconds"], "`krippendorff.alpha`", theirs["seconds"], 2
    )
    for n, k, resamples, aim in ((1000, 5, 1000, 100), (100_000, 7, 10, 1000)):
        theirs = ask("with_judgepanel.py", panel(n, k), resamples)["seconds"] * 1000 / resamples
        peer = "`judgepanel.bootstrap_judges`" + ", scaled from 10" * (resamples == 10)
        yield faster(
            f"Latent-class fit, 1,000 resamples, {n:,} x {k}",
            fit(panel(n, k), 1000),
            peer,
            theirs,
            aim,
        )
    long = (
        pd.read_csv(studies / "snow_rte.csv") if studies else pd.DataFrame(crowd(800, 164, 10, 0.1))
    )
    calls = long.pivot(index="subject", columns="rater", values="rating").to_numpy(float)
    work = f"Latent-class fit alone, {'snow_rte' if studies else 'a simulated crowd'}"
    yield faster(
        work,
        fit(calls, 0),
        "crowd-kit's `DawidSkene`",
        ask("with_crowdkit.py", calls, "time")["seconds"],
        5,
    )
    ours, theirs = (
        cold("-m", "grasscard", "report", EXAMPLES["aligned"]),
        cold("-c", "import numpy, scipy.special"),
    )
    yield within(
        "`grasscard report`, small CSV, cold", ours, "`import numpy, scipy.special`", theirs, 3
    )
    in_order = long_form(10**6, 10, 0).drop("gold")
    shuffled = in_order.sample(fraction=1, shuffle=True, seed=0).with_columns(
        subject=pl.format("item{}", "subject"),
        rating=pl.col("rating").replace_strict({0: "no", 1: "yes"}),
    )
    for work, rows, aim in (
        ("Whole card, long CSV of 10 million ratings", in_order, 2),
        ("The same, shuffled, with text ids and labels", shuffled, 2.5),
    ):
        rows.write_csv(folder / "long.csv")
        ours, theirs = in_turns(
            *(partial(job, by, folder / "long.csv") for by in ("file", "read_csv"))
        )
        work += f" ({ours['megabytes']:,.0f} MB)"
        yield within(work, ours["seconds"], "`pandas.read_csv`", theirs["seconds"], aim)


def scaling(folder: Path) -> Iterator[list[str]]:
    def row(design: str, found: dict[str, float]) -> list[str]:
        return [design, shown(found["seconds"]), f"{found['megabytes']:,.0f} MB"]

    sizes = [(200, 5), (10**4, 10), (10**5, 10), (10**6, 10), (10**7, 10), (1000, 25), (200, 200)]
    for n, k in sizes:
        complete, blanks = job("card", n, k, 0), job("card", n, k, 0.1)
        ratio = f"{blanks['seconds'] / complete['seconds']:.1f}x"
        yield [*row(f"{n:,} x {k}", complete), *row("", blanks)[1:], ratio]
    for n, spread in ((10**4, 0), (10**5, 0), (10**5, 0.13)):
        design = f"{n:,} subjects, 5 of 2,000 {'unequal' if spread else 'equal'} raters each"
        yield [*row(design, job("crowd", n, spread)), "", "", ""]
    parts = [folder / f"part{i}.parquet" for i in range(12)]
    for i, part in enumerate(parts):
        long_form(926_000, 10, 0.1, i * 926_000).write_parquet(part)
    pl.scan_parquet(parts).sink_parquet(folder / "long.parquet")
    design = "100 million ratings from Parquet, with gold and a million disputed subjects"
    yield [design, "", "", *row("", job("parquet", folder / "long.parquet"))[1:], ""]


if __name__ == "__main__":
    # Every job inherits this one core. pandas, for one, reads on as many threads as it finds cores.
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    with tempfile.TemporaryDirectory() as scratch:
        rows = against_peers(Path(scratch), Path(sys.argv[1]) if sys.argv[1:] else None)
        print(
            table(["Work", "Time", "Against", "Its time", "Ratio", "Aim"], list(rows)), flush=True
        )
        header = ["Whole card", "Time", "Peak memory", "With 10% blanks", "Peak memory", "Ratio"]
        print("\n" + table(header, list(scaling(Path(scratch)))))
