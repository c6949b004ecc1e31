#!/usr/bin/env bash
# Captures of a process that goes on running.
. "$(dirname -- "${BASH_SOURCE[0]}")/planted.sh"

# Sets $server to its id. It ends with its input, and so with the test at the latest.
start_server() {
  mkfifo requests answers
  "$POOLHALL" leaks --json report.json -- "$PLANTED/server" <requests >answers 2>log &
  exec 5>requests 6<answers
  read -r server <&6
}

grow_server() {
  echo >&5
  read -r <&6
}

stop_server() {
  exec 5>&-
  wait $!
}

test_two_snapshots_show_what_grew() {
  start_server
  grow_server
  assert_equal "$("$POOLHALL" snapshot "$server")" "poolhall.$server.1.capture"
  grow_server
  grow_server
  # The id of the command that started it serves too.
  assert_equal "$("$POOLHALL" snapshot $!)" "poolhall.$server.2.capture"
  stop_server
  assert_equal "$(stat -c %a ./*.1.capture)" 600
  "$POOLHALL" diff --json diff.json ./*.1.capture ./*.2.capture
  assert_equal "$(jq -r '.growing[] | select(.stack[0].function == "remember") | "\(.bytes) \(.blocks)"' diff.json)" \
    '819200 200'
  run "$POOLHALL" diff -o diff.txt ./*.2.capture ./*.1.capture
  assert_contains "$stderr" 'so this shows what shrank'
  assert_contains "$(<diff.txt)" grew
}

test_busy_threads_lose_nothing_and_sleepers_sleep_on() {
  start_server
  for _ in {1..20}; do
    "$POOLHALL" snapshot -o now.capture "$server"
    run "$POOLHALL" report --error-exitcode 1 now.capture
    assert_status 0
    assert_lacks "$stdout" note
  done
  stop_server
  assert_nothing_lost
}

test_timeouts_come_however_often_snapshots_are_taken() {
  start_server
  echo wait >&5
  local taken=0
  until read -r -t 0 <&6; do
    ((++taken < 1000)) || fail 'the timeouts never came'
    "$POOLHALL" snapshot -o now.capture "$server"
  done
  stop_server
}

test_a_process_that_is_not_tracked_is_left_alone() {
  run "$POOLHALL" snapshot "$BASHPID"
  assert_status 1
  assert_contains "$stderr" 'not being tracked'
  run "$POOLHALL" snapshot game
  assert_status 2
}

test_another_user_is_refused() {
  ((EUID == 0)) || skip 'only root can be two users'
  start_server
  run setpriv --reuid 65534 --regid 65534 --clear-groups /proc/self/fd/7 snapshot "$server" 7<"$POOLHALL"
  stop_server
  assert_status 1
  assert_contains "$stderr" "another user's"
}

run_tests
