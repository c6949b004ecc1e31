// Names an address from an ELF symbol table, which is quick and all that a stripped file has.

#pragma once

#include <libelf.h>
#include <stdint.h>

typedef struct symbol_table symbol_table;

// Reads the fullest table in the two files, either of which may be NULL. It is never freed.
symbol_table *symbol_table_read(Elf *debug, Elf *code);

// Gives the function that `address` lies inside, or NULL. The nearest one before it would be a guess.
const char *symbol_table_find(const symbol_table *table, uint64_t address);
