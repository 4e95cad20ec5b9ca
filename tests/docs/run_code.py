"""Runs the code in the README and the docs, a page at a time, in a folder of its own.

Usage: run_code.py sh|c BUILD, or run_code.py python|r|julia with that package installed.
Of shell code, the blocks that start with the tool are run; of C, those that have a main.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
INTERPRETERS = {
    "sh": ["sh", "-e"],
    "python": [sys.executable],
    "r": ["Rscript"],
    "julia": ["julia"],
}


def scripts(page, language):
    blocks = re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), flags=re.M | re.S)
    if language == "c":
        return [block for block in blocks if "main(" in block]
    blocks = [block for block in blocks if language != "sh" or block.startswith("calibval ")]
    return ["\n".join(blocks)] if blocks else []


def run(script, language, build):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "examples").symlink_to(ROOT / "examples")
        Path(folder, "docs", "images").mkdir(parents=True)
        Path(folder, f"code.{language}").write_text(script)
        commands = [[*INTERPRETERS.get(language, []), f"code.{language}"]]
        if language == "c":
            flags = f"-Wall -Werror -I{ROOT}/include -L{build}/lib -Wl,-rpath,{build}/lib"
            commands = [["cc", "code.c", *flags.split(), "-lcalibval"], ["./a.out"]]
        environment = os.environ | {"PATH": f"{build}/bin:{os.environ['PATH']}"}
        for command in commands:
            subprocess.run(
                command, cwd=folder, env=environment, check=True, stdout=subprocess.DEVNULL
            )


language, build = sys.argv[1], Path(sys.argv[-1]).resolve()
count = 0
for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]:
    for script in scripts(page, language):
        print(page.name, flush=True)
        run(script, language, build)
        count += 1
sys.exit(count == 0)
