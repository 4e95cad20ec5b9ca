import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def data():
    """Made-up patients, under an index that is not their position."""
    random = np.random.default_rng(1)
    rows = 400
    age = random.normal(60, 10, rows)
    arm = random.choice(["usual", "new", "plácebo with a long name"], rows)
    risk = 1 / (1 + np.exp(1 - 0.07 * (age - 60) - 0.5 * (arm == "new")))
    columns = {
        "age": age,
        "arm": arm,
        "stage": random.integers(1, 4, rows),
        "risk": risk,
        "y": random.binomial(1, risk),
        "value": age + random.normal(0, 5, rows),
        "time": random.exponential(1 / risk),
    }
    return pd.DataFrame(columns, index=random.permutation(rows) + 1000)
