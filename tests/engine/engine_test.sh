#!/usr/bin/env bash
# The engine's allocators as a game meets them: each way to link, under each tool, and the examples.
. "$(dirname -- "${BASH_SOURCE[0]}")/../lib.sh"

GAMES=$BUILD/tests/engine
SCENES=$GAMES/scenes-shared

succeeds() {
  run "$@"
  assert_status 0
}

# report MODE SCENE...: leaves report.json.
report() {
  succeeds "$POOLHALL" "$1" --json report.json -- "$SCENES" "${@:2}"
}

assert_report() {
  assert_equal "$(jq -c "$1" report.json)" "$2"
}

test_malloc_and_the_engine_work_together_in_every_mode() {
  local scene mode
  for scene in free_and_realloc tags budgets jobs; do
    succeeds "$SCENES" "$scene" on-their-own-pages
    succeeds "$GAMES/scenes-static" "$scene" on-their-own-pages
    for mode in leaks check; do
      report "$mode" "$scene"
      assert_report '.errors' '[]'
    done
  done
  succeeds "$POOLHALL" run --forgive -- "$SCENES" free_and_realloc
}

test_the_process_keeps_to_a_budget() {
  succeeds "$SCENES" process_budget
}

test_a_checkpoint_lists_what_is_newer_and_still_live() {
  succeeds "$GAMES/scenes-engine" checkpoint
  assert_contains "$stderr" $'ai growth 64\nenemies block 40\nlevel growth 80\n3 in all'
  local mode part
  for mode in leaks check; do
    report "$mode" checkpoint
    for part in 'heap block 33' 'ai block 64' 'enemies block 40' 'level growth 80' '4 in all'; do
      assert_contains "$stderr" "$part"
    done
  done
}

test_a_leak_report_sees_inside_allocators_and_names_them() {
  local mode
  for mode in leaks check; do
    # The static library's frames lie in the game's own file.
    if [[ $mode == leaks ]]; then
      succeeds "$POOLHALL" leaks --json report.json -- "$GAMES/scenes-static" leaks
    else
      report "$mode" leaks
    fi
    assert_contains "$stderr" 'lost from lose_bullets'
    assert_lacks "$stderr" 'lost from ph_'
    assert_contains "$stderr" 'in pool "bullets"'
    assert_report '[.lost[] | [.bytes, .tag, first(.stack[].function | select(startswith("ph_") | not))]] | sort' \
      '[[77,"physics","lose_body"],[240,"bullets","lose_bullets"],[300,null,"hold_and_lose"],[1000,null,"lose_bullets"]]'
    assert_report '[.allocators[:2][] | [.name, .kind, .size, .bytes, .peak_bytes, .soft_budget]]' \
      '[["bullets","pool",48,288,336,null],["physics","tag",null,77,77,999]]'
  done
}

test_check_names_the_allocator_that_was_misused() {
  local names=(bullets level frame sounds) which
  report check overrun
  assert_report '.errors' '[]'
  for which in 0 1 2 3; do
    report check overrun "$which+"
    assert_report '[.errors[] | [.kind, .tag]]' "[[\"overrun\",\"${names[which]}\"]]"
  done
  report check overrun 0f
  assert_report '[.errors[] | [.kind, .allocated[-4].function, .freed[-4].function]]' '[["use-after-free","main","main"]]'
  report check wrong_frees
  assert_report '[.errors[] | [.kind, .tag]] | sort' \
    '[["double-free","bullets"],["interior-free","bullets"],["wild-free","bullets"],["wrong-pool","sparks"]]'
}

test_a_tag_refuses_wrong_pointers_in_every_mode() {
  succeeds "$SCENES" wrong_tag_frees
  report leaks wrong_tag_frees
  report check wrong_tag_frees
  assert_report '[.errors[].kind] | unique' '["interior-free","wild-free"]'
}

test_free_says_what_a_pool_refused() {
  succeeds "$SCENES" wrong_frees
  assert_matches "$stderr" '^poolhall: double free at 0x[0-9a-f]+ in the pool "bullets"$'
}

