#include "cli/darwin/macho_file.h"

#define UNIVERSAL_MAGIC 0xcafebabeU

const uint8_t *bytes_at(GBytes *bytes, uint64_t offset, uint64_t size) {
  return size ? g_bytes_get_region(bytes, 1, offset, size) : NULL;
}

uint32_t big_endian_at(GBytes *bytes, uint64_t offset) {
  uint32_t number = 0;
  const uint8_t *found = bytes_at(bytes, offset, sizeof number);
  if (found) memcpy(&number, found, sizeof number);
  return GUINT32_FROM_BE(number);
}

static void add_slice(GArray *slices, GBytes *file, size_t offset, size_t size) {
  const uint8_t *start = bytes_at(file, offset, size);
  macho_slice slice;
  if (!start || !macho_read(start, size, &slice.image)) return;
  slice.bytes = g_bytes_new_from_bytes(file, offset, size);
  g_array_append_val(slices, slice);
}

static void clear_slice(void *slice) {
  g_bytes_unref(((macho_slice *)slice)->bytes);
}

GArray *macho_open(const char *path) {
  // A Java class starts with the same four bytes, and has its version, from 45 up, in the count's place.
  enum { COUNT_AT = 4, FIRST_ENTRY_AT = 8, ENTRY_BYTES = 20, OFFSET_AT = 8, SIZE_AT = 12, MOST_SLICES = 32 };
  GArray *slices = g_array_new(FALSE, FALSE, sizeof(macho_slice));
  g_array_set_clear_func(slices, clear_slice);
  // Just opening a pipe or a device may block or do something.
  g_autoptr(GMappedFile) mapped =
      g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, FALSE, NULL) : NULL;
  if (!mapped) return slices;
  g_autoptr(GBytes) file = g_mapped_file_get_bytes(mapped);
  add_slice(slices, file, 0, g_bytes_get_size(file));
  uint32_t count = big_endian_at(file, 0) == UNIVERSAL_MAGIC ? big_endian_at(file, COUNT_AT) : 0;
  for (uint32_t index = 0; count <= MOST_SLICES && index < count; index++) {
    uint64_t entry = FIRST_ENTRY_AT + index * ENTRY_BYTES;
    add_slice(slices, file, big_endian_at(file, entry + OFFSET_AT), big_endian_at(file, entry + SIZE_AT));
  }
  return slices;
}
