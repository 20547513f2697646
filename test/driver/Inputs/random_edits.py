# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Edits a project in the working folder at random, and compares cached with fresh results."""

import argparse
import json
import random
import subprocess
from pathlib import Path

SOURCES = ["a.cpp", "b.cpp", "c.cpp", "d.cpp"]
LIBRARY = """#pragma once
#include <cuda.h>
#include <cuda_runtime_api.h>
inline void fromLibrary(void *Data) {{
#ifdef LIBRARY_FREES
  cudaFree(Data);
#else
  {}
#endif
}}
"""


class Project:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.flags = {name: [] for name in SOURCES}
        for folder in ("first", "second", "system"):
            Path(folder).mkdir()
        for name in SOURCES:
            self.edit_source(name)
        self.edit_header("second")
        self.edit_library()
        self.edit_flags()

    def body(self):
        return self.random.choice(["cudaFree(Data);", ""])

    def edit_source(self, name=None):
        name = name or self.random.choice(SOURCES)
        callee = self.random.choice(SOURCES)[0]
        calls = ["fromHeader(First);", "fromLibrary(Second);", f"{callee}Done(Third);"]
        lines = [
            self.random.choice(["", "", "\n", "#define LIBRARY_FREES"]),
            "#include <own.h>",
            f"void {callee}Done(void *);",
            f"void {name[0]}Done(void *Data) {{ {self.body()} }}",
            f"void {name[0]}Work() {{",
            *(f"  void *{v}; cudaMalloc(&{v}, 4);" for v in ("First", "Second", "Third")),
            *calls,
            "}",
        ]
        Path(name).write_text("\n".join(lines))

    def edit_header(self, folder=None):
        Path(folder or self.random.choice(["first", "second"]), "own.h").write_text(
            f"#include <library.h>\ninline void fromHeader(void *Data) {{ {self.body()} }}\n"
        )

    def remove_shadow(self):
        Path("first/own.h").unlink(missing_ok=True)

    def edit_library(self):
        Path("system/library.h").write_text(LIBRARY.format(self.body()))

    def edit_flags(self):
        self.flags[self.random.choice(SOURCES)] = self.random.choice(
            [[], ["-DLIBRARY_FREES"], ["-DUNUSED=1"], ["-std=c++20"]]
        )
        common = ["c++", "-Ifirst", "-Isecond", "-isystem", "system"]
        entries = [
            {"directory": ".", "file": name, "arguments": [*common, *flags, "-c", name]}
            for name, flags in self.flags.items()
        ]
        Path("compile_commands.json").write_text(json.dumps(entries))

    def edit(self):
        edits = [self.edit_source, self.edit_header, self.edit_library, self.edit_flags]
        self.random.choice([*edits, self.remove_shadow])()


def check(*options):
    run = subprocess.run(["cudaleak", "check", "-p", ".", *options], capture_output=True, text=True)
    assert run.returncode in (0, 1), run.stderr
    return run.stdout


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--steps", type=int, required=True)
    options = parser.parse_args()
    project = Project(options.seed)
    seen = set()
    for step in range(options.steps):
        project.edit()
        files = project.random.choice([[], [project.random.choice(SOURCES)]])
        cached = check("--cache-dir=cache", *files)
        fresh = check("--no-cache", "--no-fast-path", *files)
        assert cached == fresh, f"step {step}:\n{cached}\ndiffers from\n{fresh}"
        seen.add(fresh)
    assert len(seen) > options.steps // 3, "the edits hardly changed the findings"


if __name__ == "__main__":
    main()
