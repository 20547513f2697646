# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""programs.py FOLDER [COUNT [SEED]]: writes random programs whose verdicts are known.

Each is correct by construction, and has a twin that lacks one release and is marked with the one
finding that follows. Both are written in four ways that must not change the verdict: plainly, with
misleading names, with calls wrapped in helpers, and with those helpers in another file.
"""

import itertools
import json
import random
import sys
from dataclasses import dataclass, field
from pathlib import Path

# The type, the acquisition, a use and the release.
RESOURCES = [
    ("void *", "cudaMalloc({}, 8)", "cudaMemset({}, 0, 8)", "cudaFree({})"),
    ("void *", "cudaMallocHost({}, 8)", "cudaMemset({}, 0, 8)", "cudaFreeHost({})"),
    ("cudaStream_t", "cudaStreamCreate({})", "cudaStreamSynchronize({})", "cudaStreamDestroy({})"),
    ("cudaEvent_t", "cudaEventCreate({})", "cudaEventRecord({}, 0)", "cudaEventDestroy({})"),
]
ACQUIRE, USE, RELEASE = 1, 2, 3
STYLES = ["plain", "renamed", "wrapped", "moved"]
# The body of each helper is picked by position, so these names say the opposite of what it does.
MISLEADING = {ACQUIRE: "destroy", USE: "adopt", RELEASE: "create"}


@dataclass
class Handle:
    number: int
    kind: int


@dataclass
class Line:
    """A statement. Its text has '@' where the call on the handle goes."""

    text: str
    action: int = 0
    handle: Handle | None = None
    # For a release: the check that has to report the acquisition once this line is gone.
    check: str = ""


@dataclass
class Generator:
    rng: random.Random
    lines: list[Line] = field(default_factory=list)
    handles: list[Handle] = field(default_factory=list)

    def add(self, *parts):
        self.lines.append(Line(*parts))

    def leave(self, live, how, check):
        for handle in reversed(live):
            self.add("@;", RELEASE, handle, check)
        self.add(how)
        self.add("}")

    def checked(self, action, handle, live):
        how = self.rng.choice(["FATAL", "return -1;", "throw 1;"])
        if how == "FATAL":
            self.add("FATAL(@);", action, handle)
        else:
            self.add("if (@ != cudaSuccess) {", action, handle)
            self.leave(live, how, "leak-on-error")

    def hold(self, live, depth):
        handle = Handle(len(self.handles), self.rng.randrange(len(RESOURCES)))
        self.handles.append(handle)
        flag = self.flag() if self.rng.random() < 0.3 and depth == 0 else None
        if flag:
            self.add(f"if ({flag}) FATAL(@);", ACQUIRE, handle)
            self.add(f"if ({flag}) FATAL(@);", USE, handle)
            self.add(f"if ({flag}) @;", RELEASE, handle, "unreleased-resource")
            return
        self.checked(ACQUIRE, handle, live)
        self.block([*live, handle], depth - 1)
        self.add("@;", RELEASE, handle, "unreleased-resource")

    def flag(self):
        """Each is new, so that every branch can be taken."""
        return f"flags[{len(self.lines)}]"

    def block(self, live, depth):
        for _ in range(self.rng.randint(1, 2)):
            shape = self.rng.choice(
                ["use", "exit", "hold", "hold", "if", "loop"][: 6 if depth >= 0 else 2]
            )
            if shape == "use":
                self.checked(USE, self.rng.choice(live), live)
            elif shape == "exit":
                self.add(f"if ({self.flag()}) {{")
                self.leave(live, "return 0;", "unreleased-resource")
            elif shape == "hold":
                self.hold(live, depth)
            else:
                self.add(
                    f"if ({self.flag()}) {{" if shape == "if" else "for (int i = 0; i < n; ++i) {"
                )
                self.block(live, depth - 1)
                self.add("}")


def helper(kind, action, style):
    """The name, the declaration and the body of the wrapper of one call."""
    name = f"{MISLEADING[action]}_{style}_{kind}"
    parameter = RESOURCES[kind][0] + (" *h" if action == ACQUIRE else " h")
    return (
        name,
        f"cudaError_t {name}({parameter})",
        f" {{ return {RESOURCES[kind][action].format('h')}; }}",
    )


def render(name, program, removed, style):
    def variable(handle):
        return f"{'borrowed' if style == 'renamed' else 'h'}{handle.number}"

    text = [f"int {name}(const bool *flags, int n) {{"]
    text += [f"{RESOURCES[h.kind][0]} {variable(h)} = nullptr;" for h in program.handles]
    for line in program.lines:
        if line is removed:
            continue
        call = mark = ""
        if line.handle:
            argument = ("&" if line.action == ACQUIRE else "") + variable(line.handle)
            call = RESOURCES[line.handle.kind][line.action].format(argument)
            if style in ("wrapped", "moved"):
                call = f"{helper(line.handle.kind, line.action, style)[0]}({argument})"
            if removed and line.action == ACQUIRE and line.handle is removed.handle:
                mark = f" // expect: {removed.check}"
        text.append(line.text.replace("@", call) + mark)
    return "\n".join([*text, "return 0;", "}\n"])


def main(folder, count=100, seed=0):
    rng = random.Random(int(seed))
    programs = [Generator(rng) for _ in range(int(count))]
    for program in programs:
        program.hold([], 2)
    removals = [rng.choice([line for line in p.lines if line.check]) for p in programs]

    head = "#include <cuda_runtime_api.h>\n#include <stdlib.h>\n"
    files = {"helpers.cpp": head}
    for style in STYLES:
        text = head + "#define FATAL(call) do { if ((call) != cudaSuccess) abort(); } while (0)\n"
        for kind, action in itertools.product(range(len(RESOURCES)), MISLEADING):
            _, declaration, body = helper(kind, action, style)
            if style == "wrapped":
                text += f"static {declaration}{body}\n"
            elif style == "moved":
                text += f"{declaration};\n"
                files["helpers.cpp"] += f"{declaration}{body}\n"
        for number, (program, removed) in enumerate(zip(programs, removals, strict=True)):
            text += render(f"{style}_correct{number}", program, None, style)
            text += render(f"{style}_faulty{number}", program, removed, style)
        files[f"{style}.cpp"] = (
            text.replace("FATAL", "LOG_AND_GO_ON") if style == "renamed" else text
        )

    Path(folder).mkdir()
    for name, text in files.items():
        Path(folder, name).write_text(text)
    commands = [
        {"directory": folder, "file": name, "arguments": ["nvcc", "-c", name]} for name in files
    ]
    Path(folder, "compile_commands.json").write_text(json.dumps(commands))


if __name__ == "__main__":
    main(*sys.argv[1:])
