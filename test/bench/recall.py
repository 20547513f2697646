#!/usr/bin/env python3
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Measures recall: deletes one release or undo call at a time, and looks for the finding.

The calls are drawn at random from all the toolkit calls that the projects' databases
compile. A deletion is found if a new leak or activation finding names its handle or its kind
of resource. A `cudaDeviceReset` would release the handle all the same, so the file has none,
before or after.

No source is written to: each command sees the changed file through a private mount,
so `unshare --map-root-user --mount` must be allowed.
"""

import argparse
import functools
import itertools
import json
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

TABLES = Path(__file__).resolve().parents[2] / "lib" / "model" / "tables"
OPT_IN_TABLES = {"libc", "opengl"}
LEAK_CHECKS = ("unreleased-resource", "leak-on-error", "unreleased-member", "unguarded-context")
# Maps each byte to one character, so that any file is written back as it was read.
ENCODING = "latin-1"

NOT_CODE = re.compile(
    r"""//(?:\\\r?\n|[^\n])* | /\*.*?\*/
      | \bR"(\w*)\(.*?\)\1" | "(?:\\.|[^"\\\n])*" | '(?:\\.|[^'\\\n])'
      | ^[ \t]*\#(?:/\*.*?\*/|\\\r?\n|[^\n])*""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
CALL = re.compile(r"(?:::)?(?:\w+::)*\b(\w+?)(?:_v\d)?\s*\(")
# A type before the name makes it a declaration.
TYPE_BEFORE = re.compile(r"\b(?!(?:return|else|do)\b)\w+\s+$")
MEMBER_BEFORE = re.compile(r"(?:\.|->)\s*$")
# As in `pools[i].get()->`, `Memory<T>::` or `(*owner).`.
RECEIVER = re.compile(r"(?:(?:\w++(?:<[^<>;]*>)?|\([^();]*\)|\[[^]]*\])+(?:\.|->|::)\s*)+$")
MARKER = "CUDALEAK_RECALL_"

# A file, and the text that it seems to have.
Change = tuple[Path, str]


@dataclass(frozen=True)
class Release:
    """What the model says of a function that releases or undoes."""

    nouns: tuple[str, ...]
    argument: int | None
    # It is the project's own.
    is_wrapper: bool = False


@dataclass(frozen=True)
class Call:
    file: Path
    line: int
    column: int
    span: tuple[int, int]
    name_offset: int
    handle_span: tuple[int, int] | None
    release: Release


@dataclass(frozen=True, order=True)
class Finding:
    file: str
    line: int
    check: str
    subject: str
    message: str


@dataclass(frozen=True)
class Results:
    leaks: set[Finding]
    # Files and functions.
    not_analysed: set[tuple[str, str]]


@functools.cache
def read_releases() -> dict[str, Release]:
    """Leaves out `optional` resources: to leave one behind is no fault."""
    files = (file for file in sorted(TABLES.glob("*.yaml")) if file.stem not in OPT_IN_TABLES)
    tables = [yaml.safe_load(file.read_text()) for file in files]
    nouns = {
        name: resource.get("noun", name.replace("-", " "))
        for table in tables
        for name, resource in table.get("resources", {}).items()
        if "optional" not in resource.get("traits", [])
    }
    releases = {}
    for key, value in (row for table in tables for row in table.get("functions", {}).items()):
        for name, clauses in (value if isinstance(value, dict) else {key: value}).items():
            if clause := re.search(r"\b(?:release|undo) ([\w|-]+)(?: \*?arg(\d+))?", clauses):
                kinds = tuple(nouns[kind] for kind in clause[1].split("|") if kind in nouns)
                if kinds:
                    releases[name] = Release(kinds, int(clause[2]) if clause[2] else None)
    return releases


@functools.cache
def real_path(name: str) -> Path:
    return Path(name).resolve()


def read(file: Path) -> str:
    return file.read_bytes().decode(ENCODING)


def argument_spans(code: str, start: int) -> list[tuple[int, int]]:
    """Splits the argument list that begins at `start`. Empty if it is never closed."""
    spans, depth = [], 0
    for token in re.compile(r"[][(){},]").finditer(code, start):
        if depth == 0 and token[0] in ",)":
            spans.append((start, token.start()))
            start = token.end()
            if token[0] == ")":
                return spans
        elif token[0] != ",":
            depth += 1 if token[0] in "([{" else -1
    return []


def code_of(file: Path) -> str:
    """The text, with comments, strings and directives blanked."""
    return NOT_CODE.sub(lambda match: re.sub(r"[^\n]", " ", match[0]), read(file))


