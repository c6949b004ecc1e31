#!/bin/bash
# The command's flags, help and variables.
. "$(dirname -- "${BASH_SOURCE[0]}")/../lib.sh"

# refused MESSAGE ARGUMENT...
refused() {
  run "$POOLHALL" "${@:2}"
  assert_status 2
  assert_contains "$stderr" "$1"
  assert_equal "$stdout" ""
}

test_version_is_printed() {
  assert_matches "$("$POOLHALL" --version)" '^poolhall [0-9]+\.[0-9]+\.[0-9]+$'
}

test_help_lists_only_the_public_subcommands() {
  run "$POOLHALL" --help
  assert_status 0
  assert_contains "$stdout" compare
  assert_lacks "$stdout" stopwatch
}

test_help_of_a_subcommand_has_its_flags_and_the_librarys() {
  run "$POOLHALL" compare --help
  assert_status 0
  assert_contains "$stdout" --rounds=N
  assert_contains "$stdout" --prewarm=SIZE
  assert_equal "$("$POOLHALL" help compare)" "$stdout"
  assert_lacks "$("$POOLHALL" run -h)" --rounds
}

test_manual_lists_todays_options() {
  diff <(sed '1,/^## Options$/d' "$ROOT/docs/command.md") <("$POOLHALL" manual) ||
    fail "docs/command.md is out of date; run: make option-docs"
}

test_mistakes_are_named() {
  refused Subcommands:
  refused "no subcommand comapre; did you mean compare?" comapre -- echo ran
  refused "no subcommand ./game; to play a game, write" ./game
  refused "no option --prewram; did you mean --prewarm?" run --prewram=64M -- echo ran
  refused "no option --stat; did you mean --stats?" run --stat echo ran
  refused "no option --STATS; did you mean --stats?" run --STATS echo ran
  refused "no option --rounds; it is for compare" run --rounds 3 echo ran
  refused "no option -x" run -x echo ran
  refused '--prewarm cannot be "lots": expected a size' run --prewarm lots -- echo ran
  refused '--background cannot be "maybe": expected auto|on|off' run --background=maybe -- echo ran
  refused '--stats cannot be "2"' run --stats=2 -- echo ran
  refused "--show-output takes no value" compare --show-output=no -- echo ran
  refused --prewarm run --prewarm
  refused "needs a command" run --stats --
}

test_a_forgotten_value_is_not_taken_from_the_next_word() {
  refused "--json needs a value, as in --json PATH" leaks --json -- echo ran
  refused "--json needs a value" leaks --json --html page.html -- echo ran
  refused "--json needs a value" leaks --json "" -- echo ran
  refused "--json needs a value" compare --json= -- echo ran
  refused "-o needs a value" snapshot -o -- 1
  assert_equal "$(ls)" ""
}

test_two_spellings_of_one_file_cannot_take_two_outputs() {
  refused "cannot share the file" leaks --json out --html ./out -- echo ran
}

# cannot_run HINT COMMAND...
cannot_run() {
  for subcommand in run leaks compare; do
    run "$POOLHALL" "$subcommand" "${@:2}"
    assert_status 127
    assert_equal "$stderr" "poolhall: cannot run $2: No such file or directory$1"
  done
}

test_a_command_that_is_not_found_gets_one_message_with_the_likely_cause() {
  cp /bin/true my-game
  cannot_run "" ./absent
  cannot_run "; for the file in this folder, put ./ before it" my-game
  cannot_run "; set variables before \`poolhall\`, or put \`env\` before them" MANGOHUD=1 ./my-game
  cannot_run "; give the program and each of its arguments as words of their own" "./my-game --level=3"
}

test_text_that_finds_no_room_is_a_failure() {
  run sh -c '"$@" >/dev/full' sh "$POOLHALL" compare --rounds 1 --only glibc true
  assert_status 1
  assert_contains "$stderr" "cannot write to standard output: No space left"
  TMPDIR=$PWD run sh -c '"$@" 2>/dev/full' sh "$POOLHALL" leaks "$BUILD/tests/cli/subject"
  assert_status 1
  assert_contains "$("$POOLHALL" report poolhall-*.capture)" "poolhall: subject"
}

test_closed_streams_stay_closed_for_the_game() {
  for subcommand in run leaks; do
    "$POOLHALL" "$subcommand" test ! -e /dev/fd/0 -a ! -e /dev/fd/1 -a ! -e /dev/fd/2 <&- >&- 2>&-
  done
}

test_flags_become_variables_and_win_over_them() {
  run env POOLHALL_PREWARM=1M POOLHALL_STATS=1 POOLHALL_BACKGROUND=off \
    "$POOLHALL" run --prewarm 3M --prewarm=2MiB --stats=no --forgive -- \
    printenv POOLHALL_PREWARM POOLHALL_STATS POOLHALL_FORGIVE POOLHALL_BACKGROUND
  assert_equal "$stdout" $'2MiB\nno\n1\noff'
}

test_arguments_of_the_command_are_left_alone() {
  local words=(--stats -- --help '' 'two words' $'\xff' --)
  assert_equal "$("$POOLHALL" run printf '[%s]' "${words[@]}")" "$(printf '[%s]' "${words[@]}")"
  assert_equal "$("$POOLHALL" run -- printf '[%s]' "${words[@]}")" "$(printf '[%s]' "${words[@]}")"
  assert_equal "$("$POOLHALL" run echo -- a)" "-- a"
}

test_a_wrong_variable_is_named_once_however_many_processes_start() {
  run env POOLHALL_STAST=1 POOLHALL_BUDGET=plenty "$POOLHALL" run -- sh -c '/bin/true; /bin/echo ran'
  assert_status 0
  assert_equal "$stdout" ran
  assert_contains "$stderr" "POOLHALL_STAST is not an option; did you mean POOLHALL_STATS?"
  assert_contains "$stderr" "POOLHALL_BUDGET=plenty is wrong: expected a size"
  assert_equal "$(wc -l <<<"$stderr")" 2
}

run_tests
