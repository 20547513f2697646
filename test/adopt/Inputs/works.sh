#!/usr/bin/env bash
# usage: works.sh BIN
# Passes if the commands in that folder find the sample project's leak, and a
# leak at run time. Run it in the sample project.
set -exuo pipefail

inputs=$(dirname "$0")
PATH=$1:$PATH
exits() { bash "$inputs/../../Inputs/exits.sh" "$@"; }
has() { grep -F -- "$1" >/dev/null; }

exits 1 "$1/cudaleak" check -p build --no-cache | has '[cudaleak-leak-on-error]'
"$1/cudaleak-tidy" -checks='cudaleak-*' -p build src/solver.cu | has '[cudaleak-leak-on-error]'
test -x "$1/cudaleak-clangd"
python3 "$inputs/edit.py" src/solver.cu | has '[cudaleak-leak-on-error]'

nvcc -g -cudart shared "$inputs/leaky.cu" -o build/leaky
exits 1 "$1/cudaleak" run -- build/leaky 2>&1 | has 'leaky.cu:5'
