#!/usr/bin/env bash
# poolhall on a Mac: the heap beside libmalloc, the engine's examples, leak reports and refusals.
. "$(dirname -- "${BASH_SOURCE[0]}")/../leaks/planted.sh"

PLANTED=$BUILD/tests/macos

succeeds() {
  run "$@"
  assert_status 0
}

for name in $("$PLANTED/heap"); do
  run_test "$name" succeeds "$POOLHALL" run -- "$PLANTED/heap" "$name"
  run_test "${name}_when_forgiven" succeeds "$POOLHALL" run --forgive -- "$PLANTED/heap" "$name"
  run_test "${name}_when_tracked" succeeds "$POOLHALL" leaks -- "$PLANTED/heap" "$name"
done

ends_as_without_poolhall() {
  run "$PLANTED/ends" "$1"
  local expected="$status $stdout"
  hunt -- ends "$1"
  assert_equal "$status $stdout" "$expected"
  assert_lost 'lose_one 4242 1'
}

for way in return exit _exit term crash; do
  run_test "one_report_on_$way" ends_as_without_poolhall "$way"
done

test_the_engines_examples_run() {
  succeeds "$PLANTED/missiles"
  succeeds "$PLANTED/frame_loop"
}

test_malloc_and_the_engine_work_together() {
  for scene in free_and_realloc tags budgets jobs; do
    succeeds "$PLANTED/scenes" "$scene" on-their-own-pages
    hunt -- scenes "$scene"
    assert_status 0
  done
  hunt -- scenes checkpoint
  assert_contains "$stderr" '4 in all'
  hunt -- scenes leaks
  assert_contains "$stderr" 'in pool "bullets"'
}

test_the_options_of_the_heap_apply() {
  succeeds "$POOLHALL" run --stats --background on --prewarm 8M -- "$PLANTED/heap" fork_is_safe_among_threads
  assert_contains "$stderr" 'the heap of'
  POOLHALL_CHECK=1 succeeds "$POOLHALL" run -- "$PLANTED/shapes"
  assert_contains "$stderr" 'ignoring POOLHALL_CHECK: that tool exists on Linux only'
}

test_leaks_are_exact_and_stacks_agree_with_libunwind() {
  hunt --stack-verify -- shapes
  assert_lost 'lose_one 1000 1' 'lose_list 640 10' 'lose_cycle 300 3'
  assert_matches "$(stack_of 300)" '^lose_cycle main '
  assert_matches "$stderr" ' 0 of [0-9]+ remembered stacks differed'
}

test_code_without_frame_pointers_has_whole_stacks() {
  [[ $(uname -m) == x86_64 ]] || skip 'Arm requires frame pointers'
  hunt -- shapes-frameless
  assert_matches "$(stack_of 300)" '^lose_cycle main '
}

test_a_random_graph_agrees_with_a_plain_search() {
  hunt -- graph 1
  assert_equal "$(jq -r '[.lost[] | .bytes, .blocks, .direct.blocks] | join(" ")' report.json)" "$stdout"
}

test_the_library_reports_without_the_command() {
  run env DYLD_INSERT_LIBRARIES="$BUILD/libpoolhall.dylib" POOLHALL_LEAKS=1 "$PLANTED/shapes"
  assert_contains "$stderr" '1,940 bytes in 14 blocks, in 3 leaks'
}

test_a_protected_program_is_named() {
  [[ $(csrutil status) == *'status: enabled'* ]] || skip 'System Integrity Protection is off'
  succeeds "$POOLHALL" run -- /bin/echo
  assert_contains "$stderr" 'System Integrity Protection'
}

test_the_hardened_runtime_is_named_and_the_advice_works() {
  cp "$PLANTED/heap" game
  codesign --force --options runtime --sign - game
  succeeds "$POOLHALL" run -- ./game
  assert_contains "$stderr" 'has the hardened runtime'
  codesign --force --deep --sign - game
  succeeds "$POOLHALL" run -- ./game every_call_reaches_poolhall
}

run_tests
