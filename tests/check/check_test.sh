#!/usr/bin/env bash
# `poolhall check` names each misuse with its stacks, and nothing else. SEEDS="N ..." plants other ones.
. "$(dirname -- "${BASH_SOURCE[0]}")/../lib.sh"

programs=$BUILD/tests/check

# check [OPTION]... -- PROGRAM [ARGUMENT]...
check() {
  run "$POOLHALL" check --json report.json "$@"
}

# scene NAME [OPTION]...
scene() {
  check "${@:2}" -- "$programs/scenes" "$1"
}

# assert_errors JQ_FILTER EXPECTED: the filter gives an array for each error, and they are joined by "; ".
assert_errors() {
  assert_equal "$(jq -r "[.errors[] | $1 | map(. // \"-\" | tostring) | join(\" \")] | join(\"; \")" report.json)" "$2"
}

# planted NAME EXPECTED [OPTION]...
planted() {
  check "${@:3}" -- "$programs/misuse" "$1"
  assert_status 0
  assert_errors '[.kind, .bytes, .offset, .stack[0].function, .allocated[0].function, .freed[0].function]' "$2"
}

test_six_planted_misuses_are_named_with_their_stacks() {
  planted double 'double-free 32 0 second_free make_block first_free'
  planted late 'double-free 32 0 second_free make_block first_free'
  planted over 'overrun 13 13 first_free make_block -'
  planted over32 'overrun 32 32 write_past make_block -'
  planted uaf 'use-after-free 64 40 write_stale make_block first_free'
  planted read 'use-after-free 64 40 read_stale make_block first_free'
  assert_contains "$stderr" 'read from offset 40 of a block of 64 bytes after freeing it'
}

test_all_but_the_read_are_found_without_guard_pages() {
  planted late 'double-free 32 0 second_free make_block first_free' --guard-pages=off
  planted over32 'overrun 32 32 first_free make_block -' --guard-pages=off
  planted uaf 'use-after-free 64 40 - make_block first_free' --guard-pages=off
  assert_errors '[.found, .noticed]' '78 exit'
  planted read '' --guard-pages=off
}

test_a_range_guards_only_its_sizes() {
  local range
  for range in 64 ' 33 - 1KiB' -64 64- ALL; do
    planted read 'use-after-free 64 40 read_stale make_block first_free' --guard-pages="$range"
  done
  for range in 65- 1-63; do planted read '' --guard-pages="$range"; done
  for range in - 9-1 some 1-2-3; do
    check --guard-pages="$range" -- true
    assert_status 2
    assert_contains "$stderr" expected
  done
}

# plants_are_caught SEED WHAT [OPTION]...
plants_are_caught() {
  check --output /dev/null "${@:3}" -- "$programs/plant" "$1" 300 "$2"
  assert_status 0
  (($(wc -l <<<"$stdout") > 250))
  diff <(sort <<<"$stdout") <(jq -r '.errors[] | range(.count) as $_ | "\(.kind) \(.bytes // 0) \(.offset // 0)"' report.json | sort)
}

for seed in ${SEEDS:-1 2}; do
  run_test "random_plants_${seed}_by_default" plants_are_caught "$seed" always
  run_test "random_plants_${seed}_without_guard_pages" plants_are_caught "$seed" always --guard-pages=off
  for side in end start; do
    run_test "random_plants_${seed}_guarded_at_the_$side" plants_are_caught "$seed" $side --guard-pages=all --guard-side=$side
  done
done

test_the_variable_alone_turns_it_on() {
  run preloaded POOLHALL_CHECK=1 "$programs/misuse" double
  assert_status 0
  assert_contains "$stderr" 'double-free in second_free'
}

test_a_new_stack_is_sampled_after_a_busy_start() {
  scene late-stale-read
  assert_status 0
  assert_errors '[.kind, .noticed]' 'use-after-free read'
}

test_the_games_handler_gets_only_its_own_faults() {
  scene own-handler
  assert_status 0
  assert_errors '[.kind]' use-after-free
}

test_a_one_shot_handler_is_used_up_by_its_own_fault() {
  ulimit -c 0
  scene one-shot-handler
  assert_status 139
  assert_equal "$stdout" 'handled 1'
  assert_errors '[.kind]' use-after-free
}

test_double_free_across_threads() {
  scene across-threads --guard-pages=off
  assert_errors '[.kind, .freed[1].function]' 'double-free free_on_thread'
}

test_a_block_that_is_freed_while_another_thread_sweeps_it_is_no_error() {
  scene freed-during-sweep --guard-pages=1000-1000
  assert_status 0
  assert_errors '[.kind]' ''
}

test_double_free_after_the_quarantine() {
  scene long-after --guard-pages=off
  assert_status 0
  assert_errors '[.kind, .freed[0].function, .allocated[0].function, .count]' \
    'double-free first_free make_block 1; double-free first_free make_block 1'
}

test_repeats_are_folded() {
  scene repeats
  assert_errors '[.kind, .count, .found]' 'overrun 1000 00'
}

test_a_sweep_finds_damage_while_the_game_runs() {
  ulimit -c 0
  scene never-freed --abort
  assert_status 134
  assert_errors '[.kind, .noticed]' 'overrun sweep'
}

test_a_long_overrun_is_blamed_on_its_block_alone() {
  scene through-neighbours --guard-pages=off
  assert_status 0
  assert_errors '[.kind, .bytes, .offset, .allocated[0].function]' 'overrun 40 40 make_block'
}

test_new_and_freed_blocks_have_patterns() {
  scene patterns --guard-pages=off
  assert_status 0
  assert_errors '[.kind]' ''
}

test_leaks_are_exact_at_every_size_and_alignment() {
  local guards
  for guards in off all; do
    scene leaks --guard-pages=$guards
    assert_equal "$(jq -c '[([.lost[].bytes] | add), ([.lost[].blocks] | add), .errors]' report.json)" '[6666240,48,[]]'
  done
}

test_an_aligned_pointer_into_a_block_is_no_block() {
  local guards
  for guards in off all; do
    scene aligned-interiors --guard-pages=$guards
    assert_equal "$(jq -c '[([.errors[].kind] | unique), ([.errors[].count] | add)]' report.json)" '[["interior-free"],10]'
  done
}

test_a_child_does_not_repeat_its_parents_errors() {
  run "$POOLHALL" check --json 'report.%p.json' -- "$programs/scenes" forks
  assert_equal "$(jq -cs 'map(.errors | length) | sort' report.*.json)" '[0,1]'
}

test_guards_stop_short_of_the_mapping_limit() {
  (($(</proc/sys/vm/max_map_count) < 100000)) || skip 'the limit on mappings is out of reach'
  scene many-blocks --guard-pages=all
  assert_status 0
  assert_contains "$stderr" 'got no guard page'
}

test_abort_stops_at_the_first_error() {
  local name
  ulimit -c 0
  for name in double over read; do
    check --abort -- "$programs/misuse" $name
    assert_status 134
    assert_contains "$stderr" 'stopping, as --abort asks'
    assert_errors '[.allocated[0].function]' make_block
  done
}

test_suppressions_and_the_exit_code_apply() {
  check --error-exitcode 7 -- "$programs/misuse" double
  assert_status 7
  echo 'double-free:second_free' >rules
  check --error-exitcode 7 --suppressions rules -- "$programs/misuse" double
  assert_status 0
}

test_abort_passes_over_suppressed_errors_unseen_by_the_game() {
  ulimit -c 0
  printf '%s\n' double-free:second_free use-after-free:stale_read >some
  scene three-errors --abort --suppressions some
  assert_status 134
  assert_contains "$stderr" 'overrun at'
  assert_errors '[.kind]' overrun
  echo overrun:make_block >rest
  scene three-errors --abort --suppressions some --suppressions rest --error-exitcode 7
  assert_status 0
  run preloaded POOLHALL_CHECK=1 POOLHALL_ABORT=1 POOLHALL_SUPPRESSIONS=some:rest "$programs/scenes" three-errors
  assert_status 0
}

test_abort_stops_if_the_suppressions_cannot_be_read() {
  ulimit -c 0
  run preloaded TMPDIR=. POOLHALL_CHECK=1 POOLHALL_ABORT=1 POOLHALL_SUPPRESSIONS=missing "$programs/misuse" double
  assert_status 134
  assert_contains "$stderr" 'could not apply the suppressions'
}

run_tests
