#!/usr/bin/env python3
"""Start each level from a known solution, and see whether the lower bound meets it.

SOLUTIONS is a table with tabs and the columns `level` and `solution`. Prints a line for
each level, and then how many were proved. docs/performance.md gives the method.
"""

import argparse
import csv
import sys
import tempfile
from pathlib import Path

from measuring import Result, add_binary_option, measure

# A quarter turn clockwise.
TURNED_STEPS = str.maketrans("lurdLURD", "urdlURDL")


def boards(text: str) -> list[list[str]]:
    found: list[list[str]] = [[]]
    for line in text.splitlines():
        if line.lstrip().startswith("#"):
            found[-1].append(line)
        elif found[-1]:
            found.append([])
    return [board for board in found if board]


def turned(rows: list[str]) -> list[str]:
    width = max(map(len, rows))
    padded = [row.ljust(width) for row in reversed(rows)]
    return ["".join(column).rstrip() for column in zip(*padded, strict=True)]


def prove(binary: str, rows: list[str], solution: str, options: list[str]) -> Result:
    with tempfile.NamedTemporaryFile("w", suffix=".xsb") as file:
        file.write("\n".join(rows) + "\n")
        file.flush()
        command = [binary, "solve", file.name, "--json", "--quiet"]
        return measure([*command, "--initial-solution", solution, *options]).results[0]


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, epilog="Further options go to `sokodeep solve`."
    )
    parser.add_argument("levels", metavar="LEVELS", type=Path, help="an XSB file")
    parser.add_argument("solutions", metavar="SOLUTIONS", type=Path)
    parser.add_argument("--only", metavar="N,N,...", help="these levels alone")
    parser.add_argument("--turned", action="store_true", help="turn each board first")
    add_binary_option(parser)
    given, options = parser.parse_known_args()
    levels = boards(given.levels.read_text())
    known = list(
        csv.DictReader(given.solutions.read_text().splitlines(), delimiter="\t")
    )
    if given.only:
        known = [row for row in known if row["level"] in given.only.split(",")]
    proved = 0
    print("level\tpushes\tlower_bound\tproof\tseconds")
    for row in known:
        rows, solution = levels[int(row["level"]) - 1], row["solution"]
        if given.turned:
            rows, solution = turned(rows), solution.translate(TURNED_STEPS)
        result = prove(given.sokodeep, rows, solution, options)
        proved += result["status"] == "optimal"
        fields = (result[name] for name in ("pushes", "lower_bound", "proof"))
        print(row["level"], *fields, f"{result['seconds']:.2f}", sep="\t", flush=True)
    print(f"{proved} of {len(known)} proved", file=sys.stderr)
    return 0


if __name__ == "__main__":
    sys.exit(main())
