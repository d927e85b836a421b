#!/usr/bin/env python3
"""Time `experiment report` on 10,000 runs: copies of one real result, at random times."""

import argparse
import json
import random
import subprocess
import tempfile
import time
from pathlib import Path

from measuring import RELEASE_BUILD
from tiny_levels import four_box_levels

SHOWCASE = Path(__file__).resolve().parent.parent / "configs/experiments/showcase.toml"
LEVELS = 2500
FOUR_VARIANTS = """
[[set]]
file = "levels.xsb"

[[variant]]
name = "layered"
grid = { direction = ["both", "forward"], freeze = [true, false] }
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=RELEASE_BUILD)
    binary = parser.parse_args().binary.resolve()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def experiment(*words: str | Path) -> str:
            command = [binary, "experiment", *words, "--dir", folder]
            return subprocess.check_output(command, text=True)

        experiment("run", SHOWCASE, "--quiet")
        result = json.loads(next(folder.glob("runs/*/result.json")).read_text())
        (folder / "levels.xsb").write_text(four_box_levels(LEVELS, seed=1))
        file = folder / "many.toml"
        file.write_text(FOUR_VARIANTS)
        dice = random.Random(1)
        for line in experiment("status", file, "--json").splitlines():
            run = folder / "runs" / json.loads(line)["id"]
            run.mkdir(exist_ok=True)
            result["wall_seconds"] = 10 ** dice.uniform(-3, 3)
            (run / "result.json").write_text(json.dumps(result))

        started = time.perf_counter()
        table = experiment("report", file)
        seconds = time.perf_counter() - started
        page_bytes = (folder / "report.html").stat().st_size
        print(f"{table}\n{seconds:.2f} s, for a page of {page_bytes // 1024} KiB")


if __name__ == "__main__":
    main()
