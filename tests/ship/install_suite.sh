#!/usr/bin/env bash
# Each way to install gives a copy that works with the checkout gone.
. "$(dirname -- "${BASH_SOURCE[0]}")/lib.sh"

PREFIX="$SCRATCH/my games/it's here"
make_here install PREFIX="$PREFIX" >&2 || exit
make_here dist DIST="$SCRATCH/dist" >&2 || exit
build_leakers || exit
export OPENTTD_TICKS=50
GAME_DIGEST=$("$ROOT/tests/games/openttd" 2>/dev/null) || exit

# assert_works PREFIX: it runs a game on its own library, and hunts leaks in both widths, with and without
# the command in front.
assert_works() {
  run "$1/bin/poolhall" run -- cat /proc/self/maps
  assert_contains "$stdout" "$1/lib/libpoolhall.so.$VERSION"
  assert_equal "$stderr" ''
  assert_equal "$("$ROOT/tests/games/openttd" "$1/bin/poolhall" run --)" "$GAME_DIGEST"
  for leaker in leaker64 leaker32; do
    run "$1/bin/poolhall" leaks -- "$SCRATCH/$leaker"
    assert_leaker_found
    POOLHALL_LEAKS=1 run "$1/bin/poolhall" run -- "$SCRATCH/$leaker"
    assert_leaker_found
  done
}

test_a_prefix_may_hold_spaces_and_quotes() {
  assert_works "$PREFIX"
}

test_the_archive_works_wherever_it_is_unpacked() {
  tar -xf "$SCRATCH"/dist/poolhall-"$VERSION"-linux-*.tar.gz
  mv poolhall-* moved
  assert_works "$PWD/moved"
  assert_equal "$(grep -rlF "$ROOT" moved || true)" ''
}

# dpkg installs it under a root of the test's own, where the system's packages count as present.
test_the_debian_package_installs_and_goes_without_a_trace() {
  mkdir -p root/var/lib/dpkg/{info,updates}
  cp /var/lib/dpkg/status root/var/lib/dpkg
  local dpkg=(env PATH="$PATH:/sbin:/usr/sbin" dpkg --root="$PWD/root" --log=/dev/null --force-not-root --no-triggers)
  "${dpkg[@]}" --install "$SCRATCH"/dist/poolhall_"$VERSION"_*.deb 2>log || fail "$(tail log)"
  assert_works "$PWD/root/usr"
  "${dpkg[@]}" --purge poolhall 2>log
  assert_equal "$(find root -name '*poolhall*')" ''
}

# The clone gets the working tree, so that uncommitted changes are tested too.
test_a_clone_builds_with_clang_and_can_then_be_deleted() {
  git init --quiet origin
  (cd -- "$ROOT" && tar -c Makefile docs include packaging preload scripts src tests) | tar -xC origin
  git -C origin add --all
  git -C origin -c user.name=test -c user.email=test commit --quiet --message=test
  git clone --quiet "file://$PWD/origin" checkout
  env -u BUILD make --silent -C checkout install CC=clang PREFIX="$PWD/prefix"
  rm -rf origin checkout
  assert_works "$PWD/prefix"
}

test_uninstall_removes_all_and_only_what_install_put_under_destdir() {
  mkdir -p 'staging area/opt/lib'
  touch 'staging area/opt/lib/libother.so'
  for _ in 1 2; do make_here install DESTDIR="$PWD/staging area" PREFIX=/opt; done
  assert_equal "$(readlink 'staging area/opt/lib/libpoolhall.so')" "libpoolhall.so.${VERSION%%.*}"
  make_here uninstall DESTDIR="$PWD/staging area" PREFIX=/opt
  assert_equal "$(find . ! -type d -o -name '*poolhall*')" './staging area/opt/lib/libother.so'
  run make_here uninstall DESTDIR="$PWD/staging area" PREFIX=/opt
  assert_status 2
  assert_contains "$stderr" 'is not installed in'
}

