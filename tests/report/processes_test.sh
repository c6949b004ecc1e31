#!/usr/bin/env bash
# Which process gets which report, and where it goes: under `poolhall leaks` and with the bare preload.

. "$(dirname -- "${BASH_SOURCE[0]}")/lib.sh"

export ACTOR=$BUILD/tests/report/actor

# The two ways to track a command. Options are in the environment, so that one test serves both.
command_way() {
  "$POOLHALL" leaks -- "$@"
}
preload_way() {
  preloaded POOLHALL_LEAKS=1 "$@"
}

lost_in() {
  jq -c '[.lost[].bytes]' "$@" | sort | paste -sd ' '
}

await() {
  "$ACTOR" await "$1"
}

both_the_report_names_the_leak_and_the_status_passes() {
  POOLHALL_JSON=r.json run "$way" "$ACTOR" lose 4242 chdir / exit 7
  assert_status 7
  assert_contains "$stderr" '4,242 bytes in 1 block lost from lose at actor.c:'
  assert_equal "$stdout" ''
  assert_equal "$(lost_in r.json)" '[4242]'
}

both_a_kept_capture_is_private_and_gives_the_same_report() {
  echo old >c
  chmod 644 c
  POOLHALL_CAPTURE=c POOLHALL_OUTPUT=text run "$way" "$ACTOR" lose 100
  assert_equal "$stderr" ''
  assert_equal "$(stat -c %a c)" 600
  assert_equal "$("$POOLHALL" report c)" "$(<text)"
}

both_a_child_does_not_overwrite_its_parent() {
  POOLHALL_JSON=r.json run "$way" "$ACTOR" fork lose 100
  assert_equal "$(lost_in r.json) $(lost_in r.*.json)" '[100] [77]'
  POOLHALL_JSON=each-%p run "$way" "$ACTOR" fork lose 100
  assert_equal "$(lost_in each-*)" '[100] [77]'
}

both_a_launchers_shells_stay_out_of_the_way() {
  cat >launcher <<'END'
cd "$(dirname "$0")" && uname | sed s/a/b/ | sort >/dev/null
"$ACTOR" lose 100
true
END
  POOLHALL_JSON=r.json run "$way" bash ./launcher
  assert_equal "$(grep -c '^poolhall: .* (pid' <<<"$stderr")" 1
  assert_equal "$(echo r*) $(lost_in r.json)" 'r.json [100]'
}

both_two_games_of_one_script_keep_their_reports() {
  # shellcheck disable=SC2016
  POOLHALL_JSON=r.json run "$way" sh -c '"$ACTOR" lose 100; "$ACTOR" lose 200; true'
  assert_equal "$(lost_in r.json r.*.json)" '[100] [200]'
}

both_a_small_tool_on_its_own_is_reported() {
  run "$way" uname
  assert_contains "$stderr" 'poolhall: uname (pid'
}

both_text_goes_to_the_first_stderr_and_not_into_the_games_file() {
  run "$way" "$ACTOR" lose 100 stderr save
  assert_contains "$stderr" '100 bytes in 1 block lost'
  assert_contains "$("$way" "$ACTOR" lose 100 stderr save 2>&1)" '100 bytes in 1 block lost'
  assert_equal "$(<save)" ''
}

both_error_exitcode_applies_to_what_is_not_suppressed() {
  export POOLHALL_ERROR_EXITCODE=23
  run "$way" "$ACTOR" lose 100
  assert_status 23
  run "$way" "$ACTOR" exit 0
  assert_status 0
  echo 'leak:^lose$' >rules
  POOLHALL_SUPPRESSIONS=rules run "$way" "$ACTOR" lose 100 chdir /
  assert_status 0
}

both_a_capture_follows_no_link_and_is_not_lost() {
  echo precious >victim
  ln -s victim link
  TMPDIR=$PWD POOLHALL_CAPTURE=link run "$way" "$ACTOR" lose 100
  assert_contains "$stderr" 'symbolic link'
  assert_equal "$(<victim)" precious
  # The command refuses before the game starts.
  [[ $way == command_way ]] || assert_equal "$(query .totals.lost.bytes poolhall-*.capture)" 100
}