test_stats_suggest_a_prewarm_from_the_highest_peak() {
  local program
  for program in shared static engine; do
    succeeds env POOLHALL_STATS=1 "$GAMES/scenes-$program" peaks
    assert_matches "$stderr" 'pool +48 +[0-9]+ +[0-9]+ +0 +[0-9]+ +1000 +0  bullets\?'
    assert_contains "$stderr" 'pool "bullets?": peak 2000; try .prewarm = 2300'
  done
}

test_address_sanitizer_sees_bounds_and_lifetimes() {
  local access
  succeeds "$GAMES/scenes-asan" overrun
  for access in {0,1,2,3}{+,-,f}; do
    run env ASAN_OPTIONS=symbolize=0 "$GAMES/scenes-asan" overrun "$access"
    assert_contains "$access $stderr" 'AddressSanitizer: use-after-poison'
  done
}

test_thread_sanitizer_finds_no_race_in_a_sound_game() {
  succeeds "$GAMES/scenes-tsan" jobs
}

test_a_fully_static_game_can_use_the_engine() {
  succeeds "$GAMES/scenes-alone" jobs
}

test_valgrind_sees_bounds_and_lifetimes() {
  local access
  succeeds valgrind -q --error-exitcode=9 --leak-check=full "$GAMES/scenes-engine" overrun
  for access in 0+ 1f; do
    run valgrind -q "$GAMES/scenes-engine" overrun "$access"
    assert_contains "$stderr" 'Invalid write of size 1'
  done
  run valgrind -q "$SCENES" overrun 1+
  assert_contains "$stderr" 'Invalid write of size 1'
}

test_the_classes_of_the_cpp_header() {
  succeeds "$GAMES/classes-shared"
  assert_equal "$stderr" ''
  succeeds env ASAN_OPTIONS=allocator_may_return_null=1 "$GAMES/classes-asan"
}

test_the_headers_compile_strictly_together() {
  printf '#include <%s>\n' poolhall_dynamic.h poolhall.hpp >both.cc
  succeeds c++ -std=c++17 -fsyntax-only -fno-exceptions -fno-rtti -I "$ROOT/include" -Werror \
    -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wold-style-cast both.cc
}

test_one_binary_runs_with_and_without_the_preload() {
  assert_equal "$("$GAMES/optional")" '0 0 0 poolhall is not loaded'
  assert_equal "$(preloaded "$GAMES/optional")" '1 2 3 no error'
}

# exported NM_ARGUMENT...
exported() {
  nm --defined-only --extern-only "$@" | awk 'NF == 3 { sub(/@.*/, "", $3); print $3 }' | sort
}

test_each_library_exports_the_interface_and_no_inner_name() {
  local engine
  engine=$(exported "$BUILD/libpoolhall-engine.a")
  # Only the shared library serves an old glibc.
  assert_equal "$(exported "$BUILD/libpoolhall.a")" "$(exported --dynamic "$LIBRARY" | grep -vx __register_atfork)"
  assert_equal "$engine" "$(exported --dynamic "$LIBRARY" | grep '^ph_')"
  assert_equal "$engine" "$(grep -oP '^PH_(GIVES_\([^,]*, |DOES_\()\K\w+' "$ROOT/include/poolhall_dynamic.h" | sort)"
}

test_the_examples_run() {
  assert_matches "$("$GAMES/missiles")" '^fired [0-9]{4} missiles, at most 64 at once$'
  assert_contains "$("$GAMES/frame_loop")" 'drew 413000 tiles'
  assert_equal "$("$GAMES/sdl2")" $'SDL holds 4 MiB\nthe poster is refused: Out of memory'
  assert_equal "$("$GAMES/lua")" $'the script stopped: not enough memory\n0 bytes are left'
}

# search_model NAME FLAG...
search_model() {
  spin "${@:2}" -a "$ROOT/tests/engine/$1.pml"
  cc -O1 -w -DSAFETY pan.c -o pan
  run ./pan
}

# assert_model_holds NAME FLAG: and the flag, which takes a safeguard away, breaks it.
assert_model_holds() {
  search_model "$1"
  assert_contains "$stdout" 'errors: 0'
  assert_lacks "$stdout" 'too small'
  search_model "$@"
  assert_contains "$stdout" 'assertion violated'
}

test_the_depot_is_safe_in_every_interleaving() {
  assert_model_holds depot -DUNCOUNTED
}

test_racks_are_safe_in_every_interleaving() {
  assert_model_holds rack -DONE_PASS
}

run_tests
