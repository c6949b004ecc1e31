// The heap must work in a program that has cleared its environment and may open no file. Servers drop both
// before they start their workers.

#include <malloc.h>
#include <sys/resource.h>

#include "case.h"

int main(void) {
  clearenv();
  CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, 0}) == 0, "setrlimit failed");
  churn();
  run_thread(churn_thread, NULL);
  malloc_trim(0);
  churn_in_child();
  CHECK(!environ, "the allocator set a variable");
  return 0;
}
