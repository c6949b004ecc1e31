#!/bin/bash
# `poolhall compare`: who runs, what is measured, and what is refused.
# shellcheck disable=SC2016 # the inner shells expand their own variables
. "$(dirname -- "${BASH_SOURCE[0]}")/../lib.sh"

FIXTURES=$BUILD/tests/cli
export TMPDIR=$SCRATCH

# compare ARGUMENT...: one round unless told otherwise, with the figures in out.json.
compare() {
  run "$POOLHALL" compare --rounds 1 --json out.json "$@"
}

# assert_json FILTER EXPECTED: `of(NAME)` is that contender.
assert_json() {
  assert_equal "$(jq -c "def of(\$name): .contenders[] | select(.name == \$name); $1" out.json)" "$2"
}

# refused STATUS MESSAGE ARGUMENT...
refused() {
  compare "${@:3}" -- touch ran
  assert_status "$1"
  assert_contains "$stderr" "$2"
  [[ ! -e ran ]] || fail "the command ran"
}

test_each_installed_allocator_serves_its_own_runs() {
  compare --rounds 2 -- sh -c '"$0" >>owners' "$FIXTURES/subject"
  assert_status 0
  for library in libc libpoolhall libjemalloc libtcmalloc_minimal; do
    assert_equal "$(grep -c "^$library\.so" owners)" 2
  done
  assert_json '[.rounds, .baseline, (of("glibc").measures | keys_unsorted)]' \
    '[2,"glibc",["wall_seconds","cpu_seconds","peak_rss_bytes","faults"]]'
  assert_matches "$stdout" 'wall ms +CPU ms +RSS MiB +faults'
  assert_matches "$stdout" 'glibc( +[0-9.]+ ~[0-9]+% +1.00x){4}'
  assert_contains "$stderr" "round 2 of 2"
}

test_rounds_are_shuffled_and_complete() {
  compare --rounds 30 --variant 'a=glibc WHO=a' --variant 'b=glibc WHO=b' --only a,b -- sh -c 'printf $WHO >>order'
  assert_equal "$(fold -w 2 order | sort -u | xargs)" "ab ba"
}

test_metrics_get_a_median_spread_and_ratio() {
  printf '%s\n' 50 10 30 1000 20 >values
  cp values values.2
  compare --rounds 5 --variant 'half=glibc FILE=.2 SCALE=e-1' --only half,glibc -- sh -c '
    printf "noise\npoolhall-metric  frame_ms\t%s$SCALE\r\npoolhall-metric zero 0" "$(head -n 1 values$FILE)"
    sed -i 1d values$FILE'
  assert_status 0
  assert_json 'of("glibc").measures.frame_ms' \
    '{"median":30,"min":10,"max":1000,"spread":1,"ratio":1,"beyond_noise":false,"samples":[50,10,30,1000,20]}'
  assert_json 'of("half").measures | [.frame_ms.ratio, .zero.ratio, .zero.spread]' '[0.1,null,null]'
  assert_matches "$stdout" 'frame_ms.*half +3 ~100% +0.10x'
}

# verdict_on GLIBC_FIGURES POOLHALL_FIGURES: of the slowest frames, a round for each figure.
verdict_on() {
  tr ' ' '\n' <<<"$1" >values
  tr ' ' '\n' <<<"$2" >values1
  compare --rounds "$(wc -l <values)" --only glibc,poolhall --forgive -- sh -c '
    echo poolhall-metric frame_low_seconds "$(head -n 1 values$POOLHALL_FORGIVE)"; sed -i 1d values$POOLHALL_FORGIVE'
  tail -n 1 <<<"$stdout"
}

test_the_verdict_claims_only_what_noise_cannot_explain() {
  local start='poolhall against glibc: slowest 1% of frames'
  assert_contains "$(verdict_on '20 19 21 22 18' '10 9 19.5 11 8')" "$start 50% shorter, run time "
  assert_contains "$(verdict_on '20 19 21 22 18' '10 9 20.5 11 8')" "$start within noise, run time "
  assert_contains "$(verdict_on '10 10 10 10' '15 15 15 15')" "$start 50% longer, "
  assert_json 'of("poolhall").measures.frame_low_seconds.beyond_noise' true
  assert_contains "$(verdict_on '10 10 10 10' '10 10 10 10')" "$start within noise, "
  assert_equal "$(verdict_on '20 20 20' '1 1 1')" \
    'poolhall against glibc: it takes 4 rounds to tell a difference from noise.'
}

