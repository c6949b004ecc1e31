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
  refused "no subcommand ./game" ./game
  refused "no option --prewram; did you mean --prewarm?" run --prewram=64M -- echo ran
  refused "no option --stat; did you mean --stats?" run --stat echo ran
  refused "no option --STATS; did you mean --stats?" run --STATS echo ran
  refused "no option --rounds" run --rounds 3 echo ran
  refused "no option -x" run -x echo ran
  refused '--prewarm cannot be "lots": expected a size' run --prewarm lots -- echo ran
  refused '--background cannot be "maybe": expected auto|on|off' run --background=maybe -- echo ran
  refused '--stats cannot be "2"' run --stats=2 -- echo ran
  refused "--show-output takes no value" compare --show-output=no -- echo ran
  refused --prewarm run --prewarm
  refused "needs a command" run --stats --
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
