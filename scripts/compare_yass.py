#!/usr/bin/env python3
"""Time sokodeep against YASS on a collection, and check that their pushes agree.

Each level goes into a file of its own, which the solvers get one after the other.
A time is the wall time of the whole process, and a proof counts only if it came
within the limit. Exits 1 if the solvers disagree on a level or one fails.
"""

import argparse
import json
import math
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path

RELEASE_BUILD = Path(__file__).resolve().parent.parent / "target/release/sokodeep"
BOARD = re.compile(r"(?:^[ @+$*._-]*#[ #@+$*._-]*\n)+", re.MULTILINE)
# Packing order and stopping at the first solution would both give up optimality.
YASS_OPTIONS = (
    "-search perimeter -packingorder 999 -stop no -pretty no -prompt no -memory 1024"
)
YASS_PROOF = re.compile(r"^Solution \(push-optimal\)\n([lurdLURD\n]*)", re.MULTILINE)
# A solver that stops by itself removes its own files, so it gets a moment to do so.
GRACE_SECONDS = 2.0
ROW = "{:>6} {:>7} {:>9} {:>11} {:>7}  {}"


@dataclass(frozen=True)
class Run:
    """One solver on one level. `pushes` is None unless proved in time."""

    seconds: float
    pushes: int | None = None
    fault: str | None = None


@dataclass(frozen=True)
class Process:
    """A finished process. `status` is None if it had to be killed."""

    seconds: float
    status: int | None
    output: str
    errors: str


def run_timed(command: list[str], limit: float, folder: Path | None = None) -> Process:
    start = time.perf_counter()
    with subprocess.Popen(
        command,
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        errors="replace",
    ) as process:
        # Waiting with a timeout polls, which would blur times of a few milliseconds.
        deadline = threading.Timer(limit + GRACE_SECONDS, process.kill)
        deadline.start()
        try:
            output, errors = process.communicate()
        finally:
            deadline.cancel()
    seconds = time.perf_counter() - start
    status = None if seconds >= limit + GRACE_SECONDS else process.returncode
    return Process(seconds, status, output, errors)


def run_yass(binary: str, level: Path, limit: float) -> Run:
    options = [*YASS_OPTIONS.split(), "-maxtime", str(math.ceil(limit))]
    # YASS would take an absolute path for a /switch.
    process = run_timed([binary, level.name, *options], limit, level.parent)
    if process.status is not None and "Statistics" not in process.output:
        return Run(process.seconds, fault=f"did not finish (status {process.status})")
    if process.seconds <= limit:
        for solutions in level.parent.glob("*.sok"):
            if proof := YASS_PROOF.search(solutions.read_text("latin-1")):
                return Run(process.seconds, sum(map(str.isupper, proof[1])))
    return Run(process.seconds)


def run_sokodeep(binary: str, options: list[str], level: Path, limit: float) -> Run:
    command = [binary, "solve", str(level), "--json", "--time-limit", f"{limit:f}"]
    process = run_timed(command + options, limit)
    if process.status is None:
        return Run(process.seconds, fault="overran its time limit")
    try:
        result = json.loads(process.output)
    except json.JSONDecodeError:
        return Run(process.seconds, fault=f"failed: {process.errors.strip()}")
    if result["status"] in ("invalid", "unsolvable"):
        return Run(process.seconds, fault=f"calls it {result['status']}")
    proved = result["status"] == "optimal" and process.seconds <= limit
    return Run(process.seconds, result["pushes"] if proved else None)


def complaint(yass: Run, ours: Run) -> str:
    """What is wrong on a level, or the empty string."""
    if yass.fault:
        return f"WRONG: YASS {yass.fault}"
    if ours.fault:
        return f"WRONG: sokodeep {ours.fault}"
    if None not in (yass.pushes, ours.pushes) and yass.pushes != ours.pushes:
        return f"WRONG: sokodeep has {ours.pushes} pushes"
    return ""


