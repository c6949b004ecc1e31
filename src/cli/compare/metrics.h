// The figures that a command reports of itself, as lines `poolhall-metric NAME VALUE` in its output.

#pragma once

#include <stdio.h>

#include "cli/compare/results.h"

// Adds a sample for each such line. Gives NULL, or what is wrong with one, which the caller frees.
char *metrics_collect(FILE *output, results *all, contender *who);
