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
task, worker = np.nonzero(~np.isnan(calls))
long = pd.DataFrame({"task": task, "worker": worker, "label": calls[task, worker].astype(int)})
if sys.argv[2] == "time":
    print(json.dumps({"seconds": min(timeit.repeat(lambda: DawidSkene().fit(long), number=1))}))
else:
    fit = DawidSkene(n_iter=300, tol=-np.inf).fit(long)
    se, sp = (fit.errors_.xs(said, level="label")[said].sort_index().tolist() for said in (1, 0))
    print(json.dumps({"prevalence": fit.priors_[1], "se": se, "sp": sp}))