def find_calls(file: Path, releases: dict[str, Release]) -> Iterator[Call]:
    """The calls outside comments, strings and directives, whether or not they are compiled."""
    code = code_of(file)
    for match in CALL.finditer(code):
        release = releases.get(match[1])
        before = code[max(0, match.start() - 80) : match.start()]
        if not release or TYPE_BEFORE.search(before):
            continue
        arguments = argument_spans(code, match.end())
        if len(arguments) <= (release.argument or 0):
            continue
        handle = None if release.argument is None else arguments[release.argument]
        # cudaFree(0) starts the runtime, and releases nothing.
        if handle and code[slice(*handle)].strip() in ("0", "NULL", "nullptr"):
            continue
        start = match.start()
        if release.is_wrapper and (receiver := RECEIVER.search(before)):
            start -= len(receiver[0])
        line = code.count("\n", 0, match.start()) + 1
        column = match.start(1) - code.rfind("\n", 0, match.start(1))
        span = (start, arguments[-1][1] + 1)
        yield Call(file, line, column, span, match.start(1), handle, release)


def delete(call: Call, is_pasted: bool) -> str | None:
    """The file's text, with the same lines, where the call does nothing and succeeds."""
    text = read(call.file)
    start, end = call.span
    # A macro may stand for a statement, which has no type.
    before = code_of(call.file)[:start].rstrip()
    if call.release.is_wrapper and before.endswith((*";{}):", "else")) and text[end] == ";":
        return text[:start] + "(void)0" + "\n" * text.count("\n", start, end) + text[end:]
    if not is_pasted and not MEMBER_BEFORE.search(text[:start][-80:]):
        return f"{text[:start]}((__typeof__({text[start:end]}))0){text[end:]}"
    # The name has to stay, as in `pfn_##call` or `api->call`, so the call loses its handle.
    if not call.handle_span:
        return None
    start, end = call.handle_span
    return text[:start] + "0" + "\n" * text.count("\n", start, end) + text[end:]


def without_resets(text: str) -> str:
    return re.sub(r"(?:::)?\bcudaDeviceReset\(\)", "cudaSuccess", text)


def last_name(expression: str) -> str | None:
    """'buffer', from `(void *)state->buffer[i]`."""
    names = re.findall(r"[A-Za-z_]\w*(?!\w*\()", re.sub(r"\[[^]]*\]", "", expression))
    return names[-1] if names else None


def leaks_in(output: dict[str, Any]) -> set[Finding]:
    return {
        Finding(f["file"], f["line"], f["check"], f["subject"], f["message"])
        for f in output["findings"]
        if f["check"].endswith(LEAK_CHECKS)
    }


