# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Measures `cudaleak check` beside Clang, clang-tidy and cppcheck on a build folder.

Every tool gets the same files. The project is only read.
"""

import argparse
import json
import os
import random
import shlex
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

Entry = dict[str, Any]
Words = Sequence[str | Path]

ANALYZER = (
    "-*,clang-analyzer-unix.Malloc,clang-analyzer-unix.Stream,"
    "clang-analyzer-cplusplus.NewDeleteLeaks"
)
# It has one matcher, for a statement that is rare, so it costs only the traversal.
EMPTY_CHECK = "-*,hicpp-no-assembler"


@dataclass
class Cost:
    cpu: float
    wall: float
    peak_mb: float


def measure(command: Words, folder: str | None = None) -> Cost:
    """The CPU time includes the command's children; the peak is that of the largest."""
    start = time.perf_counter()
    child = subprocess.Popen(
        command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, child.returncode, usage = os.wait4(child.pid, 0)
    if os.WIFSIGNALED(child.returncode):
        print(f"crashed: {shlex.join(map(str, command))}")
    return Cost(
        usage.ru_utime + usage.ru_stime, time.perf_counter() - start, usage.ru_maxrss / 1024
    )


def arguments(entry: Entry) -> list[str]:
    return list(entry.get("arguments") or shlex.split(entry["command"]))


def write_database(folder: Path, entries: list[Entry]) -> Path:
    folder.mkdir()
    (folder / "compile_commands.json").write_text(json.dumps(entries))
    return folder


class Bench:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options = options
        self.scratch = scratch
        entries: list[Entry] = json.loads((options.build / "compile_commands.json").read_text())
        if options.sample:
            entries = random.Random(0).sample(entries, min(options.sample, len(entries)))
        self.database = write_database(scratch / "database", entries)
        self.translated = scratch / "translated"
        subprocess.run(
            [options.cudaleak, "compile-db", "-p", self.database, "-o", self.translated],
            check=True,
        )
        self.entries: list[Entry] = json.loads(
            (self.translated / "compile_commands.json").read_text()
        )

    def cudaleak(self, cache: str, *more: str | Path) -> Cost:
        cache_dir = f"--cache-dir={self.scratch / cache}"
        return measure([self.options.cudaleak, "check", cache_dir, *more])

    def project(self, cache: str, jobs: int, *more: str) -> Cost:
        output = ["--format=json", f"--output={self.scratch / cache}.json"]
        return self.cudaleak(cache, "-p", self.database, f"-j{jobs}", *output, *more)

    def results(self, cache: str) -> Any:
        """Of the last run of the whole project with that cache."""
        return json.loads((self.scratch / f"{cache}.json").read_text())

    def each_file(self, command: Callable[[Entry], Words]) -> Cost:
        start = time.perf_counter()
        with ThreadPoolExecutor(self.options.jobs) as pool:
            costs = list(pool.map(lambda e: measure(command(e), e["directory"]), self.entries))
        return Cost(
            sum(cost.cpu for cost in costs),
            time.perf_counter() - start,
            max(cost.peak_mb for cost in costs),
        )

    @staticmethod
    def syntax_only(entry: Entry) -> Words:
        return [*arguments(entry), "-fsyntax-only", "-w"]

    def tidy(self, checks: str, *more: str) -> Cost:
        config = f"--config={{Checks: '{checks}'}}"
        return self.each_file(
            lambda e: ["clang-tidy-22", *more, config, e["file"], "--", *arguments(e)[1:-2], "-w"]
        )

    def plugin(self) -> Cost:
        library = self.options.cudaleak.parent.parent / "lib" / "libcudaleak-checks.so"
        return self.tidy("-*,cudaleak-*", f"--load={library}")

    def cppcheck(self) -> Cost:
        def command(entry: Entry) -> Words:
            words = arguments(entry)
            flags = [
                word + (following if word in ("-I", "-D") else "")
                for word, following in pairwise(words)
                if word.startswith(("-I", "-D"))
            ]
            language = "c" if entry["file"].endswith(".c") else "c++"
            return [self.options.cppcheck, "-q", f"--language={language}", *flags, entry["file"]]

        return self.each_file(command)

    def one_edit(self) -> tuple[Cost, Cost]:
        """Medians over some files of the run after an edit, and of the file's bare parse.

        The edit is made to a copy, which takes the file's place in the database.
        """
        entries = [dict(entry) for entry in self.entries]
        chosen = random.Random(0).sample(entries, min(7, len(entries)))
        for index, entry in enumerate(chosen):
            source = Path(entry["file"])
            entry["file"] = str(shutil.copy(source, self.scratch / f"{index}-{source.name}"))
            entry["arguments"] = [*arguments(entry)[:-2], f"-iquote{source.parent}", "-c"]
            entry["arguments"].append(entry["file"])
        database = write_database(self.scratch / "edited", entries)
        self.cudaleak("cache", "-p", database)
        runs, parses = [], []
        for entry in chosen:
            with Path(entry["file"]).open("a") as copy:
                copy.write("\nint added_by_the_benchmark(void) { return 1; }\n")
            runs.append(self.cudaleak("cache", "-p", database, entry["file"]))
            parses.append(measure(self.syntax_only(entry), entry["directory"]))
        return median(runs), median(parses)


def median(costs: list[Cost]) -> Cost:
    return Cost(*(statistics.median(getattr(c, name) for c in costs) for name in vars(costs[0])))


def show(name: str, cost: Cost, ratio: float, meaning: str) -> None:
    print(
        f"{name:<22}{cost.cpu:>9.2f}{cost.wall:>9.2f}{cost.peak_mb:>9.0f}  {ratio:.2f} {meaning}",
        flush=True,
    )


def run(bench: Bench, wanted: list[str]) -> None:
    jobs = bench.options.jobs
    print(f"{len(bench.entries)} files, {jobs} at a time")
    print(f"{'':<22}{'CPU s':>9}{'wall s':>9}{'peak MB':>9}")
    cold = bench.project("cache", jobs)
    show("cudaleak, cold", cold, 1, "x cold")
    warm = median([bench.project("cache", jobs) for _ in range(3)])
    show("cudaleak, warm", warm, cold.cpu / warm.cpu, "times faster than cold")
    if "plain" in wanted:
        plain = bench.project("plain", jobs, "--no-fast-path", "--no-cache")
        show("cudaleak, no fast path", plain, plain.cpu / cold.cpu, "x cold")
        if bench.results("plain") != bench.results("cache"):
            raise SystemExit("the results differ without the fast path and the cache")
        print(f"the same {len(bench.results('plain')['findings'])} findings either way")
    if "edit" in wanted:
        edited, parse = bench.one_edit()
        show("cudaleak, one edit", edited, edited.cpu / parse.cpu, "x that file's bare parse")
    if "serial" in wanted:
        serial = bench.project("serial-cache", 1)
        if bench.results("serial-cache") != bench.results("cache"):
            raise SystemExit("the results differ with one worker")
        show("cudaleak, one worker", serial, serial.wall / cold.wall, "x cold, in wall time")
    peers: dict[str, Callable[[], Cost]] = {
        "clang": lambda: bench.each_file(bench.syntax_only),
        "analyzer": lambda: bench.tidy(ANALYZER),
        "cppcheck": bench.cppcheck,
    }
    for name, peer in peers.items():
        if name in wanted:
            cost = peer()
            show(name, cost, cost.cpu / cold.cpu, "x cold")
    if "plugin" in wanted:
        empty, plugin = bench.tidy(EMPTY_CHECK), bench.plugin()
        show("plugin", plugin, plugin.cpu / empty.cpu, "x an empty check")


def main() -> None:
    parts = ["plain", "edit", "serial", "clang", "analyzer", "cppcheck", "plugin"]
    built = Path(__file__).parents[2] / "build" / "bin" / "cudaleak"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a folder with compile_commands.json")
    parser.add_argument("--sample", type=int, metavar="N", help="use N files, drawn with seed 0")
    parser.add_argument("--only", nargs="*", choices=parts, default=parts, help="what to add")
    parser.add_argument("-j", dest="jobs", type=int, default=os.cpu_count())
    parser.add_argument("--cudaleak", type=lambda path: Path(path).resolve(), default=built)
    parser.add_argument("--cppcheck", default="cppcheck", help="the program to run")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        run(Bench(options, Path(scratch)), options.only)


if __name__ == "__main__":
    main()
