#!/usr/bin/env bash
# What is particular to 32-bit games: misaligned stacks, scarce address space, and 64-bit launchers.
. "$(dirname -- "${BASH_SOURCE[0]}")/../leaks/planted.sh"

GAME=$BUILD/tests/ship/old_game

test_a_stack_aligned_to_four_bytes_is_enough() {
  preloaded "$GAME" play
  for mode in leaks check; do
    run "$POOLHALL" "$mode" --stack-verify --json report.json -- "$GAME" play
    assert_lost 'play 5005 5'
    assert_matches "$stderr" ' 0 of [0-9]+ remembered stacks differed'
    assert_contains "$(stack_of 1001)" 'play shifted main '
  done
}

# Any word may seem to point into the block of 300 MB, so nothing is asked of that one.
test_each_call_of_the_malloc_family_has_its_caller() {
  hunt --stack-verify -- calls
  assert_equal "$(lost report.json | grep -v ^by_realloc_to_large | cut -d' ' -f1 | xargs)" "by_aligned_alloc by_calloc \
by_malloc_of_nothing by_memalign by_posix_memalign by_realloc_in_place by_realloc_of_null by_realloc_to_small \
by_reallocarray by_valloc descend first_sized in_handler on_fiber with_overrun"
  assert_matches "$stderr" ' 0 of [0-9]+ remembered stacks differed'
}

test_snapshots_leave_a_sleeping_thread_asleep() {
  mkfifo input output
  "$POOLHALL" leaks -- "$GAME" wait <input >output &
  exec 5>input
  read -r game <output
  for _ in {1..5}; do "$POOLHALL" snapshot -o now.capture "$game"; done
  assert_contains "$("$POOLHALL" report now.capture)" 'old_game (pid'
  exec 5>&-
  wait $!
}

# assert_nearly ACTUAL REFERENCE: at most a twentieth less.
assert_nearly() {
  (($1 * 20 >= $2 * 19)) || fail "$1 MiB, where glibc has $2"
}

test_the_largest_free_range_is_nearly_glibcs() {
  assert_nearly "$(preloaded setarch -R "$GAME" map 2>/dev/null)" "$(setarch -R "$GAME" map)"
}

test_malloc_gives_nearly_all_the_address_space_at_each_size_in_turn() {
  local sizes=(65000 1000000 40000000 200000) ours glibcs
  mapfile -t ours < <(preloaded setarch -R "$GAME" fill "${sizes[@]}" 2>/dev/null)
  mapfile -t glibcs < <(setarch -R "$GAME" fill "${sizes[@]}")
  for index in "${!sizes[@]}"; do assert_nearly "${ours[index]}" "${glibcs[index]}"; done
}

run_tests
