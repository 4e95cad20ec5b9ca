"""What the Python, R and Julia packages add to the time of the same job through the C API.

`make bench` installs the packages. This script gives them all the same data, and compares.
"""

import subprocess
import tempfile
from pathlib import Path

import calibval
import numpy as np
import pandas as pd
from common import report, show_time, time_ours, time_peer

HERE = Path(__file__).parent
OTHERS = {
    "R": ["Rscript", HERE / "front_ends" / "time.R"],
    "Julia": ["julia", HERE / "front_ends" / "time.jl"],
}
JOBS = {
    "external": {"type": "binary", "outcome": "y", "prediction": "risk", "threads": 1},
    "internal": {
        "type": "binary",
        "outcome": "y",
        "predictors": "risk",
        "resamples": 64,
        "threads": 1,
    },
}


def time_other(words, columns, job, options):
    with tempfile.NamedTemporaryFile() as file:
        np.concatenate(list(columns.values())).tofile(file.name)
        settings = [f"{name}={value}" for name, value in options.items()]
        return float(
            subprocess.check_output([*words, file.name, ",".join(columns), job, *settings])
        )


def compare(rows, job, options):
    random = np.random.default_rng(1)
    risk = random.beta(2, 6, rows)
    columns = {"y": random.binomial(1, risk).astype(float), "risk": risk}
    data = pd.DataFrame(columns)
    plain = time_ours(columns, job, **options)
    times = {
        "Python": time_peer(lambda: getattr(calibval, job)(data, **options).measures, 1000, 0.5)
    }
    times |= {name: time_other(words, columns, job, options) for name, words in OTHERS.items()}
    for name, seconds in times.items():
        added = f"under 1 ms more; {show_time(max(seconds - plain, 0))}"
        target = "within 10% of C, or 0.91x" if rows == 100_000 else added
        report(f"{job} from {name}", f"{rows:,}", seconds, plain, "the C call", target)


compare(200, "external", JOBS["external"])
for job, options in JOBS.items():
    compare(100_000, job, options)
