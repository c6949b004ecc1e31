#!/usr/bin/env bash
# Whatever works on glibc works while frames are recorded, with both libraries preloaded.
. "$(dirname -- "${BASH_SOURCE[0]}")/../dropin/cases.sh"

cp -- "$BUILD/libpoolhall-frames.so" "$SCRATCH"
run_dropin_cases POOLHALL_FRAMES=1 POOLHALL_OUTPUT=/dev/null LD_PRELOAD="$SCRATCH/libpoolhall-frames.so:$LIBRARY"
run_tests
