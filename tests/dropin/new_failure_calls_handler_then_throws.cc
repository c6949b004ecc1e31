// A failed new must call the new-handler until none is left and then throw bad_alloc; the nothrow forms must
// give null. Games drop caches in the handler and catch the exception to refuse an oversized asset.

#include <new>

#include "case.h"

static int calls;

static void handler() {
  if (++calls == 3) std::set_new_handler(nullptr);
}

int main() {
  size_t huge = PTRDIFF_MAX - (1 << 20);
  const std::align_val_t wide{256};
  for (int form = 0; form < 6; form++) {
    calls = 0;
    std::set_new_handler(handler);
    void *p = nullptr;
    bool thrown = false;
    try {
      switch (form) {
        case 0:
          p = operator new(huge);
          break;
        case 1:
          p = operator new[](huge);
          break;
        case 2:
          p = operator new(huge, wide);
          break;
        case 3:
          p = operator new(huge, std::nothrow);
          break;
        case 4:
          p = operator new[](huge, std::nothrow);
          break;
        case 5:
          p = operator new(huge, wide, std::nothrow);
          break;
      }
    } catch (const std::bad_alloc &) {
      thrown = true;
    }
    CHECK(!p && thrown == (form < 3), "form %d of new gave %p and %s", form, p,
          thrown ? "threw" : "did not throw");
    CHECK(calls == 3, "form %d of new called the handler %d times, not 3", form, calls);
  }
  return 0;
}
