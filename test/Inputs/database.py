# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""database.py FILE... [-- FLAGS]: prints a compilation database for the working directory."""

import json
import sys
from pathlib import Path

arguments = [*sys.argv[1:], "--"]
split = arguments.index("--")
flags = arguments[split + 1 : -1]
entries = [
    {"directory": str(Path.cwd()), "file": file, "arguments": ["nvcc", *flags, "-c", file]}
    for file in arguments[:split]
]
print(json.dumps(entries, indent=1))
