// A parent with a thread, and its child, each lose a block after the fork.
#include <semaphore.h>
#include <sys/wait.h>

#include "planted.h"

static sem_t ready;

FRAME void *hold(void *unused) {
  void *volatile block = malloc(1000);
  sem_post(&ready);
  while (block) pause();
  return unused;
}

FRAME void in_parent(void) {
  LOSE(1001);
}

FRAME void in_child(void) {
  LOSE(1002);
}

int main(void) {
  sem_init(&ready, 0, 0);
  start_thread(hold, NULL);
  sem_wait(&ready);
  pid_t child = fork();
  if (child) {
    in_parent();
    int status;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
  } else {
    in_child();
  }
  scrub();
  return 0;
}
