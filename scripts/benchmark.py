#!/usr/bin/env python3
"""Measure sokodeep against its targets, and print a Markdown table.

SETS is a folder with microban.xsb, mixed.xsb and xsokoban.xsb. Answers are compared
with the known values in a .tsv of the same name, where there is one. Exits 1 if a
target is missed. docs/performance.md gives the method.
"""

import argparse
import csv
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from measuring import Result, Run, add_binary_option, executable, measure
from tiny_levels import four_box_levels

MIB = 1 << 20
PLAIN = "--config plain-bfs"
TINY_LEVELS, TINY_SEED = 10_000, 1


class Row(NamedTuple):
    what: str
    target: str
    measured: str
    is_met: bool


@dataclass
class Bench:
    """Makes each distinct run once, so that measurements share them."""

    binary: str
    sets: Path
    checker: str | None
    states: int
    scale: float
    runs: dict[tuple[str, str], Run] = field(default_factory=dict)

    def solve(self, name: str, options: str) -> Run:
        if (name, options) not in self.runs:
            print(f"solving {name} {options}", file=sys.stderr)
            file = str(self.sets / f"{name}.xsb")
            command = [self.binary, "solve", file, "--json", "--quiet"]
            self.runs[name, options] = measure(command + options.split())
        return self.runs[name, options]

    def limit(self, seconds: float) -> str:
        return f"--time-limit {seconds * self.scale:f}"

    def fixed_work(self, memory: str, threads: int = 2, share: float = 1) -> Run:
        """The same states of XSokoban 5, whatever the memory and the threads."""
        states = round(self.states * self.scale * share)
        machine = f"--memory {memory} --threads {threads}"
        options = f"--level 5 {PLAIN} {machine} --max-expanded {states}"
        run = self.solve("xsokoban", options)
        if run.results[0]["stop"] != "work":
            sys.exit(f"the search ended before its work was done: {run.output}")
        return run


def proved(bench: Bench, name: str, what: str, least: int) -> Row:
    run = bench.solve(name, bench.limit(10))
    count = sum(result["status"] == "optimal" for result in run.results)
    measured = f"{count} of {len(run.results)}"
    return Row(f"{what}, 10 s a level", f"{least} proved", measured, count >= least)


def microban(bench: Bench) -> Iterator[Row]:
    yield proved(bench, "microban", "Microban", 154)


def mixed(bench: Bench) -> Iterator[Row]:
    yield proved(bench, "mixed", "`mixed`", 42)


def threads(bench: Bench) -> Iterator[Row]:
    one, two = (bench.fixed_work("8G", count).seconds for count in (1, 2))
    measured = f"{one / two:.2f} times ({one:.1f} s, {two:.1f} s)"
    if two < 10:
        measured += "; under 10 s, so raise --states"
    is_met = one / two >= 1.7 and two >= 10
    yield Row("two threads against one", "1.7 times as fast", measured, is_met)


def small_machine(bench: Bench) -> Iterator[Row]:
    for level, pushes in ((38, 81), (17, 213)):
        limits = f"--memory 64M --disk 350M {bench.limit(120)}"
        run = bench.solve("xsokoban", f"--level {level} {PLAIN} {limits}")
        result = run.results[0]
        yield Row(
            f"XSokoban {level}, `--memory 64M --disk 350M`",
            f"{pushes} pushes proved within both",
            f"{result['status']} in {run.seconds:.1f} s, "
            f"{run.resident_bytes / MIB:.1f} MiB resident, "
            f"{run.folder_bytes / MIB:.1f} MiB on disk",
            (result["status"], result["pushes"]) == ("optimal", pushes)
            and run.resident_bytes <= 64 * MIB
            and run.folder_bytes <= 350 * MIB,
        )


def density(bench: Bench) -> Iterator[Row]:
    run = bench.solve("xsokoban", f"--level 5 {PLAIN} --memory 64M {bench.limit(40)}")
    stored = run.results[0]["stored"]
    each = run.results[0]["table_bytes"] / max(stored, 1)
    yield Row(
        "XSokoban 5, `--memory 64M`, 40 s",
        "under 64 MiB, 50 million states, 1.5 bytes each",
        f"{run.resident_bytes / MIB:.1f} MiB, {stored / 1e6:.1f} million states, "
        f"{each:.2f} bytes each",
        run.resident_bytes < 64 * MIB and stored >= 50e6 and each <= 1.5,
    )


def spilling(bench: Bench) -> Iterator[Row]:
    small, large = (bench.fixed_work(memory).seconds for memory in ("64M", "8G"))
    yield Row(
        "`--memory 64M` against `8G`",
        "at most 1.5 times the time",
        f"{small / large:.2f} times ({small:.1f} s, {large:.1f} s)",
        small / large <= 1.5,
    )


def scaling(bench: Bench) -> Iterator[Row]:
    runs = (bench.fixed_work("64M", share=share) for share in (0.1, 1))
    few, many = (run.seconds / run.results[0]["expanded"] * 1e9 for run in runs)
    yield Row(
        "cost of a state, at ten times as many",
        "at most 1.3 times",
        f"{many / few:.2f} times ({few:.0f} ns, {many:.0f} ns)",
        many / few <= 1.3,
    )


def overhead(bench: Bench) -> Iterator[Row]:
    count = max(round(TINY_LEVELS * bench.scale), 1)
    with tempfile.NamedTemporaryFile("w", suffix=".xsb") as file:
        file.write(four_box_levels(count, TINY_SEED))
        file.flush()
        reading = measure([bench.binary, "list", file.name, "--json"])
        # On one thread the levels' own times add up to a part of the wall time.
        run = measure([bench.binary, "solve", file.name, "--json", "--threads", "1"])
    if [result["status"] for result in run.results] != ["optimal"] * count:
        sys.exit("a generated level was not proved")
    search = sum(result["seconds"] for result in run.results)
    beyond = (run.seconds - reading.seconds - search) / count * 1e3
    yield Row(
        f"a file of {count:,} four-box levels",
        "under 0.2 ms a level beyond reading and search",
        f"{beyond:.3f} ms, of {run.seconds / count * 1e3:.3f} ms in all",
        beyond < 0.2,
    )


