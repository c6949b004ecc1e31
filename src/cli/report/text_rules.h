// Writes a suppression file that covers every finding.

#pragma once

#include "cli/report/page.h"

void put_suppressions(page *sheet);
