// memalign must round an alignment that is no power of two up to one, where posix_memalign refuses it, and an
// absurd alignment must fail cleanly. Programs pass sizeof a structure, or zero for "any".

#include <malloc.h>
#include <stddef.h>

#include "case.h"

int main(void) {
  size_t odd[] = {0, 1, 2, 3, 12, 17, 24, 48, 100, 1000, 4097, 100000, (2 << 20) + 1};
  for (size_t i = 0; i < LENGTH(odd); i++) {
    size_t rounded = _Alignof(max_align_t);
    while (rounded < odd[i]) rounded *= 2;
    for (size_t size = 1; size < 100000; size *= 7) {
      void *p = memalign(odd[i], size);
      CHECK(p && (uintptr_t)p % rounded == 0, "memalign(%zu, %zu) gave %p", odd[i], size, p);
      memset(p, 1, size);
    }
    void *p = NULL;
    CHECK(posix_memalign(&p, odd[i], 8) == EINVAL, "posix_memalign accepted alignment %zu", odd[i]);
  }
  for (size_t small = 1; small <= 8; small *= 2)
    CHECK(aligned_alloc(small, 3), "aligned_alloc refused alignment %zu", small);

  size_t top_bit = SIZE_MAX / 2 + 1;
  errno = 0;
  CHECK(!memalign(top_bit + 1, 8) && errno == EINVAL, "an alignment past every power of two set errno %d",
        errno);
  errno = 0;
  CHECK(!memalign(top_bit, 8) && errno == ENOMEM, "the largest alignment set errno %d", errno);
  errno = 0;
  CHECK(!memalign(top_bit, top_bit) && errno == ENOMEM, "alignment plus size wrapped round");
  return 0;
}
