"""Writes the reference pages from the source, or with --check says whether they are current.

Usage: reference.py LIBRARY [--check]
"""

import ctypes
import re
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
HEADERS = (
    "status dataset arrow validator model result report monitor options "
    "overall calibration discrimination decision"
)
COMMANDS = "external internal fit predict update monitor pool sample-size publish split report"
KINDS = ["text", "", "integer", "number", "true or false", "list", "numbers", "table"]
MADE = "<!-- Written by `make reference`. -->"


def option_row(library, option):
    def text(field):
        function = getattr(library, f"calibval_option_{field}")
        function.restype = ctypes.c_char_p
        return (function(option) or b"").decode()

    def bound(field):
        function = getattr(library, f"calibval_option_{field}")
        function.restype = ctypes.c_double
        return function(option)

    values = KINDS[library.calibval_option_kind(option)] or text("choices").replace(",", ", ")
    if values in ("integer", "number", "numbers") and bound("maximum") < 1e15:
        values += f", {bound('minimum'):.10g} to {bound('maximum'):.10g}"
    commands = [c for c in COMMANDS.split() if library.calibval_option_applies(option, c.encode())]
    cells = [f"`{text('name')}`", text("help"), values, text("default"), ", ".join(commands)]
    return "| " + " | ".join(cells).replace("*", r"\*") + " |"


def options_page(library):
    rows = [option_row(library, option) for option in range(library.calibval_option_count())]
    lines = [
        "# Options",
        "",
        MADE,
        "",
        "An option has one name in C, Python, R and Julia; the command line writes `-` for `_`.",
        "",
        "| option | meaning | values | default | commands |",
        "|---|---|---|---|---|",
    ]
    return "\n".join(lines + rows) + "\n"


def header_section(name):
    source = (ROOT / "include" / "calibval" / f"{name}.h").read_text()
    comment, code = source.removeprefix("/* ").split(" */\n", 1)
    code = re.sub(r'^(#.*|extern "C" \{|\})\n', "", code, flags=re.M)
    code = re.sub(r"\n{3,}", "\n\n", code).strip()
    prose = re.sub(r"^ \* ?", "", comment, flags=re.M)
    return f"## {name}.h\n\n{prose}\n\n```c\n{code}\n```\n"


def c_page():
    start = f"# C reference\n\n{MADE}\n\n`<calibval/calibval.h>` brings all of these headers.\n"
    return "\n".join([start, *map(header_section, HEADERS.split())])


pages = {"options.md": options_page(ctypes.CDLL(sys.argv[1])), "c-reference.md": c_page()}
for name, page in pages.items():
    path = ROOT / "docs" / name
    if "--check" not in sys.argv:
        path.write_text(page)
    elif path.read_text() != page:
        sys.exit(f"docs/{name} is out of date; run make reference")
