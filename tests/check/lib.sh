# shellcheck shell=bash
# For suites that run correct programs under check. Source it after tests/lib.sh.

# spool_checks: from here on, each preloaded process is checked and leaves its capture in ./spool, which is
# quicker than a report of its own.
spool_checks() {
  mkdir -m 777 spool
  export POOLHALL_CHECK=1 POOLHALL_SPOOL=$PWD/spool
}

# assert_no_errors MOST: in the captures of up to that many processes, largest first.
assert_no_errors() {
  local capture
  unset POOLHALL_CHECK POOLHALL_SPOOL
  for capture in $(find spool -type f -size +0 -printf '%s %p\n' | sort -rn | awk -v most="$1" 'NR <= most { print $2 }'); do
    "$POOLHALL" report --top 1 --json report.json "$capture" >report.txt
    [[ $(jq '.errors | length' report.json) == 0 ]] || fail "$(<report.txt)"
  done
}
