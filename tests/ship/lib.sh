# shellcheck shell=bash
# What the suites of installed copies share.
. "$(dirname -- "${BASH_SOURCE[0]}")/../leaks/planted.sh"

# shellcheck disable=SC2034 # the suites use it
VERSION=$(sed -n 's/^VERSION := //p' "$ROOT/Makefile")

# make_here ARGUMENT...: in this checkout.
make_here() {
  make --silent -C "$ROOT" BUILD="$(realpath --relative-to="$ROOT" -- "$BUILD")" STAGE="$SCRATCH/stage" "$@"
}

# build_leakers: leaker32 and leaker64 in $SCRATCH, which lose 1,940 bytes. The system has no 32-bit libunwind.
build_leakers() {
  local width root=$BUILD/roots/i386
  "$ROOT/scripts/unpack-packages" i386 "$root" >&2 || return
  for width in 32 64; do
    gcc "-m$width" -D_GNU_SOURCE -O2 -g -fno-builtin -pthread "$ROOT/tests/leaks/shapes.c" -o "$SCRATCH/leaker$width" \
      -Wl,--disable-new-dtags,-rpath="$root/usr/lib/i386-linux-gnu:$root/lib/i386-linux-gnu" || return
  done
}

# assert_leaker_found: by the last `run`.
assert_leaker_found() {
  assert_status 0
  assert_contains "$stderr" '1,940 bytes in 14 blocks'
  assert_matches "$stderr" 'lose_one at shapes.c:[0-9]+, from main'
}
