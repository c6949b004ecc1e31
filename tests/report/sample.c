#include "report/sample.h"

#define TEXT(literal) ((capture_text){literal, sizeof(literal) - 1})
#define STACK(id, cut, ...)                                                      \
  write_frames(writer, (capture_stack){id, cut}, (capture_frame[]){__VA_ARGS__}, \
               sizeof((capture_frame[]){__VA_ARGS__}) / sizeof(capture_frame))

enum { GAME = 7, DRIVER = 300, LIBRARY = 2 };
static const uint64_t MS = 1000000;

static capture_frame frame_at(const void *frames, size_t index) {
  return ((const capture_frame *)frames)[index];
}

void write_frames(capture_writer *writer, capture_stack stack, const capture_frame *frames, size_t count) {
  capture_write_stack(writer, &stack, count, frame_at, frames);
}

static void write_sites(capture_writer *writer, uint64_t growth) {
  const capture_site sites[] = {
      {.id = 10,
       .stack = 1,
       .live_bytes = 56,
       .live_blocks = 1,
       .direct_bytes = 56,
       .direct_blocks = 1,
       .first_ns = 20 * MS,
       .last_ns = 20 * MS,
       .thread = 1},
      {.id = 20, .stack = 2, .live_bytes = 5000, .live_blocks = 3},
      {.id = 30,
       .stack = 3,
       .tag = 1,
       .live_bytes = 640,
       .live_blocks = 10,
       .direct_bytes = 64,
       .direct_blocks = 1,
       .first_ns = 5 * MS,
       .last_ns = 2500 * MS,
       .thread = 2,
       .many_threads = 1},
      {.id = 40, .stack = 4, .live_bytes = 300, .live_blocks = 3, .direct_bytes = 300, .direct_blocks = 3},
      {.id = 50, .stack = 5, .live_bytes = 8, .live_blocks = 1, .direct_bytes = 8, .direct_blocks = 1},
      {.id = 60, .stack = 6, .live_bytes = (5ULL << 30) + growth, .live_blocks = 2 + growth / 100},
  };
  for (size_t index = 0; index < sizeof sites / sizeof *sites; index++)
    capture_write_site(writer, &sites[index]);
  capture_write_held(writer, &(capture_held){.leak = 10, .site = 20, .bytes = 3000, .blocks = 1});
  capture_write_held(writer, &(capture_held){.leak = 30, .site = 30, .bytes = 576, .blocks = 9});
  capture_write_held(writer, &(capture_held){.leak = 10, .site = 20, .bytes = 1000, .blocks = 1});
}

static void write_errors(capture_writer *writer) {
  const capture_error errors[] = {
      {.kind = CAPTURE_UNDERRUN,
       .count = 3,
       .noticed = CAPTURE_AT_FREE,
       .time_ns = 900 * MS,
       .thread = 2,
       .stack = 2,
       .allocated_stack = 3,
       .address = 0x7f0000001000,
       .has_block = 1,
       .block_bytes = 13,
       .tag = 1,
       .age_ns = 40 * MS,
       .offset = -2,
       .found = TEXT("x\0"),
       .allocated_thread = 1},
      {.kind = CAPTURE_DOUBLE_FREE,
       .count = 1,
       .noticed = CAPTURE_AT_FREE,
       .time_ns = 100 * MS,
       .stack = 7,
       .allocated_stack = 1,
       .freed_stack = 2,
       .has_block = 1,
       .block_bytes = 32,
       .freed_thread = 2},
      {.kind = CAPTURE_WRONG_SIZE,
       .count = 1,
       .time_ns = 950 * MS,
       .stack = 7,
       .has_block = 1,
       .block_bytes = 32,
       .given_bytes = 48},
  };
  for (size_t index = 0; index < sizeof errors / sizeof *errors; index++)
    capture_write_error(writer, &errors[index]);
}

void write_sample_records(capture_writer *writer, uint64_t growth) {
  write_sites(writer, growth);
  write_errors(writer);
  STACK(1, 0, {0x1100, GAME, false}, {0x1900, GAME, false});
  STACK(2, 0, {0x500, LIBRARY, false}, {0x1200, GAME, false}, {0x1900, GAME, false});
  STACK(3, 1, {0x1300, GAME, false}, {0x7f1234567000, 0, false});
  STACK(4, 0, {0x9000, DRIVER, false}, {0x600, LIBRARY, false}, {0x1900, GAME, false});
  STACK(5, 0, {0x700, LIBRARY, false});
  STACK(6, 0, {0x1600, GAME, false}, {0x1900, GAME, false});
  STACK(7, 0, {0x1700, GAME, true}, {0x1900, GAME, false});
  capture_write_module(
      writer, &(capture_module){GAME, TEXT("/nowhere/game"), TEXT("\x01\x02\x00\xff"), .is_program = 1});
  capture_write_module(writer, &(capture_module){DRIVER, TEXT("/usr/lib/nowhere/dri/card_dri.so"),
                                                 .build_id = TEXT("\x03\x04")});
  capture_write_module(writer, &(capture_module){LIBRARY, TEXT("/usr/lib/nowhere/libsound.so"),
                                                 .file_bytes = 4096, .modified_ns = MS});
  capture_write_thread(writer, &(capture_thread){1, 4242, TEXT("game")});
  capture_write_thread(writer, &(capture_thread){2, 4243, TEXT("loader")});
  capture_write_tag(writer,
                    &(capture_tag){1, TEXT("\"bul\\lets\"\033[2J\xff</script>"), .kind = CAPTURE_TAG_POOL});
  capture_write_note(writer, &(capture_note){TEXT("One thread could not be paused.")});
  capture_write_process(writer, &(capture_process){.pid = 4242,
                                                   .parent_pid = 4241,
                                                   .command = TEXT("./game\0--level\0\0one two\0"),
                                                   .ending = CAPTURE_SIGNALLED,
                                                   .status = 15,
                                                   .scanned = 1,
                                                   .checked = 1,
                                                   .forked = 1,
                                                   .started_ns = 1700000000000 * MS,
                                                   .elapsed_ns = (growth ? 5000 : 3000) * MS,
                                                   .allocations = 1234567,
                                                   .peak_bytes = 6ULL << 30});
}
