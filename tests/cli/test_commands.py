"""Each command, its help, and its outputs."""

import csv
import io
import math
import shlex
import shutil
import subprocess
import unittest
from xml.etree import ElementTree

from tool import (
    DEVELOPMENT,
    EXAMPLES,
    OUTCOME,
    RISK,
    TOOL,
    VALIDATION,
    ToolTest,
    estimates,
    patients,
)

# In an order in which each example finds the files that it reads.
COMMANDS = "external internal fit predict update monitor pool sample-size publish split report plot"
COEFFICIENTS = "term,estimate\nintercept,-5\nage,0.06\n"


class Commands(ToolTest):
    def test_external_follows_the_definitions(self):
        rows = [(float(row["risk"]), int(row["died"])) for row in patients()]
        dead = [risk for risk, died in rows if died]
        alive = [risk for risk, died in rows if not died]
        wins = sum((a > b) + (a == b) / 2 for a in dead for b in alive)
        found = estimates(self.result("external", VALIDATION, *RISK))
        self.assertAlmostEqual(found["c_statistic"], wins / len(dead) / len(alive), 12)
        self.assertAlmostEqual(found["brier"], sum((p - y) ** 2 for p, y in rows) / len(rows), 12)

    def test_standard_input(self):
        piped = self.result("external", "-", *RISK, stdin=VALIDATION.read_bytes())
        self.assertEqual(piped, self.result("external", VALIDATION, *RISK))

    def test_a_published_model_predicts_by_its_formula(self):
        self.write("paper.csv", COEFFICIENTS)
        self.run_tool("publish", "paper.csv", "--type", "binary", "--save", "model.json")
        text = self.run_tool("predict", VALIDATION, "--model-file", "model.json", "--id", "patient")
        for got, row in zip(csv.DictReader(io.StringIO(text)), patients(), strict=True):
            self.assertEqual(got["patient"], row["patient"])
            risk = 1 / (1 + math.exp(5 - 0.06 * float(row["age"])))
            self.assertAlmostEqual(float(got["predicted"]), risk, 12)

    def test_the_example_in_each_help_runs(self):
        shutil.copy(DEVELOPMENT, self.folder)
        shutil.copy(VALIDATION, self.folder)
        self.write("coefficients.csv", COEFFICIENTS)
        for site in ("north", "south", "west"):
            self.write_rows("site.csv", [row for row in patients() if row["site"] == site])
            self.run_tool("external", "site.csv", *RISK, "--output", f"{site}.json")
        self.run_tool("external", VALIDATION, *RISK, "--output", "external.json")
        recipe = [*OUTCOME, "--predictors", "age", "--resamples", 20]
        self.run_tool("internal", DEVELOPMENT, *recipe, "--output", "internal.json")
        for command in COMMANDS.split():
            with self.subTest(command):
                example = self.run_tool(command, "--help").split("Example:")[1].split("\n\n")[0]
                words = shlex.split(example.replace("\\\n", " "))
                self.assertEqual(words[:2], ["calibval", command])
                self.run_tool(*words[1:])

    def test_help_version_and_manual(self):
        self.assertRegex(self.run_tool("--version"), r"^calibval \d+\.\d+\.\d+\n$")
        overview, manual = self.run_tool("--help"), self.run_tool("--man-page")
        self.assertIn(".TH CALIBVAL 1", manual)
        for command in COMMANDS.split():
            self.assertIn(command, overview)
            self.assertIn(command.replace("-", "\\-"), manual)

    def test_nearest_names(self):
        data = ["external", VALIDATION]
        self.assert_refused(["extrenal"], "did you mean external?", 2)
        self.assert_refused([*data, "--outcom", "died"], "did you mean --outcome?", 2)
        self.assert_refused([*data, *OUTCOME, "--prediction", "rsik"], 'did you mean "risk"?')
        self.assert_refused([*data, *RISK, "--table", "measure"], 'did you mean "measures"?', 2)

    def test_wrong_usage(self):
        self.assert_refused([], "a command is needed", 2)
        self.assert_refused(["external", *RISK], "a file is needed", 2)
        self.assert_refused(["external", VALIDATION, *RISK, "--folds", 3], "does not apply", 2)
        self.assert_refused(["external", VALIDATION, *RISK, "--title", "A"], "needs --report", 2)
        self.assert_refused(["external", "absent.csv", *RISK], 'cannot read "absent.csv"')

    def test_an_input_is_never_overwritten(self):
        shutil.copy(VALIDATION, self.folder / "data.csv")
        self.assert_refused(["external", "data.csv", *RISK, "--output", "./data.csv"], "input", 2)
        self.assertEqual(self.read("data.csv"), VALIDATION.read_text())

    def test_a_failure_writes_nothing(self):
        words = ["external", VALIDATION, *RISK, "--output", "a.json", "--report", "a.html"]
        self.assert_refused([*words, "--probast", "1.1=perhaps"], "probably-yes", 2)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_plots_and_reports_switch_the_curves_on(self):
        self.run_tool("external", VALIDATION, *RISK, "--measures", "brier", "--plot", "plots")
        for name in ("calibration", "decision_curve", "roc"):
            root = ElementTree.parse(self.folder / f"plots/{name}.svg").getroot()
            self.assertEqual(root.tag, "{http://www.w3.org/2000/svg}svg")
        recipe = [*OUTCOME, "--predictors", "age,sbp", "--resamples", 20, "--report", "r.html"]
        tables = self.result("internal", DEVELOPMENT, *recipe)["tables"]
        self.assertLessEqual({"calibration_curve", "decision_curve", "instability"}, set(tables))
        tables = self.result("internal", DEVELOPMENT, *recipe, "--curves=false")["tables"]
        self.assertNotIn("calibration_curve", tables)

    def test_a_report_needs_no_horizon_and_takes_any_method(self):
        timed = ["--type", "competing", "--outcome", "status", "--event", 1, "--time", "years"]
        ways = [[*timed, "--resamples", 10], [*timed, "--method", "kfold", "--folds", 3]]
        ways += [[*OUTCOME, "--method", method] for method in ("632", "kfold", "holdout")]
        for way in ways:
            with self.subTest(way):
                self.run_tool("internal", DEVELOPMENT, *way, "--predictors", "age", "--report", "r")
                self.assertIn("Discrimination", self.read("r"))

    def test_the_demonstration(self):
        subprocess.run([EXAMPLES / "demo.sh", TOOL, self.folder], check=True, capture_output=True)
        self.assertRegex(self.read("report.html"), r"(?s)>Apparent<.*>Corrected.*>External")


if __name__ == "__main__":
    unittest.main()
