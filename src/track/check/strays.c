#include "track/check/strays.h"

#include <string.h>

#include "heap/heap.h"
#include "heap/tenant.h"
#include "os/os.h"
#include "os/probe.h"

bool stray_is_foreign(const void *block) {
  const run *found = page_map_run(block);
  const heap_tenant *tenant = load_relaxed(&heap_current_tenant);
  return (tenant && tenant->usable_size((void *)block)) || (!found && os_libc_owns(block));
}

void stray_salvage(char *to, const char *from, size_t size) {
  if (stray_is_foreign(from)) size = min_size(size, heap_usable_size((void *)from));
  os_forget_readable();
  size_t readable = 0;
  while (readable < size && os_readable((uintptr_t)from + readable)) {
    readable += OS_PROBE_BYTES - ((uintptr_t)from + readable) % OS_PROBE_BYTES;
  }
  // A freed block may have come back as the new one.
  memmove(to, from, min_size(readable, size));
}
