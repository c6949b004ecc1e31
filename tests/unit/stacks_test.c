// The stack walker on every kind of frame. Cases repeat, so that walking, recording and guessing all run, and
// each ends by checking that no stack differed from libunwind's.

#include <alloca.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include <cmocka.h>

#include "stacks/observer.h"
#include "track/inner_locks.h"

enum { ROUNDS = 300 };
#define CASE(name) NAMED void name(__attribute__((unused)) void **state)

static bool is_cut(stack_id id) {
  return strstr(describe(id), "...");
}

// Runs `take` many times, and gives the one id that it must have each time.
NAMED stack_id steady(stack_id (*take)(void)) {
  stack_id ids[ROUNDS];
  for (volatile int i = 0; i < ROUNDS; i++) ids[i] = take();
  for (int i = 1; i < ROUNDS; i++) assert_int_equal(ids[i], ids[0]);
  return ids[0];  // NOLINT(clang-analyzer-core.uninitialized.UndefReturn): the loop does run
}

// --- Ordinary frames

NAMED stack_id left(stack_id (*next)(void)) {
  return next();
}

NAMED stack_id right(stack_id (*next)(void)) {
  return next();
}

CASE(a_stack_runs_from_the_caller_to_the_entry_point) {
  const char *text = describe(steady(here));
  assert_starts_with(text, "here steady a_stack_runs_from_the_caller_to_the_entry_point ");
  assert_non_null(strstr(text, " main "));
  assert_string_equal(strstr(text, " _start "), " _start ");
}

CASE(callers_at_the_same_depth_are_told_apart) {
  for (int i = 0; i < ROUNDS; i++) {
    bool goes_left = i % 7 < 4;
    assert_starts_with(describe((goes_left ? left : right)(here)), goes_left ? "here left " : "here right ");
  }
}

NAMED stack_id with_alloca(size_t size) {
  *(volatile char *)alloca(size) = 0;
  return here();
}

NAMED stack_id varying(void) {
  static size_t size;
  return with_alloca(1 + size++ % 5 * 100000);
}

CASE(alloca_does_not_change_a_stack) {
  assert_starts_with(describe(steady(varying)), "here with_alloca varying steady ");
}

NAMED stack_id realigned(void) {
  static volatile size_t size = 10;
  _Alignas(256) volatile char aligned[256];
  aligned[0] = *(volatile char *)alloca(size++) = 0;
  return here() + (stack_id)aligned[0];
}

NAMED stack_id huge_frame(void) {
  volatile char frame[1 << 20];
  frame[0] = 0;
  return realigned() + (stack_id)frame[0];
}

CASE(realigned_and_huge_frames_are_followed) {
  assert_starts_with(describe(steady(huge_frame)), "here realigned huge_frame steady ");
}

// --- Many and deep stacks

static unsigned seed = 1;
static stack_id wander(unsigned path, int depth, bool everywhere);

NAMED stack_id wander_flat(unsigned path, int depth, bool everywhere) {
  return wander(path, depth, everywhere);
}

NAMED stack_id wander_alloca(unsigned path, int depth, bool everywhere) {
  *(volatile char *)alloca(16 + (size_t)(rand_r(&seed) % 3) * 16) = 0;
  return wander(path, depth, everywhere);
}

static NAMED stack_id wander(unsigned path, int depth, bool everywhere) {
  if (everywhere) here();
  if (depth == 0) return here();
  stack_id id = (path & 1 ? wander_alloca : wander_flat)(path >> 1 | path << 31, depth - 1, everywhere);
  if (everywhere) here();
  return id;
}

// Frames of two allocas can add up to the same stack pointer, over stale return addresses.
CASE(random_stacks_agree_with_libunwind) {
  uint64_t before = stacks_verdict().compared;
  for (int i = 0; i < 6000; i++) wander((unsigned)rand_r(&seed) % 16, rand_r(&seed) % 6, false);
  for (int i = 0; i < 10; i++) wander((unsigned)rand_r(&seed), rand_r(&seed) % 300, true);
  assert_true(stacks_verdict().compared > before + 6000);
}

CASE(each_chain_has_one_id_as_the_tables_grow) {
  enum { BITS = 13, PATHS = 1 << BITS };
  static stack_id ids[PATHS];
  uint32_t before = stacks_count();
  for (volatile unsigned i = 0; i < 2 * PATHS; i++) {
    stack_id id = wander(i % PATHS, BITS, false);
    if (i >= PATHS) assert_int_equal(id, ids[i % PATHS]);
    ids[i % PATHS] = id;
  }
  assert_int_equal(stacks_count() - before, PATHS);
}

