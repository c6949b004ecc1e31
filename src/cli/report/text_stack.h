// Writes call stacks for people: the game's own frames in full, and the rest folded.

#pragma once

#include "cli/report/page.h"

// Writes a line for each frame, with a mark on the one that leads.
void put_stack(page *sheet, uint64_t stack);

// Each continues the line. The first writes "function at file:line" for the frame that leads.
void put_lead(page *sheet, uint64_t stack);
void put_lead_and_callee(page *sheet, uint64_t stack);
void put_lead_and_caller(page *sheet, uint64_t stack);