test_a_number_is_decimal_however_it_is_typed() {
  compare --rounds $' 010\r' --only glibc -- true
  assert_json .rounds 10
}

test_a_malformed_metric_is_reported() {
  for words in 'speed fast' 'speed' 'speed 1 ms' 'speed nan' 'faults 3'; do
    compare --only glibc -- echo poolhall-metric "$words"
    assert_status 1
    assert_contains "$stderr" "it printed \"poolhall-metric $words\""
  done
}

test_library_options_reach_poolhall_and_its_variants_only() {
  compare --no-frames --prewarm 2M --variant "tuned=poolhall NOTE='a b'" --only glibc,poolhall,tuned -- \
    sh -c 'echo "${LD_PRELOAD##*/},$POOLHALL_PREWARM,$NOTE" >>seen'
  assert_equal "$(sort seen)" $',,\nlibpoolhall.so,2M,\nlibpoolhall.so,2M,a b'
}

test_a_library_is_added_by_any_path_and_name() {
  mkdir 'my libs'
  cp "$LIBRARY" 'my libs/libold.so.1'
  compare --with 'my libs/libold.so.1' --with 'jemalloc=my libs/libold.so.1' --only $'OLD, jemalloc\r' -- \
    sh -c 'seen=$PWD/seen; cd /; "$0" >>"$seen"' "$FIXTURES/subject"
  assert_status 0
  assert_equal "$(<seen)" $'libold.so.1\nlibold.so.1'
  assert_json '[.baseline, .contenders[].name]' '["old","old","jemalloc"]'
  assert_lacks "$stdout" "~0%"
}

test_a_library_that_is_not_in_charge_is_refused() {
  refused 1 "does not take over malloc" --with "$FIXTURES/libidle.so"
  refused 1 "does not take over malloc" --with "$FIXTURES/libforward.so"
  echo text >libtext.so
  refused 1 "could not preload" --with libtext.so
  LD_PRELOAD=libjemalloc.so.2 refused 1 "remove it from LD_PRELOAD" --only glibc
}

test_mistakes_are_named() {
  refused 2 "did you mean jemalloc?" --only jemaloc
  refused 2 "--only needs names" --only ,
  refused 2 "not a file" --with ./absent.so
  refused 2 "two contenders are called glibc" --variant 'glibc=poolhall A=1'
  refused 2 "expected NAME=BASE" --variant tuned
  refused 2 "expected VAR=VALUE" --variant 'tuned=glibc FAST'
  refused 2 "did you mean POOLHALL_PREWARM?" --variant 'tuned=poolhall POOLHALL_PREWRM=1M'
  refused 2 '--rounds cannot be "0"' --rounds 0
  refused 2 '--accept-status cannot be "256": expected 0 to 255' --accept-status 256
  refused 2 "cannot write absent/out.json" --json absent/out.json
}

test_a_program_that_keeps_its_malloc_is_refused() {
  compare --only poolhall -- env {} "$FIXTURES/static"
  assert_status 1
  assert_contains "$stderr" "statically linked"
  compare --only glibc,poolhall -- "$FIXTURES/links-rival"
  assert_json '[.contenders[].failure != null]' '[true,false]'
}

test_a_failing_contender_is_reported_and_not_averaged() {
  compare --rounds 3 --variant 'late=glibc END=late' --variant 'killed=glibc END=kill' --only glibc,late,killed -- \
    sh -c 'case $END in late) mkdir once || exit 7;; kill) kill -KILL $$;; esac'
  assert_status 1
  assert_contains "$stderr" $'late failed in round 2: exit status 7\n  mkdir: cannot create'
  assert_matches "$stdout" 'late +failed'
  assert_json '[.contenders[] | [.failure, (.measures.faults.samples | length)]]' \
    '[[null,3],["exit status 7",0],["killed by signal 9 (Killed)",0]]'
}

test_a_benchmark_may_end_with_the_status_that_was_accepted() {
  compare --only poolhall --accept-status 254 -- sh -c 'exit 255'
  assert_status 1
  assert_contains "$stderr" 'give it with --accept-status'
  compare --only poolhall --accept-status 255 -- sh -c 'exit 255'
  assert_status 0
  assert_json '[.contenders[].failure]' '[null]'
}

