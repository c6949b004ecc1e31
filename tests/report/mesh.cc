// Calls to name: inlined twice over, through a container, and in a function private to its file.

#include <cstdlib>
#include <vector>

#define INLINE inline __attribute__((always_inline))

void *volatile sink;

namespace world {
static INLINE void make_mesh(size_t bytes) {
  sink = malloc(bytes);  // make_mesh calls
}

INLINE void load_model(size_t bytes) {
  make_mesh(bytes);  // load_model calls
}

template <typename T>
__attribute__((noinline)) void load_level(T bytes) {
  load_model(bytes);  // load_level calls
}
}  // namespace world

extern "C" __attribute__((noinline, flatten)) void fill(size_t count) {
  std::vector<float> vertices(count);  // fill calls
  sink = vertices.data();
}

int main(int count, char ** /*arguments*/) {
  world::load_level(count);
  fill(count);
}
