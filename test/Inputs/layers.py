# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""layers.py ROOT: fails if a file includes one whose folder comes later in CMakeLists.txt."""

import re
import sys
from pathlib import Path

root = Path(sys.argv[1]).resolve()
listed = re.findall(r"^add_subdirectory\((.*)\)", (root / "CMakeLists.txt").read_text(), re.M)
levels = {root / folder: level for level, folder in enumerate(listed)}


def level_of(file):
    return next((levels[folder] for folder in file.parents if folder in levels), -1)


includes = [
    (file, base / name)
    for top in ("lib", "checks", "tool")
    for file in (root / top).rglob("*")
    if file.suffix in (".cpp", ".h")
    for name in re.findall(r'^#include "(.*)"', file.read_text(), re.M)
    for base in (root, root / "lib")
    if (base / name).exists()
]
assert includes, "no include was found"
upward = [
    f"{file} includes {other}" for file, other in includes if level_of(other) > level_of(file)
]
sys.exit("\n".join(upward) or 0)
