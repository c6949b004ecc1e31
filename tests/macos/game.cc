// Functions to find in a Mach-O file. It is linked without any library, and never runs.

#define KEPT __attribute__((used, noinline))

extern "C" KEPT int exported(int number) {
  return number * 3;
}

namespace {
KEPT void unnamed(void (*callback)(int)) {
  callback(1);
}
}  // namespace

struct mesh {
  int faces;
  KEPT int draw(int first, const char *marks) const {
    return marks[first + faces];
  }
  KEPT bool operator<(const mesh &other) const {
    return faces < other.faces;
  }
  KEPT int operator()(int more) {
    return faces += more;
  }
};

template <typename T>
KEPT unsigned long grow(T size) {
  return size + 1;
}

int main() {
  return (int)grow<unsigned char>(1);
}
