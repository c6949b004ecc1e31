# shellcheck shell=bash
# Runs the planted programs and reads their reports.
. "$(dirname -- "${BASH_SOURCE[0]}")/../lib.sh"

PLANTED=$BUILD/tests/leaks

# hunt [OPTION...] -- PROGRAM [ARGUMENT...]: as `run`, and leaves report.json.
hunt() {
  PATH=$PLANTED:$PATH run timeout -s KILL 60 "$POOLHALL" "${MODE:-leaks}" --json report.json "$@"
}

# lost FILE...: for each report, a sorted line "FUNCTION BYTES BLOCKS" for each function that made lost blocks.
lost() {
  jq -r '.lost | group_by(.stack[0].function)[]
         | "\(.[0].stack[0].function) \(map(.bytes) | add) \(map(.blocks) | add)"' "$@"
}

# assert_lost LINE...
assert_lost() {
  assert_equal "$(lost report.json)" "$(printf '%s\n' "$@" | sort)"
}

assert_nothing_lost() {
  assert_equal "$(jq -c '[.process.scanned, .lost]' report.json)" '[true,[]]'
}

# stack_of BYTES: the functions of the site that lost this much, innermost first.
stack_of() {
  jq -r --argjson bytes "$1" '.lost[] | select(.bytes == $bytes) | [.stack[].function] | join(" ")' report.json
}
