// A program may close every descriptor and reuse the numbers; the allocator must never read, write or close
// them, while running or at exit, nor print on standard output. Launchers and daemons do this, and a
// remembered descriptor then points at a saved game.

#include <sys/mman.h>
#include <sys/stat.h>

#include "case.h"

enum { REUSED = 64, FILE_SIZE = 4096 };

// Allocates from many stack depths, so that a stack walk meets pages it has not seen.
static void descend(int depth) {
  char padding[8192];
  memset(padding, depth, sizeof padding);
  free(malloc((size_t)16 << depth % 18));
  if (depth > 0) descend(depth - 1);
  free(malloc(100));
}

int main(void) {
  descend(2);
  int file = memfd_create("data", 0);
  CHECK(file >= 0 && ftruncate(file, FILE_SIZE) == 0, "cannot make a file");
  struct stat original, now;
  fstat(file, &original);

  pid_t child = fork();
  if (child == 0) {
    dup2(file, 1);
    closefrom(3);
    for (int fd = 3; fd < REUSED; fd++) dup2(1, fd);
    CHECK(chdir("/") == 0, "chdir failed");
    descend(40);
    for (int fd = 3; fd < REUSED; fd++)
      CHECK(fstat(fd, &now) == 0 && now.st_ino == original.st_ino, "descriptor %d was closed or replaced",
            fd);
    exit(0);
  }
  int status = wait_for(child, "the child");
  if (WIFEXITED(status) && WEXITSTATUS(status) == 1) _exit(1);
  CHECK(status == 0, "the child ended with wait status %#x", status);
  long position = lseek(file, 0, SEEK_CUR);
  CHECK(position == 0, "%ld bytes of the program's file were read or written", position);
  return 0;
}
