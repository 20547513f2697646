# Source this with a folder's name. It puts the sample project there, committed
# to Git and with one leak, in 'solve', and makes it the working directory.
# The commands are those that CMake writes for nvcc; cmake.test runs CMake itself.

inputs=$(dirname "${BASH_SOURCE[0]}")
export GIT_CONFIG_GLOBAL=/dev/null GIT_{AUTHOR,COMMITTER}_{NAME=test,EMAIL=test@example.com}

# database: writes build/compile_commands.json for the files now in src/.
database() {
  mkdir -p build
  echo "-I\"$PWD/include\"" >build/includes.rsp
  local file separator='['
  for file in "$PWD"/src/*.cu; do
    cat <<EOF
$separator{"directory": "$PWD/build", "file": "$file", "command":
"$(command -v nvcc) -forward-unknown-to-host-compiler -DBYTES=64 --options-file includes.rsp --generate-code=arch=compute_80,code=[compute_80,sm_80] --extended-lambda -Xcompiler=-Wall,-fPIC -x cu -c \"$file\" -o ${file##*/}.o"}
EOF
    separator=,
  done >build/compile_commands.json
  echo ']' >>build/compile_commands.json
}

rm -rf "$1"
mkdir -p "$(dirname "$1")"
# Keeps out the configuration of the checkout that holds the build folder.
echo "Checks: ''" >"$(dirname "$1")/.clang-tidy"
cp -r "$inputs/project" "$1"
cd "$1" || return
database
echo build >.gitignore
git init -q -b main
git add .
git commit -q -m 'Start'
