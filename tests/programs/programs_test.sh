#!/usr/bin/env bash
# Ordinary programs, such as lie between a launcher and a game, give the right output on poolhall.
# shellcheck disable=SC2016 # the quoted texts are programs in other languages
. "$(dirname -- "${BASH_SOURCE[0]}")/../lib.sh"

# expect_output TEXT COMMAND...: on poolhall, the command prints exactly this and no complaint.
expect_output() {
  local expected=$1
  shift
  run preloaded "$@"
  assert_status 0
  assert_equal "$stderr" ''
  assert_equal "$stdout" "$expected"
}

test_children_inherit_the_library() {
  run preloaded sh -c 'env cat /proc/self/maps'
  assert_contains "$stdout" libpoolhall.so
}

test_bash_builds_arrays_and_forks() {
  expect_output '5000 12502500 20000 1275' bash -c '
    declare -A table
    for ((i = 1; i <= 5000; i++)); do table[key$i]=$i; text+=word; done
    for value in "${table[@]}"; do ((sum += value)); done
    for i in {1..50}; do ((forked += $(echo "$i" | cat))); done
    echo "${#table[@]} $sum ${#text} $forked"'
}

test_sort_merges_on_threads() {
  seq 300000 | shuf >shuffled
  expect_output '' sort -n --parallel=4 -S 64M -o sorted shuffled
  seq 300000 | cmp - sorted
}

test_python_uses_threads_processes_and_modules() {
  expect_output '799960000 285 True' PYTHONMALLOC=malloc python3 -c '
import concurrent.futures, json, multiprocessing, zlib
def total(_):
    return sum(row["n"] for row in json.loads(json.dumps([{"n": n} for n in range(20000)])))
with concurrent.futures.ThreadPoolExecutor(4) as threads:
    summed = sum(threads.map(total, range(4)))
with multiprocessing.get_context("fork").Pool(2) as processes:
    squares = sum(processes.starmap(pow, [(n, 2) for n in range(10)]))
data = bytes(range(256)) * 40000
print(summed, squares, zlib.decompress(zlib.compress(data)) == data)'
}

test_perl_grows_hashes_and_strings() {
  expect_output '100000 5000050000 488895' perl -e '
    my (%table, $text, $sum);
    for (1 .. 100000) { $table{"key$_"} = [$_]; $text .= $_ }
    $sum += $_->[0] for values %table;
    print scalar(keys %table), " $sum ", length $text'
}

test_node_passes_buffers_between_workers() {
  expect_output 25165824 node -e '
    const {Worker} = require("worker_threads"), zlib = require("zlib");
    const work = `const threads = require("worker_threads");
      threads.parentPort.postMessage(require("zlib").gzipSync(Buffer.alloc(4 << 20, threads.workerData)))`;
    const results = [1, 2, 3].map(
      byte => new Promise(done => new Worker(work, {eval: true, workerData: byte}).on("message", done)));
    Promise.all(results).then(packed =>
      console.log(String(Buffer.concat(packed.map(p => zlib.gunzipSync(p))).reduce((a, b) => a + b, 0))))'
}

test_luajit_calls_malloc_from_compiled_code() {
  cat >traces.lua <<'END'
local ffi = require "ffi"
ffi.cdef "void *malloc(size_t); void free(void *);"
local sum = 0
for i = 1, 100000 do
  local block = ffi.cast("int *", ffi.C.malloc(48))
  block[0] = i
  sum = sum + block[0]
  ffi.C.free(block)
end
for _ = 1, arg[1] or 0 do ffi.C.malloc(48) end
print(sum)
END
  expect_output 5000050000 luajit traces.lua
  run env -u POOLHALL_SPOOL -u POOLHALL_CHECK "$POOLHALL" leaks -- luajit traces.lua 1000
  assert_contains "$stderr" 'lost from generated code at 0x'
}

test_git_commits_packs_and_clones() {
  unset "${!GIT_@}"
  export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_SYSTEM=/dev/null
  expect_output '' git init -q -b main origin
  for round in 1 2 3; do
    for file in {1..30}; do seq "$((round * file * 100))" >"origin/$file"; done
    expect_output '' git -C origin add .
    expect_output '' git -C origin -c user.name=test -c user.email=test@example.invalid commit -qm "$round"
  done
  expect_output '' git -C origin -c pack.threads=4 gc -q --aggressive
  expect_output '' git clone -q --no-local origin copy
  expect_output '' git -C copy fsck --strict
  expect_output $'3\n2\n1' git -C copy log --format=%s
  diff -r -x .git origin copy
}

test_gcc_writes_the_same_code() {
  cat >count.cc <<'END'
#include <cstdio>
#include <map>
#include <string>
int main() {
  std::map<std::string, int> counts;
  for (int i = 0; i < 100000; i++) counts[std::string(40, 'x') + std::to_string(i % 1000)]++;
  std::printf("%zu %d\n", counts.size(), counts.begin()->second);
}
END
  g++ -O2 -S -o expected.s count.cc
  expect_output '' g++ -O2 -S -o count.s count.cc
  cmp expected.s count.s
  expect_output '' g++ -o count count.s
  expect_output '1000 100' ./count
}

run_tests
