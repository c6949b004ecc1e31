#!/usr/bin/env bash
# The HTML report in Chromium, with real clicks and keys. Any error in the page's console fails a test.

. "$(dirname -- "${BASH_SOURCE[0]}")/../report/lib.sh"
. "$ROOT/tests/html/browser.sh"

# open_report ARGUMENT...
open_report() {
  "$POOLHALL" report --html 'the report.html' "$@" >/dev/null
  open_page 'the report.html'
}

test_an_error_opens_to_its_story_and_stacks() {
  open_report "$STORED"
  assert_shows header 'pid 4242 was ended by SIGTERM after 3.0 s'
  assert_shows .note 'One thread could not be paused.'
  click td double-free
  assert_shows .detail 'free was given a block of 32 bytes that was already freed.'
  read_text '.detail h3, .detail .lead'
  assert_equal "$(xargs <<<"$value")" 'Noticed at free game+0x1700 Freed game+0x1200 Allocated game+0x1100'
}

test_leaks_sort_search_and_open() {
  open_report "$STORED"
  click 'nav a' Leaks
  read_text 'td:first-child'
  assert_equal "$(xargs <<<"$value")" '4,056 B 640 B 300 B 8 B'
  click 'th button' Blocks
  read_text 'td:first-child'
  assert_equal "$(xargs <<<"$value")" '640 B 4,056 B 300 B 8 B'
  search_for 'LIBSOUND 0x1200'
  assert_shows .bar '4,056 B in 1 leak'
  click td 4,056
  assert_shows .detail '4,000 B in 2 blocks from game+0x1200'
}

test_the_programs_text_stays_text() {
  mkdir '<!--<script><'
  cat >'<!--<script></script>.cc' <<'END'
#include <map>
template <class K, class V> __attribute__((noinline)) void fill(std::map<K, V> *map) { (*map)[1] = 2; }
int main() { for (int i = 0; i < 9; i++) fill(new std::map<int, long>); }
END
  c++ -g -o $'<img src=x>\xff' '<!--<script></script>.cc'
  "$POOLHALL" leaks --html report.html -- $'./<img src=x>\xff'
  open_page report.html
  assert_shows h1 $'<img src=x>\uFFFD'
  click td main
  click summary
  click '.stack button'
  assert_shows .stack '<!--<script></script>.cc:2'
  assert_shows .stack 'void fill<int, long>(std::map<int, long, std::less<int>,'
  evaluate '[document.images.length, document.scripts.length].join()'
  assert_equal "$value" 0,2
}

test_the_flame_graph_zooms_into_a_function() {
  open_report "$STORED"
  click 'nav a' Flame
  assert_shows .bar '5,004 B in 17 blocks'
  click '.flame div' game+0x1200
  assert_shows .bar '4,000 B in 2 blocks'
  read_text '.flame div'
  assert_equal "$(sort <<<"$value" | xargs)" 'Lost game+0x1200 game+0x1900 libsound.so+0x500'
  click button Reachable
  assert_shows .bar '5.00 GiB in 3 blocks'
}

test_sites_too_many_to_list_still_count_in_the_flame_graph() {
  seq 30000 | awk '{ printf "%d %x %s f\n", $1 <= 20000 ? 2 : 1, $1 + 4096, $1 % 3 ? "a" : "b" }' |
    "$FORGE" leaks /nowhere/game 01 >many.capture
  open_report many.capture
  assert_shows .figures 'in 30,000 leaks'
  assert_shows .aside '10,000 smaller leaks'
  click 'nav a' Flame
  assert_shows .bar '30,000 blocks'
  click '.flame div' game+0xb
  assert_shows .bar '16.3 KiB in 10,000 blocks'
  click '.flame div' smaller
  assert_shows .bar '3,334 B in 3,334 blocks'
}

test_a_diff_shows_what_grew() {
  "$FORGE" sample 5000 >later.capture
  "$POOLHALL" diff --html report.html "$STORED" later.capture
  open_page report.html
  assert_shows .bar '5,000 B at 1 site'
  assert_shows .site game+0x1600
}

open_hour() {
  "$BUILD/tests/html/forge_hour" >hour.capture
  open_report hour.capture
}

# point_at_frame INDEX: while the timeline shows all 216,000.
point_at_frame() {
  evaluate "{ const box = document.querySelector('.timeline').getBoundingClientRect();
    return JSON.stringify({x: box.x + CHART.left + (box.width - CHART.left) * $1 / 216000, y: box.y + 100}) }"
  point=$value
}

test_a_click_on_a_frame_shows_its_sites() {
  open_hour
  point_at_frame 420
  click_here
  assert_shows '.chosen .site' game+0x1100
  point_at_frame 99900
  click_here
  assert_shows .chosen 'Frame 100,000'
  assert_shows '.chosen tbody' 900,000
  click '.chosen td' game+0x1300
  assert_shows '.chosen .stack' 'The stack is cut here.'
}

test_the_timeline_zooms_pans_and_steps() {
  open_hour
  point_at_frame 0
  mouse mouseWheel '"deltaX":0,"deltaY":-1000'
  evaluate null
  assert_shows .bar 'to 6,7'
  point_at .timeline
  mouse mousePressed '"button":"left","clickCount":1'
  point='{"x":0,"y":400}'
  mouse mouseMoved '"button":"left"'
  mouse mouseReleased '"button":"left","clickCount":1'
  assert_shows .bar 'Frames 3,'
  assert_shows .chosen 'Frame 100,000'
  browser_call Input.dispatchKeyEvent '{"type":"keyDown","key":"ArrowLeft"}'
  assert_shows .chosen 'Frames 99,984 to 99,999'
  click button Reset
  assert_shows .bar 'Frames 0 to 215,999'
}

test_a_recorded_game_shows_its_hitch() {
  cat >game.c <<'END'
#include <stdlib.h>
#include <unistd.h>
void *volatile block, *volatile kept;
void rebuild(void) { for (int i = 0; i < 200000; i++) free(block = malloc(100)); }
int main(void) { kept = malloc(9); for (int i = 0; i < 20; i++) i == 10 ? rebuild() : (void)usleep(5000); }
END
  cc -g -o game game.c
  "$POOLHALL" frames --html report.html -- ./game
  open_page report.html dark
  assert_shows '.chosen .site' rebuild
  click 'nav a' Heap
  assert_shows .bar 'Size classes'
}

test_the_heap_shows_tags_and_pools() {
  cat >game.c <<'END'
#include <poolhall.h>
void *volatile kept[4];
int main(void) {
  kept[0] = ph_pool_create(&(ph_pool_desc){.name = "<i>bullets", .size = 64, .prewarm = 1000});
  kept[1] = ph_pool_alloc(kept[0]);
  kept[2] = ph_tag_create(&(ph_tag_desc){.name = "audio", .hard_budget = 9000});
  kept[3] = ph_tag_alloc(kept[2], 4096, 0);
}
END
  cc -I"$ROOT/include" -o game game.c "$LIBRARY"
  "$POOLHALL" leaks --html report.html -- ./game
  open_page report.html
  click 'nav a' Heap
  search_for audio
  assert_shows tbody $'audio\ttag\t\t4,096 B'
  assert_shows tbody '9,000 B'
  search_for pool
  assert_shows tbody $'<i>bullets\tpool\t64 B\t64 B'
}

test_growth_and_advice_name_their_sites() {
  open_hour
  click 'nav a' Growth
  assert_shows tbody game+0x1600
  click 'nav a' Advice
  assert_shows tbody $'100 B\t777'
}

with_browser run_tests
