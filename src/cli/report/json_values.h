// How every JSON format spells texts, numbers, times and calls.

#pragma once

#include <json.h>
#include <stdio.h>

#include "cli/report/blame.h"

enum { JSON_FORMAT = JSON_C_TO_STRING_PLAIN | JSON_C_TO_STRING_NOSLASHESCAPE };

// Bytes that are not UTF-8 become U+FFFD, and an empty text becomes null.
json_object *text_or_null(const char *text);
json_object *new_texts(char **list);  // in which an empty text stays
json_object *new_amount(amount size);
json_object *new_call(const capture *from, const call *each);
json_object *new_period(const capture_period *period);
json_object *new_worst_frame(const capture_worst_frame *worst);

// `key` is new to the object, and outlives it.
void set(json_object *object, const char *key, json_object *value);
void set_number(json_object *object, const char *key, uint64_t value);
void set_number_if(json_object *object, const char *key, bool known, uint64_t value);
void set_time(json_object *object, const char *key, uint64_t ns);  // in milliseconds

// Writes `before` as it is, then the value, which it frees.
void write_value(FILE *out, const char *before, json_object *value);

// Writes `before`, then an array with an entry on each line. Only one entry is in memory at a time.
typedef json_object *entry_source(const void *context, guint index);
void write_entries(FILE *out, const char *before, const void *context, guint count, entry_source *make);
