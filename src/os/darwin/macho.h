// Reads the load commands of a 64-bit Mach-O image, in memory or in a file, for the library and the command.
// It needs none of Apple's headers, so it is tested on Linux. It reads nothing outside the bytes it is given.

#pragma once

#include "os/base.h"

enum { MACHO_X86_64 = 0x01000007, MACHO_ARM64 = 0x0100000c, MACHO_UUID_BYTES = 16 };

// A part of the file. The size is 0 if there is none.
typedef struct {
  uint32_t offset, size;
} macho_part;

typedef struct {
  uint32_t processor;
  bool in_shared_cache;
  bool has_restrict_segment;
  uint64_t start, code_end, end;  // addresses before the slide; `end` is that of its last data
  const uint8_t *uuid;            // NULL if it has none
  uint32_t symbols_offset, symbol_count;
  macho_part strings, function_starts, signature;
} macho_image;

// False if the bytes do not start with a whole header. An image that dyld has loaded may pass SIZE_MAX.
bool macho_read(const void *bytes, size_t length, macho_image *image);
