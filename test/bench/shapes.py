# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""shapes.py FOLDER: writes large inputs of the shapes that are hard for a path-sensitive analysis.

Each has one planted leak, marked for verify.py, and is otherwise correct.
"""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

Lines = Iterator[str]
PLANTED = "// expect: unreleased-resource"


def branches(size: int) -> Lines:
    yield "int run(const int *in) {"
    yield "  void *kept, *lost; int sum = 0;"
    yield "  if (cudaMalloc(&kept, 8) != cudaSuccess) abort();"
    yield f"  if (cudaMalloc(&lost, 8) != cudaSuccess) abort(); {PLANTED}"
    for i in range(size):
        yield f"  if (in[{i}] > {i}) sum += {i}; else cudaMemset(kept, sum, 8);"
    yield f"  if (in[{size}]) cudaFree(lost);"
    yield "  cudaFree(kept); return sum; }"


def flags(on_failure: str, size: int) -> Lines:
    """Each handle is acquired under its own flag, and released under the same one."""
    yield f"#define CHECK(call) do {{ if ((call) != cudaSuccess) {on_failure}; }} while (0)"
    yield "int run(const bool *wanted) {"
    for i in range(size):
        yield f"  const bool f{i} = wanted[{i}]; void *h{i} = nullptr;"
    acquire = [f"  if (f{i}) CHECK(cudaMalloc(&h{i}, 8));" for i in range(size)]
    release = [f"  if (f{i}) cudaFree(h{i});" for i in range(size)]
    if on_failure.startswith("return"):
        # A later failure returns with the handles before it.
        acquire[:-1] = [line + " // expect: leak-on-error" for line in acquire[:-1]]
    acquire[size // 2] = f"{acquire[size // 2].partition(' //')[0]} {PLANTED}"
    del release[size // 2]
    yield from acquire + release
    yield "  return 0; }"


def cases(size: int) -> Lines:
    """A mode that an earlier switch has tested picks one of many checked calls."""
    yield "int run(int mode, int *kind) {"
    yield "  switch (mode) {"
    yield from (f"  case {3 * i}: *kind = {i}; break;" for i in range(size))
    yield "  }"
    yield f"  void *lost; if (cudaMalloc(&lost, 8) != cudaSuccess) abort(); {PLANTED}"
    yield "  switch (mode) {"
    for i in reversed(range(size)):
        yield f"  case {3 * i}: if (cudaMemset(lost, {i}, 8) != cudaSuccess) abort(); break;"
    yield "  }"
    yield "  return 0; }"


def fields(size: int) -> Lines:
    """A teardown that tests each field, and checks each release through a helper."""
    yield "extern bool verbose;"
    yield "static void check(cudaError_t status) {"
    yield "  if (verbose && cudaDeviceSynchronize() != cudaSuccess) exit(2);"
    yield "  if (status != cudaSuccess) exit(1); }"
    yield f"struct State {{ void {', '.join(f'*h{i}' for i in range(size + 1))}; }};"
    yield "void fill(State *s) {"
    yield from (f"  check(cudaMalloc(&s->h{i}, 8));" for i in range(size))
    yield f"  check(cudaMalloc(&s->h{size}, 8)); }} // expect: unreleased-member"
    yield "void empty(State *s) {"
    yield from (f"  if (s->h{i}) check(cudaFree(s->h{i}));" for i in range(size))
    yield "}"


def lists(size: int) -> Lines:
    """Each look-up walks a linked list and marks what it finds."""
    yield "struct Node { Node *next; int key, used; };"
    yield "static int find(Node *list, int key) {"
    yield "  for (Node *n = list; n; n = n->next) if (n->key == key) return n->used = 1;"
    yield "  return 0; }"
    yield "int run(Node *list, int *found) {"
    yield f"  void *lost; if (cudaMalloc(&lost, 8) != cudaSuccess) abort(); {PLANTED}"
    yield from (f"  found[{i}] = find(list, {i});" for i in range(size))
    yield "  return 0; }"


def two_handles(acquire: str, use: str, release: str) -> Lines:
    yield "void run(unsigned n) {"
    yield "  void *kept, *lost;"
    yield f"  if ({acquire.format('&kept')} != cudaSuccess) abort();"
    yield f"  if ({acquire.format('&lost')} != cudaSuccess) abort(); {PLANTED}"
    yield f"  {use.format('kept')}; {use.format('lost')}; {release.format('kept')}; }}"


def wrappers(size: int) -> Lines:
    yield "static cudaError_t get0(void **p) { return cudaMalloc(p, 8); }"
    yield "static void put0(void *p) { cudaFree(p); }"
    for i in range(1, size + 1):
        yield f"static cudaError_t get{i}(void **p) {{ return get{i - 1}(p); }}"
        yield f"static void put{i}(void *p) {{ put{i - 1}(p); }}"
    yield from two_handles(f"get{size}({{}})", "cudaMemset({}, 0, 8)", f"put{size}({{}})")


def diamonds(size: int) -> Lines:
    """Each level calls the next twice, so the call graph has 2**size paths."""
    yield "static void use0(void *p, unsigned n) { cudaMemset(p, 0, n); }"
    for i in range(1, size + 1):
        yield f"static void use{i}(void *p, unsigned n) {{"
        yield f"  use{i - 1}(p, n); if (n & {i}) use{i - 1}(p, n / 2); }}"
    yield from two_handles("cudaMalloc({}, 8)", f"use{size}({{}}, n)", "cudaFree({})")


def recursion(size: int) -> Lines:
    """Functions that all reach each other, and only borrow the handle."""
    for i in range(size):
        yield f"static void use{i}(void *p, unsigned n);"
    for i in range(size):
        yield f"static void use{i}(void *p, unsigned n) {{"
        yield "  if (n == 0) { cudaMemset(p, 0, 8); return; }"
        yield f"  use{(i + 1) % size}(p, n - 1); use{i // 2}(p, n / 2); }}"
    yield from two_handles("cudaMalloc({}, 8)", "use0({}, n)", "cudaFree({})")


def functions(size: int) -> Lines:
    for i in range(size):
        is_planted = i == size // 2
        yield f"int run{i}() {{ void *p;"
        yield f"  if (cudaMalloc(&p, 8) != cudaSuccess) return -1; {PLANTED * is_planted}"
        yield f"  int status = cudaMemset(p, 0, {i}); {'' if is_planted else 'cudaFree(p);'}"
        yield "  return status; }"


# Each shape with the size at which it is tested.
SHAPES: dict[str, tuple[Callable[[int], Lines], int]] = {
    "branches": (branches, 3000),
    "flags-returning": (partial(flags, "return -1"), 300),
    "flags-exiting": (partial(flags, "exit(1)"), 300),
    "flags-printing": (partial(flags, 'puts("failed")'), 300),
    "cases": (cases, 200),
    "fields": (fields, 200),
    "lists": (lists, 200),
    "wrappers": (wrappers, 3000),
    "diamonds": (diamonds, 500),
    "recursion": (recursion, 500),
    "functions": (functions, 10000),
}


def write(folder: Path, name: str, size: int) -> Path:
    includes = [f"#include <{header}.h>" for header in ("cuda_runtime_api", "stdio", "stdlib")]
    path = folder / f"{name}.cpp"
    path.write_text("\n".join([*includes, *SHAPES[name][0](size), ""]))
    return path


if __name__ == "__main__":
    for shape, (_, tested_size) in SHAPES.items():
        write(Path(sys.argv[1]), shape, tested_size)
