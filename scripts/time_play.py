#!/usr/bin/env python3
"""Time `play` in a pseudo-terminal: each level's first hint, and keys during a search."""

import argparse
import os
import select
import statistics
import subprocess
import sys
import tempfile
import termios
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from measuring import add_binary_option

HARD = Path(__file__).parent.parent / "levels" / "hard.xsb"
HINT_SECONDS, KEY_SECONDS, KEYS = 1.0, 0.016, 50


def wait_for(screen: int, text: bytes, seconds: float) -> float | None:
    """How long the text took to be drawn, if it came in time."""
    started, drawn = time.perf_counter(), b""
    while text not in drawn:
        left = started + seconds - time.perf_counter()
        if left <= 0 or not select.select([screen], [], [], left)[0]:
            return None
        drawn += os.read(screen, 1 << 16)
    return time.perf_counter() - started


@contextmanager
def board(binary: str, file: Path, level: int) -> Iterator[int]:
    screen, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (40, 120))
    with tempfile.TemporaryDirectory() as folder:
        options = ["--level", str(level), "--no-save", "--config-dir", folder]
        game = subprocess.Popen(
            ["setsid", "--ctty", binary, "play", str(file), *options],
            stdin=terminal,
            stdout=terminal,
            env={**os.environ, "TERM": "xterm"},
        )
        try:
            wait_for(screen, b"quit", 10)
            yield screen
        finally:
            game.terminate()
            game.wait()
            os.close(screen)
            os.close(terminal)


def hint_comes(binary: str, file: Path, level: int) -> bool:
    with board(binary, file, level) as screen:
        os.write(screen, b"i")
        return wait_for(screen, b"??", HINT_SECONDS) is not None


def key_times(binary: str) -> list[float]:
    times = []
    with board(binary, HARD, 1) as screen:
        for _ in range(KEYS):
            os.write(screen, b"i")
            wait_for(screen, b"never", 0.1)
            # It cancels the search, and draws the whole board again.
            os.write(screen, b"z")
            times.append(wait_for(screen, b"@", 1) or 1)
    return times


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="levels without stored solutions")
    add_binary_option(parser)
    options = parser.parse_args()
    binary, file = options.sokodeep, options.file
    listed = subprocess.check_output([binary, "list", file, "--json"])
    levels = range(1, len(listed.splitlines()) + 1)
    hinted = sum(hint_comes(binary, file, level) for level in levels)
    print(f"a hint within {HINT_SECONDS:g} s: {hinted} of {len(levels)} levels")
    times = key_times(binary)
    print(
        f"a key during a search: median {statistics.median(times) * 1000:.1f} ms, "
        f"at most {max(times) * 1000:.1f} ms"
    )
    return int(max(times) > KEY_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
