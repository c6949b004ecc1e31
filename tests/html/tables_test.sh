#!/usr/bin/env bash
# CSV and the Chrome trace, and the flags that ask for them and for the page.

. "$(dirname -- "${BASH_SOURCE[0]}")/../report/lib.sh"

HOUR=$SCRATCH/hour.capture
"$BUILD/tests/html/forge_hour" >"$HOUR"

test_csv_has_a_row_for_each_error_and_lost_site() {
  "$POOLHALL" report --csv found.csv "$STORED" >/dev/null
  assert_equal "$(cut -d, -f1-4 found.csv | xargs)" "kind,bytes,blocks,errors double-free,32,1,1 underrun,13,1,3 \
wrong-size,32,1,1 lost,4000,2, lost,640,10, lost,300,3, lost,56,1, lost,8,1,"
  assert_equal "$(sed -n 5p found.csv)" \
    $'lost,4000,2,,,,,"game+0x1200",,,"/nowhere/game","libsound.so+0x500; game+0x1200; game+0x1900"\r'
}

test_csv_cells_stay_text() {
  assert_contains "$("$POOLHALL" report --csv - "$STORED")" ',"""bul\lets""\x1b[2J\xff</script>",'
  echo '1 a' | "$FORGE" leaks $'/nowhere/=1+1,\n2' 01 >formula.capture
  assert_contains "$("$POOLHALL" report --format CSV formula.capture)" ",\"'=1+1,\\x0a2+0xa\","
}

test_csv_names_the_sites_of_hitches_and_growth() {
  run "$POOLHALL" report --csv - "$HOUR"
  assert_contains "$stdout" $'\nhitch,57600000,900000,,100000,'
  assert_matches "$stdout" $'\ngrowing,68157440,216000,,[0-9]+,1[0-9]{4},,"game\+0x1600"'
  assert_contains "$stdout" $'\npool,1080000000,10800000,'
}

test_frames_csv_counts_every_frame_once() {
  "$POOLHALL" report --frames-csv - "$HOUR" >frames.csv
  assert_matches "$(head -n 1 frames.csv)" '^index,frames,start_ms,ms,longest_ms,allocations,'
  assert_equal "$(awk -F, 'NR > 1 { frames += $2 } $5 == 250 { at = $1 } END { print frames, at }' frames.csv)" \
    '216000 100000'
  run "$POOLHALL" report --frames-csv - "$STORED"
  assert_status 1
  assert_contains "$stderr" 'holds no frames'
}

test_trace_has_slices_that_never_overlap_and_counters_and_instants() {
  "$POOLHALL" report --trace - "$HOUR" >trace.json
  # shellcheck disable=SC2016 # jq's variables
  assert_equal "$(jq -c '.traceEvents | (map(select(.name == "16 frames")) | . as $all |
      [length, all(range(1; length); $all[. - 1].ts + $all[. - 1].dur == $all[.].ts)]),
    (map(select(.dur == 250000))[0] | [.args.index, .args.sites[0].stack[0]]),
    (map(select(.name == "live"))[0] | [.ph, .args.bytes]),
    (map(select(.ph == "i"))[:4] | map([.name, .ts]))' trace.json)" '[13500,true]
[100000,"game+0x1300"]
["C",41943040]
[["double-free",100000],["underrun",900000],["wrong-size",950000],["game+0x1100",20000]]'
}

test_a_tracked_run_writes_every_format_at_once() {
  echo '#include <stdlib.h>
    void *volatile kept[10];
    int main(void) { for (int i = 0; i < 10; i++) kept[i] = malloc(20000); }' | cc -x c -o game -
  "$POOLHALL" leaks --reachable --html game.html --csv game.csv --trace game.trace --json game.json -- ./game
  assert_contains "$(<game.html)" '"program":"game"'
  assert_contains "$(<game.csv)" $'\nreachable,200000,10,'
  assert_equal "$(jq -r '.traceEvents[0].args.name' game.trace)" game
  assert_equal "$(jq -c '.size_classes[] |
    [.size, .bytes, .blocks, .slots >= 10, .reserved_bytes == .slots * .size]' game.json)" '[20480,200000,10,true,true]'
}

test_two_formats_cannot_share_a_file() {
  run "$POOLHALL" report --html out --csv out "$STORED"
  assert_status 2
  assert_contains "$stderr" 'two outputs cannot share the file out'
}

run_tests
