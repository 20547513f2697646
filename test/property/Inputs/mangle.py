# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""mangle.py TESTS FOLDER [COUNT [SEED]]: writes half-typed code, as an editor would feed it.

The code is the sources under TESTS, cut short or with a few tokens deleted.
"""

import random
import re
import sys
from pathlib import Path

TOKEN = re.compile(r'^\s*#.*|//.*|"(?:\\.|[^"\\])*"|(\w+|::|->|<<<|>>>|[=!]=|\S)', re.M)


def mangle(text, rng):
    """Leaves directives, comments and strings whole, so that the parser gets to the code."""
    tokens = [token for token in TOKEN.finditer(text) if token[1]]
    if rng.random() < 0.3:
        return text[: rng.choice(tokens).end()]
    for token in sorted(rng.sample(tokens, rng.randint(1, 3)), key=lambda t: -t.start()):
        text = text[: token.start()] + text[token.end() :]
    return text


def main(tests, folder, count=60, seed=0):
    rng = random.Random(int(seed))
    sources = [
        source
        for pattern in ("cases/Inputs/*/*.c*", "flow/*.c*")
        for source in sorted(Path(tests).glob(pattern))
    ]
    Path(folder).mkdir()
    for number in range(int(count)):
        source = rng.choice(sources)
        Path(folder, f"{number}-{source.name}").write_text(mangle(source.read_text(), rng))


main(*sys.argv[1:])
