"""The report as Chromium shows and prints it."""

import base64
import re
import unittest

from browser import Browser
from tool import DEVELOPMENT, OUTCOME, RISK, VALIDATION, ToolTest, estimates, patients

# Labels that lie on each other, or outside their plot.
CLASHES = """[...document.querySelectorAll('svg')].flatMap(svg => {
  const edge = svg.getBoundingClientRect();
  const labels = [...svg.querySelectorAll('text')]
    .map(t => [t.textContent, t.getBoundingClientRect()]);
  const meet = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 &&
                         Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 1;
  const out = a => a.left < edge.left - 1 || a.right > edge.right + 1 ||
                   a.top < edge.top - 1 || a.bottom > edge.bottom + 1;
  return labels.filter(([, a], i) => out(a) || labels.slice(0, i).some(([, b]) => meet(a, b)))
               .map(([text]) => text);
})"""
TOO_WIDE = """[document.documentElement, ...document.querySelectorAll('.table')]
  .filter(e => e.scrollWidth > e.clientWidth + 1).map(e => e.innerText.slice(0, 60))"""
TIMED = ["--outcome", "status", "--event", 1, "--time", "years"]


class Page(ToolTest):
    @classmethod
    def setUpClass(cls):
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def show(self, *words):
        """Opens the report of a command, and checks what holds for any report."""
        result = self.result(*words, "--report", "report.html")
        page = self.folder / "report.html"
        self.browser.open(page)
        self.assertEqual(self.browser.evaluate(CLASHES), [])
        self.assertEqual(self.browser.evaluate(TOO_WIDE), [])
        self.assertEqual(self.texts("script, img, link, iframe, object, [onload], [src]"), [])
        self.assertNotRegex(self.texts("body")[0], r"\b(nan|inf|null)\b|not recorded")
        requests = self.browser.seen("Network.requestWillBeSent")
        self.assertEqual([each["request"]["url"] for each in requests], [page.as_uri()])
        self.assertEqual(self.browser.seen("Log.entryAdded"), [])
        return result

    def texts(self, selector):
        return self.browser.evaluate(
            f"[...document.querySelectorAll('{selector}')].map(e => e.textContent.trim())"
        )

    def test_internal_and_external_side_by_side(self):
        recipe = [DEVELOPMENT, *OUTCOME, "--predictors", "age,sex,sbp"]
        self.run_tool("fit", *recipe, "--save", "model.json")
        self.run_tool("internal", *recipe, "--curves", "--resamples", 50, "--output", "i.json")
        model = ["--model-file", "model.json", "--outcome", "died", "--with-results", "i.json"]
        result = self.show("external", VALIDATION, *model, "--by", "sex", "--site", "site")
        steps = "Summary|1. The data|2. The predictions|3. Performance|4. Clinical utility"
        self.assertEqual(self.texts("h2"), [*steps.split("|"), "5. Reporting"])
        row = next(text for text in self.texts("tr") if text.startswith("Calibration slope"))
        _, apparent, _, external = row.split("\n")
        self.assertEqual(apparent, "1.000")
        self.assertTrue(external.startswith(f"{estimates(result)['calibration_slope']:.3f} ("))

        printed = base64.b64decode(self.browser.call("Page.printToPDF")["data"])
        self.assertIn(len(re.findall(rb"/Type /Page\b", printed)), range(4, 25))

    def test_it_fits_the_width_of_paper(self):
        self.show("external", VALIDATION, *RISK, "--by", "sex", "--site", "site")
        a4 = {"width": 672, "height": 1000, "deviceScaleFactor": 1, "mobile": False}
        self.browser.call("Emulation.setEmulatedMedia", media="print")
        self.browser.call("Emulation.setDeviceMetricsOverride", **a4)
        self.addCleanup(self.browser.call, "Emulation.setEmulatedMedia", media="")
        self.addCleanup(self.browser.call, "Emulation.clearDeviceMetricsOverride")
        self.assertEqual(self.browser.evaluate(TOO_WIDE), [])

    def test_other_outcomes_and_designs(self):
        jobs = {
            "Aalen-Johansen": ["fit", "--type", "competing", *TIMED, "--horizon", "2,5"],
            "R-squared": ["internal", "--type", "continuous", "--outcome", "years"],
            "10-fold": ["internal", *OUTCOME, "--method", "kfold", "--select", "backward"],
        }
        for words, (command, *flags) in jobs.items():
            with self.subTest(words):
                self.show(command, VALIDATION, *flags, "--predictors", "age,sex,sbp")
                self.assertIn(words, self.texts("body")[0])
        self.show("monitor", VALIDATION, *RISK, "--date", "admitted")
        self.assertIn("Calibration CUSUM", self.texts("svg > title"))

    def test_labels_stay_text(self):
        labels = ["<script>alert(1)</script>", "</svg><img src=x>&amp;", "東京 مستشفى", "W" * 90]
        names = dict(zip(("north", "south", "east", "west"), labels, strict=True))
        rows = [{**row, "<b>": names[row["site"]], "</td>": row["risk"]} for row in patients()]
        self.write_rows("data.csv", rows)
        models = ["--prediction", "risk,</td>", "--by", "<b>", "--title", labels[0]]
        self.show("external", "data.csv", *OUTCOME, *models)
        self.assertEqual(self.texts("h1"), labels[:1])
        for label in labels:
            self.assertTrue(any(label in text for text in self.texts("tbody th")), label)
            self.assertTrue(any(label in text for text in self.texts("svg text")), label)


if __name__ == "__main__":
    unittest.main()
