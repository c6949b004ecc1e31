#!/usr/bin/env bash
# What is called lost, to the byte, and under which stack.
. "$(dirname -- "${BASH_SOURCE[0]}")/planted.sh"

test_a_list_or_a_cycle_is_one_leak() {
  hunt -- shapes
  assert_lost 'lose_one 1000 1' 'lose_list 640 10' 'lose_cycle 300 3'
  assert_contains "$stderr" '1,940 bytes in 14 blocks, in 3 leaks'
  assert_contains "$stderr" '576 bytes in 9 blocks from the same stack'
  assert_matches "$(stack_of 300)" '^lose_cycle main '
}

test_an_object_takes_its_members_with_it() {
  hunt -- inlined
  assert_status 0
  assert_contains "$stderr" '4,157 bytes in 3 blocks, in 1 leak'
  for bytes in 56 4000 101; do assert_matches "$(stack_of "$bytes")" 'make_mesh.* load_model.* load_level.* main '; done
}

test_plugins_at_one_address_keep_their_names() {
  hunt -- plugin_host "$PLANTED/alpha.so" alpha_leak "$PLANTED/beta.so" beta_leak
  assert_lost 'alpha_leak 1001 1' 'beta_leak 2002 1'
  assert_matches "$(stack_of 2002)" '^beta_leak run_plugin main '
}

test_every_kind_of_root_counts() {
  hunt --reachable --full -- reachable
  assert_status 0
  assert_nothing_lost
  assert_contains "$stderr" keep_in_register
  assert_lacks "$stderr" 'could not be paused'
}

test_leftover_pointers_hide_nothing() {
  hunt -- hidden
  assert_lost 'lose_from_freed 12012 12' 'lose_after_an_end_pointer 1280 20' 'lose_in_file 1003 1' \
    'lose_on_stack 3012 3' 'lose_as_argument 1005 1'
}

# fibers_hide_nothing MODE [OPTION]...
fibers_hide_nothing() {
  MODE=$1 hunt "${@:2}" -- fibers
  assert_status 0
  assert_lost "lose $stdout"
}

for tool in leaks frames 'check --guard-pages='{sample,off,all}; do
  # shellcheck disable=SC2086 # a mode and its option
  run_test "waiting_fibers_hide_nothing under $tool" fibers_hide_nothing $tool
done

test_half_of_an_old_pointer_hides_nothing() {
  hunt -- halves
  ((status != SKIP_STATUS)) || skip 'no block spans a multiple of 4 GiB'
  assert_lost 'lose_across_4_gib 5000000 1'
}

test_pointers_to_unmapped_memory_hide_nothing() {
  for MODE in leaks check; do
    hunt -- unmapped
    assert_lost 'lose_small_ones 300000 100' 'lose_where_a_mapping_was 41943041 1' \
      'lose_where_a_block_was 41943042 1' 'lose_after_growth 83886083 1'
  done
}

test_the_first_stack_is_no_root_once_its_thread_has_ended() {
  hunt -- main_ends
  assert_lost 'main 1001 1'
}

test_frames_below_a_stack_in_a_local_array_are_roots() {
  for way in fiber handler; do
    hunt -- inner_stack "$way"
    assert_status 0
    assert_nothing_lost
  done
}

test_a_block_counts_under_the_call_that_last_sized_it() {
  hunt --stack-verify "$@" -- calls
  assert_status 0
  assert_lost 'by_calloc 77 1' 'by_memalign 101 1' 'by_aligned_alloc 102 1' 'by_valloc 103 1' \
    'by_reallocarray 104 1' 'by_realloc_of_null 105 1' 'by_realloc_in_place 106 1' \
    'by_realloc_to_large 300000007 1' 'by_realloc_to_small 108 1' 'by_malloc_of_nothing 0 1' \
    'by_posix_memalign 110 1' 'first_sized 111111 2' 'with_overrun 112 1' 'descend 113 1' 'on_fiber 114 1' \
    'in_handler 115 1'
  assert_matches "$stderr" ' 0 of [0-9]+ remembered stacks differed'
  assert_matches "$(stack_of 115)" '^in_handler .*raise main '
}

test_padding_changes_no_answer() {
  POOLHALL_FORGIVE=1 test_a_block_counts_under_the_call_that_last_sized_it --background on
}

test_the_depth_of_stacks_can_be_set() {
  hunt -- calls
  assert_equal "$(stack_of 113 | wc -w)" 64
  hunt --stack-depth 300 -- calls
  assert_matches "$(stack_of 113)" '^(descend ){201}main '
  hunt --stack-depth 5000 -- shapes
  assert_contains "$stderr" 'from 1 to 1024; using 1024'
}

test_random_graphs_agree_with_a_plain_search() {
  for seed in {1..20}; do
    hunt -- graph "$seed"
    assert_equal "seed $seed: $(jq -r '[.lost[] | .bytes, .blocks, .direct.blocks] | join(" ")' report.json)" \
      "seed $seed: $stdout"
  done
}

run_tests
