# /// script
# dependencies = ["scikit-learn==1.*"]
# ///
import json
import sys

import numpy as np
from sklearn.metrics import cohen_kappa_score

first, second = np.loadtxt(sys.argv[1], delimiter=",").T
weights = "quadratic" if sys.argv[2] == "ordinal" else None
print(json.dumps({"cohen_kappa": cohen_kappa_score(first, second, weights=weights)}))
