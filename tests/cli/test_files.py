"""A file as it is really saved gives the result of a clean one, or a message with the cause."""

import datetime
import unicodedata
import unittest
from decimal import Decimal

from tool import OUTCOME, RISK, ToolTest, estimates, patients

ROWS = patients()[:400]
COLUMNS = ["died", "risk", "site", "age", "admitted"]


def text(rows=ROWS, delimiter=",", end="\n", cell=str, header=COLUMNS, **changes):
    lines = [header, *([changes.get(name, str)(row[name]) for name in COLUMNS] for row in rows)]
    return "".join(delimiter.join(map(cell, line)) + end for line in lines)


def comma(value):
    return value.replace(".", ",")


def percent(value):
    return f"{Decimal(value) * 100}%"


def dated(spelling):
    return lambda value: datetime.date.fromisoformat(value).strftime(spelling)


class Forms(ToolTest):
    def tables(self, content, *flags):
        name = self.write("data.csv", content)
        return self.result("external", name, *RISK, "--by", "site", *flags)["tables"]

    def refused(self, content, message, *flags):
        self.assert_refused(["external", self.write("data.csv", content), *RISK, *flags], message)

    def test_forms_of_a_file(self):
        forms = {
            "semicolons": text(delimiter=";"),
            "tabs": text(delimiter="\t"),
            "pipes": text(delimiter="|"),
            "decimal commas": text(delimiter=";", risk=comma),
            "decimal commas and tabs": text(delimiter="\t", risk=comma),
            "quoted decimal commas": text(risk=lambda value: f'"{comma(value)}"'),
            "byte-order mark": "\ufeff" + text(),
            "CRLF": text(end="\r\n"),
            "CR": text(end="\r"),
            "no last line end": text()[:-1],
            "quotes": text(cell='"{}"'.format),
            "quotes, CRLF and no last line end": text(cell='"{}"'.format, end="\r\n")[:-2],
            "spaces": text(cell=" {} ".format),
            "spaces around quotes": text(cell=' "{}" '.format),
            "no-break spaces": text(cell="{}\xa0".format),
            "empty rows": text(end="\n\n,,,,\n"),
            "a delimiter at the end": text(end=",\n"),
            "a title": "Audit of deaths, 2024\n\n" + text(),
            "a title as wide as the table": "Risk audit,,,,\n,,,,\n" + text(),
            "Excel's hint": "sep=;\n" + text(delimiter=";"),
            "capital headers": text(header=[name.upper() for name in COLUMNS[:2]] + COLUMNS[2:]),
            "yes and no": text(died={"0": "No", "1": "YES"}.get),
            "true and false": text(died={"0": "FALSE", "1": "true"}.get),
            "per cent": text(risk=percent),
            "per cent with commas": text(delimiter=";", risk=lambda value: comma(percent(value))),
            "exponents": text(risk=lambda value: f"{Decimal(value):E}"),
            "line breaks and quotes in a cell": text(age='"{} ""years"",\nold"'.format),
            "a quote within a cell": text(age="5'{}\"".format),
        }
        clean = self.tables(text())
        for name, content in forms.items():
            with self.subTest(name):
                self.assertEqual(self.tables(content), clean)

    def test_mixed_letter_case_in_answers(self):
        words = {"0": ["no", "No", "NO"], "1": ["yes", "Yes", "YES"]}
        rows = [{**row, "died": words[row["died"]][i % 3]} for i, row in enumerate(ROWS)]
        self.assertEqual(self.tables(text(rows)), self.tables(text()))

    def test_missing_values(self):
        complete = self.tables(text(ROWS[1:]))["measures"]
        for word in ("NA", "NaN", "NULL", ".", "", "n/a", "#N/A"):
            with self.subTest(word):
                content = text([{**ROWS[0], "risk": word}, *ROWS[1:]])
                self.refused(content, "missing")
                self.assertEqual(self.tables(content, "--missing", "drop")["measures"], complete)
        coded = text([{**ROWS[0], "risk": "999"}, *ROWS[1:]])
        found = self.tables(coded, "--missing", "drop", "--missing-codes", "999")
        self.assertEqual(found["measures"], complete)

    def test_encodings(self):
        names = {"north": "北", "south": "南", "east": "東", "west": "西"}
        content = text(site=names.get)
        clean = self.tables(content)
        self.assertEqual({row["level"] for row in clean["subgroups"]}, set(names.values()))
        for encoding in ("CP932", "GBK", "UTF-16"):
            with self.subTest(encoding):
                encoded = content.encode(encoding)
                self.assertEqual(self.tables(encoded, "--encoding", encoding), clean)
                self.refused(encoded, "--encoding")

    def test_an_accent_stored_in_two_ways(self):
        names = {"north": "Zürich", "south": "Genève", "east": "Évian", "west": "Faro"}
        clean = text(site=names.get)
        half = len(clean) // 2
        mixed = clean[:half] + unicodedata.normalize("NFD", clean[half:])
        self.assertEqual(self.tables(mixed), self.tables(clean))

    def test_numbers_are_read_exactly(self):
        self.write("paper.csv", "term,estimate\nintercept,0\nx,1\n")
        self.run_tool("publish", "paper.csv", "--type", "continuous", "--save", "model.json")
        values = [repr(value) for value in (0.1, 1 / 3, 2**-40, 123456.789e10, -9007199254740993.0)]
        values += [f"{(i * 0.6180339887498949) % 1:.{i % 25}f}" for i in range(2000)]
        self.write("x.csv", "x\n" + "\n".join(values))
        rows = self.result("predict", "x.csv", "--model-file", "model.json")["tables"]
        self.assertEqual([row["predicted"] for row in rows["predictions"]], [*map(float, values)])

    def test_a_large_file_equals_its_counts(self):
        copies = 300
        header, body = text(cell='"{}"'.format).split("\n", 1)
        self.write("large.csv", f"{header}\n{body * copies}")
        self.write_rows("counts.csv", [{**row, "copies": copies} for row in ROWS])
        found = estimates(self.result("external", "large.csv", *RISK))
        wanted = estimates(self.result("external", "counts.csv", *RISK, "--weight", "copies"))
        for measure in ("n", "events", "brier", "c_statistic"):
            self.assertAlmostEqual(found[measure], wanted[measure], 12)
        self.refused(
            f"{header}\n{body * copies}0,high,a,1,1\n",
            f"line {copies * len(ROWS) + 2}:",
            "--threads",
            3,
        )

    def test_threads_read_a_large_file_alike(self):
        def body(**changes):
            return text(**changes).split("\n", 1)[1] * 130

        tails = {
            "plain": body(),
            "words turn to numbers": body(site=lambda site: str(len(site))),
            "line breaks in cells": body(age=lambda _: '"' + "1,0.5,east,2,3\n" * 9 + '"'),
        }
        for name, tail in tails.items():
            with self.subTest(name):
                content = text() + body() + tail
                found = self.tables(content, "--measures", "n,brier", "--threads", 3)
                self.assertEqual(found["measures"][0]["estimate"], 261 * len(ROWS))
                wanted = self.tables(content, "--measures", "n,brier", "--threads", 1)
                self.assertEqual(found, wanted)

    def test_refusals_name_the_cause(self):
        self.refused("", "empty")
        self.refused("died,risk\n", "no rows")
        self.refused(text() + "1,0.5\n", "line 402 has 2 cells")
        self.refused(text(risk=comma), "has 6 cells")
        self.refused(text() + '1,0.5,"north,70,2024-01-01\n', "line 402 opens a quote")
        self.refused(text() + "1,high,north,70,2024-01-01\n", '"high" is not a number')
        self.refused(text(risk=percent) + "1,12,north,70,2024-01-01\n", "per cent sign")
        self.refused(text(header=["died", "risk", "a", "risk", "b"]), 'both called "risk"')
        self.refused(b"PK\x03\x04", "save the table as CSV")
        self.refused("died,risk" + ",x" * 100_000 + "\n", "limit")
        self.refused(text(site=lambda _: "x" * 1001), "limit", "--by", "site")

    def test_ambiguous_predictors(self):
        def fit(content, *flags):
            return ["fit", self.write("d.csv", content), *OUTCOME, "--predictors", "age", *flags]

        grouped = text(delimiter="\t", risk=lambda _: "0", age="{},000".format)
        self.assert_refused(fit(grouped), "--decimal")
        found = self.result(*fit(grouped, "--decimal", "comma"))
        self.assertEqual(found["tables"], self.result(*fit(text()))["tables"])
        self.assert_refused(fit(text(age="{} years".format)), "unit")


