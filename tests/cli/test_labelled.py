"""SPSS, Stata and SAS files give the results of the same table as text."""

import datetime
import os
import subprocess
import unittest

from tool import ToolTest, patients

# Whole percentages are exact in every format.
ROWS = [
    {
        "STATUS": int(row["died"]) + 1,
        "DIED": row["died"],
        "RISK": 1 + int(98 * float(row["risk"])),
        "SEX": row["sex"],
        "SCORE": "" if i % 20 == 0 else int(row["age"]) // 10,
        "ADMITTED": row["admitted"],
        "SITE": row["site"],
    }
    for i, row in enumerate(patients()[:400])
]
FORMATS = ["sav", "zsav", "por", "dta114", "dta118", "sas7bdat", "xpt"]
RISK = ["--type", "binary", "--prediction", "RISK", "--prediction-scale", "percent"]
FIT = ["--type", "binary", "--outcome", "STATUS", "--event", 2, "--predictors", "SEX,SCORE"]


def coded(row):
    """STATUS is 1 Alive, 2 Dead; DIED is 0 Yes, 1 No; SEX is 1 male, 2 female."""
    days = (datetime.date.fromisoformat(row["ADMITTED"]) - datetime.date(1970, 1, 1)).days
    died, sex = int(row["DIED"]), 1 if row["SEX"] == "male" else 2
    return f"{died + 1} {1 - died} {row['RISK']} {sex} {row['SCORE'] or 99} {days} {row['SITE']}\n"


class Labelled(ToolTest):
    def make(self, form, column=None):
        command = [os.environ["WRITE_LABELLED"], form, column or str(len(ROWS))]
        lines = "".join(map(coded, ROWS)).encode()
        done = subprocess.run(command, input=lines, capture_output=True, check=True)
        return self.write(form, done.stdout)

    def assert_like_text(self, column, command, *flags, labelled=()):
        """`column` is the one whose labels matter."""
        wanted = self.result(command, self.write_rows("clean.csv", ROWS), *flags)["tables"]
        for form in FORMATS:
            with self.subTest(form):
                sas = form in ("sas7bdat", "xpt")
                catalog = ["--catalog", self.make("sas7bcat", column)] if sas else []
                found = self.result(command, self.make(form), *(labelled or flags), *catalog)
                self.assertTrue(found["tables"] == wanted)

    def test_yes_is_the_event_whatever_its_code(self):
        self.assert_like_text("DIED", "external", *RISK, "--outcome", "DIED", "--by", "SITE")

    def test_subgroups_have_their_labels(self):
        self.assert_like_text("SEX", "external", *RISK, *FIT[2:6], "--by", "SEX")

    def test_the_event_by_its_label_or_code(self):
        for event in ("dead", "2"):
            named = [*RISK, "--outcome", "STATUS", "--event", event]
            self.assert_like_text("STATUS", "external", *RISK, "--outcome", "DIED", labelled=named)

    def test_labels_make_levels_and_declared_values_are_missing(self):
        self.assert_like_text("SEX", "fit", *FIT, "--missing", "drop")
        self.assert_refused(["fit", self.make("sav"), *FIT], "missing")

    def test_a_saved_model_finds_its_levels(self):
        self.run_tool("fit", self.write_rows("d.csv", ROWS), *FIT[:-1], "SEX", "--save", "m.json")
        self.assert_like_text("SEX", "predict", "--model-file", "m.json")

    def test_dates(self):
        self.assert_like_text("DIED", "monitor", *RISK, "--outcome", "DIED", "--date", "ADMITTED")

    def test_labels_can_be_ignored(self):
        words = ["external", self.make("sav"), *RISK, "--outcome", "STATUS", "--event", 2]
        tables = self.result(*words, "--by", "SEX", "--value-labels", "ignore")["tables"]
        self.assertEqual({str(row["level"]) for row in tables["subgroups"]}, {"1", "2"})

    def test_a_file_that_is_cut_short(self):
        for form in FORMATS:
            with self.subTest(form):
                whole = (self.folder / self.make(form)).read_bytes()
                cut = self.write("cut", whole[: len(whole) * 2 // 3 + 1])
                self.assert_refused(["fit", cut, *FIT, "--missing", "drop"], "cut short")


if __name__ == "__main__":
    unittest.main()
