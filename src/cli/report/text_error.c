#include "cli/report/text_error.h"

#include "cli/report/error_kinds.h"
#include "cli/report/text_stack.h"
#include "cli/report/words.h"

void put_error_headline(page *sheet, const capture_error *error) {
  put(sheet, BAD, "%s", error_kind_name(error->kind));
  if (error_blames_discovery(error)) {
    put(sheet, PLAIN, " in ");
    put_lead(sheet, error->stack);
  } else if (error->allocated_stack) {
    put(sheet, PLAIN, " of a block from ");
    put_lead(sheet, error->allocated_stack);
  }
  if (error->count > 1) put(sheet, PLAIN, ", %s", count_in_words(error->count, "time").text);
}

static void put_block(page *sheet, const capture_error *error) {
  if (error->has_block) {
    put(sheet, PLAIN, "a block of %s", bytes_in_words(error->block_bytes).text);
  } else {
    put(sheet, PLAIN, "the block at 0x%" PRIx64, error->address);
  }
  put_tag(sheet, error->tag);
}

static void put_damage(page *sheet, const capture_error *error) {
  put(sheet, PLAIN, "The program %s", error->noticed == CAPTURE_AT_READ ? "read from " : "wrote to ");
  if (error->has_block) put(sheet, PLAIN, "offset %" PRId64 " of ", error->offset);
  put_block(sheet, error);
  if (error->kind == CAPTURE_USE_AFTER_FREE) put(sheet, PLAIN, " after freeing it");
  if (error->kind == CAPTURE_UNDERRUN) put(sheet, PLAIN, ", before its start");
  if (error->kind == CAPTURE_OVERRUN) put(sheet, PLAIN, ", past its end");
}

static void put_what_happened(page *sheet, const capture_error *error) {
  const char *call_name = error->noticed == CAPTURE_AT_REALLOC ? "realloc" : "free";
  switch (error->kind) {
    case CAPTURE_OVERRUN:
    case CAPTURE_UNDERRUN:
    case CAPTURE_USE_AFTER_FREE:
      put_damage(sheet, error);
      break;
    case CAPTURE_DOUBLE_FREE:
      put(sheet, PLAIN, "%s was given ", call_name);
      put_block(sheet, error);
      put(sheet, PLAIN, " that was already freed");
      break;
    case CAPTURE_INTERIOR_FREE:
      put(sheet, PLAIN, "%s was given a pointer to offset %" PRId64 " of ", call_name, error->offset);
      put_block(sheet, error);
      break;
    case CAPTURE_WILD_FREE:
      put(sheet, PLAIN, "%s was given 0x%" PRIx64 ", which is in no block", call_name, error->address);
      break;
    case CAPTURE_WRONG_SIZE:
      put(sheet, PLAIN, "A sized free claimed %s for ", bytes_in_words(error->given_bytes).text);
      put_block(sheet, error);
      break;
    case CAPTURE_WRONG_POOL:
      put(sheet, PLAIN, "Another pool was given ");
      put_block(sheet, error);
      break;
    default:
      put(sheet, PLAIN, "A newer poolhall can say what happened to ");
      put_block(sheet, error);
  }
  put(sheet, PLAIN, ".");
  g_autofree char *found = hex_of(error->found, " ");
  if (*found) put(sheet, PLAIN, " Found there: %s.", found);
}

char *error_in_words(const findings *found, const capture_error *error) {
  page sheet = {.text = g_string_new(NULL), .found = found};
  put_what_happened(&sheet, error);
  return g_string_free(sheet.text, FALSE);
}

static void put_discovery(page *sheet, const capture_error *error) {
  const char *noticed = error_noticed_name(error->noticed);
  if (error->noticed == CAPTURE_AT_SWEEP) noticed = "a routine check";
  put(sheet, PLAIN, "    Noticed%s%s, %s into the run", noticed ? " at " : "", noticed ? noticed : "",
      time_in_words(error->time_ns).text);
  if (!error_has_culprit(error)) {
    put_line(sheet, PLAIN, ".");
    return;
  }
  put_thread(sheet, error->thread);
  put_line(sheet, PLAIN, ":");
  put_stack(sheet, error->stack);
}

void put_error(page *sheet, const capture_error *error) {
  put_error_headline(sheet, error);
  end_line(sheet);
  put(sheet, PLAIN, "    ");
  put_what_happened(sheet, error);
  end_line(sheet);
  put_discovery(sheet, error);
  if (error->freed_stack) {
    put(sheet, PLAIN, "    Freed");
    put_thread(sheet, error->freed_thread);
    put_line(sheet, PLAIN, ":");
    put_stack(sheet, error->freed_stack);
  }
  if (error->allocated_stack) {
    put(sheet, PLAIN, "    Allocated");
    if (error->age_ns) put(sheet, PLAIN, " %s before it was noticed", time_in_words(error->age_ns).text);
    put_thread(sheet, error->allocated_thread);
    put_line(sheet, PLAIN, ":");
    put_stack(sheet, error->allocated_stack);
  }
}
