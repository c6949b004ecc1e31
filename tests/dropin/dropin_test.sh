#!/usr/bin/env bash
# Whatever works on glibc works on poolhall. DROPIN_ENV="NAME=VALUE ..." runs the cases with other options.
. "$(dirname -- "${BASH_SOURCE[0]}")/cases.sh"

read -ra variables <<<"${DROPIN_ENV:-}"
run_dropin_cases "${variables[@]}"
run_tests
