#!/usr/bin/env bash
# Ordinary programs and games give the right result under check, with no error, and under --forgive.
# GAMES="NAME ..." picks the games, and GAMES=all runs all seven.
. "$(dirname -- "${BASH_SOURCE[0]}")/../lib.sh"
. "$ROOT/tests/check/lib.sh"

export GAMES=${GAMES:-godot}

# passes_checked SUITE
passes_checked() {
  spool_checks
  CASES='*' bash "$ROOT/tests/$1/$1_test.sh" | tee results
  ! grep -q '# SKIP' results || skip "$(grep -m 1 -o 'SKIP.*' results)"
  [[ $(ls spool) ]] || fail 'no process was checked'
  assert_no_errors 200
}

passes_forgiven() {
  CASES='*' POOLHALL_FORGIVE=1 bash "$ROOT/tests/$1/$1_test.sh"
}

for suite in programs games; do
  run_test "${suite}_raise_no_alarm" passes_checked $suite
  run_test "${suite}_run_forgiven" passes_forgiven $suite
done
run_tests
