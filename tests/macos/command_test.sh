#!/usr/bin/env bash
# The command as a Mac builds it, on Mach-O files: what it says before a launch, and the names in its reports.
. "$(dirname -- "${BASH_SOURCE[0]}")/../report/lib.sh"

POOLHALL=$BUILD/tests/macos/poolhall
readonly HARDENED=0x10000 RESTRICTED=0x800 VALIDATES_LIBRARIES=0x2000

# link_game PROCESSOR FILE [LINKER_FLAG...]
link_game() {
  clang --target="$1-apple-macos12" -nostdinc++ -g -c "$ROOT/tests/macos/game.cc" -o "$2.o"
  "$(clang -print-prog-name=ld64.lld)" -arch "$1" -platform_version macos 12.0 12.0 -adhoc_codesign "$2.o" -o "$2" "${@:3}"
}

# llvm TOOL ARGUMENT...: Debian gives only some of them a name without a version.
llvm() {
  "$(llvm-config --bindir)/$1" "${@:2}"
}

link_game arm64 "$SCRATCH/arm64"
link_game x86_64 "$SCRATCH/x86_64"
llvm llvm-lipo -create "$SCRATCH/arm64" "$SCRATCH/x86_64" -output "$SCRATCH/universal"

uuid_of() {
  llvm-objdump --macho --private-headers "$1" | awk '$1 == "uuid" { gsub("-", ""); print $2 }'
}

