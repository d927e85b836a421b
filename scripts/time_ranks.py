#!/usr/bin/env python3
"""Measure distributed runs on this machine, and print a Markdown table.

SETS is a folder with xsokoban.xsb. It needs mpirun, and a build with the feature `mpi`.
docs/performance.md gives the method.
"""

import argparse
import json
import statistics
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from measuring import Result, Run, add_binary_option, measure

SEARCHES = {
    "plain": "--level 5 --config plain-bfs --max-expanded 60000000",
    "rounds": "--level 5 --max-expanded 8000000 --set patience=0 --set finder-share=0 "
    "--set relaxation=false --set pattern-boxes=3",
    "relaxed": "--level 88 --at-most 382 --set patience=0 --set finder-share=0 "
    "--set cores=false --set relaxation-share=99 --set table-share=0 "
    "--set pattern-boxes=3",
}
HEADINGS = [
    "search",
    "ranks",
    "seconds",
    "times as fast",
    "bytes sent for each state",
    "largest share, times the mean",
    "largest rank, MiB",
]


def solve(given: argparse.Namespace, options: str, ranks: int) -> tuple[Run, Result]:
    """One rank is a plain process. Also gives the level's record."""
    with tempfile.TemporaryDirectory(prefix="ranks-", dir=".") as job:
        levels = str(given.sets / "xsokoban.xsb")
        command = [given.sokodeep, "solve", levels, "--job", job, *options.split()]
        command += ["--threads", "1", "--memory", given.memory, "--json", "--quiet"]
        if ranks > 1:
            launcher = ["mpirun", "--quiet", "--oversubscribe", "--bind-to", "none"]
            # After a limit's exit status it would wait two seconds for ranks that have ended.
            launcher += ["--mca", "odls_base_sigkill_timeout", "0"]
            command = [*launcher, "-n", str(ranks), *command, "--distributed"]
        run = measure(command)
        record = next(Path(job).glob("level-*/record.json"))
        return run, json.loads(record.read_text())


def load(record: Result) -> list[str]:
    if "ranks" not in record:
        return ["", ""]
    states, sent = record["ranks"]["states"], record["ranks"]["bytes_sent"]
    total = max(sum(states), 1)
    return [f"{sent / total:.2f}", f"{max(states) * len(states) / total:.2f}"]


def side_by_side(given: argparse.Namespace, options: str) -> float:
    """The seconds for each search when two separate processes run at once."""
    with ThreadPoolExecutor() as pool:
        runs = [pool.submit(solve, given, options, 1) for _ in range(2)]
    return max(run.result()[0].seconds for run in runs) / 2


def print_row(cells: list[str]) -> None:
    print(f"| {' | '.join(cells + [''] * (len(HEADINGS) - len(cells)))} |", flush=True)


def compare(given: argparse.Namespace, name: str) -> None:
    """The kinds of run take turns, since a machine's speed drifts."""
    laps, apart = [], []
    for _ in range(given.repeat):
        laps.append([solve(given, SEARCHES[name], ranks) for ranks in given.ranks])
        if given.side_by_side:
            apart.append(side_by_side(given, SEARCHES[name]))

    def times(seconds: list[float]) -> list[str]:
        gains = [
            lap[0][0].seconds / own for lap, own in zip(laps, seconds, strict=True)
        ]
        spread = f" ({min(gains):.2f} to {max(gains):.2f})" if len(gains) > 1 else ""
        return [
            f"{statistics.median(seconds):.1f}",
            f"{statistics.median(gains):.2f}{spread}",
        ]

    for ranks, results in zip(given.ranks, zip(*laps, strict=True), strict=True):
        seconds = [run.seconds for run, _ in results]
        memory = max(run.resident_bytes for run, _ in results) / (1 << 20)
        print_row(
            [name, str(ranks), *times(seconds), *load(results[0][1]), f"{memory:.0f}"]
        )
    if apart:
        print_row([name, "two separate processes", *times(apart)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("sets", metavar="SETS", type=Path)
    add("--searches", nargs="+", choices=SEARCHES, default=list(SEARCHES))
    add("--ranks", metavar="N", nargs="+", type=int, default=[1, 2, 8])
    add("--memory", default="256M", help="for each rank (default: %(default)s)")
    add("--repeat", metavar="N", type=int, default=1, help="give the medians of N runs")
    add(
        "--side-by-side",
        action="store_true",
        help="also find what two cores can gain at best",
    )
    add_binary_option(parser)
    given = parser.parse_args()
    print(f"| {' | '.join(HEADINGS)} |\n{'|---' * len(HEADINGS)}|")
    for name in given.searches:
        compare(given, name)


if __name__ == "__main__":
    main()
