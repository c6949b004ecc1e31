// A second exported name for a function of the same file.

#pragma once

#include "os/base.h"

// The assembler does it, because gcc wants an alias to repeat attributes that clang cannot copy.
#define ALIAS(name, target) __asm__(".globl " #name "\n.set " #name ", " #target)
