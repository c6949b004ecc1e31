# shellcheck shell=bash
# What the suites of reports share.

. "$(dirname -- "${BASH_SOURCE[0]}")/../lib.sh"

FORGE=$BUILD/tests/report/forge
# shellcheck disable=SC2034
STORED=$ROOT/tests/report/stored/version-1.capture

build_id() {
  readelf -n "$1" 2>/dev/null | awk '/Build ID/ { print $3 }'
}

# forge_calls PROGRAM CALLEE: writes a capture with a leak of 1 byte at each call of CALLEE.
forge_calls() {
  objdump -d "$1" | awk -v callee="<$2" '/(call|bl)[ \t]/ && index($0, callee) { sub(":", "", $1); print 1, $1 }' |
    "$FORGE" leaks "$PWD/$1" "$(build_id "$1")"
}

# query FILTER ARGUMENT...: of the JSON report.
query() {
  "$POOLHALL" report --format json "${@:2}" | jq -rc "$1"
}
