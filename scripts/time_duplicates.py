#!/usr/bin/env python3
"""Time `duplicates` on tiny levels, of which a tenth are mirror images of others."""

import argparse
import multiprocessing
import sys
import tempfile
from pathlib import Path

from measuring import add_binary_option, measure
from tiny_levels import four_box_levels

LEVELS_A_FILE, MIRRORED_A_FILE = 1000, 100
TARGET_SECONDS_A_LEVEL = 5 / 40_000


def write_collection(file: Path, seed: int) -> None:
    text = four_box_levels(LEVELS_A_FILE - MIRRORED_A_FILE, seed)
    for level in text.split("\n\n")[:MIRRORED_A_FILE]:
        title, *rows = level.splitlines()
        text += "\n".join([f"{title}, mirrored", *(row[::-1] for row in rows), "\n"])
    file.write_text(text)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "thousands",
        type=int,
        nargs="*",
        default=[40, 400],
        help="how many thousand levels to compare (default: 40 400)",
    )
    add_binary_option(parser)
    options = parser.parse_args()
    missed = False
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, f"{seed}.xsb") for seed in range(max(options.thousands))]
        with multiprocessing.Pool() as pool:
            pool.starmap(write_collection, zip(files, range(len(files)), strict=True))
        for count in options.thousands:
            names = map(str, files[:count])
            run = measure([options.sokodeep, "duplicates", "--json", *names])
            levels = count * LEVELS_A_FILE
            found = sum(len(group["levels"]) - 1 for group in run.results)
            target = levels * TARGET_SECONDS_A_LEVEL
            missed |= run.seconds > target or found < count * MIRRORED_A_FILE
            print(
                f"{levels:,} levels: {run.seconds:.2f} s (target {target:g} s), "
                f"{run.resident_bytes >> 20} MiB resident, {found:,} duplicates"
            )
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
