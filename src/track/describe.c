#include "track/describe.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "capture/writer.h"
#include "heap/size_class.h"
#include "heap/tenant.h"
#include "os/signals.h"
#include "track/birth.h"
#include "track/check/errors.h"
#include "track/check/sample.h"
#include "track/check/sweep.h"
#include "track/frames/frames.h"
#include "track/frames/write.h"
#include "track/labels.h"
#include "track/origin.h"
#include "track/scan/slots.h"
#include "track/scan/survey.h"

enum { PROGRAM_MODULE = 0, BUFFER_BYTES = 32 * KIB };

// Ids in a capture start at 1, so those of stacks and modules are the tracker's plus 1.
typedef struct {
  capture_writer writer;
  scratch memory;
  key_numbers stacks, modules, threads;  // that have been written
  key_numbers site_numbers;              // by stack, for the frames' records
  SCRATCH_ARRAY(uint64_t) site_ids;      // by that number, less 1
  uint64_t last_site_id;
} description;

static bool is_new(description *self, key_numbers *written, uint64_t key) {
  uint32_t count_before = written->count;
  if (!key_number(&self->memory, written, key)) self->writer.failed = true;
  return written->count > count_before;
}

__attribute__((format(printf, 2, 3))) static void write_note(void *context, const char *format, ...) {
  description *self = context;
  enum { NOTE_BYTES = 256 };
  char text[NOTE_BYTES];
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  capture_write_note(&self->writer, &(capture_note){capture_string(text)});
}

static void write_module(description *self, uint32_t index) {
  if (!is_new(self, &self->modules, index)) return;
  const stack_module *module = stacks_module(index);
  capture_write_module(&self->writer,
                       &(capture_module){.id = index + 1,
                                         .path = capture_string(module->path),
                                         .build_id = {(const char *)module->build_id, module->build_id_size},
                                         .is_program = index == PROGRAM_MODULE});
}

static capture_frame frame_at(const void *context, size_t index) {
  const stack_frame *frame = (const stack_frame *)context + index;
  return (capture_frame){frame->offset, frame->module == STACK_NO_MODULE ? 0 : frame->module + 1,
                         frame->exact};
}

// The engine's allocators take their stacks from deep inside the library. Gives how many frames that is.
static size_t own_frames(const stack_frame *frames, size_t count) {
  size_t own = 0;
  while (load_relaxed(&heap_current_tenant) && own < count && frames[own].module != STACK_NO_MODULE &&
         os_is_own_code(stacks_module(frames[own].module)->bias + frames[own].offset))
    own++;
  return own;
}

// Each of these two gives the id to refer to, and writes what it stands for the first time.
static uint64_t refer_to_stack(description *self, stack_id stack) {
  if (!is_new(self, &self->stacks, stack)) return stack + 1;
  stack_frame frames[STACK_DEPTH_LIMIT];
  bool cut = false;
  size_t count = stacks_read(stack, frames, STACK_DEPTH_LIMIT, &cut);
  size_t own = own_frames(frames, count);
  for (const stack_frame *frame = frames + own; frame < frames + count; frame++) {
    if (frame->module != STACK_NO_MODULE) write_module(self, frame->module);
  }
  capture_write_stack(&self->writer, &(capture_stack){stack + 1, cut}, count - own, frame_at, frames + own);
  return stack + 1;
}

static uint64_t refer_to_thread(description *self, uint32_t number) {
  if (!number || number >= origins_thread_count()) return 0;
  if (!is_new(self, &self->threads, number)) return number;
  int system_id = origins_thread(number)->system_id;
  char name[OS_THREAD_NAME_BYTES];
  os_thread_name(system_id, name);
  capture_write_thread(&self->writer, &(capture_thread){number, (uint64_t)system_id, capture_string(name)});
  return number;
}

// Every label is written. An overrun may have reached the number in a record.
static uint64_t refer_to_label(uint32_t number) {
  return labels_at(number) ? number : 0;
}

typedef struct {
  tenant_surveyor calls;
  capture_tag *sums;
} summing;

static void add_figures(tenant_surveyor *calls, uint32_t number, const ph_stats *stats) {
  if (labels_at(number)) labels_sum(&((summing *)calls)->sums[number], stats);
}

