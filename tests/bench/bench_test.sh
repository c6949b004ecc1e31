#!/usr/bin/env bash
# The benchmarks' tools: the arithmetic of the summary, the conditions and the driver. Nothing here is timed.
. "$(dirname -- "${BASH_SOURCE[0]}")/../lib.sh"

# store SUITE/NAME MEASURE ALLOCATOR=MEDIAN...: a made-up result. An empty median is a failed run.
store() {
  mkdir -p "${1%/*}"
  jq -n --arg measure "$2" '{contenders: [$ARGS.positional[] | split("=") | {name: .[0], measures: (
    if .[1] == "" then {} else {wall_seconds: 1, peak_rss_bytes: 104857600, ($measure): (.[1] | tonumber)} end
    | map_values({median: .}))}]}' --args "${@:3}" >"$1.json"
}

summary() {
  "$ROOT/tests/bench/summarise" ./*/*.json | tr -s ' '
}

test_the_best_rival_is_chosen_for_each_scene() {
  store frames/a worst2_us glibc=800 poolhall=100 jemalloc=900
  store frames/b worst2_us glibc=500 poolhall=100 jemalloc=200
  assert_contains "$(summary)" 'best rival, mean | 4.00x | at least 3x | met |'
  assert_contains "$(summary)" 'best rival, least | 2.00x (b, jemalloc) | at least 1.2x | met |'
}

test_a_missed_target_is_called_missed() {
  store throughput/a wall_seconds glibc=1 poolhall=2
  store throughput/b wall_seconds glibc=1 poolhall=8
  assert_contains "$(summary)" '| poolhall | 2000 | 8000 | 0.25x |'
  assert_contains "$(summary)" 'against glibc, mean | 0.25x | at least 2x | MISSED |'
}

test_the_memory_bound_follows_glibc() {
  store games/a peak_rss_bytes glibc=$((100 << 20)) poolhall=$((135 << 20))
  assert_matches "$(summary)" '\| 25(\.0)? MiB \(a\) \| at most 24 MiB \| MISSED'
}

test_a_failed_run_is_not_averaged_away() {
  store throughput/a wall_seconds glibc=9 poolhall=1
  store throughput/b wall_seconds glibc=9 poolhall=
  assert_contains "$(summary)" '| poolhall | 1000 | failed | - |'
  assert_lacks "$(summary)" '| met |'
}

test_tracking_is_judged_against_glibc() {
  store leaks/lua wall_seconds glibc=2 poolhall=1 poolhall-leaks=2.8
  store leaks/godot wall_seconds glibc=2 poolhall=1 poolhall-leaks=2.8
  assert_contains "$(summary)" 'lua against glibc | 1.40x | at most 1.5x | met |'
  assert_contains "$(summary)" 'godot against glibc | 1.40x | at most 1.15x | MISSED |'
}

test_conditions_reach_the_command() {
  assert_equal "$("$BUILD/bench/condition" one-core nproc)" 1
  assert_matches "$("$BUILD/bench/condition" no-huge-pages cat /proc/self/status)" 'THP_enabled:.0'
  run "$BUILD/bench/condition" busy sh -c 'exit 7'
  assert_status 7
}

test_allocations_are_not_optimised_away() {
  assert_contains "$(nm -u "$BUILD/bench/trivial")" malloc
}

test_a_mistyped_benchmark_is_refused_before_any_runs() {
  run env BUILD="$BUILD" RESULTS=results "$ROOT/tests/bench/run" startup frames/stedy
  assert_status 2
  assert_contains "$stderr" frames/stedy
  [[ ! -e results ]]
}

test_a_benchmark_goes_from_run_to_table() {
  run env BUILD="$BUILD" RESULTS=results ROUNDS=1 ALLOCATORS=glibc,empty \
    "$ROOT/tests/bench/run" startup/trivial
  assert_status 0
  assert_matches "$stdout" '\| empty +\| +[0-9.]+ \| +[0-9]+ \|'
  assert_equal "$("$ROOT/tests/bench/summarise" results/*/*.json)" "$stdout"
}

run_tests
