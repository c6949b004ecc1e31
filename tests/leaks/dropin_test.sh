#!/usr/bin/env bash
# Whatever works on glibc works while tracking, with a report made at the end of every process.
. "$(dirname -- "${BASH_SOURCE[0]}")/../dropin/cases.sh"

run_dropin_cases POOLHALL_LEAKS=1 POOLHALL_OUTPUT=/dev/null
run_tests
