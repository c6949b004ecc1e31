# shellcheck shell=bash
# Runs the drop-in cases, for any suite that has $(DROPIN_CASES) among its fixtures.
# DROPIN_LIBRARY=PATH tries another allocator, and DROPIN_LIBRARY=glibc none.
. "$(dirname -- "${BASH_SOURCE[0]}")/../lib.sh"

readonly CASE_TIME_LIMIT=${CASE_TIME_LIMIT:-30}

# run_dropin_case SOURCE [NAME=VALUE]...: a line "// environment: ..." in the case adds to the variables.
run_dropin_case() {
  local source=$1 name=${1##*/} library=${DROPIN_LIBRARY:-$LIBRARY} own_variables=() result=0
  local program=$BUILD/tests/dropin/${name%.*}
  shift
  [[ $library != glibc ]] || library=
  [[ -z $library || -f $library ]] || fail "$library does not exist"
  [[ ! -f $program.so ]] || ln -s -- "$program.so" plugin.so
  ln -s -- "$program" case
  read -ra own_variables < <(sed -n 's|^// environment: ||p' "$source") || true

  # Only the case runs on the library. At the limit its whole process group is killed.
  # The outer redirection hides only the shell's own notice of a crash.
  { timeout -s KILL "$CASE_TIME_LIMIT" env LD_PRELOAD="$library" "${own_variables[@]}" "$@" ./case 2>&1; } \
    2>/dev/null || result=$?
  ((result != 137)) || fail "killed, or hung for $CASE_TIME_LIMIT s"
  ((result <= 128)) || fail "killed by SIG$(kill -l "$result")"
  exit "$result"
}

# run_dropin_cases [NAME=VALUE]...: one test per case, but for those named in the array dropin_exceptions.
dropin_exceptions=()
run_dropin_cases() {
  local source name
  for source in "$ROOT"/tests/dropin/*.c "$ROOT"/tests/dropin/*.cc; do
    name=${source##*/}
    name=${name%.*}
    [[ " ${dropin_exceptions[*]} " != *" $name "* ]] || continue
    run_test "$name${*:+ with $*}" run_dropin_case "$source" "$@"
  done
}
