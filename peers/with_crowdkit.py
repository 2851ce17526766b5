# /// script
# dependencies = ["crowd-kit==1.4.2", "pandas<3"]
# ///
import json
import sys
import timeit

import numpy as np
import pandas as pd
from crowdkit.aggregation import DawidSkene

calls = np.loadtxt(sys.argv[1], delimiter=",")
if sys.argv[2] != "long":  # otherwise a row is already a subject, a rater and a rating
    task, worker = np.nonzero(~np.isnan(calls))
    calls = np.column_stack([task, worker, calls[task, worker]])
long = pd.DataFrame(calls.astype(int), columns=["task", "worker", "label"])
if sys.argv[2] in ("time", "long"):
    times = timeit.repeat(lambda: DawidSkene().fit(long), number=1, repeat=3)
    print(json.dumps({"seconds": min(times)}))
else:
    fit = DawidSkene(n_iter=300, tol=-np.inf).fit(long)
    se, sp = (fit.errors_.xs(said, level="label")[said].sort_index().tolist() for said in (1, 0))
    print(json.dumps({"prevalence": fit.priors_[1], "se": se, "sp": sp}))
