# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""owners.py FOLDER [COUNT [SEED]]: writes random owners whose verdicts are known.

An owner is a form, such as a class or a table of C functions, around two to four slots. Each is
correct by construction. Its file also has a twin for each slot, which lacks that slot's release and
is marked with the one finding that follows.
"""

import json
import random
import sys
from dataclasses import dataclass
from pathlib import Path

from programs import RESOURCES

# In the texts below, `$` is the prefix of one twin's names, `@` is the way to the object, `NAME`
# is the slot's name, and `TYPE` is that of its handle. GET(...) acquires and PUT(...) releases.


@dataclass(frozen=True)
class Shape:
    declare: str
    fill: str
    drain: str
    element: str
    # What makes the slot empty again, if releasing its handles does not.
    reset: str = ""
    is_cxx: bool = False


SHAPES = [
    Shape("TYPE NAME;", "GET(@NAME);", "PUT(@NAME)", "@NAME"),
    Shape(
        "struct { TYPE handle; int size; } NAME;",
        "GET(@NAME.handle);\n@NAME.size = count;",
        "PUT(@NAME.handle)",
        "@NAME.handle",
    ),
    Shape(
        "TYPE NAME[2];",
        "for (int i = 0; i < 2; ++i)\nGET(@NAME[i]);",
        "for (int i = 0; i < 2; ++i) {\nPUT(@NAME[i])\n}",
        "@NAME[0]",
    ),
    Shape(
        "TYPE NAME; int has_NAME;",
        "@has_NAME = count > 4;\nif (@has_NAME)\nGET(@NAME);",
        "if (@has_NAME) {\nPUT(@NAME)\n}",
        "@NAME",
        "@has_NAME = 0;",
    ),
    Shape(
        "TYPE *NAME; int num_NAME;",
        "@NAME = (TYPE *)calloc(count, sizeof(TYPE));\nif (!@NAME) abort();\n@num_NAME = count;\n"
        "for (int i = 0; i < count; ++i)\nGET(@NAME[i]);",
        "for (int i = 0; i < @num_NAME; ++i) {\nPUT(@NAME[i])\n}",
        "@NAME[0]",
        "free(@NAME);\n@NAME = NULL;\n@num_NAME = 0;",
    ),
    Shape(
        "std::vector<TYPE> NAME;",
        "@NAME.resize(count);\nfor (auto &each : @NAME)\nGET(each);",
        "for (auto &each : @NAME) {\nPUT(each)\n}",
        "@NAME.front()",
        "@NAME.clear();",
        is_cxx=True,
    ),
    Shape(
        "std::vector<std::pair<int, TYPE>> NAME;",
        "for (int i = 0; i < count; ++i) {\nTYPE made;\nGET(made);\n"
        "@NAME.emplace_back(i, made);\n}",
        "for (size_t i = 0; i < @NAME.size(); ++i) {\nPUT(@NAME[i].second)\n}",
        "@NAME.back().second",
        "@NAME.clear();",
        is_cxx=True,
    ),
    Shape(
        "std::map<int, TYPE> NAME;",
        "for (int i = 0; i < count; ++i)\nGET(@NAME[i]);",
        "for (auto &entry : @NAME) {\nPUT(entry.second)\n}",
        "@NAME.at(0)",
        "@NAME.clear();",
        is_cxx=True,
    ),
]

# Each leaves the handle null, so that a teardown may run twice.
RELEASES = [
    "if (HANDLE) RELEASE;\nHANDLE = NULL;",
    "if (HANDLE != NULL) { FATAL(RELEASE); HANDLE = NULL; }",
    "give_back_KIND(HANDLE);\nHANDLE = NULL;",
    "take_out_KIND(&HANDLE);",
]


@dataclass(frozen=True)
class Form:
    """FIELDS, FILL, DRAIN and USE stand for the parts of all slots."""

    text: str
    way: str = ""
    is_cxx: bool = False


NO_COPIES = "$Owner(const $Owner &) = delete;\n$Owner &operator=(const $Owner &) = delete;"
FORMS = [
    Form(
        f"class $Owner {{\npublic:\nexplicit $Owner(int count) {{\nFILL\n}}\n{NO_COPIES}\n"
        "~$Owner() {\nDRAIN\n}\nvoid work() {\nUSE\n}\nprivate:\nFIELDS\n};",
        is_cxx=True,
    ),
    Form(
        f"class $Owner {{\npublic:\n$Owner() = default;\n{NO_COPIES}\n~$Owner() {{ close(); }}\n"
        "void open(int count) {\nclose();\nFILL\n}\nvoid close() {\nDRAIN\n}\n"
        "void work() {\nUSE\n}\nprivate:\nFIELDS\n};",
        is_cxx=True,
    ),
    Form(
        "class $Owner {\npublic:\nvoid open(int count) {\nFILL\n}\nvoid close() {\nDRAIN\n}\n"
        "void work() {\nUSE\n}\nprivate:\nFIELDS\n};",
        is_cxx=True,
    ),
    Form(
        "class $Owner {\npublic:\nexplicit $Owner(int count);\n~$Owner();\nvoid work();\nprivate:\n"
        "struct State;\nstd::unique_ptr<State> state;\n};\nstruct $Owner::State {\nFIELDS\n};\n"
        "$Owner::$Owner(int count) : state(std::make_unique<State>()) {\nFILL\n}\n"
        "$Owner::~$Owner() {\nDRAIN\n}\nvoid $Owner::work() {\nUSE\n}",
        "state->",
        is_cxx=True,
    ),
    Form(
        "class $Base {\npublic:\n$Base() = default;\n$Base(const $Base &) = delete;\n"
        "$Base &operator=(const $Base &) = delete;\nvirtual ~$Base() {\nDRAIN\n}\n"
        "virtual void work() = 0;\nprotected:\nFIELDS\n};\nclass $Owner : public $Base {\npublic:\n"
        "explicit $Owner(int count) {\nFILL\n}\nvoid work() override {\nUSE\n}\n};",
        is_cxx=True,
    ),
    Form(
        "struct $owner {\nFIELDS\n};\nstruct $owner *$create(int count) {\n"
        "struct $owner *self = (struct $owner *)calloc(1, sizeof *self);\nif (!self) return NULL;\n"
        "FILL\nreturn self;\n}\nvoid $work(struct $owner *self) {\nUSE\n}\n"
        "void $destroy(struct $owner *self) {\nif (!self) return;\nDRAIN\nfree(self);\n}",
        "self->",
    ),
    Form(
        "struct $owner {\nFIELDS\n};\nvoid $init(struct $owner *self, int count) {\n"
        "memset(self, 0, sizeof *self);\nFILL\n}\nvoid $work(struct $owner *self) {\nUSE\n}\n"
        "void $finish(struct $owner *self) {\nDRAIN\n}",
        "self->",
    ),
    Form(
        "struct $state {\nFIELDS\n};\nstatic int $start(struct plugin *host, int count) {\n"
        "struct $state *self = (struct $state *)calloc(1, sizeof *self);\nif (!self) return -1;\n"
        "host->private_data = self;\nFILL\nreturn 0;\n}\nstatic void $work(struct plugin *host) {\n"
        "struct $state *self = (struct $state *)host->private_data;\nUSE\n}\n"
        "static void $stop(struct plugin *host) {\n"
        "struct $state *self = (struct $state *)host->private_data;\nDRAIN\nfree(self);\n}\n"
        "struct operations $table = {$start, $work, $stop};",
        "self->",
    ),
]

PRELUDE = """#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <string.h>
#ifdef __cplusplus
#include <map>
#include <memory>
#include <vector>
#endif
#define FATAL(call) do { if ((call) != cudaSuccess) abort(); } while (0)
struct plugin { void *private_data; };
struct operations {
  int (*start)(struct plugin *, int);
  void (*work)(struct plugin *);
  void (*stop)(struct plugin *);
};
""" + "".join(
    f"static inline void obtain_{kind}({type_} *out) {{ FATAL({acquire.format('out')}); }}\n"
    f"static inline void give_back_{kind}({type_} h) {{ if (h) {release.format('h')}; }}\n"
    f"static inline void take_out_{kind}({type_} *h) {{ give_back_{kind}(*h); *h = NULL; }}\n"
    for kind, (type_, acquire, _, release) in enumerate(RESOURCES)
)


def expand(text, marker, spell):
    """Replaces `MARKER(handle)` with what `spell` makes of the handle."""
    before, found, rest = text.partition(marker + "(")
    handle, _, after = rest.partition(")")
    return before + spell(handle) + after if found else text


@dataclass
class Slot:
    name: str
    kind: int
    shape: Shape
    release: str
    is_wrapped: bool

    def parts(self, is_lost):
        type_, acquire, use, release = RESOURCES[self.kind]

        def get(handle):
            if self.is_wrapped:
                return f"obtain_{self.kind}(&{handle})"
            return f"FATAL({acquire.format('&' + handle)})"

        def put(handle):
            text = self.release.replace("RELEASE", release.format("HANDLE"))
            return "" if is_lost else text.replace("HANDLE", handle).replace("KIND", str(self.kind))

        mark = " // expect: unreleased-member" if is_lost else ""
        parts = {
            "FIELDS": self.shape.declare,
            "FILL": "\n".join(
                expand(line, "GET", get) + mark if "GET" in line else line
                for line in self.shape.fill.splitlines()
            ),
            "DRAIN": expand(self.shape.drain, "PUT", put) + "\n" + self.shape.reset,
            "USE": use.format(self.shape.element) + ";",
        }
        return {k: v.replace("NAME", self.name).replace("TYPE", type_) for k, v in parts.items()}


def spell(form, slots, lost, prefix):
    text = form.text
    parts = [slot.parts(slot is lost) for slot in slots]
    for key in parts[0]:
        body = "\n".join(part[key] for part in parts)
        # A class zeroes its members, as `calloc` does for a struct.
        text = text.replace(key, zeroed(body) if key == "FIELDS" and form.is_cxx else body)
    return text.replace("@", form.way).replace("$", prefix) + "\n"


def zeroed(fields):
    return "\n".join(
        line[:-1] + "{};" if line.startswith("struct") else line.replace(";", "{};")
        for line in fields.splitlines()
    )


def main(folder, count="48", seed="1"):
    folder, rng, database = Path(folder), random.Random(int(seed)), []
    folder.mkdir(parents=True)
    (folder / "prelude.h").write_text(PRELUDE)
    for number in range(int(count)):
        form = FORMS[number % len(FORMS)]
        shapes = [shape for shape in SHAPES if form.is_cxx or not shape.is_cxx]
        slots = [
            Slot(
                f"slot{index}",
                rng.randrange(len(RESOURCES)),
                rng.choice(shapes),
                rng.choice(RELEASES),
                rng.random() < 0.5,
            )
            for index in range(rng.randint(2, 4))
        ]
        twins = (
            spell(form, slots, lost, f"p{number}_{twin}_")
            for twin, lost in enumerate([None, *slots])
        )
        file = folder / f"owner{number}.{'cpp' if form.is_cxx else 'c'}"
        file.write_text('#include "prelude.h"\n' + "".join(twins))
        database.append(
            {"directory": str(folder), "file": file.name, "arguments": ["nvcc", "-c", file.name]}
        )
    (folder / "compile_commands.json").write_text(json.dumps(database))


if __name__ == "__main__":
    main(*sys.argv[1:])
