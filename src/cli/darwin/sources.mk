# The command's sources on macOS: all but those that need /proc, ELF or glibc.

LINUX_COMMAND_SOURCES := $(addprefix src/cli/,linux/% compare/% program.c running.c snapshot.c frames/frames.c frames/presenters.c frames/top.c \
  leaks/ancestry.c leaks/check.c report/debug_files.c report/dwarf_index.c report/elf_names.c report/symbol_table.c)
DARWIN_COMMAND_SOURCES := $(filter-out $(LINUX_COMMAND_SOURCES),$(sort $(shell find src/cli -name '*.c'))) \
  src/options/options.c src/os/darwin/macho.c
