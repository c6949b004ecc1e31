#!/usr/bin/env bash
# The runner never counts a broken suite as passing, and the installer touches only what is missing.
# shellcheck disable=SC2016 # the quoted texts are scripts
. "$(dirname -- "${BASH_SOURCE[0]}")/../lib.sh"
unset VERBOSE

# expect_tally LAST_LINE SCRIPT: runs the script, after tests/lib.sh, as the only suite.
expect_tally() {
  printf '. %q\n%s\n' "$ROOT/tests/lib.sh" "$2" >one_test.sh
  run env -u CASES TMPDIR="$PWD" "$ROOT/tests/run" one_test.sh
  assert_equal "${stdout##*$'\n'}" "$1"
  if [[ $1 == *' 0 failed'* ]]; then assert_status 0; else assert_status 1; fi
}

test_passes_and_skips_are_counted() {
  expect_tally '1 passed, 0 failed, 1 skipped' 'test_a() { true; }; test_b() { skip why; }; run_tests'
}

test_any_failing_command_fails_its_test() {
  expect_tally '1 passed, 1 failed' 'test_a() { false; true; }; test_b() { true; }; run_tests'
}

test_every_assertion_can_fail() {
  expect_tally '0 passed, 5 failed' '
    test_a() { assert_equal ab "a*"; }
    test_b() { assert_contains abc "a*c"; }
    test_c() { assert_lacks abc b; }
    test_d() { assert_matches abc ^b; }
    test_e() { run false; assert_status 0; }
    run_tests'
}

test_a_crashed_suite_fails() {
  expect_tally '1 passed, 1 failed' 'test_a() { true; }; run_tests; kill -SEGV $$'
  assert_contains "$stdout" SIGSEGV
}

test_a_hung_suite_fails() {
  SUITE_TIME_LIMIT=1 expect_tally '0 passed, 1 failed' 'sleep 60'
  assert_contains "$stdout" hung
}

test_an_empty_suite_fails() {
  expect_tally '0 passed, 1 failed' run_tests
}

test_a_suite_that_stops_early_fails() {
  expect_tally '1 passed, 1 failed' 'run_test first true; exit 0'
}

test_choosing_no_suite_fails() {
  run "$ROOT/tests/run"
  assert_status 1
}

test_parallel_suites_are_all_counted() {
  for i in {1..40}; do echo 'echo 1..1; echo ok 1' >"${i}_test.sh"; done
  run env JOBS=8 "$ROOT/tests/run" ./*_test.sh
  assert_equal "${stdout##*$'\n'}" '40 passed, 0 failed'
}

# install_with_stand_ins GROUP...: one package is installed, one was removed, and apt only records its calls.
install_with_stand_ins() {
  mkdir bin
  cp "$ROOT/scripts/install-packages" .
  printf '%s\n' 'done present' 'more present removed' 'more absent' 'other unwanted' >packages.txt
  printf '#!/bin/sh\n%s\n' 'echo installed present amd64; echo config-files removed amd64' >bin/dpkg-query
  printf '#!/bin/sh\n%s\n' 'echo "$*" >>calls' >bin/apt-get
  printf '#!/bin/sh\n%s\n' 'exec "$@"' >bin/sudo
  chmod +x bin/*
  run env PATH="$PWD/bin:$PATH" ./install-packages "$@"
}

test_apt_is_not_called_when_nothing_is_missing() {
  install_with_stand_ins 'done'
  assert_status 0
  [[ ! -e calls ]] || fail "apt was called: $(<calls)"
}

test_missing_packages_are_named_and_installed() {
  install_with_stand_ins 'done' more
  assert_equal "$stdout" 'Installing Debian packages: absent removed'
  assert_matches "$(<calls)" 'install -y --no-install-recommends absent removed$'
}

test_an_unknown_package_group_is_named() {
  install_with_stand_ins tests
  assert_status 1
  assert_contains "$stderr" "no group 'tests'"
}

run_tests
