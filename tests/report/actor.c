// Does what its arguments say, in order, as the process that a report is about.
//
//   lose BYTES   exit STATUS   chdir FOLDER   setuid ID   await FILE   touch FILE   pause
//   fork         the child loses 77 bytes and exits; the parent waits for it
//   stderr FILE  closes standard error and opens FILE in its place

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void *volatile passing;

__attribute__((noinline)) static void lose(size_t bytes) {
  passing = malloc(bytes);
  passing = NULL;
}

// Stale copies of a pointer would keep its block reachable.
__attribute__((noinline)) static void scrub(void) {
  volatile char stack[8192];
  for (size_t index = 0; index < sizeof stack; index++) stack[index] = 0;
}

static void lose_in_child(void) {
  if (fork() == 0) {
    lose(77);
    scrub();
    exit(0);
  }
  wait(NULL);
}

int main(int count, char **words) {
  for (int at = 1; at < count; at++) {
    const char *verb = words[at];
    const char *object = at + 1 < count ? words[at + 1] : "";
    int number = (int)strtol(object, NULL, 10);
    if (strcmp(verb, "lose") == 0) lose(number);
    scrub();
    if (strcmp(verb, "exit") == 0) return number;
    if (strcmp(verb, "fork") == 0) lose_in_child();
    if (strcmp(verb, "pause") == 0) pause();
    if (strcmp(verb, "chdir") == 0 && chdir(object) != 0) abort();
    if (strcmp(verb, "setuid") == 0 && setuid(number) != 0) abort();
    if (strcmp(verb, "touch") == 0) close(creat(object, 0644));
    if (strcmp(verb, "stderr") == 0 && (close(STDERR_FILENO) != 0 || creat(object, 0644) != STDERR_FILENO))
      abort();
    for (int tries = 0; strcmp(verb, "await") == 0 && access(object, F_OK) != 0; tries++) {
      if (tries == 2000) abort();
      usleep(10000);
    }
  }
}
