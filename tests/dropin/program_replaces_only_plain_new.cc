// When a program replaces only plain new and delete, the array, nothrow and sized forms must forward to those
// two, as the standard says. Engines written before C++14 do this to add a header or count bytes; a library
// that defines the other forms bypasses them.
//
// flags: -Wno-sized-deallocation -Wno-mismatched-new-delete

#include <new>

#include "case.h"

static int news, deletes;

void *operator new(size_t size) {
  news++;
  return malloc(size);
}

void operator delete(void *p) noexcept {
  deletes++;
  free(p);
}

#define REACHES_BOTH(statement)                                                                       \
  do {                                                                                                \
    news = deletes = 0;                                                                               \
    statement;                                                                                        \
    CHECK(news == 1 && deletes == 1, "%s reached the program's new %d times and its delete %d times", \
          #statement, news, deletes);                                                                 \
  } while (0)

int main() {
  REACHES_BOTH(operator delete(operator new(40)));
  REACHES_BOTH(operator delete(operator new(40), 40));
  REACHES_BOTH(operator delete[](operator new[](40)));
  REACHES_BOTH(operator delete[](operator new[](40), 40));
  REACHES_BOTH(operator delete(operator new(40, std::nothrow), std::nothrow));
  return 0;
}