def best(bench: Bench) -> Iterator[Row]:
    for claim, option, least in (
        ("choose-best", "--choose-best", 152),
        ("moves", "--objective moves", 150),
    ):
        run = bench.solve("microban", f"{option} {bench.limit(10)}")
        count = sum(result["status"] == "optimal" for result in run.results)
        what = f"Microban, {claim}, 10 s a level"
        yield Row(what, f"{least} proved", f"{count} proved", count >= least)


def polish(bench: Bench) -> Iterator[Row]:
    """On the `mixed` levels that are proved."""
    results = bench.solve("mixed", f"{PLAIN} {bench.limit(10)}").results
    levels = ",".join(str(r["level"]) for r in results if r["status"] == "optimal")
    none, chosen, polished, fewest = (
        bench.solve("mixed", f"{PLAIN} --level {levels} {option}")
        for option in (
            "",
            "--choose-best",
            "--optimize-moves",
            "--choose-best --set best-by=box-changes",
        )
    )
    for what, run, most in (("choose-best", chosen, 2), ("the pass", polished, 1.1)):
        ratio = run.seconds / none.seconds
        measured = f"{ratio:.2f} times ({run.seconds:.1f} s, {none.seconds:.1f} s)"
        yield Row(f"time with {what}", f"at most {most} times", measured, ratio <= most)
    before, after, least = (
        sum(result["box_changes"] for result in run.results)
        for run in (none, polished, fewest)
    )
    measured = f"{after / least - 1:.1%} ({after} against {least}; {before} without)"
    is_met = after <= 1.05 * least
    yield Row("box changes after the pass", "within 5% of the fewest", measured, is_met)


def claim_of(options: str) -> str:
    """What `optimal` means in a run, in the checker's words."""
    if "--objective moves" in options:
        return "moves"
    is_by_moves = "--choose-best" in options and "best-by" not in options
    return "choose-best" if is_by_moves else "pushes"


def contradicts(result: Result, known: dict[str, str]) -> bool:
    fewest = known.get("pushes")
    enough = fewest or known.get("best_known")
    if fewest and result["status"] == "optimal" and result["pushes"] != int(fewest):
        return True
    if enough and result["lower_bound"] > int(enough):
        return True
    return result["status"] in ("unsolvable", "invalid")


def answers(bench: Bench) -> Iterator[Row]:
    """Judges Microban and every run that was made before."""
    bench.solve("microban", bench.limit(10))
    wrong = judged = 0
    for (name, options), run in bench.runs.items():
        if claim_of(options) == "moves":
            continue
        table = bench.sets / f"{name}.tsv"
        lines = table.read_text().splitlines() if table.exists() else []
        known = {row["level"]: row for row in csv.DictReader(lines, delimiter="\t")}
        for result in run.results:
            judged += str(result["level"]) in known
            wrong += contradicts(result, known.get(str(result["level"]), {}))
    measured = f"{wrong} of {judged} results" if judged else "no known values"
    if checker := bench.checker:
        refused = sum(
            subprocess.run(
                [checker, name, claim_of(options)],
                input=run.output.encode(),
                stdout=sys.stderr,
                check=False,
            ).returncode
            != 0
            for (name, options), run in bench.runs.items()
        )
        measured += f"; the checker refused {refused} of {len(bench.runs)} runs"
        wrong += refused
    yield Row("wrong answers", "none", measured, wrong == 0 and judged > 0)


MEASUREMENTS: dict[str, Callable[[Bench], Iterator[Row]]] = {
    "microban": microban,
    "mixed": mixed,
    "threads": threads,
    "small-machine": small_machine,
    "density": density,
    "spilling": spilling,
    "scaling": scaling,
    "overhead": overhead,
    "best": best,
    "polish": polish,
    "answers": answers,
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("sets", metavar="SETS", type=Path)
    add("names", metavar="NAME", nargs="*", help=f"of {', '.join(MEASUREMENTS)}")
    add_binary_option(parser)
    add(
        "--checker",
        metavar="PATH",
        type=executable,
        help="also judges each run: gets the set, the claim, and the JSON as input",
    )
    add(
        "--states",
        type=int,
        default=60_000_000,
        help="expanded for threads, spilling and scaling (default: %(default)s)",
    )
    add(
        "--scale",
        type=float,
        default=1.0,
        help="multiplies every limit and count, to try the script; such as 0.01",
    )
    arguments = parser.parse_intermixed_args()
    if unknown := set(arguments.names) - set(MEASUREMENTS):
        parser.error(f"no such measurement: {', '.join(sorted(unknown))}")
    if not (arguments.scale > 0 and arguments.states * arguments.scale >= 10):
        parser.error("--states times --scale must be at least 10")
    return arguments


def main() -> int:
    given = parse_arguments()
    bench = Bench(given.sokodeep, given.sets, given.checker, given.states, given.scale)
    print("| | target | measured | met |\n|---|---|---|---|", flush=True)
    all_met = True
    for name, measurement in MEASUREMENTS.items():
        if name in given.names or not given.names:
            for what, target, measured, is_met in measurement(bench):
                verdict = "yes" if is_met else "no"
                print(f"| {what} | {target} | {measured} | {verdict} |", flush=True)
                all_met &= is_met
    return 0 if all_met else 1


if __name__ == "__main__":
    sys.exit(main())
