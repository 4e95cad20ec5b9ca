"""Writes the made-up patients of development.csv and validation.csv beside this file.

The column risk is a published model's prediction of death. It is too extreme, and somewhat too low,
for the patients of validation.csv.
"""

import csv
import datetime
import math
import random
from pathlib import Path

SITES = ["north", "south", "east", "west"]


def normal(draws: random.Random) -> float:
    """Box and Muller's method, since only random() is the same in every version of Python."""
    radius = math.sqrt(-2 * math.log(1 - draws.random()))
    return radius * math.cos(2 * math.pi * draws.random())


def logistic(x: float) -> float:
    return 1 / (1 + math.exp(-x))


def patient(draws: random.Random, year: int, slope: float, shift: float) -> dict[str, object]:
    age = min(max(round(66 + 11 * normal(draws)), 30), 98)
    male = draws.random() < 0.55
    sbp = round(130 + 20 * normal(draws))
    diabetes = draws.random() < 0.25
    score = 0.085 * (age - 66) + 0.4 * (male - 0.55) - 0.03 * (sbp - 130) + 0.9 * (diabetes - 0.25)
    true_score = slope * score + shift
    relapse = -math.log(1 - draws.random()) / (0.08 * math.exp(0.6 * true_score))
    other_death = -math.log(1 - draws.random()) / 0.03
    years = min(relapse, other_death, 2 + 8 * draws.random())
    return {
        "admitted": datetime.date(year, 1, 1) + datetime.timedelta(int(365 * draws.random())),
        "site": SITES[int(len(SITES) * draws.random())],
        "age": age,
        "sex": "male" if male else "female",
        "sbp": sbp,
        "diabetes": int(diabetes),
        "risk": f"{logistic(score - 1.3):.4f}",
        "died": int(draws.random() < logistic(true_score - 1.3)),
        "years": f"{years:.2f}",
        "status": 1 if years == relapse else 2 if years == other_death else 0,
    }


def write(name: str, patients: list[dict[str, object]]) -> None:
    with Path(__file__).with_name(name).open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["patient", *patients[0]])
        writer.writerows([number, *row.values()] for number, row in enumerate(patients, 1))


if __name__ == "__main__":
    generator = random.Random(1)
    write("development.csv", [patient(generator, 2022, 1, 0) for _ in range(800)])
    write("validation.csv", [patient(generator, 2024, 0.75, 0.25) for _ in range(1500)])
