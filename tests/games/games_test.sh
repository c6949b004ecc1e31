#!/usr/bin/env bash
# Unmodified games reach the same state on poolhall as on glibc. GAMES="NAME ..." picks the workloads, and
# GAMES=all runs all seven.
. "$(dirname -- "${BASH_SOURCE[0]}")/../lib.sh"

games=${GAMES:-godot openttd}
[[ $games != all ]] || games='doom godot godot-window love minetest openttd wesnoth'

digests_match() {
  local workload=$ROOT/tests/games/$1 expected
  [[ -f $workload ]] || fail "there is no workload named $1"
  [[ ${WORKLOAD_NETNS:-} ]] || unshare -n true || unshare -Un true ||
    skip "games run without a network, and this system allows no network namespace"
  expected=$("$workload")
  assert_matches "$expected" '^digest [0-9a-f]{16}$'
  run "$workload" env LD_PRELOAD="$LIBRARY" POOLHALL_STATS=1
  assert_status 0
  assert_equal "$stdout" "$expected"
  # The table shows that the game's malloc was ours.
  assert_contains "$stderr" capacity
}

for game in $games; do
  run_test "${game}_has_the_digest_it_has_on_glibc" digests_match "$game"
done
run_tests