# forge_game PROCESSOR PATH: a capture with a leak inside each function, in the order of their addresses.
forge_game() {
  local bytes=100 address
  llvm-nm --numeric-sort "$SCRATCH/$1" | awk '$2 ~ /[tT]/ && $3 !~ /^__mh_/ { print $1 }' |
    while read -r address; do printf '%d %x\n' $((bytes--)) $((16#$address + 4)); done |
    "$FORGE" leaks "$2" "$(uuid_of "$SCRATCH/$1")" >capture
}

functions() {
  query '[.lost[].stack[0] | .function // "?"] | sort | join("; ")' "$@" capture
}

readonly FUNCTIONS='(anonymous namespace)::unnamed(void (*)(int)); exported; main; mesh::draw(int, char const*) const; '\
'mesh::operator()(int); mesh::operator<(mesh const&) const; unsigned long grow<unsigned char>(unsigned char)'

test_functions_are_named_in_thin_and_universal_files() {
  for processor in arm64 x86_64; do
    for file in "$processor" universal; do
      forge_game "$processor" "$SCRATCH/$file"
      assert_equal "$(functions)" "$FUNCTIONS"
    done
  done
}

test_short_names_are_as_on_linux() {
  forge_game arm64 "$SCRATCH/arm64"
  run "$POOLHALL" report capture
  for name in unnamed mesh::draw 'mesh::operator<' 'mesh::operator()' 'grow<>'; do assert_contains "$stdout" "> $name  "; done
  assert_contains "$stdout" 'atos -o'
}

test_a_stripped_function_never_takes_its_neighbours_name() {
  llvm-strip -x "$SCRATCH/arm64" -o game
  forge_game arm64 "$PWD/game"
  assert_equal "$(functions)" "?; ${FUNCTIONS#*; }"
  assert_contains "$("$POOLHALL" report capture)" 'game is stripped'
}

test_a_dsym_or_an_unstripped_copy_gives_the_names() {
  llvm-strip "$SCRATCH/arm64" -o game
  mkdir symbols
  llvm dsymutil "$SCRATCH/arm64" -o symbols/game.dSYM
  forge_game arm64 "$PWD/game"
  assert_equal "$(functions --debug-file "$SCRATCH/universal")" "$FUNCTIONS"
  assert_equal "$(functions --debug-file symbols/game.dSYM)" "$FUNCTIONS"
  assert_equal "$(functions --debug-dir symbols)" "$FUNCTIONS"
  mv symbols/game.dSYM .
  assert_equal "$(functions)" "$FUNCTIONS"
}

test_another_build_gives_no_names() {
  forge_game arm64 "$SCRATCH/x86_64"
  run "$POOLHALL" report --debug-file "$SCRATCH/x86_64" capture
  assert_contains "$stdout" 'is now another build'
  assert_contains "$stderr" 'not using'
  assert_lacks "$stdout" exported
}

# put FILE OFFSET NUMBER...: stores big-endian words.
put() {
  perl -e 'open my $file, "+<", shift; seek $file, shift, 0; print $file pack "N*", map { /^0x/ ? hex : $_ } @ARGV' "$@"
}

signature_at() {
  llvm-objdump --macho --private-headers "$1" | awk '/LC_CODE_SIGNATURE/ { found = 1 } found && $1 == "dataoff" { print $2; exit }'
}

# signed FLAGS [ENTITLEMENT=VALUE...]: makes ./game, with an index of a code directory and entitlements.
signed() {
  local xml='<plist><dict>' right at
  for right in "${@:2}"; do xml+=$'\n\t'"<key>com.apple.security.cs.${right%=*}</key>"$'\n\t'"<${right#*=}/>"; done
  at=$(signature_at "$SCRATCH/arm64")
  cp "$SCRATCH/arm64" game
  put game "$at" 0xfade0cc0 $((52 + ${#xml})) 2 0 28 5 44 0xfade0c02 16 0x20400 "$1" 0xfade7171 $((8 + ${#xml}))
  printf %s "$xml" | dd of=game bs=1 seek=$((at + 52)) conv=notrunc status=none
}

# Linux cannot run the file, so its complaint is left out, as is the command's own of AddressSanitizer's malloc.
warning() {
  { "$POOLHALL" run -- "$@" 2>&1 || true; } | grep -a '^poolhall: \|Sanitizer\|runtime error' | grep -v 'is preloaded too' || true
}

test_a_linkers_signature_draws_no_warning() {
  assert_equal "$(warning "$SCRATCH/arm64")$(warning "$SCRATCH/universal")" ''
}

test_the_hardened_runtime_is_named_unless_entitlements_lift_it() {
  local variables=allow-dyld-environment-variables libraries=disable-library-validation
  signed $HARDENED
  assert_matches "$(warning ./game)" '^poolhall: ./game has the hardened runtime.*codesign --force'
  llvm llvm-lipo -create game -output wrapped
  assert_contains "$(warning ./wrapped)" 'has the hardened runtime'
  signed $HARDENED $variables=false $libraries=true
  assert_contains "$(warning ./game)" 'has the hardened runtime'
  signed $HARDENED $variables=true
  assert_contains "$(warning ./game)" 'loads only libraries that Apple or its own maker signed'
  signed $HARDENED $variables=true $libraries=true
  assert_equal "$(warning ./game)" ''
}

test_other_restrictions_are_named() {
  signed $VALIDATES_LIBRARIES
  assert_contains "$(warning ./game)" 'loads only libraries'
  signed $RESTRICTED
  assert_contains "$(warning ./game)" 'is signed as restricted'
  link_game arm64 game -sectcreate __RESTRICT __restrict "$ROOT/.gitignore"
  assert_contains "$(warning ./game)" 'has a __RESTRICT segment'
}

test_a_script_of_a_protected_shell_is_named_and_still_runs() {
  mkdir System
  cp /bin/sh System
  printf '#! %s -e\necho ran\n' "$PWD/System/sh" >launcher
  chmod +x launcher
  run "$POOLHALL" run -- ./launcher
  assert_equal "$status $stdout" '0 ran'
  assert_contains "$stderr" 'System/sh, the interpreter of ./launcher, is under System Integrity Protection'
}

test_a_bundle_is_not_a_program() {
  mkdir -p Game.app/Contents/MacOS
  run "$POOLHALL" run -- Game.app
  assert_status 2
  assert_contains "$stderr" 'give poolhall the program in Game.app/Contents/MacOS'
}

test_what_only_linux_has_says_so() {
  local help
  help=$("$POOLHALL" --help)
  for name in check frames snapshot top compare; do
    run "$POOLHALL" "$name" --any-flag -- true
    assert_status 2
    assert_contains "$stderr" "\`poolhall $name\` exists on Linux only"
    assert_lacks "$help" "  $name "
  done
}

# Each copy is cut short or has a few words changed, in the headers or in the tables at the end.
test_damaged_files_are_read_safely() {
  mkdir damaged
  signed $HARDENED any=true
  perl -e 'srand 1; local $/; my @files = map { open my $in, "<", $_; <$in> } @ARGV;
    for my $copy (1 .. 400) {
      my $bytes = $files[$copy % @files];
      substr($bytes, (rand() < 0.5 ? rand 1000 : length($bytes) - 4 - rand 900) & ~3, 4) = pack "V", (0, -1, rand 300, rand 2**32)[rand 4] for 0 .. rand 6;
      $bytes = substr $bytes, 0, length($bytes) - rand 900 if $copy % 5 == 0;
      open my $out, ">", "damaged/$copy"; print $out $bytes }' game "$SCRATCH/universal"
  chmod +x damaged/*
  forge_game arm64 "$PWD/subject"
  run "$POOLHALL" report --debug-dir damaged capture
  assert_status 0
  for copy in {1..40}; do
    cp "damaged/$copy" subject
    run "$POOLHALL" report capture
    assert_status 0
    assert_equal "$(warning ./subject | sed '/^poolhall: /d')" ''
  done
}

run_tests
