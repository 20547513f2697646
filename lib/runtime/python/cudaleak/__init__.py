# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Leak checks for Python programs that run under `cudaleak run`."""
