#!/usr/bin/env bash
# Whatever works on glibc works under check, with no error reported, and under --forgive.
. "$(dirname -- "${BASH_SOURCE[0]}")/../dropin/cases.sh"
. "$ROOT/tests/check/lib.sh"

# These misuse the heap on purpose, so check is right to report them.
guilty=(one_byte_overrun_is_harmless words_beside_a_block_can_be_read)

run_checked_case() {
  local name=${1##*/}
  spool_checks
  (run_dropin_case "$1")
  [[ " ${guilty[*]} " == *" ${name%.*} "* ]] || assert_no_errors 3
}

for source in "$ROOT"/tests/dropin/*.c "$ROOT"/tests/dropin/*.cc; do
  name=${source##*/}
  case ${name%.*} in
    # Check goes on after a double free, and fills new and freed blocks.
    barely_touched_medium_blocks_stay_unbacked) ;;
    double_free_stops_the_program | freed_block_stays_readable | freed_medium_block_stays_readable) ;;
    *) run_test "${name%.*} under check" run_checked_case "$source" ;;
  esac
done

# --forgive ignores a double free, and never moves a small block that shrinks.
dropin_exceptions=(double_free_stops_the_program shrinking_realloc_gives_the_rest_back)
run_dropin_cases POOLHALL_FORGIVE=1
run_tests