// Their present figures can be had only while other threads are paused.
static void write_labels(description *self, bool paused) {
  if (!labels_at(1)) return;
  summing all = {{.figures = add_figures}, scratch_take(&self->memory, sizeof(capture_tag) << TAG_BITS)};
  self->writer.failed |= !all.sums;
  for (uint32_t number = 1; all.sums && labels_at(number); number++) {
    all.sums[number] = labels_at(number)->former;
    all.sums[number].id = number;
    all.sums[number].name = capture_string(labels_at(number)->name);
    all.sums[number].kind = labels_at(number)->kind;
  }
  if (all.sums && paused) slots_ask_tenant(&all.calls);
  for (uint32_t number = 1; all.sums && labels_at(number); number++)
    capture_write_tag(&self->writer, &all.sums[number]);
}

static void write_sites(description *self, const survey *found, const run_time *time) {
  for (size_t index = 0; index < found->sites.count; index++) {
    capture_site site = found->sites.items[index];
    site.stack = refer_to_stack(self, (stack_id)site.stack);
    site.thread = refer_to_thread(self, (uint32_t)site.thread);
    site.tag = refer_to_label((uint32_t)site.tag);
    site.first_ns = ticks_to_ns(site.first_ns, time);
    site.last_ns = ticks_to_ns(site.last_ns, time);
    capture_write_site(&self->writer, &site);
  }
  for (size_t index = 0; index < found->held.count; index++) {
    capture_write_held(&self->writer, &found->held.items[index]);
  }
}

static uint64_t refer_to_known_stack(description *self, stack_id stack) {
  return stack == STACK_UNKNOWN || stack >= stacks_count() ? 0 : refer_to_stack(self, stack);
}

static void write_error(description *self, const folded_error *folded, const run_time *time) {
  const misuse *first = &folded->first;
  block_record record = {.origin = first->origin};
  uint64_t age =
      first->origin && folded->ticks > record_time(&record) ? folded->ticks - record_time(&record) : 0;
  capture_write_error(
      &self->writer,
      &(capture_error){.kind = first->kind,
                       .count = load_relaxed(&folded->count),
                       .noticed = first->noticed,
                       .time_ns = ticks_to_ns(folded->ticks, time),
                       .thread = refer_to_thread(self, folded->thread),
                       .stack = refer_to_known_stack(self, first->stack),
                       .allocated_stack = refer_to_known_stack(self, first->allocated),
                       .freed_stack = refer_to_known_stack(self, first->freed),
                       .address = (uintptr_t)first->address,
                       .has_block = first->block != NULL,
                       .block_bytes = first->size,
                       .tag = refer_to_label(record_tag(&record)),
                       .age_ns = ticks_to_ns(age, time),
                       .offset = first->block ? (intptr_t)first->address - (intptr_t)first->block : 0,
                       .found = {(const char *)first->found, first->found_count},
                       .given_bytes = first->given_size,
                       .allocated_thread = refer_to_thread(self, record_thread(&record)),
                       .freed_thread = refer_to_thread(self, first->freed_thread)});
}

static void write_errors(description *self, const run_time *time) {
  for (const folded_error *error = errors_next(NULL); error; error = errors_next(error))
    write_error(self, error, time);
  if (errors_dropped())
    write_note(self, "%" PRIu64 " more errors found no room among the first %d", errors_dropped(),
               ERROR_LIMIT);
  if (sample_missed()) {
    write_note(
        self,
        "%" PRIu64
        " blocks got no guard page, for want of mappings; narrow --guard-pages or raise vm.max_map_count",
        sample_missed());
  }
}

static void write_size_classes(description *self, const survey *found) {
  for (size_class cls = 0; found->classes && cls < CLASS_COUNT; cls++) {
    if (found->classes[cls].slots) capture_write_size_class(&self->writer, &found->classes[cls]);
  }
}

// Gives the id of the first site with this stack, which is `id` unless there was one before.
static uint64_t first_site_of(description *self, stack_id stack, uint64_t id) {
  uint32_t number = key_number(&self->memory, &self->site_numbers, stack);
  if (number > self->site_ids.count) (void)SCRATCH_APPEND(&self->memory, &self->site_ids, id);
  return number && number <= self->site_ids.count ? self->site_ids.items[number - 1] : 0;
}

