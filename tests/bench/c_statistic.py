"""The c-statistic with DeLong's interval, beside scikit-learn's without one."""

from functools import partial

import numpy as np
import sklearn
from common import report, time_ours, time_peer
from sklearn.metrics import roc_auc_score

for rows, digits in ((1_000, 16), (1_000_000, 16), (1_000_000, 2)):
    random = np.random.default_rng(1)
    risk = np.round(1 / (1 + np.exp(-random.normal(-2, 1.2, rows))), digits)
    y = random.binomial(1, risk)
    options = {"type": "binary", "outcome": "y", "prediction": "risk", "measures": "c_statistic"}
    report(
        "c-statistic with DeLong's interval" + (", heavy ties" if digits == 2 else ""),
        f"{rows:,}",
        time_ours({"y": y, "risk": risk}, "external", **options),
        time_peer(partial(roc_auc_score, y, risk)),
        f"scikit-learn {sklearn.__version__}",
        "15x",
    )
