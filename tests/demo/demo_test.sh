#!/usr/bin/env bash
# The demo's game on poolhall.
. "$(dirname -- "${BASH_SOURCE[0]}")/../lib.sh"

test_the_game_plays_out_as_on_glibc() {
  local expected
  expected=$("$BUILD/demo/skyraid" --unpaced | grep checksum)
  assert_contains "$(preloaded "$BUILD/demo/skyraid" --unpaced)" "$expected"
}

run_tests
