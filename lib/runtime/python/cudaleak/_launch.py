# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Starts the commands that the wheel carries. They use the system's LLVM."""

import os
import signal
import subprocess
import sys
from pathlib import Path

INSTALL = "sudo apt-get install libclang-cpp22 libclang-common-22-dev llvm-22 g++"


def missing_libraries(program: Path) -> list[str]:
    """Asks the dynamic loader, as `ldd` does. The program is not run."""
    listing = subprocess.run(
        [program],
        env={**os.environ, "LD_TRACE_LOADED_OBJECTS": "1"},
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    ).stdout
    return [line.split()[0] for line in listing.splitlines() if line.endswith("not found")]


def launch(name: str) -> int:
    program = Path(__file__).parent / "bin" / name
    if missing := missing_libraries(program):
        print(
            f"{name}: error: LLVM 22 is not installed (missing {', '.join(missing)})\n"
            f"On Debian and Ubuntu, install it with:\n  {INSTALL}",
            file=sys.stderr,
        )
        return 2
    # Python ignores these, and a program under `cudaleak run` would inherit that.
    for ignored in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(ignored, signal.SIG_DFL)
    os.execv(program, [str(program), *sys.argv[1:]])


def cudaleak() -> int:
    return launch("cudaleak")


def tidy() -> int:
    return launch("cudaleak-tidy")


def clangd() -> int:
    return launch("cudaleak-clangd")
