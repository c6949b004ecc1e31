// Numbers the stacks that a report refers to, so that each stack and each call is written once.

#pragma once

#include <stdio.h>

#include "cli/report/findings.h"

typedef struct stack_numbers stack_numbers;

stack_numbers *stack_numbers_new(const findings *found);
void stack_numbers_free(stack_numbers *unwanted);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(stack_numbers, stack_numbers_free)

// From 0 up, in order of first use.
guint stack_number(stack_numbers *numbers, uint64_t stack);

// Writes the members "stacks" and "calls" of a JSON object.
void stack_numbers_write(const stack_numbers *numbers, FILE *out);
