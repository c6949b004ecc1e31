// Remembers which memory could be read.

#include "os/probe.h"

#include "os/base.h"

enum { REMEMBERED_SPANS = 2048 };

static _Atomic uintptr_t readable[REMEMBERED_SPANS];

bool os_readable(uintptr_t address) {
  uintptr_t span = address / OS_PROBE_BYTES;
  if (span == 0) return false;
  _Atomic uintptr_t *slot = &readable[(span ^ span / REMEMBERED_SPANS) % REMEMBERED_SPANS];
  if (load_relaxed(slot) == span) return true;
  if (!os_probe(span * OS_PROBE_BYTES)) return false;
  store_relaxed(slot, span);
  return true;
}

void os_forget_readable(void) {
  for (size_t i = 0; i < REMEMBERED_SPANS; i++) store_relaxed(&readable[i], 0);
}
