#!/usr/bin/env bash
# `poolhall run --forgive` keeps a program running that misuses the heap, and says nothing of it.
. "$(dirname -- "${BASH_SOURCE[0]}")/../lib.sh"

is_forgiven() {
  run "$POOLHALL" run --forgive -- "$BUILD/tests/check/old_game" "$1"
  assert_status 0
  assert_equal "$stderr" ''
}

for habit in reads-before-writing reads-big-buffers uses-after-free overruns frees-twice frees-anything churns; do
  run_test "a_game_that_${habit//-/_}_runs" is_forgiven "$habit"
done
run_tests
