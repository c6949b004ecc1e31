#!/usr/bin/env bash
# One `poolhall run %command%` serves what Steam starts: scripts, both widths, the overlay and the container.
. "$(dirname -- "${BASH_SOURCE[0]}")/lib.sh"

cd -- "$SCRATCH" || exit
make_here install DESTDIR="$SCRATCH/host" PREFIX=/usr >&2 || exit
POOLHALL=$SCRATCH/host/usr/bin/poolhall
for width in 32 64; do
  gcc "-m$width" -D_GNU_SOURCE "$ROOT/tests/ship/inspect.c" -o "inspect$width" || exit
done
build_leakers || exit

# A launcher of the usual kind: it replaces the library path, changes folder and picks a binary.
cat >launcher <<'END'
#!/bin/sh
cd "$(dirname "$0")" && LD_LIBRARY_PATH=./libraries exec "./$1" ${2:+"$2"}
END
chmod +x launcher

library_of() {
  echo "$SCRATCH/host/usr/lib${1/64/}/libpoolhall.so.$VERSION"
}

test_a_launcher_script_may_start_either_width() {
  for width in 32 64; do
    run "$POOLHALL" run "$SCRATCH/launcher" "inspect$width"
    assert_equal "$stdout$stderr" "$(library_of "$width")"
    for mode in leaks check frames; do
      run "$POOLHALL" "$mode" "$SCRATCH/launcher" "leaker$width"
      assert_status 0
      assert_lacks "$stderr" ld.so
      assert_contains "$stderr" "leaker$width"
      [[ $mode == frames ]] || assert_leaker_found
    done
  done
}

# Steam preloads both widths of the overlay, and so the loader complains of one in every process.
test_the_overlay_stays_and_no_complaint_is_about_us() {
  for width in 32 64; do
    mkdir "ubuntu12_$width"
    gcc "-m$width" -shared -x c /dev/null -o "ubuntu12_$width/gameoverlayrenderer.so"
  done
  local overlay=$PWD/ubuntu12_32/gameoverlayrenderer.so:$PWD/ubuntu12_64/gameoverlayrenderer.so
  for width in 32 64; do
    LD_PRELOAD=:$overlay run "$POOLHALL" run "$SCRATCH/launcher" "inspect$width"
    assert_equal "$stdout" "$(library_of "$width")"
    assert_equal "$(grep -v gameoverlayrenderer <<<"$stderr" || true)" ''
  done
  LD_PRELOAD=:$overlay run "$POOLHALL" run printenv LD_PRELOAD
  assert_equal "${stdout#*:}" "$overlay"
}

# The container's set-up takes LD_PRELOAD out of the environment, has a helper of each width dlopen an entry
# that holds ${PLATFORM}, and preloads what that found from the host's /usr, which it mounts elsewhere.
test_the_containers_way_of_carrying_a_preload_works() {
  local entry found
  entry=$("$POOLHALL" run printenv LD_PRELOAD)
  mkdir run
  cp -a -- "$SCRATCH/host" run
  for width in 32 64; do
    found=$("$SCRATCH/inspect$width" "$entry")
    assert_equal "$(POOLHALL_CHECK=1 POOLHALL_OUTPUT=/dev/null "$SCRATCH/inspect$width" "$entry")" "$found"
    found=$PWD/run${found#"$SCRATCH"}
    assert_equal "$(LD_PRELOAD=$found "$SCRATCH/inspect$width" 2>&1)" "$PWD/run$(library_of "$width" | sed "s|^$SCRATCH||")"
  done
}

test_without_the_32_bit_library_a_32_bit_game_is_told_so() {
  make_here install PREFIX="$PWD/narrow" WITH_32_BITS=
  run narrow/bin/poolhall run "$SCRATCH/inspect32"
  assert_status 0
  assert_contains "$stderr" 'has no 32-bit library; install gcc-multilib'
}

run_tests
