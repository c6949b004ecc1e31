#include "cli/report/symbol_table.h"

#include <gelf.h>
#include <string.h>

#include "cli/report/debug_files.h"
#include "cli/report/spans.h"

struct symbol_table {
  GArray *spans;  // an item is an index into `names`, with PUBLIC set for the better of several aliases
  GPtrArray *names;
};

enum { PUBLIC = 1 << 30, UNPREFIXED = 1 << 29, INDEX_MASK = UNPREFIXED - 1 };

static void add_functions(symbol_table *table, Elf *file, Elf_Scn *section) {
  GElf_Shdr header;
  Elf_Data *data = elf_getdata(section, NULL);
  if (!data || !gelf_getshdr(section, &header)) return;
  GElf_Sym symbol;
  for (int index = 0; index < INDEX_MASK && gelf_getsym(data, index, &symbol); index++) {
    if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx == SHN_UNDEF) continue;
    char *name = elf_strptr(file, header.sh_link, symbol.st_name);
    if (!name || !*name) continue;
    guint rank = (GELF_ST_BIND(symbol.st_info) == STB_LOCAL ? 0 : PUBLIC) | (*name == '_' ? 0 : UNPREFIXED);
    spans_add(table->spans, symbol.st_value, symbol.st_value + symbol.st_size, rank | table->names->len);
    g_ptr_array_add(table->names, name);
  }
}

symbol_table *symbol_table_read(Elf *debug, Elf *code) {
  symbol_table *table = g_new(symbol_table, 1);
  *table = (symbol_table){spans_new(), g_ptr_array_new()};
  Elf *file = elf_section(debug, SHT_SYMTAB, NULL) ? debug : code;
  Elf_Scn *section = elf_section(file, SHT_SYMTAB, NULL);
  if (!section) section = elf_section(file, SHT_DYNSYM, NULL);
  if (section) add_functions(table, file, section);
  spans_sort(table->spans);
  return table;
}

const char *symbol_table_find(const symbol_table *table, uint64_t address) {
  const span *found = spans_find(table->spans, address);
  return found ? table->names->pdata[found->item & INDEX_MASK] : NULL;
}
