// Names the frames of one capture. Each address is named once, and only when somebody asks.

#pragma once

#include "cli/report/capture.h"
#include "cli/report/names.h"

typedef struct symbols symbols;

// One address in the code. It lives as long as its `symbols`.
typedef struct {
  capture_frame frame;
  guint number;     // from 0 up, in order of first use, for a caller's own tables
  GArray *sources;  // private
} location;

symbols *symbols_new(const capture *from);
void symbols_free(symbols *unwanted);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(symbols, symbols_free)

location *symbols_locate(symbols *names, capture_frame frame);

// Gives at least one source_frame: the inlined calls, innermost first, then the function that holds them.
const GArray *symbols_sources(symbols *names, location *where);

// Gives that last function alone, without reading debug information, which for libc takes tens of ms.
source_frame symbols_function(symbols *names, capture_frame frame);

// Why a module's frames lack names or lines, or NULL. A module that nobody has asked about lacks nothing.
const char *symbols_excuse(const symbols *names, guint module);
