#!/usr/bin/env bash
# The library shows a game the whole malloc family and nothing that could displace the game's own symbols.
. "$(dirname -- "${BASH_SOURCE[0]}")/../lib.sh"

family=(malloc free calloc realloc reallocarray posix_memalign aligned_alloc memalign valloc pvalloc
  malloc_usable_size free_sized free_aligned_sized mallinfo mallinfo2 malloc_trim mallopt malloc_stats
  malloc_info __libc_{malloc,free,calloc,realloc,memalign,valloc,pvalloc})
other_aliases=(cfree __libc_{reallocarray,mallinfo,mallopt} __posix_memalign)
# Each of these changes every program that we are loaded into, so a new one is added here on purpose.
wrappers=(_exit _Exit sigaction signal bsd_signal sysv_signal __sysv_signal sigset
  pthread_create thrd_create dlopen dlmopen dlvsym capset _Fork clone prctl syscall unshare setns __register_atfork)
# What libpoolhall-frames.so calls.
own=(poolhall_frame_sign)

exported() {
  nm --dynamic --defined-only "$LIBRARY" | awk '$2 != "A" { sub(/@.*/, "", $3); print $3 }' | sort -u
}

test_the_whole_malloc_family_is_exported() {
  exported >names
  assert_equal "$(printf '%s\n' "${family[@]}" | grep -vxFf names || true)" ''
}

test_nothing_else_is_exported_but_ph_names_and_wrappers() {
  exported >names
  printf '%s\n' "${family[@]}" "${other_aliases[@]}" "${wrappers[@]}" "${own[@]}" >allowed
  assert_equal "$(grep -vxFf allowed names | grep -v '^ph_' || true)" ''
}

test_the_library_needs_only_libc() {
  assert_equal "$(objdump -p "$LIBRARY" | awk '$1 == "NEEDED" && $2 !~ /^ld-linux/ { print $2 }')" libc.so.6
}

test_the_preloaded_libraries_need_no_glibc_after_2_17() {
  objdump -T "$BUILD"/libpoolhall*.so | grep -o 'GLIBC_[^) ]*' >versions
  assert_equal "$(sort -uV - versions <<<GLIBC_2.17 | tail -n 1)" GLIBC_2.17
}

test_the_library_asks_for_no_executable_stack() {
  assert_matches "$(readelf -lW "$LIBRARY" | grep GNU_STACK)" ' RW +0x'
}

run_tests
