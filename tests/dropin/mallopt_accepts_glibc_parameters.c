// mallopt must report success for each of glibc's parameters and leave the heap working. Programs assert on
// its result at start-up.

#include <malloc.h>

#include "case.h"

int main(void) {
  int settings[][2] = {
      {M_MXFAST, 0},    {M_TRIM_THRESHOLD, 1 << 20}, {M_TOP_PAD, 1 << 20}, {M_MMAP_THRESHOLD, 1 << 16},
      {M_MMAP_MAX, 0},  {M_CHECK_ACTION, 3},         {M_ARENA_TEST, 1},    {M_ARENA_MAX, 1},
      {M_PERTURB, 0x5a}};
  for (size_t i = 0; i < LENGTH(settings); i++) {
    CHECK(mallopt(settings[i][0], settings[i][1]) == 1, "mallopt refused parameter %d", settings[i][0]);
    churn();
    void *zeroed = calloc(1, 100000);
    CHECK(zeroed && filled_with(zeroed, 100000, 0), "calloc is wrong after parameter %d", settings[i][0]);
    free(zeroed);
  }
  return 0;
}
