// The formats of a report.

#pragma once

#include <stdio.h>

#include "cli/report/findings.h"
#include "options/options.h"

// A failure to write is left in the stream's error flag.
typedef void renderer(FILE *out, const findings *found, const option_values *options);

renderer render_text, render_json, render_folded, render_pprof;
renderer render_html, render_trace, render_csv, render_frames_csv;
