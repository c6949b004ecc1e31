# shellcheck shell=bash
# What every shell suite sources. A suite defines functions named test_BEHAVIOUR and ends with run_tests:
#
#   . "$(dirname -- "${BASH_SOURCE[0]}")/../lib.sh"
#   test_version_is_printed() {
#     run "$POOLHALL" --version
#     assert_status 0
#     assert_contains "$stdout" poolhall
#   }
#   run_tests
#
# Each test runs in a subshell under `set -e`, in an empty folder of its own. Its output is shown only if it
# fails. CASES=GLOB picks tests by name, without the test_, and EXCEPT="NAME ..." leaves some out.

set -uo pipefail
export LC_ALL=C.UTF-8 DEBUGINFOD_URLS=

# Absolute paths, for suites to use. SCRATCH is shared by a suite's tests and removed at its end.
ROOT=$(realpath -- "$(dirname -- "${BASH_SOURCE[0]}")/..")
BUILD=$(cd -- "$ROOT" && realpath -m -- "${BUILD:-build}")
SCRATCH=$(mktemp -d) || exit
trap 'rm -rf -- "$SCRATCH"' EXIT
# shellcheck disable=SC2034
POOLHALL=$BUILD/poolhall
LIBRARY=$BUILD/libpoolhall.so
# LD_PRELOAD cannot hold a space or a colon.
if [[ $LIBRARY == *[\ :]* ]]; then
  ln -s -- "$LIBRARY" "$SCRATCH/libpoolhall.so"
  LIBRARY=$SCRATCH/libpoolhall.so
fi

readonly SKIP_STATUS=77
tests_run=0 tests_failed=0

fail() {
  printf '%s\n' "$*" >&2
  exit 1
}

# skip REASON: for what the system forbids. A missing package is a failure.
skip() {
  printf '%s\n' "$*" >&2
  exit "$SKIP_STATUS"
}

# run COMMAND...: sets $status, $stdout and $stderr, and never fails itself.
run() {
  local streams=$SCRATCH/streams.$BASHPID
  status=0
  "$@" >"$streams.out" 2>"$streams.err" || status=$?
  stdout=$(<"$streams.out") stderr=$(<"$streams.err")
}

# preloaded [NAME=VALUE]... COMMAND...: runs a command on poolhall.
preloaded() {
  [[ -f $LIBRARY ]] || fail "$LIBRARY is not built"
  env LD_PRELOAD="$LIBRARY" "$@"
}

# assert_status EXPECTED: of the last `run`.
assert_status() {
  ((status == $1)) || fail "exit status $status, expected $1"$'\n'"stdout: $stdout"$'\n'"stderr: $stderr"
}

# assert_equal ACTUAL EXPECTED
assert_equal() {
  [[ $1 == "$2" ]] || fail "got '$1', expected '$2'"
}

# assert_contains TEXT PART
assert_contains() {
  [[ $1 == *"$2"* ]] || fail "'$2' is missing from: $1"
}

# assert_lacks TEXT PART
assert_lacks() {
  [[ $1 != *"$2"* ]] || fail "'$2' should not be in: $1"
}

# assert_matches TEXT EXTENDED_REGEX
assert_matches() {
  [[ $1 =~ $2 ]] || fail "/$2/ does not match: $1"
}

# run_test NAME COMMAND...: runs one test. Suites call it themselves for tests made from a list.
# Never call it as a condition or before || or &&, where bash turns `set -e` off.
run_test() {
  local test_name=$1 test_folder test_status
  shift
  # shellcheck disable=SC2053 # the right side is a pattern
  [[ $test_name == ${CASES:-*} ]] || return 0
  [[ " ${EXCEPT:-} " != *" ${test_name%% *} "* ]] || return 0
  test_folder=$SCRATCH/$((++tests_run))
  mkdir -- "$test_folder"
  (
    set -eE
    shopt -s inherit_errexit
    trap 'echo "${BASH_SOURCE[0]##*/}:$LINENO: status $? from: $BASH_COMMAND" >&2' ERR
    cd -- "$test_folder"
    "$@"
  ) </dev/null >"$test_folder.log" 2>&1
  test_status=$?
  if ((test_status == 0)); then
    echo "ok $tests_run - $test_name"
  elif ((test_status == SKIP_STATUS)); then
    echo "ok $tests_run - $test_name # SKIP $(tail -n 1 "$test_folder.log")"
  else
    tests_failed=$((tests_failed + 1))
    echo "not ok $tests_run - $test_name"
    tail -n 40 "$test_folder.log" | awk '{ print "#   " $0 }'
  fi
}

# Runs every test_ function and prints the plan. It is the last command of a suite, and gives its status.
run_tests() {
  local test_function
  for test_function in $(compgen -A function test_); do
    run_test "${test_function#test_}" "$test_function"
  done
  echo "1..$tests_run"
  ((tests_failed == 0))
}
