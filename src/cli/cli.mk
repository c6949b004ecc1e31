# The `poolhall` command: every source under src/cli/, and the option parser it shares with the library.

COMMAND := $(BUILD)/poolhall
COMMAND_PACKAGES := glib-2.0 json-c libelf libdw zlib
COMMAND_SOURCES := $(sort $(shell find src/cli -name '*.c' ! -path '*/darwin/*')) src/options/options.c \
  src/capture/frame_times.c
COMMAND_OBJECTS := $(COMMAND_SOURCES:%.c=$(BUILD)/command/%.o)
# As system headers, the packages' own code is spared our warnings.
COMMAND_FLAGS = $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(COMMAND_PACKAGES)))
COMMAND_LIBRARIES = $(shell pkg-config --libs $(COMMAND_PACKAGES)) -liberty -lm

include src/cli/rules.make

# One line in place of a compiler's error for each file.
.PHONY: command-packages
$(COMMAND_OBJECTS): | command-packages
command-packages:
	@pkg-config --exists $(COMMAND_PACKAGES) || \
	  { echo 'poolhall needs pkg-config and $(COMMAND_PACKAGES); run: scripts/install-packages build' >&2; false; }

# Rewrites what follows "## Options" in the command's page, from the options table and the subcommands.
.PHONY: option-docs
option-docs: $(COMMAND)
	{ sed '/^## Options$$/q' docs/command.md && $(COMMAND) manual; } >$(BUILD)/command.md
	cp $(BUILD)/command.md docs/command.md
