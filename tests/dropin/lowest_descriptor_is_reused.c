// open must give the lowest free descriptor, at every moment. Programs redirect a stream by closing it and
// opening a file; a thread of the allocator's that reads /proc just then takes the number.

#include "traffic.h"

int main(void) {
  closefrom(3);
  start_traffic();
  // glibc reads the overcommit setting when a thread's heap first shrinks.
  run_thread(churn_thread, NULL);
  close(0);
  for (int round = 0; round < 12; round++) {
    churn();
    for (int i = 0; i < 10000; i++) {
      int first = dup(2), second = dup(2);
      CHECK(first == 0 && second == 3, "the lowest descriptors were %d and %d, not 0 and 3", first, second);
      close(first);
      close(second);
    }
    usleep(20000);
  }
  stop_traffic();
  return 0;
}
