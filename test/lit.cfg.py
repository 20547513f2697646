# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Configures lit. Run one folder with `lit -sv build/test/FOLDER`."""

import os
from pathlib import Path

import lit.formats

source = Path(__file__).parent
build = Path(config.build_dir)
cuda = Path(config.cuda_bin_dir).parent

config.name = "cudaleak"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".c", ".cpp", ".cu", ".test"]
config.excludes = ["Inputs", "bench", "fuzz", "unit"]
config.test_source_root = str(source)
config.test_exec_root = str(build / "test")

config.environment["PATH"] = os.pathsep.join(
    [str(build / "bin"), config.llvm_tools_dir, config.cuda_bin_dir, os.environ["PATH"]]
)
config.environment["XDG_CACHE_HOME"] = str(build / "test" / "cache")
# LLVM's inline allocators would poison memory that its uninstrumented libraries then use.
config.environment["ASAN_OPTIONS"] = "allow_user_poisoning=0"

config.substitutions += [
    ("%plugin", str(build / "lib" / "libcudaleak-checks.so")),
    ("%cuda_include", str(cuda / "include")),
    ("%cuda_root", str(cuda)),
    ("%cuda12_root", str(next(build.glob("venv/lib/*/site-packages/nvidia"), "missing"))),
    ("%build", str(build)),
    ("%root", str(source.parent)),
    ("%python", str(build / "venv" / "bin" / "python")),
    # '%database FILE... -- FLAGS' prints a compilation database.
    ("%database", f"python3 {source / 'Inputs' / 'database.py'}"),
    ("%verify", f"python3 {source / 'verify.py'}"),
    # '%exits 2 COMMAND' passes only if the command exits with that status.
    ("%exits", f"bash {source / 'Inputs' / 'exits.sh'}"),
]
