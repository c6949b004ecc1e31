#!/usr/bin/env bash
# The heap's options and its fast paths, in the built library.
. "$(dirname -- "${BASH_SOURCE[0]}")/../lib.sh"

# instructions_of FUNCTION: from its start to its first return, which is the fast path.
instructions_of() {
  local address
  address=$(nm -D --defined-only "$LIBRARY" | awk -v name="$1" '$3 == name { print $1 }')
  objdump -d --no-show-raw-insn --start-address="0x$address" --stop-address=$((0x$address + 200)) "$LIBRARY" |
    awk '/^ *[0-9a-f]+:/ && !done { print; done = /\tret/ }'
}

test_fast_paths_are_short_and_take_no_lock() {
  [[ $(uname -m) == x86_64 ]] || skip "the counts are for x86-64"
  readelf -p .comment "$LIBRARY" | grep -q clang && skip "the counts are for gcc"
  (($(instructions_of malloc | wc -l) <= 13)) || fail "$(instructions_of malloc)"
  (($(instructions_of free | wc -l) <= 19)) || fail "$(instructions_of free)"
  ! { instructions_of malloc && instructions_of free; } | grep -Ew 'lock|xchg|call|syscall' || fail "not plain"
}

test_stats_count_each_class() {
  # shellcheck disable=SC2016 # Perl's variables
  run preloaded POOLHALL_STATS=1 perl -e '$kept[$_] = "x" x 3000 for 1 .. 5000'
  assert_status 0
  assert_matches "$stderr" 'size +capacity +in use +free +peak'
  assert_matches "$stderr" $'\n'' +3072 +[0-9]+ +[0-9]+ +[0-9]+ +50[0-9][0-9]'$'\n'
}

test_stats_appear_after_the_program_closed_standard_error() {
  run preloaded POOLHALL_STATS=1 ls /
  assert_contains "$stderr" "the heap of ls"
}

test_a_mistyped_variable_is_named() {
  run preloaded POOLHALL_BUGDET=1G POOLHALL_PREWARM=lots true
  assert_status 0
  assert_contains "$stderr" "POOLHALL_BUGDET=1G: no such option"
  assert_contains "$stderr" "POOLHALL_PREWARM=lots: expected a size"
}

test_a_spent_budget_gives_null_and_one_message() {
  run preloaded POOLHALL_BUDGET=64MiB python3 -c '
for attempt in range(3):
    try: bytearray(100 << 20)
    except MemoryError: print("refused")
print(len(bytearray(30 << 20)))'
  assert_equal "$stdout" $'refused\nrefused\nrefused\n31457280'
  assert_equal "$(grep -c 'budget of 65536 KiB' <<<"$stderr")" 1
}

# background_threads MODE THREADS: how many of ours a program has, after starting THREADS of its own.
background_threads() {
  preloaded POOLHALL_BACKGROUND="$1" python3 -c "
import os, threading, time
for _ in range($2): threading.Thread(target=time.sleep, args=[100], daemon=True).start()
print(len(os.listdir('/proc/self/task')) - 1 - $2)"
}

test_the_background_thread_follows_the_option() {
  assert_equal "$(background_threads auto 0)" 0
  assert_equal "$(background_threads auto 3)" 1
  assert_equal "$(background_threads on 0)" 1
  assert_equal "$(background_threads off 3)" 0
}

run_tests
