#!/bin/bash
# `poolhall run`: the preload, what passes through, and what it says of programs that it cannot serve.
# shellcheck disable=SC2016 # the inner shells expand their own variables
. "$(dirname -- "${BASH_SOURCE[0]}")/../lib.sh"

FIXTURES=$BUILD/tests/cli
export TMPDIR=$SCRATCH

# install_in COMMAND_FOLDER LIBRARY_FOLDER
install_in() {
  mkdir -p "$1" "$2"
  cp "$POOLHALL" "$1"
  cp "$LIBRARY" "$2"
}

# warns MESSAGE OUTPUT COMMAND...: the command runs all the same.
warns() {
  run "$POOLHALL" run -- "${@:3}"
  assert_status 0
  assert_contains "$stderr" "$1"
  assert_equal "$stdout" "$2"
}

test_a_program_runs_on_poolhall_in_silence() {
  run "$POOLHALL" run -- "$FIXTURES/subject"
  assert_status 0
  assert_equal "$stdout$stderr" libpoolhall.so
}

test_an_existing_preload_is_kept_and_ours_is_not_doubled() {
  run env LD_PRELOAD="libm.so.6 :libz.so.1" "$POOLHALL" run -- "$POOLHALL" run -- printenv LD_PRELOAD
  assert_matches "$stdout" '^[^:]*/libpoolhall.so:libm.so.6:libz.so.1$'
  assert_equal "$stderr" ""
}

test_the_library_is_found_in_lib_through_a_link() {
  install_in prefix/bin prefix/lib
  ln -s prefix/bin/poolhall link
  assert_equal "$(./link run "$FIXTURES/subject")" libpoolhall.so
}

test_a_missing_library_is_an_error() {
  cp "$POOLHALL" .
  run ./poolhall run echo ran
  assert_status 1
  assert_contains "$stderr" "cannot read $PWD/libpoolhall.so"
}

test_any_folder_name_works_even_if_the_launcher_resets_the_library_path() {
  for folder in 'My Games' 'a:b' 'c; d' '$LIB'; do
    install_in "$folder" "$folder"
    run "./$folder/poolhall" run -- env -C / LD_LIBRARY_PATH=/nowhere "$FIXTURES/subject"
    assert_equal "$stdout$stderr" libpoolhall.so
  done
}

test_a_link_folder_that_others_can_write_to_is_refused() {
  install_in 'My Games' 'My Games'
  mkdir -m 777 "poolhall-$EUID"
  run env TMPDIR="$PWD" 'My Games/poolhall' run echo ran
  assert_status 1
  assert_contains "$stderr" "not a folder that only you can write to"
}

test_status_signal_and_input_pass_through() {
  run "$POOLHALL" run sh -c 'exit 42'
  assert_status 42
  run "$POOLHALL" run sh -c 'kill -TERM $$'
  assert_status 143
  assert_equal "$(echo hello | "$POOLHALL" run cat)" hello
}

test_the_game_has_our_id_and_signal_state() {
  "$POOLHALL" run sh -c 'echo $$' >id &
  wait $!
  assert_equal "$(<id)" $!
  local launcher=(env --ignore-signal=PIPE --block-signal=USR1) look=(env --list-signal-handling true)
  assert_equal "$("${launcher[@]}" "$POOLHALL" run "${look[@]}" 2>&1)" "$("${launcher[@]}" "${look[@]}" 2>&1)"
}

test_a_command_that_cannot_start_exits_as_in_a_shell() {
  run "$POOLHALL" run ./absent
  assert_status 127
  assert_contains "$stderr" "cannot run ./absent: No such file"
  touch plain
  run "$POOLHALL" run ./plain
  assert_status 126
  printf '#!/bin/sh\r\n' >crlf
  chmod +x crlf
  run "$POOLHALL" run ./crlf
  assert_status 127
  assert_contains "$stderr" "interpreter that it names is missing"
}

test_a_static_program_is_named() {
  warns "static is statically linked" static "$FIXTURES/static"
  PATH=$FIXTURES:$PATH warns "static-pie is statically linked" static static-pie
}

test_the_loader_run_as_a_program_is_not_called_static() {
  run "$POOLHALL" run ld.so "$FIXTURES/subject"
  assert_equal "$stdout$stderr" libpoolhall.so
}

test_a_scripts_interpreter_is_inspected() {
  cp "$FIXTURES/static" .
  echo '#! ./static' >direct
  echo '#!/usr/bin/env -S static' >through-env
  echo '#!./direct' >nested
  chmod +x direct through-env nested
  for script in direct through-env nested; do
    PATH=$PWD:$PATH warns "static, the interpreter of ./$script, is statically linked" static "./$script"
  done
}

test_another_architecture_is_named() {
  cp "$FIXTURES/subject" foreign
  # e_machine becomes the Motorola 88000, for which no emulator is registered.
  printf '\5\0' | dd of=foreign bs=1 seek=18 conv=notrunc status=none
  run "$POOLHALL" run ./foreign
  assert_contains "$stderr" "./foreign is built for another architecture"
}

test_a_truncated_program_is_left_to_the_system() {
  for bytes in 4 64 100; do
    head -c "$bytes" "$FIXTURES/subject" >short
    chmod +x short
    run "$POOLHALL" run ./short
    ((status < 128)) || fail "died by a signal at $bytes bytes"
    assert_lacks "$stderr" "statically linked"
  done
}

test_setuid_and_setgid_are_named_just_when_the_loader_refuses() {
  cp "$FIXTURES/subject" .
  chmod u+s subject
  run "$POOLHALL" run ./subject
  assert_equal "$stdout$stderr" libpoolhall.so
  chown 65534:65534 subject || skip "only root can give a file away"
  for bit in u g; do
    chmod "a-s,$bit+s" subject
    run "$POOLHALL" run ./subject
    if [[ $stdout == libpoolhall.so ]]; then assert_equal "$stderr" ""; else assert_contains "$stderr" "is set${bit}id"; fi
  done
}

test_a_malloc_of_the_programs_own_is_named() {
  warns "own-malloc brings its own malloc" own-malloc "$FIXTURES/own-malloc"
  warns "old-hash brings its own malloc" old-hash "$FIXTURES/old-hash"
}

test_a_linked_or_preloaded_rival_is_named_and_replaced() {
  warns "brings its own malloc in libjemalloc.so.2" libpoolhall.so "$FIXTURES/links-rival"
  run env LD_PRELOAD=libjemalloc.so.2 "$POOLHALL" run "$FIXTURES/subject"
  assert_contains "$stderr" "libjemalloc.so.2 is preloaded too"
  assert_equal "$stdout" libpoolhall.so
}

test_a_sanitized_program_still_runs() {
  run env ASAN_OPTIONS=detect_leaks=0 "$POOLHALL" run "$FIXTURES/sanitized"
  assert_status 0
  assert_contains "$stderr" "brings its own malloc"
}

run_tests
