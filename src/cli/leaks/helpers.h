// Tells a launcher script's shells and small tools from the game, whose report theirs would bury.

#pragma once

#include <stdbool.h>

// `program` is the path of an executable.
bool is_helper(const char *program);
