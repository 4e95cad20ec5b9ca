"""Runs the tool in a scratch folder."""

import csv
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

TOOL = os.environ["CALIBVAL"]
EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
DEVELOPMENT = EXAMPLES / "data/development.csv"
VALIDATION = EXAMPLES / "data/validation.csv"
OUTCOME = ["--type", "binary", "--outcome", "died"]
RISK = [*OUTCOME, "--prediction", "risk"]


def patients(path=VALIDATION):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def estimates(result):
    return {row["measure"]: row["estimate"] for row in result["tables"]["measures"]}


class ToolTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, name, content):
        (self.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def write_rows(self, name, rows):
        with (self.folder / name).open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, rows[0])
            writer.writeheader()
            writer.writerows(rows)
        return name

    def read(self, name):
        return (self.folder / name).read_text(encoding="utf-8")

    def run_tool(self, *words, status=0, stdin=b""):
        done = subprocess.run(
            [TOOL, *map(str, words)], cwd=self.folder, input=stdin, capture_output=True, check=False
        )
        self.assertEqual(done.returncode, status, done.stderr.decode())
        return (done.stderr if status else done.stdout).decode()

    def result(self, *words, stdin=b""):
        return json.loads(self.run_tool(*words, "--format", "json", stdin=stdin))

    def assert_refused(self, words, message, status=1):
        self.assertIn(message, self.run_tool(*words, status=status))
