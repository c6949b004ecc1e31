// Opens a Mach-O file, which may hold an image for each of several processors.

#pragma once

#include <glib.h>

#include "os/darwin/macho.h"

typedef struct {
  macho_image image;
  GBytes *bytes;  // the image's own part of the file, which its offsets count from
} macho_slice;

// Gives a macho_slice for each 64-bit image, and none if the file is of another kind or cannot be read.
GArray *macho_open(const char *path);

// Gives NULL unless all of it lies inside `bytes`.
const uint8_t *bytes_at(GBytes *bytes, uint64_t offset, uint64_t size);

// As universal headers and signatures store a number. Gives 0 outside `bytes`.
uint32_t big_endian_at(GBytes *bytes, uint64_t offset);