CASE(deep_recursion_keeps_the_innermost_frames_and_is_cut) {
  stack_id id = wander(0, 10000, false);
  assert_int_equal(wander(0, 100, false), id);
  stack_frame frames[DEPTH + 1];
  bool cut;
  assert_int_equal(stacks_read(id, frames, DEPTH + 1, &cut), DEPTH);
  assert_true(cut);
  assert_int_equal(stacks_read(here(), frames, 1, &cut), 1);
  assert_true(cut);
}

// --- Signals, threads, fibers and fork

static stack_id in_handler, interrupted;

NAMED void handler(int number, siginfo_t *info, void *context) {
  (void)number, (void)info;
  in_handler = here();
  interrupted = stacks_interrupted(context);
#ifdef __aarch64__
  ((ucontext_t *)context)->uc_mcontext.pc += 4;
#endif
}

NAMED stack_id trap(void) {
#ifdef __aarch64__
  __asm__ volatile("brk 0; nop" ::: "memory");
#else
  __asm__ volatile("int3; nop" ::: "memory");
#endif
  return in_handler;
}

static void check_signal_frames(int flags) {
  sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = handler, .sa_flags = SA_SIGINFO | flags}, NULL);
  const char *text = describe(steady(trap));
  assert_starts_with(text, "here handler ");
#ifdef __i386__
  // libunwind 1.6 cannot read the table that some kernels give their 32-bit signal trampoline.
  if (strcmp(text, "here handler ? ...") == 0) skip();
#endif
  assert_non_null(strstr(text, " !trap steady "));
  assert_starts_with(describe(interrupted), "!trap steady ");
  assert_false(is_cut(in_handler) || is_cut(interrupted));
}

CASE(a_signal_handler_sees_what_it_interrupted) {
  static char other_stack[1 << 16];
  check_signal_frames(0);
  sigaltstack(&(stack_t){.ss_sp = other_stack, .ss_size = sizeof other_stack}, NULL);
  check_signal_frames(SA_ONSTACK);
}

NAMED void *thread_main(void *result) {
  *(stack_id *)result = steady(here);
  return NULL;
}

static void add_size(uintptr_t start, size_t size, void *total) {
  (void)start;
  *(size_t *)total += size;
}

CASE(small_threads_share_ids_and_reuse_memory) {
  enum { THREADS = 4, WAVES = 25 };
  pthread_attr_t small;
  pthread_attr_init(&small);
  pthread_attr_setstacksize(&small, (size_t)PTHREAD_STACK_MIN);
  stack_id ids[WAVES][THREADS];
  size_t before = 0, after = 0;
  stacks_each_own_range(add_size, &before);
  for (int wave = 0; wave < WAVES; wave++) {
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], &small, thread_main, &ids[wave][i]);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    for (int i = 0; i < THREADS; i++) assert_int_equal(ids[wave][i], ids[0][0]);
  }
  stacks_each_own_range(add_size, &after);
  assert_starts_with(describe(ids[0][0]), "here steady thread_main ");
  assert_false(is_cut(ids[0][0]));
  assert_in_range(after - before, 0, 8 << 20);
}

static stack_id in_fiber;

NAMED void fiber_main(void) {
  in_fiber = left(here);
}

NAMED stack_id run_fiber(void) {
  enum { GUARD = 1 << 16, STACK = 4096 };
  size_t page = (size_t)getpagesize();
  static size_t shift;
  char *area = mmap(NULL, 5 * GUARD, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  char *stack = area + GUARD + shift++ % 3 * page;
  mprotect(stack, STACK, PROT_READ | PROT_WRITE);
  ucontext_t fiber, scheduler;
  getcontext(&fiber);
  fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK};
  fiber.uc_link = &scheduler;
  makecontext(&fiber, fiber_main, 0);
  swapcontext(&scheduler, &fiber);
  munmap(area, 5 * GUARD);
  return in_fiber;
}

CASE(a_tiny_fiber_has_a_whole_stack) {
  assert_starts_with(describe(steady(run_fiber)), "here left fiber_main ");
  assert_false(is_cut(in_fiber));
}

