"""The progress bar and Ctrl-C."""

import os
import pty
import select
import signal
import subprocess
import unittest

from tool import OUTCOME, RISK, TOOL, VALIDATION, ToolTest


class Terminal(ToolTest):
    def test_an_interrupt_under_the_bar_leaves_the_files_as_they_were(self):
        self.write("result.json", "earlier")
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        words = [TOOL, "internal", VALIDATION, *OUTCOME, "--predictors", "rcs(age,5)*sex,sbp,site"]
        words += ["--resamples", "100000", "--threads", "1"]
        words += ["--output", "result.json", "--report", "report.html"]
        with subprocess.Popen(
            words,
            cwd=self.folder,
            stderr=theirs,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as process:
            os.close(theirs)
            shown = b""
            while b"%" not in shown and select.select([ours], [], [], 120)[0]:
                shown += os.read(ours, 100)
            process.send_signal(signal.SIGINT)
        self.assertRegex(shown, rb"\r\[[= ]+\] +\d+%")
        self.assertEqual(process.returncode, -signal.SIGINT)
        self.assertEqual([path.name for path in self.folder.iterdir()], ["result.json"])
        self.assertEqual(self.read("result.json"), "earlier")

    def test_no_bar_goes_into_a_pipe(self):
        words = [TOOL, "external", VALIDATION, *RISK, "--interval", "bootstrap"]
        self.assertEqual(subprocess.run(words, capture_output=True, check=True).stderr, b"")

    def test_a_message_cannot_steer_the_terminal(self):
        self.write("data.csv", "died,risk\n1,0.5\n0,\x1b[2J\n")
        self.assert_refused(["external", "data.csv", *RISK], '"\\x1b[2J"')


if __name__ == "__main__":
    unittest.main()
