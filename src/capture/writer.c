#include "capture/writer.h"

// zlib's CRC-32, four bits at a time so that the table is one cache line.
static uint32_t checksum_with(uint32_t checksum, uint8_t byte) {
  static const uint32_t of_nibble[] = {0x00000000, 0x1db71064, 0x3b6e20c8, 0x26d930ac, 0x76dc4190, 0x6b6b51f4,
                                       0x4db26158, 0x5005713c, 0xedb88320, 0xf00f9344, 0xd6d6a3e8, 0xcb61b38c,
                                       0x9b64c2b0, 0x86d3d2d4, 0xa00ae278, 0xbdbdf21c};
  checksum ^= byte;
  checksum = (checksum >> 4) ^ of_nibble[checksum & 0xf];
  return (checksum >> 4) ^ of_nibble[checksum & 0xf];
}

static void flush(capture_writer *writer) {
  if (!writer->failed) writer->failed = !writer->sink(writer->context, writer->buffer, writer->used);
  writer->used = 0;
}

static void put_byte(capture_writer *writer, uint8_t byte) {
  if (writer->used == writer->capacity) flush(writer);
  writer->buffer[writer->used++] = byte;
  writer->checksum = checksum_with(writer->checksum, byte);
}

static void put_bytes(capture_writer *writer, const char *bytes, size_t length) {
  for (size_t index = 0; index < length; index++) put_byte(writer, (uint8_t)bytes[index]);
}

static void put_varint(capture_writer *writer, uint64_t value) {
  for (; value >= 0x80; value >>= 7) put_byte(writer, (uint8_t)(value | 0x80));
  put_byte(writer, (uint8_t)value);
}

// A field that is left out reads as zero or empty.
static void put_field(capture_writer *writer, unsigned number, unsigned wire, uint64_t value) {
  if (!value) return;
  put_varint(writer, number << CAPTURE_WIRE_BITS | wire);
  put_varint(writer, value);
}

static void put_NUMBER(capture_writer *writer, unsigned number, uint64_t value) {
  put_field(writer, number, CAPTURE_WIRE_NUMBER, value);
}

static void put_SIGNED(capture_writer *writer, unsigned number, int64_t value) {
  uint64_t doubled = (uint64_t)value << 1;
  put_field(writer, number, CAPTURE_WIRE_SIGNED, value < 0 ? ~doubled : doubled);
}

static void put_TEXT(capture_writer *writer, unsigned number, capture_text text) {
  put_field(writer, number, CAPTURE_WIRE_TEXT, text.length);
  put_bytes(writer, text.bytes, text.length);
}

void capture_begin(capture_writer *writer, void *buffer, size_t capacity, capture_sink *sink, void *context) {
  *writer = (capture_writer){
      .sink = sink, .context = context, .buffer = buffer, .capacity = capacity, .checksum = UINT32_MAX};
  put_bytes(writer, CAPTURE_MAGIC, CAPTURE_MAGIC_BYTES);
  put_varint(writer, CAPTURE_VERSION);
}

#define PUT_FIELD(number, kind, name) put_##kind(writer, number, record->name);
#define DEFINE_WRITE(number, name, FIELDS)                                          \
  void capture_write_##name(capture_writer *writer, const capture_##name *record) { \
    put_varint(writer, number);                                                     \
    FIELDS(PUT_FIELD)                                                               \
    put_byte(writer, 0);                                                            \
  }
CAPTURE_FLAT_RECORDS(DEFINE_WRITE)

void capture_write_stack(capture_writer *writer, const capture_stack *record, size_t frame_count,
                         capture_frame_source *frame_at, const void *context) {
  put_varint(writer, CAPTURE_TYPE_stack);
  CAPTURE_STACK_FIELDS(PUT_FIELD)
  put_field(writer, CAPTURE_STACK_FRAMES, CAPTURE_WIRE_LIST,
            (uint64_t)frame_count * CAPTURE_NUMBERS_PER_FRAME);
  for (size_t index = 0; index < frame_count; index++) {
    capture_frame frame = frame_at(context, index);
    put_varint(writer, (uint64_t)frame.module << 1 | frame.exact);
    put_varint(writer, frame.offset);
  }
  put_byte(writer, 0);
}

bool capture_end(capture_writer *writer) {
  uint32_t checksum = ~writer->checksum;
  for (int index = 0; index < CAPTURE_CHECKSUM_BYTES; index++)
    put_byte(writer, (uint8_t)(checksum >> 8 * index));
  put_bytes(writer, CAPTURE_END_MARK, CAPTURE_END_MARK_BYTES);
  flush(writer);
  return !writer->failed;
}