class Project:
    def __init__(self, build: Path, cudaleak: str, scratch: Path, quick: bool) -> None:
        self.build, self.cudaleak, self.scratch = build.resolve(), cudaleak, scratch
        self.quick = quick
        self.unchanged: dict[tuple[Path | None, Change | None], Results] = {}
        self.name = self.build.parent.name
        self.compiled: dict[Path, dict[int, tuple[Path, bool]]] = {}
        self.totals: Counter[str] = Counter()

        self.run([cudaleak, "compile-db", "-p", str(self.build), "-o", str(scratch)])
        database = scratch / "compile_commands.json"
        self.commands = {
            Path(entry["directory"], entry["file"]).resolve(): entry
            for entry in json.loads(database.read_text())
        }
        self.includers: dict[Path, list[Path]] = {}
        rules = self.run(["clang-scan-deps-22", f"-compilation-database={database}"])
        for rule in sorted(rules.replace("\\\n", " ").splitlines()):
            names = re.findall(r"(?:\\ |\S)+", rule.partition(": ")[2])
            files = [real_path(name.replace("\\ ", " ")) for name in names]
            source = next(file for file in files if file in self.commands)
            for file in files:
                if str(file).startswith(f"{self.build.parent}/"):
                    self.includers.setdefault(file, []).append(source)
        self.calls = {
            file: list(find_calls(file, read_releases())) for file in sorted(self.includers)
        }

    def run(
        self, command: list[str], change: Change | None = None, folder: str | None = None
    ) -> str:
        """The output of `command`, to which the file in `change` seems to have that text."""
        if change:
            copy = self.scratch / "changed"
            copy.write_bytes(change[1].encode(ENCODING))
            script = 'mount --bind "$1" "$2" && shift 2 && exec "$@"'
            private = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh"]
            command = [*private, str(copy), str(change[0]), *command]
        result = subprocess.run(command, cwd=folder, capture_output=True, check=False)
        if result.returncode and not result.stdout:
            sys.exit(f"{' '.join(command)} failed:\n{result.stderr.decode(errors='replace')}")
        return result.stdout.decode(errors="surrogateescape")

    def check(self, source: Path | None, change: Change | None = None) -> Results:
        """Checks one source, or else the whole project."""
        command = [self.cudaleak, "check", "--format=json", "--no-baseline", "-p", str(self.build)]
        output = json.loads(self.run([*command, str(source)] if source else command, change))
        gaps = {(p["file"], p["function"]) for p in output["not_analysed"]}
        return Results(leaks_in(output), gaps)

    def compiled_calls(self, file: Path) -> dict[int, tuple[Path, bool]]:
        """Preprocesses the file with its calls marked, once for each language that includes it.

        Maps the offset of each name that survives to a source that compiles it, and to whether a
        macro pasted something to its front.
        """
        if file not in self.compiled:
            text = read(file)
            for offset in sorted((c.name_offset for c in self.calls[file]), reverse=True):
                text = f"{text[:offset]}{MARKER}{offset}_{text[offset:]}"
            self.compiled[file] = {}
            for source in {source.suffix: source for source in self.includers[file]}.values():
                entry = self.commands[source]
                compiler = ["clang-22", "-E", "-P", "-w"]
                flags = [flag for flag in entry["arguments"][1:] if flag != "-fsyntax-only"]
                output = self.run(compiler + flags, (file, text), entry["directory"])
                for before, offset in re.findall(rf"(\w?){MARKER}(\d+)_", NOT_CODE.sub("", output)):
                    self.compiled[file][int(offset)] = source, bool(before)
        return self.compiled[file]

    def try_deletion(self, call: Call, source: Path, changed: str) -> tuple[str, str]:
        """The verdict, and the finding that it rests on."""
        handle = call.handle_span and last_name(read(call.file)[slice(*call.handle_span)])

        def names_handle(finding: Finding) -> bool:
            return bool(handle) and last_name(finding.subject) == handle

        def describe(finding: Finding) -> str:
            return f"{Path(finding.file).name}:{finding.line}: {finding.message}"

        text = without_resets(read(call.file))
        base = None if text == read(call.file) else (call.file, text)
        # The finding may be in another file, such as a caller's or the constructor's.
        for scope in [source] if self.quick else [source, None]:
            if (scope, base) not in self.unchanged:
                self.unchanged[scope, base] = self.check(scope, base)
            before = self.unchanged[scope, base]
            after = self.check(scope, (call.file, without_resets(changed)))
            if after.not_analysed - before.not_analysed:
                return "skipped", "the changed file could not be analysed"
            for finding in sorted(after.leaks - before.leaks):
                if names_handle(finding) or any(n in finding.message for n in call.release.nouns):
                    return "found", describe(finding)
        for finding in sorted(before.leaks):
            if finding.file == str(call.file) and names_handle(finding):
                return "missed", f"(reported before the deletion too: {describe(finding)})"
        is_complete = all(file != str(call.file) for file, _ in before.not_analysed)
        return "missed", "" if is_complete else "(some of the file is not analysed)"

    def try_call(self, call: Call) -> str | None:
        """A line with the verdict, unless the call is not compiled or cannot be deleted."""
        place = self.compiled_calls(call.file).get(call.name_offset)
        if not place:
            return None
        source, is_pasted = place
        verdict, detail = "skipped", "the call cannot be removed"
        if changed := delete(call, is_pasted):
            verdict, detail = self.try_deletion(call, source, changed)
        self.totals[verdict] += 1
        where = f"{call.file.relative_to(self.build.parent)}:{call.line}"
        spelling = " ".join(read(call.file)[slice(*call.span)].split())
        line = "\t".join([self.name, where, spelling, verdict, detail]).rstrip()
        if verdict != "skipped":
            return line
        print(line, file=sys.stderr)
        return None


def summary(name: str, totals: Counter[str]) -> str:
    found, tried = totals["found"], totals["found"] + totals["missed"]
    share = f" ({found / tried:.0%})" if tried else ""
    return f"{name}: {found} of {tried} found{share}, {totals['skipped']} skipped"


def deletion_options(description: str | None, count: int) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "builds", nargs="+", type=Path, help="build folders, each at the top of its project"
    )
    parser.add_argument("--cudaleak", default="cudaleak", help="the command to measure")
    parser.add_argument(
        "--count", type=int, default=count, help="deletions in all (default: %(default)s)"
    )
    parser.add_argument("--seed", type=int, default=1, help="chooses the calls (default: 1)")
    return parser


def main() -> None:
    parser = deletion_options(__doc__, count=200)
    parser.add_argument(
        "--quick",
        action="store_true",
        help="look only in the source that compiles the call, which gives a lower bound",
    )
    options = parser.parse_args()

    with tempfile.TemporaryDirectory(prefix="cudaleak-recall-") as scratch:
        projects = [
            Project(build, options.cudaleak, Path(scratch), options.quick)
            for build in options.builds
        ]
        calls = [(p, call) for p in projects for found in p.calls.values() for call in found]
        random.Random(options.seed).shuffle(calls)
        lines = filter(None, (project.try_call(call) for project, call in calls))
        for line in itertools.islice(lines, options.count):
            print(line, flush=True)

    print()
    for project in projects:
        print(summary(project.name, project.totals))
    print(summary("total", sum((project.totals for project in projects), Counter())))


if __name__ == "__main__":
    main()
