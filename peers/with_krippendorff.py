# /// script
# dependencies = ["krippendorff==0.8.*"]
# ///
import json
import sys
import timeit

import krippendorff
import numpy as np

by_rater = np.loadtxt(sys.argv[1], delimiter=",").T


def alpha():
    return krippendorff.alpha(by_rater, level_of_measurement=sys.argv[2])


print(json.dumps({"krippendorff_a": alpha(), "seconds": min(timeit.repeat(alpha, number=1))}))
