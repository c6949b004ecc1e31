#!/usr/bin/env bash
# The stored capture in every format, comparisons, and the files that reports go to.

. "$(dirname -- "${BASH_SOURCE[0]}")/lib.sh"

test_json_counts_each_lost_block_once_under_its_own_stack() {
  assert_equal "$(query '[.lost[] | [.bytes, .blocks]]' "$STORED")" '[[4000,2],[640,10],[300,3],[56,1],[8,1]]'
  assert_equal "$(query '.lost[3].holds' "$STORED")" '[{"bytes":4000,"blocks":2,"site":20}]'
  assert_equal "$(query '.totals.reachable.bytes' "$STORED")" $(((5 << 30) + 1000))
  assert_equal "$(query '.lost[1].stack[1]' "$STORED")" \
    '{"function":null,"file":null,"line":null,"module":null,"offset":139716164218880,"inlined":false}'
  assert_equal "$(query '.process.command' "$STORED")" '["./game","--level","","one two"]'
}

test_json_gives_errors_in_order_of_time() {
  assert_equal "$(query '[.errors[] | [.kind, .count, .offset, .found, (.allocated, .freed | length)]]' "$STORED")" \
    '[["double-free",1,0,null,2,3],["underrun",3,-2,"7800",2,0],["wrong-size",1,0,null,0,0]]'
}

test_text_shows_a_leak_with_what_hangs_from_it() {
  run "$POOLHALL" report "$STORED"
  assert_status 0
  assert_contains "$stdout" '#1  4,056 bytes in 3 blocks lost from game+0x1100'
  assert_contains "$stdout" '4,000 bytes in 2 blocks from game+0x1200'
  assert_contains "$stdout" '576 bytes in 9 blocks from the same stack'
  assert_contains "$stdout" 'the stack is cut here'
  assert_contains "$stdout" 'game (pid 4242, forked from 4241) was ended by SIGTERM after 3.0 s'
  assert_contains "$stdout" 'One thread could not be paused.'
}

test_text_tells_the_story_of_an_error() {
  run "$POOLHALL" report "$STORED"
  assert_contains "$stdout" 'free was given a block of 32 bytes that was already freed.'
  assert_contains "$stdout" $'Freed on thread 4243 "loader":\n      libsound.so+0x500\n    > game+0x1200'
  assert_contains "$stdout" 'wrote to offset -2 of a block of 13 bytes in pool'
  assert_contains "$stdout" 'Found there: 78 00.'
}

test_drivers_and_system_libraries_get_one_line_unless_full() {
  run "$POOLHALL" report "$STORED"
  assert_contains "$stdout" '300 bytes  inside card_dri.so'
  assert_contains "$stdout" '8 bytes  inside libsound.so'
  assert_lacks "$stdout" card_dri.so+0x9000
  run "$POOLHALL" report --full "$STORED"
  assert_contains "$stdout" card_dri.so+0x9000
}

test_the_programs_text_stays_text() {
  run "$POOLHALL" report "$STORED"
  assert_contains "$stdout" '"bul\lets"\x1b[2J\xff</script>'
  assert_lacks "$stdout" $'\e'
  assert_equal "$(query '.lost[1].tag' "$STORED")" $'"bul\\lets"\e[2J\uFFFD</script>'
}

test_a_terminal_gets_colour() {
  assert_contains "$(TERM=xterm NO_COLOR='' script -qc "'$POOLHALL' report '$STORED'" /dev/null)" $'\e[1;31m'
  assert_lacks "$(TERM=xterm NO_COLOR=1 script -qc "'$POOLHALL' report '$STORED'" /dev/null)" $'\e[1;31m'
}

test_the_summary_of_many_leaks_fits_a_screen() {
  seq 20000 | awk '{ print $1, $1 }' | "$FORGE" leaks /nowhere/game 01 >many.capture
  run "$POOLHALL" report many.capture
  assert_contains "$stdout" '#1  20,000 bytes in 1 block lost'
  assert_contains "$stdout" 'in 19,993 more leaks'
  (($(sed -n '/^poolhall:/,$p' <<<"$stdout" | wc -l) <= 24))
  assert_equal "$(query '.lost | length' many.capture)" 20000
}

test_folded_stacks_start_at_the_outermost_frame() {
  run "$POOLHALL" report --format folded "$STORED"
  assert_equal "${stdout%%$'\n'*}" 'game+0x1900;game+0x1200;libsound.so+0x500 4000'
  run "$POOLHALL" report --format folded --reachable "$STORED"
  assert_contains "$stdout" '[reachable];game+0x1900;game+0x1600 5368709120'
}

test_pprof_holds_each_site_with_its_four_values() {
  "$POOLHALL" report --format pprof --output profile "$STORED"
  local hex
  hex=$(od -An -v -tx1 profile | tr -d ' \n')
  # The empty string comes first. Then a sample of three locations: 2 blocks and 4,000 bytes, lost and in use.
  assert_matches "$hex" '^3200'
  assert_contains "$hex" 120f0a03010203100210a01f100210a01f
}

test_diff_shows_what_grew() {
  "$FORGE" sample 5000 >later.capture
  run "$POOLHALL" diff --json growth.json "$STORED" later.capture
  assert_contains "$stdout" '#1  5,000 bytes more from game+0x1600'
  assert_contains "$stdout" 'growing by 2,500 bytes a second'
  assert_equal "$(jq -c '[.growing[] | [.bytes, .blocks]]' growth.json)" '[[5000,50]]'
  run "$POOLHALL" diff later.capture "$STORED"
  assert_matches "$stdout" 'grew +nothing.*shrank +5,000 bytes'
}

test_diff_matches_sites_by_their_frames_and_not_their_ids() {
  printf '10 a b\n20 c b\n' | "$FORGE" leaks /nowhere/game 01 >before
  printf '5 d\n20 c b\n17 a b\n' | "$FORGE" leaks /moved/game 01 >after
  assert_equal "$("$POOLHALL" diff --format folded before after)" $'game+0xb;game+0xa 7\ngame+0xd 5'
}

test_a_bad_capture_is_named_for_what_it_is() {
  head -c 100 "$STORED" >short.capture
  run "$POOLHALL" report short.capture
  assert_status 1
  assert_contains "$stderr" 'short.capture is truncated'
  run "$POOLHALL" report /dev/zero
  assert_contains "$stderr" 'is not a capture'
  run "$POOLHALL" report missing
  assert_contains "$stderr" 'cannot read missing: No such file'
}

test_a_report_never_replaces_a_capture() {
  cp "$STORED" kept
  run "$POOLHALL" report --json kept kept
  assert_status 2
  cmp kept "$STORED"
}

test_a_full_disk_is_an_error() {
  run "$POOLHALL" report --json /dev/full "$STORED"
  assert_status 1
  assert_contains "$stderr" 'cannot write /dev/full'
}

run_tests
