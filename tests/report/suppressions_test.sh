#!/usr/bin/env bash
# Suppression files and --error-exitcode.

. "$(dirname -- "${BASH_SOURCE[0]}")/lib.sh"

# totals RULES: the lost bytes, suppressed bytes and errors under these rules, which printf expands.
totals() {
  printf '%b' "$1" >rules
  query '.totals | [.lost.bytes, .suppressed.bytes, .errors]' --suppressions rules "$STORED"
}

test_a_rule_covers_what_hangs_from_its_leak() {
  assert_equal "$(totals 'leak:game+0x1100')" '[948,4056,5]'
}

test_a_rule_for_held_blocks_leaves_their_leak() {
  assert_equal "$(totals 'leak:game+0x1200')" '[1004,4000,5]'
}

test_errors_have_rules_of_their_own() {
  assert_equal "$(totals 'leak:*')" '[0,5004,5]'
  assert_equal "$(totals 'underrun:libsound')" '[5004,0,2]'
  assert_equal "$(totals 'error:libsound')" '[5004,0,1]'
}

test_a_file_as_people_save_it_means_the_same() {
  local text
  for text in 'leak:card_dri\n' '\xef\xbb\xbfleak:card_dri\r\n\r\n' '# why\r\r\t LEAK : card_dri \r' \
    'leak:card_dri  # why' 'interceptor_via_lib:libsound\nleak:\xc2\xa0card_dri'; do
    assert_equal "$(totals "$text")" '[4704,300,5]'
  done
}

test_several_files_add_up() {
  echo leak:card_dri >one
  echo leak:game+0x1300 >two
  assert_equal "$(query .totals.suppressed.bytes --suppressions one --suppressions two "$STORED")" 940
}

test_a_mistake_is_named_with_its_line() {
  local text
  for text in 'leek:foo|not "leek:foo"' 'foo|expected leak:PATTERN' 'leak:|has no pattern' '{|valgrind'; do
    printf '# fine\n%s\n' "${text%|*}" >rules
    run "$POOLHALL" report --suppressions rules "$STORED"
    assert_status 2
    assert_contains "$stderr" rules:2:
    assert_contains "$stderr" "${text#*|}"
  done
}

test_generated_rules_turn_a_failure_into_a_pass() {
  run "$POOLHALL" report --error-exitcode 23 --gen-suppressions "$STORED"
  assert_status 23
  sed -n '/^# /,$p' <<<"$stdout" >rules
  run "$POOLHALL" report --error-exitcode 23 --suppressions rules "$STORED"
  assert_status 0
  assert_matches "$stdout" 'suppressed +5,004 bytes in 17 blocks and 5 errors'
}

run_tests
