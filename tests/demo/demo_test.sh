#!/usr/bin/env bash
# The demo's game on poolhall.
. "$(dirname -- "${BASH_SOURCE[0]}")/../lib.sh"

test_the_game_plays_out_as_on_glibc() {
  local expected
  expected=$("$BUILD/demo/skyraid" --unpaced | grep checksum)
  assert_contains "$(preloaded "$BUILD/demo/skyraid" --unpaced)" "$expected"
}

test_the_leak_is_found_and_nothing_else() {
  "$POOLHALL" leaks --json report.json -- "$BUILD/demo/skyraid" --unpaced
  assert_equal "$(jq -c '[.lost[] | any(.stack[]; .function == "format_kill_message")] | unique' report.json)" '[true]'
}

run_tests
