# /// script
# requires-python = ">=3.11,<3.13"
# dependencies = ["irrCAC==0.4.4"]
# ///
import json
import sys
import timeit

import pandas as pd
from irrCAC.raw import CAC

calls = pd.read_csv(sys.argv[1], header=None)


def coefficients():
    weights = "quadratic" if sys.argv[2] == "ordinal" else "identity"
    study = CAC(calls, weights=weights, digits=14)
    methods = {
        "pabak": study.bp,
        "gwet_ac1": study.gwet,
        "fleiss_kappa": study.fleiss,
        "cohen_kappa": study.conger,
        "krippendorff_a": study.krippendorff,
    }
    return {name: run()["est"]["coefficient_value"] for name, run in methods.items()}


print(json.dumps(coefficients() | {"seconds": min(timeit.repeat(coefficients, number=1))}))
