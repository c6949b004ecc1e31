// A capture in memory, checked and ready to use.
//
// Every table has a blank record at index 0, and every reference between records is an index into its
// table, so "none" needs no test. Every text ends with a NUL and is never NULL.

#pragma once

#include <glib.h>

#include "capture/format.h"

typedef struct {
  uint64_t bytes, blocks;
} amount;

static inline void amount_add(amount *sum, amount more) {
  sum->bytes += more.bytes;
  sum->blocks += more.blocks;
}

// Frames stay encoded until somebody asks, as most stacks are never shown.
typedef struct {
  capture_stack record;
  const uint8_t *frames;
  size_t frame_count;
} stored_stack;

#define CAPTURE_TABLE(number, name, FIELDS) GArray *name##_table;
typedef struct {
  CAPTURE_RECORDS(CAPTURE_TABLE)  // stack_table holds stored_stack
  const capture_process *process;
  const capture_play *play;  // NULL unless frames were recorded
  GHashTable *module_by_id;
  GStringChunk *texts;
  GBytes *file;
} capture;

// Defines module_at(capture, index), site_at and the rest.
#define CAPTURE_ACCESSOR(number, name, FIELDS)                                         \
  static inline const capture_##name *name##_at(const capture *from, uint64_t index) { \
    return &g_array_index(from->name##_table, capture_##name, index);                  \
  }
CAPTURE_FLAT_RECORDS(CAPTURE_ACCESSOR)

static inline const stored_stack *stack_at(const capture *from, uint64_t index) {
  return &g_array_index(from->stack_table, stored_stack, index);
}

static inline amount site_live(const capture_site *site) {
  return (amount){site->live_bytes, site->live_blocks};
}

// Gives the capture in `file`, of which it keeps a reference, or NULL and a `problem` worded to follow the
// file's name. The caller frees that.
capture *capture_parse(GBytes *file, char **problem);

// Whether `file` ends as a capture does that has been written to its end.
bool capture_is_whole(GBytes *file);

void capture_free(capture *unwanted);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(capture, capture_free)

// The executable's module, or the blank one.
const capture_module *capture_program(const capture *from);

typedef struct {
  const capture *from;
  const uint8_t *at;
  size_t left;
} frame_cursor;

frame_cursor frames_of(const capture *from, uint64_t stack);

// Takes the next frame outwards, with its module as an index. Gives false after the last.
bool frame_next(frame_cursor *cursor, capture_frame *frame);

// Whether the process made no call that the library saw, and inherited no block.
static inline bool capture_is_blank(const capture *from) {
  return !from->process->allocations && from->site_table->len <= 1 && from->error_table->len <= 1;
}
