# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Measures the CPU time of the hook on one changed file, beside Clang's bare parse of that file.

Run it in a Git checkout of your own that `cudaleak init` has set up. Each file gets a line added
before each run, and is put back at the end.
"""

import argparse
import resource
import statistics
import subprocess
import tempfile
import time
from pathlib import Path


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def seconds(*command: str | Path) -> float:
    start = children_seconds()
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    elapsed = children_seconds() - start
    # pre-commit's own status is 1 for any failed hook, so the hook's is read from its report.
    if result.returncode > 1 or "exit code: 2" in result.stdout or "Skipped" in result.stdout:
        raise SystemExit(result.stdout + result.stderr)
    return elapsed


def after_edits(file: Path, runs: int, *command: str | Path) -> float:
    """The median time of a command that meets a newly edited file each time."""
    original = file.read_bytes()
    times = []
    try:
        for _ in range(runs):
            file.write_bytes(original + b"\nextern int edit%d;\n" % time.time_ns())
            times.append(seconds(*command))
    finally:
        file.write_bytes(original)
    return statistics.median(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the folder that holds compile_commands.json")
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as translated:
        subprocess.run(
            ["cudaleak", "compile-db", "-p", options.build, "-o", translated], check=True
        )
        print(f"{'file':32} {'clang-check':>11} {'cudaleak':>9} {'pre-commit':>10} {'ratio':>6}")
        for file in options.files:
            parse = after_edits(file, options.runs, "clang-check-22", "-p", translated, file)
            check = after_edits(file, options.runs, "cudaleak", "check", file)
            hook = after_edits(file, options.runs, "pre-commit", "run", "cudaleak", "--files", file)
            print(f"{file.name:32} {parse:9.2f} s {check:7.2f} s {hook:8.2f} s {hook / parse:6.2f}")


if __name__ == "__main__":
    main()
