# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""differential.py FOLDER [PROJECTS [STEPS [SEED]]]: compares ways of asking that must agree.

It writes a project in which each handle has one release, in any of its files. Each step weakens,
deletes or restores a few releases, and holds these against a plain whole run: the fast path,
builds with a precompiled header, unity files or several configurations, a run on each edited
file, and `--diff`.
"""

import json
import os
import random
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

RESOURCES = [
    ("void *", "cudaMalloc(&{}, 8);", "cudaFree({});"),
    ("void *", "cudaMallocHost(&{}, 8);", "cudaFreeHost({});"),
    ("cudaStream_t ", "cudaStreamCreate(&{});", "cudaStreamDestroy({});"),
]
SOURCES = [f"{folder}/{name}.cpp" for folder in ("core", "api") for name in "abc"]
HEADERS = ["include/first.h", "include/second.h"]
BUILDS = {
    "plain": ["-GNinja"],
    "precompiled": ["-GNinja", "-DPRECOMPILE=ON"],
    "unity": ["-GNinja", "-DCMAKE_UNITY_BUILD=ON", "-DCMAKE_UNITY_BUILD_BATCH_SIZE=4"],
    "multi": ["-GNinja Multi-Config"],
}
CMAKE = f"""cmake_minimum_required(VERSION 3.20)
project(random CXX)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_library(random {" ".join(SOURCES)})
target_include_directories(random PRIVATE include)
if(PRECOMPILE)
  target_precompile_headers(random PRIVATE {" ".join(HEADERS)})
endif()
"""
WHOLE, SOMETIMES, NEVER = range(3)


@dataclass
class Release:
    """It keeps to one line, so that findings stay in their places."""

    file: str
    call: str
    state: int = WHOLE

    def __str__(self):
        return [self.call, f"if (rarely()) {self.call}", ";"][self.state]


class Project:
    def __init__(self, root, rng):
        self.root, self.rng, self.releases = root, rng, []
        self.lines = {header: ["#pragma once", '#include "declared.h"'] for header in HEADERS}
        self.declared = self.lines["include/declared.h"] = [
            "#pragma once",
            "#include <cuda_runtime_api.h>",
            "bool rarely();",
        ]
        for source in SOURCES:
            names = [Path(header).name for header in rng.sample(HEADERS, len(HEADERS))]
            self.lines[source] = [f'#include "{name}"' for name in names]
        shapes = [self.local, self.made_elsewhere, self.released_elsewhere, self.owned]
        for number, shape in enumerate(shapes * 3):
            shape(number, *rng.choice(RESOURCES))

    def define(self, signature, *body, is_method=False):
        """Puts a function in any file. A pair in its body is a release and its handle."""
        file = self.rng.choice(SOURCES + HEADERS)
        inline = "inline " if file in HEADERS else ""
        if not is_method:
            self.declared.append(f"{inline}{signature};")
        self.lines[file].append(f"{inline}{signature} {{")
        for line in body:
            if isinstance(line, tuple):
                self.releases.append(Release(file, line[0].format(line[1])))
            self.lines[file].append(self.releases[-1] if isinstance(line, tuple) else line)
        self.lines[file].append("}")

    def local(self, n, kind, acquire, release):
        self.define(f"void use{n}()", f"{kind}h;", acquire.format("h"), (release, "h"))

    def made_elsewhere(self, n, kind, acquire, release):
        self.define(f"{kind}make{n}()", f"{kind}h;", acquire.format("h"), "return h;")
        self.define(f"void use{n}()", f"{kind}h = make{n}();", (release, "h"))

    def released_elsewhere(self, n, kind, acquire, release):
        self.define(f"void drop{n}({kind}h)", (release, "h"))
        self.define(f"void relay{n}({kind}h)", f"drop{n}(h);")
        self.define(f"void use{n}()", f"{kind}h;", acquire.format("h"), f"relay{n}(h);")

    def owned(self, n, kind, acquire, release):
        name = f"Owner{n}"
        self.declared.append(
            f"class {name} {{ {kind}h; public: {name}(); {name}({name} &&) = delete; ~{name}(); }};"
        )
        self.define(f"{name}::{name}()", acquire.format("h"), is_method=True)
        self.define(f"{name}::~{name}()", (release, "h"), is_method=True)

    def write(self):
        for file, lines in self.lines.items():
            (self.root / file).parent.mkdir(parents=True, exist_ok=True)
            (self.root / file).write_text("".join(f"{line}\n" for line in lines))

    def edit(self):
        """Gives the edited files. No leak is only lessened, which --diff would rightly hide."""
        chosen = self.rng.sample(self.releases, 3)
        for release in chosen:
            worse = range(release.state + 1, NEVER + 1)
            release.state = self.rng.choice([*worse, *([WHOLE] if release.state else [])])
        self.write()
        return sorted({release.file for release in chosen})

    def run(self, *command):
        subprocess.run(command, cwd=self.root, check=True, stdout=subprocess.DEVNULL)

    def commit(self):
        self.run("git", "add", ".")
        self.run("git", "-c", "user.name=test", "-c", "user.email=t@example.com", "commit", "-qm.")

    def check(self, *arguments, build="plain"):
        command = ["cudaleak", "check", "--format=json", "-p", f"build/{build}", *arguments]
        done = subprocess.run(command, cwd=self.root, capture_output=True, text=True, check=False)
        assert done.returncode in (0, 1), f"{command}: {done.stderr}"
        findings = json.loads(done.stdout)["findings"]
        return sorted((f["file"], f["line"], f["check"], f["message"]) for f in findings)


def expect_same(what, found, wanted):
    assert found == wanted, f"{what}:\n  found  {found}\n  wanted {wanted}"


def try_project(root, rng, steps):
    """Gives the number of findings that an edit caused in a file which it left alone."""
    project = Project(root, rng)
    project.write()
    (root / "CMakeLists.txt").write_text(CMAKE)
    (root / ".gitignore").write_text("build\n")
    for name, options in BUILDS.items():
        project.run("cmake", "-B", f"build/{name}", "-DCMAKE_CXX_COMPILER_WORKS=ON", *options)
    project.run("git", "init", "-q")
    before, remote = project.check(), 0
    expect_same("correct code", before, [])
    for _ in range(steps):
        project.commit()
        edited = project.edit()
        named = {file: set(project.check(file)) for file in edited}
        caused = project.check("--diff", "HEAD")
        whole = project.check("--no-fast-path", "--no-cache")
        new = sorted(set(whole) - set(before))

        expect_same("--diff", caused, new)
        shown = set().union(*named.values())
        expect_same("new findings that named files show", sorted(shown & set(new)), new)
        for file, found in named.items():
            expect_same(f"findings that only {file} gives", sorted(found - set(whole)), [])
            own = [finding for finding in whole if finding[0] == str(root / file)]
            expect_same(f"findings in {file}", sorted(found & set(own)), own)
        for build in BUILDS:
            expect_same(f"fast path, {build} build", project.check(build=build), whole)
        remote += sum(str(Path(finding[0]).relative_to(root)) not in edited for finding in new)
        before = whole
    return remote


def main(folder, projects=2, steps=4, seed=1):
    os.environ["GIT_CONFIG_GLOBAL"] = os.devnull
    rng = random.Random(seed)
    roots = (Path(folder, str(number)).resolve() for number in range(projects))
    assert sum(try_project(root, rng, steps) for root in roots), "no edit reached another file"


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:]))
