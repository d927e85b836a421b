#!/usr/bin/env python3
"""Measure what checkpoints cost and what a job survives, on XSokoban 5 and 38.

SETS is a folder with xsokoban.xsb. docs/performance.md gives the method.
"""

import argparse
import contextlib
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from measuring import MAXRSS_UNIT, Result, add_binary_option

MIB = 1 << 20
KILLS, SOAK_SECONDS = 10, 20 * 60
# Memory and disk, in MiB.
STAGES = {"minimal": (256, 350), "recommended": (1024, 1536)}


@dataclass(frozen=True)
class Life:
    """One process on the job. It has no result if it was killed."""

    result: Result | None
    seconds: float
    resident_bytes: int
    folder_bytes: int


@dataclass(frozen=True)
class Job:
    binary: str
    levels: Path
    folder: Path

    def run(self, level: int, options: str, kill_after: float = float("inf")) -> Life:
        command = [self.binary, "solve", str(self.levels), "--job", str(self.folder)]
        command += f"--level {level} --config plain-bfs --json -q {options}".split()
        start, largest = time.perf_counter(), 0
        with tempfile.TemporaryFile() as output:
            with subprocess.Popen(command, stdout=output) as process:
                while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
                    if time.perf_counter() - start >= kill_after:
                        os.kill(process.pid, 9)
                    largest = max(largest, self.size())
                    time.sleep(0.02)
                process.returncode = os.waitstatus_to_exitcode(ended[1])
            output.seek(0)
            line = output.read()
        if process.returncode not in (0, 4, -9):
            sys.exit(f"status {process.returncode} from {command}")
        seconds, resident = (
            time.perf_counter() - start,
            ended[2].ru_maxrss * MAXRSS_UNIT,
        )
        return Life(json.loads(line) if line else None, seconds, resident, largest)

    def size(self) -> int:
        """What the folder takes on disk, in whole blocks."""
        blocks = 0
        for parent, _, names in os.walk(self.folder):
            for name in [".", *names]:
                with contextlib.suppress(FileNotFoundError):
                    blocks += Path(parent, name).stat().st_blocks
        return blocks * 512

    def named(self, name: str) -> "Job":
        return Job(self.binary, self.levels, self.folder / name)


def checkpoints(job: Job) -> Iterator[str]:
    """Takes them 60 times as often as the default, so that their cost can be seen."""
    work = "--config minimal --max-expanded 40000000 --checkpoint-every"
    never, often = (
        job.named(gap).run(5, f"{work} {gap}").seconds for gap in ("7d", "1s")
    )
    share = (often - never) / often / 60
    yield f"{often:.1f} s with a checkpoint every second, {never:.1f} s with none"
    yield f"so {share:.2%} of the time at the default interval"


def kills(job: Job) -> Iterator[str]:
    options = "--memory 64M --checkpoint-every 0.3s"
    calm = job.named("calm").run(38, options)
    lives = [job.named("killed").run(38, options, 1)]
    while (result := lives[-1].result) is None:
        lives.append(job.named("killed").run(38, options, 1))
    if calm.result is None or calm.result["solution"] != result["solution"]:
        sys.exit("the killed job found another solution")
    seconds = sum(life.seconds for life in lives)
    yield f"{len(lives) - 1} kills: {seconds:.1f} s against {calm.seconds:.1f} s"


def soak(job: Job) -> Iterator[str]:
    """Ends by timing a resume on the tables that it has made."""
    rng, start, killed = random.Random(1), time.perf_counter(), 0
    result: Result = {}
    for stage, (memory, disk) in STAGES.items():
        lives: list[Life] = []
        while not lives or lives[-1].result is None:
            left = max(SOAK_SECONDS - (time.perf_counter() - start), 1)
            may_kill = killed < KILLS and (stage != "minimal" or killed < KILLS // 2)
            life = rng.uniform(62, 75) if may_kill else float("inf")
            lives.append(job.run(5, f"--config {stage} --time-limit {left:.0f}", life))
            killed += lives[-1].result is None
        result = lives[-1].result
        resident = max(life.resident_bytes for life in lives) / MIB
        folder = max(life.folder_bytes for life in lives) / MIB
        yield (
            f"{stage}: stopped by {result['stop']} after "
            f"{time.perf_counter() - start:.0f} s and {killed} kills; "
            f"{result['stored'] / 1e6:.0f} million states, "
            f"{result['table_bytes'] / result['stored']:.2f} bytes each, "
            f"depth {result['lower_bound'] - 1}; at most {resident:.0f} of {memory} MiB "
            f"resident and {folder:.1f} of {disk} MiB on disk"
        )
    size = job.size() / MIB
    again = job.run(5, "--config recommended --disk 3G --time-limit 0")
    yield f"a resume on {size:.0f} MiB, one unit of work and a checkpoint: {again.seconds:.2f} s"


MEASUREMENTS: dict[str, Callable[[Job], Iterator[str]]] = {
    "checkpoints": checkpoints,
    "kills": kills,
    "soak": soak,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", metavar="SETS", type=Path)
    parser.add_argument("names", metavar="NAME", nargs="+", choices=MEASUREMENTS)
    add_binary_option(parser)
    given = parser.parse_args()
    for name in given.names:
        with tempfile.TemporaryDirectory(prefix="endurance-", dir=".") as folder:
            job = Job(given.sokodeep, given.sets / "xsokoban.xsb", Path(folder))
            for line in MEASUREMENTS[name](job):
                print(f"{name}: {line}", flush=True)


if __name__ == "__main__":
    main()