def row(number: int, yass: Run, ours: Run) -> str:
    def seconds(run: Run) -> str:
        return "-" if run.pushes is None else f"{run.seconds:.3f}"

    pushes = [run.pushes for run in (yass, ours) if run.pushes is not None]
    ratio = f"{yass.seconds / ours.seconds:.1f}" if len(pushes) == 2 else "-"
    shown = pushes[0] if pushes else "-"
    note = complaint(yass, ours)
    return ROW.format(number, shown, seconds(yass), seconds(ours), ratio, note).rstrip()


def print_totals(results: list[tuple[Run, Run]]) -> None:
    by_yass = sum(yass.pushes is not None for yass, _ in results)
    by_us = sum(ours.pushes is not None for _, ours in results)
    print(f"\nproved, of {len(results)}: YASS {by_yass}, sokodeep {by_us}")
    both = [pair for pair in results if all(run.pushes is not None for run in pair)]
    if both:
        theirs = sum(yass.seconds for yass, _ in both)
        mine = sum(ours.seconds for _, ours in both)
        print(
            f"on the {len(both)} that both prove: YASS {theirs:.2f} s, "
            f"sokodeep {mine:.2f} s, ratio {theirs / mine:.1f}"
        )


def executable(name: str) -> str:
    if found := shutil.which(name):
        return str(Path(found).absolute())
    raise argparse.ArgumentTypeError(f"{name} is not an executable")


def boards(path: str) -> list[str]:
    try:
        text = Path(path).read_text("utf-8-sig", errors="replace")
    except OSError as error:
        raise argparse.ArgumentTypeError(str(error)) from error
    # A lone row of walls is a rule in a comment, not a board.
    if found := [rows for rows in BOARD.findall(text + "\n") if rows.count("\n") > 2]:
        return found
    raise argparse.ArgumentTypeError(f"{path} holds no plain XSB board")


def seconds_limit(text: str) -> float:
    seconds = float(text.removesuffix("s"))
    if not 0 < seconds < 1e6:
        raise argparse.ArgumentTypeError("expected seconds above 0 and below a million")
    return seconds


def level_ranges(text: str) -> list[range]:
    ends = [part.split("-", 1) for part in text.split(",")]
    return [range(int(part[0]), int(part[-1]) + 1) for part in ends]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("yass", metavar="YASS_BINARY", type=executable)
    add("boards", metavar="LEVELS.xsb", type=boards, help="solvable levels")
    add("--time-limit", type=seconds_limit, default=10.0, help="seconds (default: 10)")
    add("--level", type=level_ranges, action="extend", help="such as 3,7-9")
    add(
        "--sokodeep",
        metavar="PATH",
        type=executable,
        default=str(RELEASE_BUILD) if RELEASE_BUILD.exists() else "sokodeep",
        help="default: the release build, or else the one on the PATH",
    )
    add("--options", type=shlex.split, default=[], help='such as "--threads 1"')
    arguments = parser.parse_args()
    count = len(arguments.boards)
    arguments.level = arguments.level or [range(1, count + 1)]
    if not all(1 <= part.start < part.stop <= count + 1 for part in arguments.level):
        parser.error(f"--level takes ascending ranges within 1-{count}")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    limit = arguments.time_limit
    results = []
    print(ROW.format("level", "pushes", "YASS s", "sokodeep s", "ratio", "").rstrip())
    for number in sorted({number for part in arguments.level for number in part}):
        # YASS writes its solutions beside its input.
        with tempfile.TemporaryDirectory() as folder:
            level = Path(folder, "level.xsb")
            level.write_text(arguments.boards[number - 1])
            yass = run_yass(arguments.yass, level, limit)
            ours = run_sokodeep(arguments.sokodeep, arguments.options, level, limit)
        print(row(number, yass, ours), flush=True)
        results.append((yass, ours))
    print_totals(results)
    return int(any(complaint(yass, ours) for yass, ours in results))


if __name__ == "__main__":
    sys.exit(main())
