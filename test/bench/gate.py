#!/usr/bin/env python3
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Measures the gates: deletes one release at a time, and sees whether a commit would be stopped.

The projects take turns to give a call, drawn at random as in recall.py. A deletion counts if a
whole run then has a leak or activation finding that it did not have before. A gate blocks the
deletion if it shows one of those findings. The gates are the hook's run, which names the changed
file and has a baseline of the unchanged project, and `--diff HEAD`. Both go before the whole
run, so that they cannot profit from what it leaves in the cache.

Each project must be a Git checkout. No source is written to.
"""

import itertools
import json
import random
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from recall import Call, Change, Project, delete, deletion_options, leaks_in

GATES = ("hook", "diff")


def try_deletions(project: Project, calls: list[Call]) -> Iterator[dict[str, bool]]:
    """Gives, for each deletion that counts, whether each gate blocks it."""
    baseline = str(project.scratch / f"{project.name}.baseline")
    command = [project.cudaleak, "check", "--format=json", "-p", str(project.build)]

    def check(arguments: list[str], change: Change | None = None) -> set[object]:
        output = project.run(command + arguments, change, str(project.build.parent))
        return set(leaks_in(json.loads(output)))

    check(["--baseline", baseline, "--update-baseline"])
    before = check(["--no-baseline"])
    for call in calls:
        place = project.compiled_calls(call.file).get(call.name_offset)
        text = place and delete(call, place[1])
        if not text:
            continue
        change = (call.file, text)
        shown = {
            "hook": check(["--baseline", baseline, str(call.file)], change),
            "diff": check(["--no-baseline", "--diff", "HEAD"], change),
        }
        if new := check(["--no-baseline"], change) - before:
            blocks = {gate: bool(shown[gate] & new) for gate in GATES}
            where = f"{call.file.relative_to(project.build.parent)}:{call.line}"
            verdicts = (f"{gate} {'blocks' if blocks[gate] else 'PASSES'}" for gate in GATES)
            print(project.name, where, *verdicts, sep="\t", flush=True)
            yield blocks


def main() -> None:
    parser = deletion_options(__doc__, count=100)
    parser.add_argument(
        "--max-includers",
        type=int,
        default=20,
        help="to save time, leave out headers that more sources include (default: 20)",
    )
    options = parser.parse_args()

    with tempfile.TemporaryDirectory(prefix="cudaleak-gate-") as scratch:
        trials = []
        for build in options.builds:
            project = Project(build, options.cudaleak, Path(scratch), quick=False)
            calls = [
                call
                for file, found in project.calls.items()
                if len(project.includers[file]) <= options.max_includers
                for call in found
            ]
            random.Random(options.seed).shuffle(calls)
            trials.append(try_deletions(project, calls))
        in_turn = filter(None, itertools.chain.from_iterable(itertools.zip_longest(*trials)))
        results = list(itertools.islice(in_turn, options.count))

    blocked = Counter(gate for result in results for gate in GATES if result[gate])
    for gate in GATES:
        print(f"{gate}: {blocked[gate]} of {len(results)} blocked")
    sys.exit(any(blocked[gate] < len(results) for gate in GATES))


if __name__ == "__main__":
    main()