both_another_users_file_is_left_alone() {
  ((EUID == 0)) || skip "only root can make another user's file"
  echo precious | tee theirs >ours
  ln -s ours their-link
  chown -h 65534 theirs their-link
  TMPDIR=$PWD POOLHALL_CAPTURE=theirs POOLHALL_JSON=their-link run "$way" "$ACTOR"
  assert_contains "$stderr" 'another user'
  assert_equal "$(<theirs) $(<ours)" 'precious precious'
}

test_a_game_that_changes_its_user_is_reported() {
  ((EUID == 0)) || skip 'only root can change its user'
  run "$POOLHALL" leaks --json r.json -- "$ACTOR" lose 100 setuid 65534
  assert_equal "$(lost_in r.json)" '[100]'
}

test_a_signal_reaches_the_game_and_ends_the_command() {
  "$POOLHALL" leaks --json r.json -- "$ACTOR" lose 100 touch ready pause &
  await ready
  kill -TERM $!
  run wait $!
  assert_status 143
  assert_equal "$(jq -c '[.process.ending, .totals.lost.bytes]' r.json)" '["signal",100]'
}

test_a_child_is_reported_while_the_game_runs() {
  # shellcheck disable=SC2016
  run "$POOLHALL" leaks --json r.%p -- sh -c '"$ACTOR" lose 100 & wait; exec "$ACTOR" await "r.$!"'
  assert_status 0
}

test_a_process_that_outlives_the_command_reports_itself() {
  mkdir elsewhere
  # shellcheck disable=SC2016
  "$POOLHALL" leaks --json r.%p -- sh -c 'cd elsewhere; "$ACTOR" lose 100 await go & echo $! >pid'
  touch elsewhere/go
  timeout 20 tail -s 0.02 --pid "$(<elsewhere/pid)" -f /dev/null || true
  assert_equal "$(lost_in "r.$(<elsewhere/pid)")" '[100]'
}

test_mistakes_show_before_the_game_starts() {
  local option
  for option in --json=missing/r.json --suppressions=missing --debug-dir=missing --error-exitcode=256; do
    run "$POOLHALL" leaks "$option" -- "$ACTOR" touch started
    assert_status 2
  done
  [[ ! -e started ]]
}

test_no_report_is_no_pass() {
  echo 'int main(void) { return 0; }' | cc -static -x c - -o static
  run "$POOLHALL" leaks --error-exitcode 23 -- ./static
  assert_status 23
  assert_contains "$stderr" 'left no report'
}

test_a_launchers_game_with_its_own_malloc_is_no_pass() {
  echo 'void *malloc(unsigned long size) { return 0; } int main(void) { return 0; }' | cc -rdynamic -x c - -o own
  run "$POOLHALL" leaks --error-exitcode 23 -- sh -c './own; ./own; exec ./own'
  assert_status 23
  assert_equal "$(grep -c '^poolhall: own (pid' <<<"$stderr")" 1
  assert_contains "$stderr" 'no allocation reached poolhall'
  assert_matches "$stderr" 'left out 2 processes .*/own brings its own malloc'
  # shellcheck disable=SC2016
  run "$POOLHALL" leaks --error-exitcode 23 -- sh -c './own; "$ACTOR" exit 0; true'
  assert_status 0
}

test_nothing_is_left_in_the_temporary_folder() {
  mkdir temporary
  TMPDIR=temporary "$POOLHALL" leaks --output text -- "$ACTOR" chdir / fork
  assert_contains "$(<text)" 'poolhall: actor'
  assert_equal "$(ls -A temporary)" ''
}

for way in command_way preload_way; do
  for each in $(compgen -A function both_); do
    run_test "${each#both_}_${way}" "$each"
  done
done
run_tests
