// Loses a mesh and what it owns, under inlined calls and after an exception.
#include <stdexcept>
#include <string>
#include <vector>

#include "planted.h"

#define INLINED static inline __attribute__((always_inline))

struct Mesh {
  std::vector<float> vertices;
  std::string name;
};

INLINED Mesh *make_mesh(int count) {
  Mesh *mesh = new Mesh;
  mesh->vertices.resize(count);
  mesh->name.assign(100, 'x');
  return mesh;
}

INLINED void load_model(int count) {
  USE(make_mesh(count));
}

FRAME void load_level(int count) {
  load_model(count);
}

FRAME void fail() {
  throw std::runtime_error("missing asset");
}

int main() {
  try {
    fail();
    return WRONG_STATUS;
  } catch (const std::exception &) {
    puts("caught");
  }
  load_level(1000);
  scrub();
  return 0;
}
