#!/usr/bin/env bash
# Names of functions, files and lines: where they come from, and when they must not be given.

. "$(dirname -- "${BASH_SOURCE[0]}")/lib.sh"

SOURCE=$ROOT/tests/report/mesh.cc
NAMES='[.lost[0].stack[].function]'
ALL_NAMES='["world::make_mesh","world::load_model(unsigned long)","void world::load_level<int>(int)"]'

build() {
  c++ -O2 -g -Wl,--build-id "$SOURCE" "$@"
}
build -o "$SCRATCH/mesh"

line_of() {
  grep -n "// $1 calls" "$SOURCE" | cut -d: -f1
}

# Leaves a stripped ./mesh, its debug file in elsewhere/, and a capture.
split() {
  [[ -f mesh ]] || cp "$SCRATCH/mesh" .
  forge_calls mesh malloc >capture
  mkdir -p elsewhere/deep
  objcopy --only-keep-debug --compress-debug-sections mesh elsewhere/deep/mesh.debug
  strip mesh
}

test_inlined_calls_have_their_own_names_and_lines() {
  local flags
  for flags in -gdwarf-5 -gdwarf-4 -no-pie -gsplit-dwarf; do
    build "$flags" -o mesh
    forge_calls mesh malloc >capture
    assert_equal "$(query "$NAMES" capture)" "$ALL_NAMES"
    assert_equal "$(query '[.lost[0].stack[].line]' capture)" \
      "[$(line_of make_mesh),$(line_of load_model),$(line_of load_level)]"
    assert_equal "$(query '.lost[0].stack[0].file' capture)" "$SOURCE"
  done
}

test_a_leak_is_led_by_the_games_code_and_not_the_containers() {
  cp "$SCRATCH/mesh" .
  forge_calls mesh _Znw >capture
  run "$POOLHALL" report capture
  assert_contains "$stdout" "lost from fill at mesh.cc:$(line_of fill)"
  assert_matches "$stdout" 'std::vector<>::vector +stl_vector.h:[0-9]+ \(and [0-9] calls inside it\)'
}

test_a_symbol_table_gives_the_function_alone() {
  objcopy --strip-debug "$SCRATCH/mesh" mesh
  forge_calls mesh malloc >capture
  assert_equal "$(query '.lost[0].stack | map([.function, .line])' capture)" '[["void world::load_level<int>(int)",null]]'
}

test_stripped_code_is_not_named_after_its_neighbour() {
  build -Wl,--export-dynamic-symbol=main,--export-dynamic-symbol=fill -o mesh
  split
  assert_equal "$(query "$NAMES" capture)" '[null]'
  assert_matches "$("$POOLHALL" report capture)" 'lost from mesh\+0x[0-9a-f]+.*mesh has no debug information'
  forge_calls mesh _Znw >capture
  assert_equal "$(query "$NAMES" capture)" '["fill"]'
  mv mesh moved
  assert_equal "$(query "$NAMES" --debug-file moved capture)" '["fill"]'
}

test_a_capture_is_named_later_without_the_program() {
  split
  mv mesh elsewhere/stripped
  assert_equal "$(query "$NAMES" --debug-dir elsewhere capture)" "$ALL_NAMES"
  assert_equal "$(query "$NAMES" --debug-file elsewhere/deep/mesh.debug capture)" "$ALL_NAMES"
}

# As in Debian's dbgsym packages.
test_debug_information_may_be_shared_between_files() {
  cp "$SCRATCH/mesh" .
  cp mesh twin
  mkdir elsewhere
  dwz -m elsewhere/shared -M /nowhere/shared mesh twin
  split
  assert_equal "$(query "$NAMES" --debug-dir elsewhere capture)" "$ALL_NAMES"
  run query "$NAMES" --debug-file elsewhere/deep/mesh.debug capture
  assert_equal "$stdout" '["void world::load_level<int>(int)"]'
  assert_contains "$stderr" 'needs /nowhere/shared'
}

test_a_debuglink_is_followed_only_to_the_right_file() {
  build -Wl,--build-id=none -o mesh
  split
  mv elsewhere/deep/mesh.debug .
  objcopy --add-gnu-debuglink=mesh.debug mesh
  forge_calls mesh malloc >capture
  assert_equal "$(query "$NAMES" capture)" "$ALL_NAMES"
  echo >>mesh.debug
  assert_equal "$(query "$NAMES" capture)" '[null]'
}

test_a_rebuilt_program_gives_no_names() {
  local id
  for id in sha1 none; do
    build "-Wl,--build-id=$id" -o mesh
    forge_calls mesh malloc >capture
    build "-Wl,--build-id=$id" -Dmake_mesh=take_mesh -o mesh
    assert_equal "$(query "$NAMES" capture)" '[null]'
    run "$POOLHALL" report --debug-file mesh capture
    assert_contains "$stdout" 'mesh is now another build'
    assert_matches "$stderr" 'not using mesh|mesh has no build id'
  done
}

test_the_systems_debug_files_are_found_by_build_id() {
  local libc address
  libc=$(realpath "$(cc -print-file-name=libc.so.6)")
  address=$(nm -D "$libc" | awk '$3 ~ /^strdup@/ { print $1 }')
  echo "1 $address" | "$FORGE" leaks "$libc" "$(build_id "$libc")" >capture
  assert_matches "$(query '.lost[0].stack[-1] | "\(.function) \(.file)"' capture)" 'strdup .*strdup\.c$'
}

test_suppressions_match_functions_files_and_modules() {
  cp "$SCRATCH/mesh" .
  forge_calls mesh malloc >capture
  local pattern
  for pattern in load_model '^world::make_mesh$' 'load_*<int>(int)' mesh.cc '/mesh$' "mesh.cc:$(line_of load_level)"; do
    echo "leak:$pattern" >rules
    assert_equal "$pattern $(query '.totals.suppressed.bytes' --suppressions rules capture)" "$pattern 1"
  done
  for pattern in '^load_model' 'load_model$' Load_Model 'load_mode?' 'mesh.cc:1$'; do
    echo "leak:$pattern" >rules
    assert_equal "$pattern $(query '.totals.suppressed.bytes' --suppressions rules capture)" "$pattern 0"
  done
  assert_contains "$("$POOLHALL" report --gen-suppressions capture)" 'leak:^world::make_mesh$'
}

run_tests
