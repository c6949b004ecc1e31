#include "os/darwin/macho.h"

#include <string.h>

#define MAGIC 0xfeedfacfU
#define IN_SHARED_CACHE 0x80000000U
enum { SYMBOLS = 0x2, SEGMENT = 0x19, UUID = 0x1b, SIGNATURE = 0x1d, FUNCTION_STARTS = 0x26 };

typedef struct {
  uint32_t magic, processor, subtype, file_type, command_count, command_bytes, flags, reserved;
} header;

enum { SEGMENT_NAME_BYTES = 16 };
typedef struct {
  uint32_t kind, size;
  union {
    struct {
      char name[SEGMENT_NAME_BYTES];
      uint64_t address, size;
    } segment;
    struct {
      uint32_t offset, count;
      macho_part strings;
    } symbols;
    macho_part part;
  };
} command;

static void note_segment(const command *read, macho_image *image) {
  const char *name = read->segment.name;
  uint64_t end = read->segment.address + read->segment.size;
  if (strncmp(name, "__TEXT", SEGMENT_NAME_BYTES) == 0) {
    image->start = read->segment.address;
    image->code_end = end;
  }
  if (strncmp(name, "__RESTRICT", SEGMENT_NAME_BYTES) == 0) image->has_restrict_segment = true;
  if (strncmp(name, "__LINKEDIT", SEGMENT_NAME_BYTES) != 0 && end > image->end) image->end = end;
}

bool macho_read(const void *bytes, size_t length, macho_image *image) {
  header head;
  if (length < sizeof head) return false;
  memcpy(&head, bytes, sizeof head);
  if (head.magic != MAGIC || head.command_bytes > length - sizeof head) return false;
  *image = (macho_image){.processor = head.processor, .in_shared_cache = head.flags & IN_SHARED_CACHE};
  const uint8_t *at = (const uint8_t *)bytes + sizeof head;
  for (size_t left = head.command_bytes; head.command_count; head.command_count--) {
    command read = {0};
    memcpy(&read, at, min_size(left, sizeof read));
    if (read.size < offsetof(command, part) || read.size > left) return false;
    if (read.kind == SEGMENT) note_segment(&read, image);
    if (read.kind == UUID && read.size >= offsetof(command, part) + MACHO_UUID_BYTES)
      image->uuid = at + offsetof(command, part);
    if (read.kind == SIGNATURE) image->signature = read.part;
    if (read.kind == FUNCTION_STARTS) image->function_starts = read.part;
    if (read.kind == SYMBOLS) {
      image->symbols_offset = read.symbols.offset;
      image->symbol_count = read.symbols.count;
      image->strings = read.symbols.strings;
    }
    at += read.size;
    left -= read.size;
  }
  return true;
}
