#!/usr/bin/env bash
# Whatever works on glibc works under check, with no error reported, and under --forgive.
. "$(dirname -- "${BASH_SOURCE[0]}")/../dropin/cases.sh"

# These misuse the heap on purpose, so check is right to report them.
guilty=(one_byte_overrun_is_harmless words_beside_a_block_can_be_read)

# run_checked_case SOURCE: each process leaves its capture here, which is quicker than a report of its own.
run_checked_case() {
  local name=${1##*/} result=0 capture
  mkdir -m 777 spool
  (run_dropin_case "$1" POOLHALL_CHECK=1 POOLHALL_SPOOL="$PWD/spool") || result=$?
  ((result == 0)) || exit "$result"
  [[ " ${guilty[*]} " != *" ${name%.*} "* ]] || return 0
  for capture in $(find spool -type f -size +0 | head -n 3); do
    "$POOLHALL" report --json report.json "$capture" >report.txt
    [[ $(jq '.errors | length' report.json) == 0 ]] || fail "$(<report.txt)"
  done
}

for source in "$ROOT"/tests/dropin/*.c "$ROOT"/tests/dropin/*.cc; do
  name=${source##*/}
  case ${name%.*} in
    # Check goes on after a double free, and fills freed blocks.
    double_free_stops_the_program | freed_block_stays_readable | freed_medium_block_stays_readable) ;;
    *) run_test "${name%.*} under check" run_checked_case "$source" ;;
  esac
done

# --forgive ignores a double free, and never moves a small block that shrinks.
dropin_exceptions=(double_free_stops_the_program shrinking_realloc_gives_the_rest_back)
run_dropin_cases POOLHALL_FORGIVE=1
run_tests
