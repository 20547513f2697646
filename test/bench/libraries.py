#!/usr/bin/env python3
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Measures recall in libraries: deletes a release, or a call of the project's own releaser.

Without `--list`, it lists each project's calls in a random order, and runs no analysis. Whoever
reads the list writes `leaks` in the last column, or else why the deletion would leak nothing. With
that list, the projects take turns to give a `leaks` row, which is judged as in recall.py.

Tests, examples, benchmarks and files with a `main` are no part of a library. A releaser is a
function or macro whose name says so, and whose text calls a release or another releaser.
"""

import itertools
import random
import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from recall import (
    CALL,
    Call,
    Project,
    Release,
    argument_spans,
    code_of,
    deletion_options,
    find_calls,
    read,
    read_releases,
    summary,
)

NO_LIBRARY = re.compile(r"(?:\b|_)(?:test|example|sample|bench|benchmark|demo|tutorial)s?(?:\b|_)")
RELEASER = re.compile(
    "free|releas|destr|dealloc|delete|close|dispose|clean|terminat|final|(?:un|de)init|unmap"
    "|(?:un|de)reg|shutdown",
    re.IGNORECASE,
)
# Those of the C library, which a project's method may share its name with.
C_FUNCTIONS = {"free", "close", "fclose", "munmap", "delete"}
BODY_START = re.compile(r"(?:\s|const|noexcept|override|final)*\{")
MACRO = re.compile(r"^[ \t]*#[ \t]*define[ \t]+(\w+)\(((?:\\\r?\n|[^\n])*)", re.MULTILINE)
# How many releasers may lie between a call and the release.
MAX_DEPTH = 4


def definitions(file: Path) -> Iterator[tuple[str, str]]:
    """The name and the text of each function and macro."""
    yield from MACRO.findall(read(file))
    code = code_of(file)
    for match in CALL.finditer(code):
        parameters = argument_spans(code, match.end()) if RELEASER.search(match[1]) else None
        if parameters and (brace := BODY_START.match(code, parameters[-1][1] + 1)):
            depth = 0
            for token in re.compile("[{}]").finditer(code, brace.end() - 1):
                depth += 1 if token[0] == "{" else -1
                if depth == 0:
                    yield match[1], code[brace.end() : token.start()]
                    break


def releasers_of(files: list[Path]) -> dict[str, Release]:
    callees: dict[str, set[str]] = defaultdict(set)
    for name, text in itertools.chain.from_iterable(map(definitions, files)):
        if RELEASER.search(name) and name not in C_FUNCTIONS:
            callees[name].update(call[1] for call in CALL.finditer(text))
    known = dict(read_releases())
    for _ in range(MAX_DEPTH):
        reached = {name: called & known.keys() for name, called in callees.items()}
        known |= {
            name: Release(tuple(sorted({n for c in called for n in known[c].nouns})), None, True)
            for name, called in reached.items()
            if called and name not in read_releases()
        }
    return known


def library_calls(project: Project) -> dict[str, Call]:
    """By file, line and column. Makes them the calls that the project knows."""
    files = [
        file
        for file in sorted(project.includers)
        if not NO_LIBRARY.search(str(file.relative_to(project.build.parent)).lower())
        and not re.search(r"\bmain\s*\(", code_of(file))
    ]
    releasers = releasers_of(files)
    project.calls = {file: list(find_calls(file, releasers)) for file in files}
    return {
        f"{file.relative_to(project.build.parent)}:{call.line}:{call.column}": call
        for file, calls in project.calls.items()
        for call in calls
    }


def draw(project: Project, seed: int, count: int) -> None:
    calls = list(library_calls(project).items())
    random.Random(seed).shuffle(calls)
    compiled = (
        (where, call)
        for where, call in calls
        if call.name_offset in project.compiled_calls(call.file)
    )
    for where, call in itertools.islice(compiled, count):
        name = read(call.file)[call.name_offset :].partition("(")[0].strip()
        print(project.name, where, name, "unread", sep="\t", flush=True)


def measure(projects: list[Project], rows: list[list[str]], count: int, most: int) -> None:
    def lines(project: Project) -> Iterator[str]:
        calls = library_calls(project)
        places = (row[1] for row in rows if row[0] == project.name and row[3] == "leaks")
        return filter(None, (project.try_call(calls[where]) for where in places))

    turns = itertools.zip_longest(*(itertools.islice(lines(each), most) for each in projects))
    for line in itertools.islice(filter(None, itertools.chain.from_iterable(turns)), count):
        print(line, flush=True)
    print()
    for project in projects:
        print(summary(project.name, project.totals))
    print(summary("total", sum((project.totals for project in projects), Counter())))


def main() -> None:
    parser = deletion_options(__doc__, count=300)
    parser.add_argument("--list", type=Path, help="measure with this list; without it, draw one")
    parser.add_argument("--most", type=int, default=30, help="deletions in one project")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory(prefix="cudaleak-libraries-") as scratch:
        projects = [
            Project(build, options.cudaleak, Path(scratch), quick=False) for build in options.builds
        ]
        if options.list:
            rows = [line.split("\t") for line in options.list.read_text().splitlines()]
            measure(projects, rows, options.count, options.most)
        else:
            for project in projects:
                draw(project, options.seed, options.count)


if __name__ == "__main__":
    main()
