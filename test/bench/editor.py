# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Measures the CPU time from an edit to its diagnostics in cudaleak-clangd and in stock clangd.

Stock clangd gets the database that `cudaleak compile-db` writes. The servers take turns, so that
both meet the same load.
"""

import argparse
import ctypes
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "Inputs"))
from lsp import Client


def processor_seconds(client: Client) -> float:
    clock = ctypes.c_int()
    ctypes.CDLL(None).clock_getcpuclockid(client.server.pid, ctypes.byref(clock))
    return time.clock_gettime(clock.value)


def wait_until_idle(client: Client) -> None:
    """A server goes on to index the headers after it has sent the first diagnostics."""
    before = 0.0
    while (now := processor_seconds(client)) - before > 0.001:
        before = now
        time.sleep(0.5)


def seconds_to_diagnose(client: Client, file: Path, text: str) -> float:
    start = processor_seconds(client)
    client.diagnose(file, text)
    return processor_seconds(client) - start


def measure(commands: list[list[str]], file: Path, edits: int) -> tuple[float, float]:
    """The median time of each server. Edits add a declaration, which keeps the preamble."""
    text = file.read_text(errors="replace")
    with Client(commands[0], file.parent) as stock, Client(commands[1], file.parent) as ours:
        for client in stock, ours:
            client.diagnose(file, text)
        for client in stock, ours:
            wait_until_idle(client)
        rounds = [
            [
                seconds_to_diagnose(client, file, f"{text}\nextern int edit{edit};\n")
                for client in (stock, ours)
            ]
            for edit in range(edits)
        ]
    stock_times, our_times = zip(*rounds, strict=True)
    return statistics.median(stock_times), statistics.median(our_times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the folder that holds compile_commands.json")
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--edits", type=int, default=15)
    parser.add_argument("--clangd", default="clangd-22", help="the stock server")
    options = parser.parse_args()

    ratios = []
    with tempfile.TemporaryDirectory() as translated:
        subprocess.run(
            ["cudaleak", "compile-db", "-p", options.build, "-o", translated], check=True
        )
        commands = [
            [options.clangd, f"--compile-commands-dir={translated}"],
            ["cudaleak-clangd", f"--compile-commands-dir={options.build}"],
        ]
        print(f"{'file':32} {'clangd':>10} {'cudaleak':>10} {'ratio':>6}")
        for file in options.files:
            stock, ours = measure(commands, file, options.edits)
            ratios.append(ours / stock)
            print(f"{file.name:32} {stock * 1e3:7.1f} ms {ours * 1e3:7.1f} ms {ratios[-1]:6.2f}")
    print(f"geometric mean of the ratios: {statistics.geometric_mean(ratios):.2f}")


if __name__ == "__main__":
    main()
