// The JSON report, for a format that carries it inside.

#pragma once

#include "cli/report/json_values.h"
#include "cli/report/render.h"
#include "cli/report/stack_numbers.h"

// With `numbers`, each stack is written as its number there.
void write_json_report(FILE *out, const findings *found, const option_values *options,
                       stack_numbers *numbers);