CASE(a_child_of_fork_gets_stacks) {
  pthread_atfork(inner_locks_before_fork, inner_locks_after_fork, inner_locks_after_fork);
  pid_t child = fork();
  if (child == 0) _exit(strncmp(describe(left(here)), "here left ", 10) != 0);
  int status = -1;
  waitpid(child, &status, 0);
  assert_int_equal(status, 0);
}

// --- Code with no tables, wrong tables and unusual ones

#if defined(__aarch64__)
#define CALL_WITH_JUNK "stp x29, x30, [sp, -16]!; mov x29, x1; blr x0; ldp x29, x30, [sp], 16; ret;"
#elif defined(__x86_64__)
#define SP "%rsp"
#define FP "%rbp"
#define BX "%rbx"
#define WORDS(count) #count "*8"
#define CALL_WITH_JUNK "push %rbp; mov %rsi, %rbp; call *%rdi; pop %rbp; ret;"
#else
#define SP "%esp"
#define FP "%ebp"
#define BX "%ebx"
#define WORDS(count) #count "*4"
#define CALL_WITH_JUNK "push %ebp; mov 12(%esp), %ebp; call *8(%esp); pop %ebp; ret;"
#endif
#define FUNCTION(name, code)                                                                            \
  __asm__(".pushsection .text; .globl " name "; .type " name ", %function;" name ":" code ".size " name \
          ", . - " name "; .popsection")

typedef stack_id junk_caller(stack_id (*next)(void), uintptr_t junk);
junk_caller no_table, wrong_table;
stack_id by_other_register(void);

FUNCTION("no_table", CALL_WITH_JUNK);
#ifdef __aarch64__
#define BX_CLOBBER "x19"
FUNCTION("wrong_table",
         ".cfi_startproc; .cfi_def_cfa x29, 16; .cfi_offset x30, -8;" CALL_WITH_JUNK ".cfi_endproc;");
FUNCTION("by_other_register",
         ".cfi_startproc; stp x19, x30, [sp, -16]!; mov x19, sp; .cfi_def_cfa x19, 16; .cfi_offset x19, -16;"
         ".cfi_offset x30, -8; and sp, x19, -64; bl saves_it; mov sp, x19; ldp x19, x30, [sp], 16; ret;"
         ".cfi_endproc;");
#else
#define BX_CLOBBER "ebx"
FUNCTION("wrong_table", ".cfi_startproc; .cfi_def_cfa " FP ", 16;" CALL_WITH_JUNK ".cfi_endproc;");
// As the loader's lazy binding does.
FUNCTION("by_other_register",
         ".cfi_startproc; push " BX
         "; .cfi_def_cfa_offset " WORDS(2) "; .cfi_offset " BX
                                           ", -" WORDS(2) "; mov " SP ", " BX "; .cfi_def_cfa_register " BX
                                                          "; and $-64, " SP "; call saves_it; mov " BX ", " SP
                                                          "; pop " BX "; ret; .cfi_endproc;");
#endif

NAMED stack_id saves_it(void) {
  __asm__ volatile("" ::: BX_CLOBBER);
  return here();
}

static void check_junk(junk_caller *call, const char *expected) {
  char *forbidden = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  uintptr_t junk[] = {(uintptr_t)forbidden, 0, 8, UINTPTR_MAX - 15, UINTPTR_MAX - 4095};
  for (int i = 0; i < ROUNDS; i++) assert_string_equal(describe(call(here, junk[i % 5])), expected);
}

CASE(code_without_a_table_cuts_the_stack) {
  check_junk(no_table, "here no_table ...");
}

CASE(generated_code_cuts_the_stack) {
  void *code = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (code == MAP_FAILED) skip();
  check_junk((junk_caller *)memcpy(code, (const void *)no_table, 32), "here ? ...");
}

CASE(a_wrong_table_cannot_cause_a_fault) {
  check_junk(wrong_table, "here wrong_table ...");
}

CASE(a_frame_based_on_another_register_is_followed) {
  assert_starts_with(describe(steady(by_other_register)), "here saves_it by_other_register steady ");
}

// --- Modules

static void (*plugin_function)(void);

NAMED stack_id call_plugin(void) {
  plugin_function();
  return last_stack;
}

static const stack_module *first_module(stack_id id) {
  stack_frame frame;
  bool cut;
  assert_int_equal(stacks_read(id, &frame, 1, &cut), 1);
  return stacks_module(frame.module);
}

