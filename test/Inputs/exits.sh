# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
# exits.sh STATUS COMMAND...: passes only if the command exits with STATUS.
"${@:2}"
status=$?
[[ $status == "$1" ]] || {
  echo "expected exit status $1, got $status" >&2
  exit 1
}