test_pkg_config_links_both_widths() {
  cp -a -- "$PREFIX" 'a prefix'
  for case in 'lib -m64 poolhall 1' 'lib32 -m32 poolhall 1' 'lib -m64 poolhall-engine 0' 'lib32 -m32 poolhall-engine 0'; do
    read -r folder width name expected <<<"$case"
    # Its answer is quoted for a shell.
    flags=$(PKG_CONFIG_PATH="a prefix/$folder/pkgconfig" pkg-config --cflags --libs "$name")
    eval "gcc $width ${ROOT@Q}/tests/ship/engine.c $flags"
    assert_equal "$case: $(LD_LIBRARY_PATH="a prefix/$folder" ./a.out)" "$case: $expected"
    [[ $name != poolhall ]] || assert_contains "$(objdump -p a.out)" "libpoolhall.so.${VERSION%%.*}"$'\n'
    eval "gcc $width -Wl,--as-needed ${ROOT@Q}/tests/ship/indirect.c $flags"
    assert_equal "$case: $(LD_LIBRARY_PATH="a prefix/$folder" ./a.out)" "$case: $expected"
  done
}

test_cmake_finds_each_library() {
  cp -- "$ROOT"/tests/ship/{engine,indirect}.c "$ROOT/tests/engine/optional.c" .
  cat >CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.13)
project(game C)
find_package(poolhall ${VERSION%.*} REQUIRED)
foreach(kind poolhall static engine)
  add_executable(\${kind} engine.c)
  target_link_libraries(\${kind} poolhall::\${kind})
  add_executable(indirect-\${kind} indirect.c)
  target_link_libraries(indirect-\${kind} poolhall::\${kind})
endforeach()
add_executable(dynamic optional.c)
target_link_libraries(dynamic poolhall::dynamic)
END
  for width in 64 32; do
    cmake -B "$width" -DCMAKE_PREFIX_PATH="$PREFIX" -DCMAKE_C_FLAGS="-m$width" -DCMAKE_EXE_LINKER_FLAGS=-Wl,--as-needed
    cmake --build "$width"
    assert_equal "$("$width/poolhall")$("$width/static")$("$width/engine")" 110
    assert_equal "$("$width/indirect-poolhall")$("$width/indirect-static")$("$width/indirect-engine")" 110
    assert_equal "$("$width/dynamic")" '0 0 0 poolhall is not loaded'
    assert_equal "$("$PREFIX/bin/poolhall" run -- "$width/dynamic")" '1 2 3 no error'
  done
}

test_the_manual_page_is_clean_and_has_every_option() {
  run groff -man -ww -Tascii -P-cbou -rLL=300n "$PREFIX/share/man/man1/poolhall.1"
  assert_equal "$stderr" ''
  for option in $(grep -oP '^\| `\K--[a-z-]+' "$ROOT/docs/command.md") POOLHALL_LEAKS=1 'run %command%'; do
    assert_contains "$stdout" "$option"
  done
}

# completions LINE: what bash offers at its end.
completions() {
  # shellcheck disable=SC2016 # the inner shell expands them
  PATH=$PREFIX/bin:$PATH COMP_LINE=$1 bash -c '. /usr/share/bash-completion/bash_completion && . "$0"
    spaced=${COMP_LINE//=/ = } COMP_POINT=${#COMP_LINE}
    read -ra COMP_WORDS <<<"$spaced"
    [[ $COMP_LINE != *" " ]] || COMP_WORDS+=("")
    COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
    _poolhall 2>/dev/null
    echo "${COMPREPLY[*]}"' "$PREFIX/share/bash-completion/completions/poolhall"
}

test_bash_completes_subcommands_options_values_and_the_game() {
  touch saved.capture
  assert_equal "$(completions 'poolhall lea')" leaks
  assert_equal "$(completions 'poolhall leaks --stack-')" '--stack-depth --stack-verify'
  assert_equal "$(completions 'poolhall run --stack-')" ''
  assert_equal "$(completions 'poolhall run --background ')" 'auto on off'
  assert_equal "$(completions 'poolhall run --background=o')" 'on off'
  assert_equal "$(completions 'poolhall report --top 3 sav')" saved.capture
  assert_contains "$(completions 'poolhall leaks --top=3 --full -- poolh')" poolhall
  assert_equal "$(completions 'poolhall run cat sav')" saved.capture
}

run_tests
