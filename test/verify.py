# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Runs a checker and compares its findings with the marks in the sources.

    verify.py PATH... [-- FLAGS]          runs `cudaleak check` on the files or folders
    verify.py --output FILE PATH...       reads what another command printed

A mark ends a line: `// expect: a, b` needs both checks to report that line, `expect: a|b` either,
and `allow: a` permits one. `miss: a` records a known limit: it fails once the check does report.
Any other finding is a false alarm.
"""

import re
import subprocess
import sys
from pathlib import Path

MARK = re.compile(r"(?://|/\*)\s*(expect|allow|miss):\s*([a-z|, -]+)")
FINDING = re.compile(r"^(.+?):(\d+):\d+: warning: .*\[cudaleak-([a-z-]+)\]$", re.M)
SUFFIXES = {".c", ".cpp", ".cu", ".h", ".cuh"}


def run(files, flags):
    done = subprocess.run(
        ["cudaleak", "check", *files, *flags], capture_output=True, text=True, check=False
    )
    if done.returncode > 1 or "not analysed" in done.stderr:
        sys.exit(done.stderr)
    return done.stdout


def main(args):
    output = None
    if args[0] == "--output":
        output, args = Path(args[1]).read_text(), args[2:]
    split = args.index("--") if "--" in args else len(args)
    options = [arg for arg in args[:split] if arg.startswith("-")]
    roots = [Path(arg).resolve() for arg in args[:split] if not arg.startswith("-")]
    files = sorted(
        f for r in roots for f in (r.rglob("*") if r.is_dir() else [r]) if f.suffix in SUFFIXES
    )
    if output is None:
        # Without `--`, a test would borrow the flags of cudaleak's own build.
        output = run([*options, *roots], args[split:] or ["--"])
    found = {
        (Path(path).resolve(), int(line), check) for path, line, check in FINDING.findall(output)
    }

    problems, accepted = [], set()
    for file in files:
        for number, line in enumerate(file.read_text(errors="replace").splitlines(), 1):
            for kind, names in MARK.findall(line):
                for choice in names.split(","):
                    wanted = {(file, number, name.strip()) for name in choice.split("|")}
                    if kind != "miss":
                        accepted |= wanted
                    if kind == "expect" and not wanted & found:
                        problems.append(f"{file}:{number}: missed {choice.strip()}")
    problems += [
        f"{file}:{line}: unexpected {check}" for file, line, check in sorted(found - accepted)
    ]
    if problems or not files:
        sys.exit("\n".join([output, *problems]))


main(sys.argv[1:])