// Loads by a relative path, leaves the folder, and never tells the walker of the dlclose.
NAMED stack_id use_plugin(const char *name) {
  char *folder = realpath("/proc/self/exe", NULL);
  assert_string_equal(stacks_module(0)->path, folder);
  *strrchr(folder, '/') = '\0';
  assert_int_equal(chdir(folder), 0);
  void *plugin = dlopen(name, RTLD_NOW);
  char *path = realpath(name, NULL);
  assert_int_equal(chdir("/"), 0);
  plugin_function = (void (*)(void))dlsym(plugin, "plugin_allocate");
  stack_id id = steady(call_plugin);
  assert_starts_with(describe(id), "plugin_allocate call_plugin steady use_plugin ");
  dlclose(plugin);
  char *shown = realpath(first_module(id)->path, NULL);
  assert_string_equal(shown, path);
  free(shown), free(path), free(folder);
  return id;
}

CASE(plugins_at_one_address_keep_their_own_stacks) {
  stack_id ids[4] = {0};
  for (volatile int i = 0; i < 4; i++) {
    ids[i] = use_plugin(i % 2 ? "./stacks_plugin_large.so" : "./stacks_plugin_small.so");
  }
  const stack_module *small = first_module(ids[0]), *large = first_module(ids[1]);
  if (small->bias != large->bias) skip();
  assert_int_not_equal(ids[0], ids[1]);
  assert_int_equal(ids[2], ids[0]);
  assert_int_equal(ids[3], ids[1]);
  assert_int_equal(small->build_id_size, 20);
  assert_memory_not_equal(small->build_id, large->build_id, 20);
}

// --- Start-up

static stack_id before_libc;
static int free_descriptors[2];
static struct rlimit descriptor_limits[2];

static void note_descriptors(int when) {
  free_descriptors[when] = open("/", O_RDONLY);
  close(free_descriptors[when]);
  getrlimit(RLIMIT_NOFILE, &descriptor_limits[when]);
}

NAMED void first_of_all(void) {
  before_libc = left(here);
  note_descriptors(0);
  stacks_load_unwinder();
  note_descriptors(1);
}
__attribute__((section(".preinit_array"), used)) static void (*run_first)(void) = first_of_all;

CASE(a_stack_from_before_the_unwinder_is_completed) {
  assert_starts_with(describe(before_libc), "here left first_of_all ");
}

CASE(loading_before_libc_starts_leaves_no_trace) {
  assert_int_equal(free_descriptors[1], free_descriptors[0]);
  assert_int_equal(descriptor_limits[1].rlim_cur, descriptor_limits[0].rlim_cur);
  assert_non_null(getenv("PATH"));
  assert_starts_with(program_invocation_short_name, "stacks_test");
  assert_null(dlsym(RTLD_DEFAULT, "unw_backtrace"));
}

CASE(learning_keeps_errno) {
  errno = EDOM;
  here();
  assert_int_equal(errno, EDOM);
}

static int none_differed(void **state) {
  (void)state;
  return stacks_verdict().different != 0;
}

#define VERIFIED(name) cmocka_unit_test_teardown(name, none_differed)

int main(void) {
  const struct CMUnitTest tests[] = {
      VERIFIED(a_stack_runs_from_the_caller_to_the_entry_point),
      VERIFIED(callers_at_the_same_depth_are_told_apart),
      VERIFIED(alloca_does_not_change_a_stack),
      VERIFIED(realigned_and_huge_frames_are_followed),
      VERIFIED(random_stacks_agree_with_libunwind),
      VERIFIED(each_chain_has_one_id_as_the_tables_grow),
      VERIFIED(deep_recursion_keeps_the_innermost_frames_and_is_cut),
      VERIFIED(a_signal_handler_sees_what_it_interrupted),
      VERIFIED(small_threads_share_ids_and_reuse_memory),
      VERIFIED(a_tiny_fiber_has_a_whole_stack),
      VERIFIED(a_child_of_fork_gets_stacks),
      VERIFIED(code_without_a_table_cuts_the_stack),
      VERIFIED(generated_code_cuts_the_stack),
      VERIFIED(a_wrong_table_cannot_cause_a_fault),
      VERIFIED(a_frame_based_on_another_register_is_followed),
      VERIFIED(plugins_at_one_address_keep_their_own_stacks),
      VERIFIED(a_stack_from_before_the_unwinder_is_completed),
      VERIFIED(loading_before_libc_starts_leaves_no_trace),
      VERIFIED(learning_keeps_errno),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
