// A program that has joined its threads and dropped its capabilities must see setgid fail plainly.
// Capabilities belong to one thread, and glibc aborts when the call succeeds in a thread that kept them.

#include <linux/capability.h>

#include "case.h"

int capset(cap_user_header_t header, cap_user_data_t data);

int main(void) {
  run_thread(churn_thread, NULL);
  usleep(50000);
  struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
  struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {0};
  CHECK(capset(&header, none) == 0, "capset: %s", strerror(errno));
  CHECK(setgid(getgid() + 1) != 0, "the group changed without the capability");
  churn();
  return 0;
}
