# /// script
# requires-python = ">=3.12"
# dependencies = ["judgepanel==0.1.0"]
# ///
import json
import sys
import timeit

import numpy as np
from judgepanel import Panel, bootstrap_judges

calls = np.loadtxt(sys.argv[1], int, delimiter=",")
panel = Panel.from_records((str(i), str(j), str(call)) for (i, j), call in np.ndenumerate(calls))
seconds = timeit.timeit(
    lambda: bootstrap_judges(panel, n_boot=int(sys.argv[2]), positive="1"), number=1
)
print(json.dumps({"seconds": seconds}))
