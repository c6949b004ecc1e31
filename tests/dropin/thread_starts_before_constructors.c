// pthread_create, dlopen, prctl and syscall must work before any constructor has run. A program's own
// libraries start first, and some start threads.

#include <dlfcn.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "case.h"

static pthread_t thread;

static void before_everything(void) {
  CHECK(syscall(SYS_getpid) == getpid(), "syscall failed");
  CHECK(prctl(PR_SET_NAME, "early") == 0, "prctl failed");
  CHECK(dlopen(NULL, RTLD_NOW), "dlopen failed");
  thread = start_thread(churn_thread, &thread);
}
__attribute__((section(".preinit_array"), used)) static void (*early)(void) = before_everything;

int main(void) {
  churn();
  void *result = NULL;
  CHECK(pthread_join(thread, &result) == 0 && result == &thread, "the early thread did not finish");
  return 0;
}
