// Compares two captures site by site.

#pragma once

#include "cli/report/findings.h"

// Fills in what grew since `earlier`, which must outlive `found`.
void growth_find(findings *found, const capture *earlier);