class Dates(ToolTest):
    def words(self, content, *flags):
        monitor = ["monitor", self.write("data.csv", content), *RISK, "--date", "admitted"]
        return [*monitor, "--window", "quarter", *flags]

    def windows(self, content, *flags):
        return self.result(*self.words(content, *flags))["tables"]["windows"]

    def test_spellings(self):
        clean = self.windows(text())
        first = next(row["estimate"] for row in clean if row["measure"] == "n")
        self.assertEqual(first, sum(row["admitted"] < "2024-04" for row in ROWS))
        spellings = "%d/%m/%Y|%m/%d/%Y|%d.%m.%Y|%Y/%m/%d|%Y%m%d|%d-%b-%y|%d%b%Y|%B %d, %Y"
        spellings += "|%Y-%m-%dT00:00:00Z|%m/%d/%Y 12:00 AM|%Y年%m月%d日"
        for spelling in spellings.split("|"):
            with self.subTest(spelling):
                self.assertEqual(self.windows(text(delimiter=";", admitted=dated(spelling))), clean)

    def test_day_and_month_in_doubt(self):
        rows = [row for row in ROWS if row["admitted"][-2:] <= "12"]
        content = text(rows, admitted=dated("%d/%m/%Y"))
        self.assert_refused(self.words(content), "--date-order")
        self.assertEqual(self.windows(content, "--date-order", "dmy"), self.windows(text(rows)))

    def test_no_such_day(self):
        self.assert_refused(self.words(text() + "1,0.5,north,70,2023-02-29\n"), "is not a date")


if __name__ == "__main__":
    unittest.main()
