// An exception must get through after a program has registered unwind tables at run time. Shader and script
// compilers register them; libgcc then allocates while it holds its table lock, so a malloc that walks the
// stack with libgcc waits for itself.

#include "case.h"

extern "C" void __register_frame(void *), __deregister_frame(void *);

struct __attribute__((packed, aligned(8))) Table {
  uint32_t common_length = 12, common_id = 0;
  unsigned char common[8] = {1, 0, 1, 0x78, 16};
  uint32_t entry_length = 4 + 2 * sizeof(uintptr_t), distance_to_common = 20;
  uintptr_t code_start = 0, code_length = 64;
  uint32_t end = 0;
};

static char code[64];
static Table table;

// Registers after the exception's own allocation, so that the throw is first to read the table.
struct Late {
  Late() {
    __register_frame(&table);
  }
};

int main() {
  table.code_start = (uintptr_t)code;
  int caught = 0;
  for (int i = 0; i < 20; i++) {
    try {
      throw Late();
    } catch (const Late &) {
      caught++;
    }
    __deregister_frame(&table);
  }
  CHECK(caught == 20, "%d of 20 exceptions were caught", caught);
  return 0;
}
