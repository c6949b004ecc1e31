#!/usr/bin/env bash
# Frames are found in real windows, each once, on an X server that only this suite's network can reach.
if [[ -z ${FRAMES_TEST_NETNS:-} ]] && unshare -rn true 2>/dev/null; then
  FRAMES_TEST_NETNS=1 exec unshare -rn bash "$0" "$@"
fi
. "$(dirname -- "${BASH_SOURCE[0]}")/lib.sh"

unset WAYLAND_DISPLAY
export SDL_VIDEODRIVER=x11 HOME=$SCRATCH XDG_RUNTIME_DIR=$SCRATCH XDG_CACHE_HOME=$SCRATCH TMPDIR=$SCRATCH
export DBUS_SESSION_BUS_ADDRESS=disabled: DBUS_SYSTEM_BUS_ADDRESS=disabled:
mkfifo "$SCRATCH/display"
Xvfb -displayfd 3 -screen 0 640x640x24 -nolisten tcp -nolisten unix -noreset 3>"$SCRATCH/display" &>/dev/null &
server=$!
trap 'kill "$server"; wait "$server"; rm -rf -- "$SCRATCH"' EXIT
read -r number <"$SCRATCH/display" || fail 'Xvfb did not start'
export DISPLAY=:$number

# presents SOURCE COMMAND...
presents() {
  framed -- "${@:2}"
  assert_frames "$1" 25
}

# found_presents SOURCE LIBRARY HOW
found_presents() {
  run "$FRAMED/sdl_found" "$2" "$3"
  ((status != 77)) || skip "$2 is not installed"
  presents "$1" "$FRAMED/sdl_found" "$2" "$3"
}

run_test sdl1_gl presents SDL_GL_SwapBuffers "$FRAMED/sdl1" gl
run_test sdl1_flip presents SDL_Flip "$FRAMED/sdl1" flip
run_test sdl1_rect presents SDL_UpdateRect "$FRAMED/sdl1" rect
for pair in gl:SDL_GL_SwapWindow render:SDL_RenderPresent surface:SDL_UpdateWindowSurface; do
  how=${pair%:*} source=${pair#*:}
  run_test "sdl2_$how" presents "$source" "$FRAMED/sdl2" "$how"
  run_test "sdl2_${how}_found_at_run_time" found_presents "$source" libSDL2-2.0.so.0 "$how"
  run_test "sdl3_${how}_found_at_run_time" found_presents "$source" libSDL3.so.0 "$how"
done
run_test sdl2_linked_by_a_plugin presents SDL_RenderPresent "$FRAMED/host" "$FRAMED/sdl2.so" render
run_test two_windows_make_one_frame presents SDL_UpdateWindowSurface "$FRAMED/sdl2" two-windows
for how in linked dlsym proc; do
  run_test "glx_$how" presents glXSwapBuffers "$FRAMED/gl" glx "$how"
  run_test "egl_$how" presents eglSwapBuffers "$FRAMED/gl" egl "$how"
done
run_test vulkan presents vkQueuePresentKHR vkcube --c 25

test_an_overlay_still_sees_every_frame() {
  cp "$FRAMED/overlay.so" .
  LD_PRELOAD=./overlay.so presents glXSwapBuffers "$FRAMED/gl" glx linked
  assert_equal "$(grep -c overlay <<<"$stdout")" 25
}

test_compare_times_presented_frames_under_each_allocator() {
  run "$POOLHALL" compare --rounds 1 --only glibc,jemalloc,poolhall --json figures.json -- vkcube --c 25
  assert_status 0
  assert_equal "$(jq -c '[.contenders[].measures.frame_count.median]' figures.json)" '[25,25,25]'
}

run_tests
