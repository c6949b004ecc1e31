// usage: endings WAY
// Loses 4,242 bytes in lose_one, and ends in the way named.
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "planted.h"

enum { STATUS = 7 };

static void *volatile freed_at_exit;
static const char *way;

static int is(const char *name) {
  return strcmp(way, name) == 0;
}

FRAME void lose_one(void) {
  LOSE(4242);
}

// Out of the scan's sight, so that a report made before the destructors would call it lost.
FRAME void hide_until_destructor(void) {
  freed_at_exit = (void *)~(size_t)malloc(55);
}

__attribute__((destructor)) static void free_hidden(void) {
  if (freed_at_exit) free((void *)~(size_t)freed_at_exit);
}

FRAME int overflow(int depth) {
  volatile char frame[256];
  frame[0] = (char)depth;
  return depth < 0 ? 0 : overflow(depth + 1) + frame[0];
}

static void *overflow_thread(void *unused) {
  free(malloc(1));
  overflow(0);
  return unused;
}

static void carry_on(int number) {
  (void)number;
}

static void raise_again(int number) {
  CHECK(write(STDOUT_FILENO, "handled\n", 8) == 8);
  if (is("handler")) signal(number, SIG_DFL);
  raise(number);
}

static void *exit_from_thread(void *unused) {
  exit(STATUS);
  return unused;
}

static void end_by_signal(void) {
  if (is("term")) raise(SIGTERM);
  if (is("int")) kill(getpid(), SIGINT);
  if (is("handler")) signal(SIGTERM, raise_again);
  if (is("one-shot"))
    sigaction(SIGTERM, &(struct sigaction){.sa_handler = raise_again, .sa_flags = SA_RESETHAND}, NULL);
  if (is("handler") || is("one-shot")) raise(SIGTERM);
  if (is("suspended")) {
    sigset_t none;
    sigset_t all;
    sigemptyset(&none);
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    raise(SIGTERM);
    sigsuspend(&none);
  }
  if (is("handled-abort")) signal(SIGABRT, carry_on);
  if (is("abort") || is("handled-abort")) abort();
  if (is("segv")) *(volatile int *)mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) = 1;
  if (is("overflow")) overflow(0);
  if (is("thread-overflow")) pthread_join(start_thread(overflow_thread, NULL), NULL);
}

static void spoil_surroundings(void) {
  if (is("closed")) close(STDERR_FILENO);
  if (is("daemon")) {
    CHECK(chdir("/") == 0);
    clearenv();
    closefrom(0);
  }
  if (is("orphan")) {
    pid_t parent = getpid();
    CHECK(daemon(1, 1) == 0);
    while (getppid() == parent) usleep(1000);
    printf("forked from %d)\n", parent);
  }
  if (is("no-descriptors")) {
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = 32;
    setrlimit(RLIMIT_NOFILE, &limit);
    while (open("/dev/null", O_RDONLY) >= 0) continue;
  }
  if (is("ignores-children")) signal(SIGCHLD, SIG_IGN);
  if (is("vfork")) {
    pid_t child = vfork();  // NOLINT(*vfork)
    if (!child) _exit(0);
    CHECK(waitpid(child, NULL, 0) == child);
  }
}

int main(int argc, char **argv) {
  CHECK(argc == 2);
  way = argv[1];
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  lose_one();
  if (is("return")) hide_until_destructor();
  scrub();
  if (is("return") || is("_exit")) printf("buffered");
  if (is("exit")) exit(STATUS);
  if (is("_exit")) _exit(STATUS);
  if (is("_Exit")) _Exit(STATUS);
  if (is("quick_exit")) quick_exit(STATUS);
  if (is("exit_group")) syscall(SYS_exit_group, STATUS);
  if (is("thread") || is("two-threads") || is("main-first")) start_thread(exit_from_thread, NULL);
  if (is("thread")) pause();
  if (is("two-threads")) _exit(STATUS);
  if (is("main-first")) pthread_exit(NULL);
  end_by_signal();
  spoil_surroundings();
  return STATUS;
}