static uint64_t refer_to_site(void *context, stack_id stack, uint64_t live_bytes, uint64_t live_blocks) {
  description *self = context;
  uint64_t id = first_site_of(self, stack, self->last_site_id + 1);
  if (id <= self->last_site_id) return id;
  capture_write_site(&self->writer, &(capture_site){.id = ++self->last_site_id,
                                                    .stack = refer_to_stack(self, stack),
                                                    .live_bytes = live_bytes,
                                                    .live_blocks = live_blocks});
  return id;
}

static void write_frames(description *self, const survey *found, bool glance) {
  self->last_site_id = found->sites.count;
  for (size_t index = 0; index < found->sites.count; index++)
    first_site_of(self, (stack_id)found->sites.items[index].stack, index + 1);
  frames_write(&(frames_output){&self->writer, refer_to_site, write_note, self}, glance);
}

static void write_process(description *self, const occasion *why, const survey *found, const run_time *time) {
  capture_process process = {.pid = (uint64_t)os_process_id(),
                             .parent_pid = (uint64_t)(why->forked_from ? why->forked_from : os_parent_id()),
                             .command = birth->command,
                             .ending = why->ending,
                             .status = (uint8_t)why->status,
                             .scanned = !found->trouble,
                             .checked = checking,
                             .forked = why->forked_from != 0,
                             .started_ns = time->started_ns,
                             .elapsed_ns = time->elapsed_ns};
  for (uint32_t number = 0; number < origins_thread_count(); number++) {
    process.allocations += origins_thread(number)->allocations;
  }
  capture_write_process(&self->writer, &process);
}

static void write_notes(description *self, const occasion *why, const survey *found,
                        const os_paused *paused) {
  if (why->note) write_note(self, "%s", why->note);
  if (found->trouble) {
    write_note(self, "the search for lost blocks did not run: %s", found->trouble);
  } else if (paused->missed) {
    write_note(self,
               "%zu of the threads could not be paused, so a block that one was using may be called lost",
               paused->missed);
  }
  stack_verdict verdict = stacks_verdict();
  if (verdict.compared) {
    write_note(self, "%" PRIu64 " of %" PRIu64 " remembered stacks differed from a plain unwind",
               verdict.different, verdict.compared);
  }
}

static bool write_to_file(void *file, const void *bytes, size_t length) {
  return os_write_all(*(const os_file *)file, bytes, length);
}

bool describe_process(os_file file, const occasion *why, const os_paused *paused) {
  char buffer[BUFFER_BYTES];
  description self = {0};
  if (checking) sweep_all(why->ending == CAPTURE_SNAPSHOT ? CAPTURE_AT_SWEEP : CAPTURE_AT_EXIT);
  run_time time = origins_run_time();
  survey found = why->glance ? (survey){.trouble = "this is a glance"} : survey_take(paused, &self.memory);
  capture_begin(&self.writer, buffer, sizeof buffer, write_to_file, &file);
  write_process(&self, why, &found, &time);
  if (!why->glance) write_notes(&self, why, &found, paused);
  write_module(&self, PROGRAM_MODULE);
  write_labels(&self, !why->glance);
  write_sites(&self, &found, &time);
  write_errors(&self, &time);
  write_size_classes(&self, &found);
  if (frames.on) write_frames(&self, &found, why->glance);
  scratch_release(&self.memory);
  return capture_end(&self.writer);
}

bool describe_error(os_file file, const folded_error *error) {
  char buffer[BUFFER_BYTES];
  description self = {0};
  run_time time = origins_run_time();
  capture_begin(&self.writer, buffer, sizeof buffer, write_to_file, &file);
  write_process(&self, &(occasion){.ending = CAPTURE_SNAPSHOT}, &(survey){0}, &time);
  write_module(&self, PROGRAM_MODULE);
  write_labels(&self, false);
  write_error(&self, error, &time);
  scratch_release(&self.memory);
  return capture_end(&self.writer);
}
