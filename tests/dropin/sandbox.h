// A system-call filter such as browsers and decoders install: it allows what glibc's malloc needs, and
// fails the case on anything else.

#pragma once

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "case.h"

typedef enum { BY_PRCTL, BY_SYSCALL_FOR_ALL_THREADS } sandbox_entrance;

#define LOAD_CALL_NUMBER BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr))
#define OTHERWISE(action) BPF_STMT(BPF_RET | BPF_K, action)
#define ON_CALL(name, action) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_##name, 0, 1), OTHERWISE(action)
#define ALLOW(name) ON_CALL(name, SECCOMP_RET_ALLOW)

static inline void install_filter(const struct sock_fprog *filter, sandbox_entrance entrance) {
  long result = prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  if (result == 0)
    result = entrance == BY_PRCTL
                 ? prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, filter)
                 : syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC, filter);
  if (result != 0) SKIP("system-call filters are not available here");
}

static inline void report_refused_call(int signal_number, siginfo_t *info, void *context) {
  (void)signal_number, (void)context;
  FAIL("the allocator made system call %d inside the filter", info->si_syscall);
}

static inline void enter_sandbox(sandbox_entrance entrance) {
  // clang-format off
  struct sock_filter rules[] = {
      LOAD_CALL_NUMBER,
      ALLOW(brk), ALLOW(mmap), ALLOW(munmap), ALLOW(mremap), ALLOW(mprotect), ALLOW(madvise),
      ALLOW(futex), ALLOW(sched_yield), ALLOW(clock_gettime), ALLOW(gettimeofday), ALLOW(clock_nanosleep),
      ALLOW(getpid), ALLOW(gettid), ALLOW(getrandom), ALLOW(rt_sigprocmask), ALLOW(rt_sigreturn),
      ALLOW(nanosleep), ALLOW(restart_syscall), ALLOW(write), ALLOW(exit_group),
#ifdef __i386__
      ALLOW(mmap2), ALLOW(clock_gettime64), ALLOW(clock_nanosleep_time64),
#endif
      OTHERWISE(SECCOMP_RET_TRAP),
  };
  // clang-format on
  struct sock_fprog filter = {LENGTH(rules), rules};
  sigaction(SIGSYS, &(struct sigaction){.sa_sigaction = report_refused_call, .sa_flags = SA_SIGINFO}, NULL);
  install_filter(&filter, entrance);
}

static inline void allocate_in_sandbox(void) {
  for (int i = 0; i < 4; i++) {
    churn();
    free(realloc(malloc(40 << 20), 90 << 20));
    usleep(30000);
  }
  free(filled_block(40 << 20, 1));
}
