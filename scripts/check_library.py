#!/usr/bin/env python3
"""Check the library on cavepacker's solutions, and time `library find` among many levels.

Both use a library of their own, in a temporary folder.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from measuring import Result, add_binary_option
from tiny_levels import four_box_levels

TIMED_FINDS = 200
TARGET_SECONDS = 0.020


@dataclass(frozen=True)
class Program:
    binary: str
    folder: Path

    def run(self, *words: str | Path, text: str = "") -> list[Result]:
        """The lines of JSON. A level's own failure is in its line, and ends nothing."""
        home = str(self.folder)
        ended = subprocess.run(
            [self.binary, *words, "--json"],
            input=text,
            capture_output=True,
            text=True,
            env=os.environ
            | dict.fromkeys(["XDG_DATA_HOME", "XDG_CACHE_HOME", "HOME"], home),
            check=False,
        )
        if ended.returncode == 1 or not ended.stdout:
            sys.exit(f"status {ended.returncode} from {words}: {ended.stderr}")
        return [json.loads(line) for line in ended.stdout.splitlines()]


def mirrored(text: str) -> str:
    lines = (line.rstrip() for line in text.splitlines())
    rows = [row for row in lines if "#" in row and set(row) <= set("#@+$*. -_")]
    width = max(map(len, rows))
    return "".join(row.ljust(width)[::-1] + "\n" for row in rows)


def fate(program: Program, moves: Path) -> str:
    """What becomes of one solution. A failure is in capitals."""
    level = moves.with_suffix(".sok")
    [given] = program.run("verify", level, "--solution", moves)
    if not given["valid"]:
        return "NOT VERIFIED"
    [added] = program.run("library", "add", level, "--solution", moves)
    if added["status"] == "trivial":
        return "verified, trivial"
    mirror = mirrored(level.read_text(encoding="latin-1"))
    [found] = program.run("library", "find", "-", text=mirror)
    if found["status"] != "solved" or found["pushes"] > given["pushes"]:
        return "NOT FOUND"
    [replayed] = program.run(
        "verify", "-", "--solution", found["solution"], text=mirror
    )
    return "verified, imported, found mirrored" if replayed["valid"] else "FOUND WRONG"


def check_solutions(program: Program, maps: Path) -> bool:
    fates = {moves: fate(program, moves) for moves in sorted(maps.rglob("*.sol"))}
    failures = [moves for moves, word in fates.items() if word.isupper()]
    for moves in failures:
        print(f"{moves}: {fates[moves]}")
    for word, count in Counter(fates.values()).most_common():
        print(f"{count} of {len(fates)} solutions: {word}")
    if not fates:
        print(f"{maps} has no .sol file")
    return bool(fates) and not failures


def time_find(program: Program, count: int) -> bool:
    text = four_box_levels(count, seed=1)
    started = time.perf_counter()
    program.run("solve", "-", "--library", "--quiet", text=text)
    filling = time.perf_counter() - started
    stored = len(program.run("library", "list"))
    print(f"{count} levels solved in {filling:.1f} s; the library has {stored}")

    times = []
    for level in text.split("\n\n")[: count : max(1, count // TIMED_FINDS)]:
        mirror = mirrored(level)
        started = time.perf_counter()
        [found] = program.run("library", "find", "-", text=mirror)
        times.append(time.perf_counter() - started)
        if found["status"] not in ("optimal", "trivial"):
            sys.exit(f"this level is {found['status']}:\n{mirror}")
    median = statistics.median(times)
    print(f"library find: median {median * 1e3:.1f} ms, most {max(times) * 1e3:.1f} ms")
    return median < TARGET_SECONDS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_binary_option(parser)
    parser.add_argument(
        "maps", nargs="?", type=Path, help="a folder with a NAME.sol for each NAME.sok"
    )
    parser.add_argument(
        "--levels", type=int, default=40_000, help="to time among, or 0; default: 40000"
    )
    args = parser.parse_args()
    passed = True
    with tempfile.TemporaryDirectory() as folder:
        if args.maps:
            program = Program(args.sokodeep, Path(folder, "maps"))
            passed &= check_solutions(program, args.maps)
        if args.levels:
            program = Program(args.sokodeep, Path(folder, "timing"))
            passed &= time_find(program, args.levels)
    sys.exit(not passed)


if __name__ == "__main__":
    main()
