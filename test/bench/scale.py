# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Prints the CPU time and peak memory of `cudaleak check` on generated inputs of size N and 10N."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from shapes import SHAPES, write


def measure(cudaleak: str, source: Path) -> tuple[float, float]:
    """Seconds and megabytes. A run that misses the planted leak does not count."""
    command = [cudaleak, "check", "--no-cache", "--no-fast-path", str(source)]
    output = source.with_suffix(".out")
    with output.open("w") as log:
        child = subprocess.Popen(command, stdout=log, stderr=log)
    _, child.returncode, usage = os.wait4(child.pid, 0)
    verify = Path(__file__).parent.parent / "verify.py"
    subprocess.run([sys.executable, verify, "--output", output, source], check=True)
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cudaleak", default="build/bin/cudaleak")
    parser.add_argument("--shape", action="append", choices=SHAPES, help="default: all")
    parser.add_argument(
        "--times", type=float, default=1, help="10N as a multiple of the tested size"
    )
    options = parser.parse_args()

    print("| Shape | N | CPU s | MB | 10N | CPU s | MB | Ratio |\n|---|" + "--:|" * 7)
    with tempfile.TemporaryDirectory() as folder:
        for name in options.shape or SHAPES:
            size = int(SHAPES[name][1] * options.times) // 10
            small, small_mb = measure(options.cudaleak, write(Path(folder), name, size))
            large, large_mb = measure(options.cudaleak, write(Path(folder), name, 10 * size))
            print(
                f"| {name} | {size} | {small:.2f} | {small_mb:.0f} "
                f"| {10 * size} | {large:.2f} | {large_mb:.0f} | {large / small:.1f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