test_only_the_program_behind_the_prefix_is_preloaded_and_measured() {
  compare --only poolhall -- sh -c '"$0" 96 >seen; timeout 60 "$@" "$0" 16 >>seen; "$@" "$0" 16' "$FIXTURES/subject" {}
  assert_status 0
  assert_equal "$(<seen)" $'libc.so.6\nlibpoolhall.so'
  assert_json 'of("poolhall").measures.peak_rss_bytes.median / 1048576 | . >= 16 and . < 64' true
}

test_a_wrapper_cannot_hide_a_failure_or_skip_the_prefix() {
  compare --only glibc -- sh -c '"$@" false; true' sh {}
  assert_json 'of("glibc").failure' '"exit status 1"'
  compare --only glibc -- sh -c '"$@" true; exit 5' sh {}
  assert_json 'of("glibc").failure' '"exit status 5"'
  compare --only glibc -- true {}
  assert_status 1
  assert_contains "$stderr" "nothing was measured"
}

test_the_prefix_works_as_another_user() {
  local nobody=(setpriv --reuid=65534 --regid=65534 --clear-groups)
  "${nobody[@]}" true || skip "only root can change user"
  chmod go+x "$SCRATCH"
  cp "$POOLHALL" "$LIBRARY" "$BUILD/libpoolhall-frames.so" "$FIXTURES/subject" .
  chmod -R go+rX .
  run ./poolhall compare --rounds 1 --only poolhall --show-output -- "${nobody[@]}" {} ./subject
  assert_status 0
  assert_contains "$stderr" "  libpoolhall.so"
  chmod go-r libpoolhall.so
  run ./poolhall compare --rounds 1 --only poolhall -- "${nobody[@]}" {} ./subject
  assert_status 1
  assert_contains "$stderr" "user 65534 cannot read"
}

test_peak_rss_is_not_inherited_from_the_driver() {
  # The driver reads this 32 MiB line before the second round.
  compare --rounds 2 --only glibc -- head -c 32M /dev/zero
  assert_json 'of("glibc").measures.peak_rss_bytes.max < 8 * 1048576' true
}

test_json_holds_any_text_and_can_replace_the_table() {
  "$POOLHALL" compare --rounds 1 --variant 'a"\b=glibc' --only 'a"\b' --json - -- true $'\xff\n' >out.json <&-
  assert_json '[.command[1] == "\ufffd\n", .contenders[0].name]' '[true,"a\"\\b"]'
}

test_a_signal_stops_the_game_and_the_comparison() {
  mkfifo started
  "$POOLHALL" compare --only glibc -- sh -c 'echo $$ >started; exec sleep 60' &
  local driver=$! game
  game=$(<started)
  kill -TERM "$driver"
  run wait "$driver"
  assert_status 143
  if kill -0 "$game"; then fail "the game outlived compare"; fi
}

test_a_comparison_that_is_stopped_keeps_its_finished_rounds() {
  mkfifo started
  "$POOLHALL" compare --only glibc --json out.json -- \
    sh -c 'mkdir once || { echo >started; exec sleep 60; }' >table &
  cat started
  kill -TERM $!
  run wait $!
  assert_status 143
  assert_contains "$(<table)" "the median of 1 round,"
  assert_json '[.rounds, (of("glibc") | .failure, (.measures.faults.samples | length))]' '[1,null,1]'
}

test_ctrl_c_reaches_a_game_that_has_left_the_terminals_process_group() {
  mkfifo started
  # A suite that runs in the background inherits an ignored SIGINT.
  local game='trap "touch interrupted; exit" INT; echo >started; for _ in $(seq 1200); do sleep 0.05; done'
  { cat started >/dev/null && printf '\3'; } | COMMAND=$POOLHALL GAME=$game SHELL=/bin/sh script -qc \
    'exec env --default-signal=INT "$COMMAND" compare --only glibc -- setsid sh -c "$GAME"' /dev/null || true
  [[ -e interrupted ]] || fail "the game ran on"
}

test_a_hang_up_under_nohup_stops_nothing() {
  mkfifo started resume
  nohup "$POOLHALL" compare --rounds 1 --only glibc -- sh -c 'echo >started; cat resume' &
  cat started
  kill -HUP $!
  echo >resume
  wait $!
}

run_tests
