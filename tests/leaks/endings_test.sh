#!/usr/bin/env bash
# One report however a process ends, and nothing else that the program or its parent could notice.
. "$(dirname -- "${BASH_SOURCE[0]}")/planted.sh"

# ends_as_on_glibc WAY: under the command, and with the bare preload.
ends_as_on_glibc() {
  run "$PLANTED/endings" "$1"
  local expected="$status $stdout"
  hunt -- endings "$1"
  assert_equal "$status $stdout" "$expected"
  assert_lost 'lose_one 4242 1'
  assert_equal "$(grep -c '^poolhall: endings' <<<"$stderr")" 1

  run preloaded POOLHALL_LEAKS=1 POOLHALL_JSON=bare.%p.json "$PLANTED/endings" "$1"
  assert_equal "$status $stdout" "$expected"
  assert_equal "$(lost bare.*.json)" 'lose_one 4242 1'
}

for way in return exit _exit _Exit quick_exit exit_group thread two-threads main-first term int handler \
  one-shot suspended abort handled-abort segv overflow thread-overflow closed daemon no-descriptors \
  ignores-children vfork; do
  run_test "one_report_on_$way" ends_as_on_glibc "$way"
done

test_parent_and_child_each_report_their_own() {
  run "$POOLHALL" leaks --json %p.json -- "$PLANTED/forks"
  assert_status 0
  assert_equal "$(lost ./*.json | sort)" $'in_child 1002 1\nin_parent 1001 1'
}

test_a_daemon_names_the_parent_that_it_outlived() {
  # The pipe stays open until the daemon has made its report.
  preloaded POOLHALL_LEAKS=1 "$PLANTED/endings" orphan 2>&1 >expected | cat >report
  assert_contains "$(<report)" "$(<expected)"
}

test_the_program_sees_only_its_own_signal_actions() {
  hunt -- handlers
  assert_status 0
  assert_equal "$stdout" "$("$PLANTED/handlers")"
}

test_the_bare_preload_sets_the_exit_status_after_flushing() {
  for way in return ignores-children; do
    run preloaded POOLHALL_LEAKS=1 POOLHALL_ERROR_EXITCODE=23 "$PLANTED/endings" "$way"
    assert_status 23
    [[ $way != return ]] || assert_equal "$stdout" buffered
  done
  run preloaded POOLHALL_LEAKS=1 POOLHALL_ERROR_EXITCODE=23 "$PLANTED/reachable"
  assert_status 0
}

test_without_the_command_the_capture_is_kept() {
  mkdir -p a/b/c
  cp -- "$LIBRARY" a/b/c/library.so
  run env LD_PRELOAD=a/b/c/library.so POOLHALL_LEAKS=1 "$PLANTED/shapes"
  assert_contains "$stderr" "poolhall report $PWD/poolhall."
  assert_equal "$(stat -c %a poolhall.*.capture)" 600
  assert_contains "$("$POOLHALL" report poolhall.*.capture)" '1,940 bytes in 14 blocks'
}

test_a_process_reports_before_it_filters_its_system_calls() {
  hunt -- "$BUILD/tests/dropin/allocation_inside_seccomp_filter"
  ((status != SKIP_STATUS)) || skip "$stderr"
  assert_status 0
  assert_contains "$stderr" 'began to filter its system calls'
}

test_statistics_are_printed_once_at_every_exit() {
  for way in return _exit quick_exit vfork; do
    run "$POOLHALL" run --stats -- "$PLANTED/endings" "$way"
    assert_status 7
    assert_equal "$way $(grep -c 'the heap of endings' <<<"$stderr")" "$way 1"
  done
}

test_handlers_that_allocate_beside_a_fork_never_deadlock() {
  for mode in leaks frames check; do
    MODE=$mode hunt -- interrupted
    assert_status 0
    assert_equal "$(jq '.errors | length' report.json)" 0
  done
}

run_tests
