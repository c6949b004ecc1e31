# shellcheck shell=bash
# What the suites of frames share.
. "$(dirname -- "${BASH_SOURCE[0]}")/../lib.sh"

# shellcheck disable=SC2034 # the suites use it
FRAMED=$BUILD/tests/frames

# framed [OPTION]... -- COMMAND...: runs it under `poolhall frames`, which must succeed, into report.json.
framed() {
  run "$POOLHALL" frames --json report.json "$@"
  assert_status 0
}

# assert_report FILTER EXPECTED
assert_report() {
  assert_equal "$(jq -cr "def name: .stack[0].function; $1" report.json)" "$2"
}

# assert_frames SOURCE COUNT
assert_frames() {
  assert_report '.frames | "\(.source) \(.count)"' "$1 $2"
}
