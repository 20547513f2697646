# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""pages.py PAGES OUTPUT: writes the example and the fix of each check's page as marked sources."""

import re
import sys
from pathlib import Path

HEADERS = ["cudaleak/guards.h", "cstdio", "functional", "memory", "stdexcept", "thread"]
SECTIONS = [
    "What it reports",
    "Why it matters",
    "Example",
    "Fix",
    "What it leaves alone",
    "Options",
    "Limits",
]

pages, output = map(Path, sys.argv[1:])
output.mkdir()
includes = "".join(f"#include <{header}>\n" for header in HEADERS)
index = (pages / "README.md").read_text()
for page in pages.glob("*-*.md"):
    text = page.read_text()
    assert text.startswith(f"# cudaleak-{page.stem}\n"), page
    assert re.findall(r"^## (.*)", text, re.M) == SECTIONS, page
    assert f"({page.name})" in index, page
    example, fix = re.findall(r"```cpp\n(.*?)```", text, re.S)
    assert "// reported" in example, page
    (output / f"{page.stem}.bad.cpp").write_text(
        includes + example.replace("// reported", f"// expect: {page.stem}")
    )
    (output / f"{page.stem}.good.cpp").write_text(includes + fix)
