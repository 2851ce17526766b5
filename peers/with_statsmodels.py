# /// script
# dependencies = ["statsmodels==0.14.*"]
# ///
import json
import sys

import numpy as np
from statsmodels.stats import inter_rater

calls = np.loadtxt(sys.argv[1], int, delimiter=",")
found = {"fleiss_kappa": inter_rater.fleiss_kappa(inter_rater.aggregate_raters(calls)[0])}
if calls.shape[1] == 2:
    found["cohen_kappa"] = inter_rater.cohens_kappa(inter_rater.to_table(calls)[0]).kappa
print(json.dumps(found))
