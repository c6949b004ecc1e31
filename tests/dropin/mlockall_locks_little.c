// A small program that locks all its memory must not thereby pin 256 MiB or more. Audio and VR programs call
// mlockall, which makes every writable mapping resident, including any that the allocator only meant to hold
// in reserve.

#include <sys/mman.h>
#include <sys/resource.h>

#include "case.h"

int main(void) {
  free(malloc(100));
  // Measured first, and capped, so that a huge reservation is never really locked.
  long writable = status_field("VmData:") / 1024;
  CHECK(writable < 256, "mlockall would make %ld MiB resident", writable);
  CHECK(setrlimit(RLIMIT_DATA, &(struct rlimit){512 << 20, 512 << 20}) == 0, "setrlimit failed");
  if (mlockall(MCL_CURRENT | MCL_FUTURE) != 0) {
    SKIP("%ld MiB of address space cannot be locked here", status_field("VmSize:") / 1024);
  }
  for (size_t size = 16; size <= 1 << 20; size *= 2)
    CHECK(malloc(size), "malloc(%zu) failed after mlockall", size);
  long resident = resident_mib();
  CHECK(resident < 256, "2 MiB of blocks made %ld MiB resident after mlockall", resident);
  return 0;
}
