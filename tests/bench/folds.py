"""Ten-fold logistic validation beside scikit-learn, with the fastest of its solvers."""

import warnings
from functools import partial

import numpy as np
import sklearn
from common import report, time_ours, time_peer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

warnings.simplefilter("ignore")
SCORES = ["roc_auc", "neg_brier_score", "neg_log_loss"]

for rows, columns, target in ((2_000, 10, "2x"), (100_000, 30, "25x")):
    random = np.random.default_rng(1)
    x = 0.5 * random.normal(size=(rows, 1)) + random.normal(size=(rows, columns))
    linear = x @ random.normal(size=columns) * 1.3 / np.sqrt(columns) - 2.5
    y = (random.uniform(size=rows) < 1 / (1 + np.exp(-linear))).astype(float)
    x = 50 + x * 10.0 ** (np.arange(columns) % 4 - 1)

    peers = {}
    for solver in ("lbfgs", "newton-cholesky"):
        model = LogisticRegression(C=np.inf, solver=solver)
        model = make_pipeline(StandardScaler(), model) if solver == "lbfgs" else model
        peers[solver] = time_peer(partial(cross_validate, model, x, y, cv=10, scoring=SCORES))
    solver = min(peers, key=peers.get)

    data = {f"x{j}": x[:, j] for j in range(columns)}
    options = {"type": "binary", "outcome": "y", "predictors": list(data), "method": "kfold"}
    for name, measures in (("same", "c_statistic,brier,log_loss"), ("all", "default")):
        ours = time_ours(
            {**data, "y": y}, "internal", stratify="true", measures=measures, **options
        )
        report(
            f"10-fold logistic, {name} measures",
            f"{rows:,} x {columns}",
            ours,
            peers[solver],
            f"scikit-learn {sklearn.__version__} cross_validate, {solver}",
            target if name == "same" else "2x",
        )
    alone = time_ours({**data, "y": y}, "internal", repeats=10, **options)
    both = time_ours({**data, "y": y}, "internal", repeats=10, threads=2, **options)
    report("10 x 10-fold, 2 threads", f"{rows:,} x {columns}", both, alone, "1 thread", "1.8x")
