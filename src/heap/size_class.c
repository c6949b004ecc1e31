#include "heap/size_class.h"

#include <string.h>

class_table classes;

void size_classes_start(size_t padding) {
  classes.padding = padding;
  size_t bytes = 0;
  size_t tabled = 0;
  for (size_class cls = 1; cls < CLASS_COUNT; cls++) {
    bytes += max_size(MIN_ALIGNMENT, (size_t)1 << floor_log2(bytes | 1) >> STEP_BITS);
    classes.usable[cls] = (uint16_t)(bytes - padding);
    size_t end = min_size(classes.usable[cls], TABLED_SIZE_MAX) + 1;
    if (end > tabled) memset(classes.by_size + tabled, (int)cls, end - tabled);
    tabled = end;
  }
}
