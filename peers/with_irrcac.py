# /// script
# requires-python = ">=3.11,<3.13"
# dependencies = ["irrCAC==0.4.4"]
# ///
import json
import sys

import pandas as pd
from irrCAC.raw import CAC

study = CAC(pd.read_csv(sys.argv[1], header=None), digits=14)
methods = {
    "pabak": study.bp,
    "gwet_ac1": study.gwet,
    "fleiss_kappa": study.fleiss,
    "cohen_kappa": study.conger,
    "krippendorff_a": study.krippendorff,
}
print(json.dumps({name: run()["est"]["coefficient_value"] for name, run in methods.items()}))
