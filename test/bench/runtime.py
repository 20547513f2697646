#!/usr/bin/env python3
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Measures what the runtime checker adds to a call. Needs `ninja tests` first."""

import argparse
import os
import subprocess
from pathlib import Path


def time_calls(command: list[str], environment: dict[str, str]) -> dict[str, float]:
    output = subprocess.run(command, env=environment, check=True, capture_output=True, text=True)
    rows = (line.split(" ", 1) for line in output.stdout.splitlines() if line[:1].isdigit())
    return {name: float(nanoseconds) for nanoseconds, name in rows}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="cudaleak's build folder")
    parser.add_argument(
        "--gpu", action="store_true", help="use the real driver, and time compute-sanitizer too"
    )
    options = parser.parse_args()

    folder = options.build.resolve() / "test" / "bench"
    program = str(folder / "runtime-calls")
    environment = dict(os.environ)
    tools = {"cudaleak": [str(options.build / "bin" / "cudaleak"), "run", "--device=gpu", "--"]}
    if options.gpu:
        tools["compute-sanitizer"] = ["compute-sanitizer", "--leak-check", "full"]
    else:
        environment["LD_LIBRARY_PATH"] = str(folder)

    plain = time_calls([program], environment)
    for tool, prefix in tools.items():
        print(f"{tool:40} {'alone':>9} {'checked':>9} {'added':>9}  (ns)")
        for name, checked in time_calls([*prefix, program], environment).items():
            print(f"{name:40} {plain[name]:9.1f} {checked:9.1f} {checked - plain[name]:9.1f}")


if __name__ == "__main__":
    main()
